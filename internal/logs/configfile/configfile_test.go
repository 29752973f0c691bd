package configfile

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/logs/shipper"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

func sample(t testing.TB) string {
	content, err := os.ReadFile("testdata/promtail.yml")
	require.NoError(t, err)
	return string(content)
}

func load(t *testing.T, content string, env commonplan.Env) (shipper.Config, string, error) {
	path := filepath.Join(t.TempDir(), "promtail.yml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	var log bytes.Buffer
	loaded, err := New(path, env, slog.New(slog.NewTextHandler(&log, nil))).load()
	return loaded, log.String(), err
}

func TestReadsPromtailsFile(t *testing.T) {
	content := "server: {http_listen_port: 9080}\n" + strings.Replace(sample(t), "    batchwait", "    headers: {Key: '${KEY}'}\n    batchwait", 1)
	loaded, log, err := load(t, "\ufeff"+strings.ReplaceAll(content, "\n", "\r\n"), commonplan.Env(nil).With("KEY", "k"))
	require.NoError(t, err)
	assert.Contains(t, log, "settings=[server]")
	assert.Nil(t, loaded.Cluster)
	instance := loaded.Instances[0]
	assert.Equal(t, 5*time.Second, instance.SyncPeriod)
	assert.Equal(t, "/var/lib/promtail/positions.yaml", instance.PromtailPositions)

	client := instance.Clients[0]
	assert.Equal(t, logsplan.Pacing{BatchWait: 500 * time.Millisecond, BatchSize: 65536, MinBackoff: time.Second, MaxBackoff: time.Minute}, client.Pacing)
	assert.Equal(t, "007", client.TenantID)
	assert.Equal(t, map[string]string{"cluster": "prod"}, client.ExternalLabels)
	assert.EqualValues(t, "hunter2", client.HTTP.BasicAuth.Password)
	assert.Equal(t, []config.Secret{"k"}, client.HTTP.HTTPHeaders.Headers["Key"].Secrets)
	assert.True(t, client.HTTP.FollowRedirects)
	assert.Equal(t, `{__address__="localhost", __path__="/srv/example/*.log", job="varlogs", zone="010"}`, instance.Jobs[0].Static[0].String())
}

func TestNamesEachMistake(t *testing.T) {
	const job = "  - job_name: system\n"
	for _, c := range []struct{ from, to, want string }{
		{"batchwait: 500ms", "batchwait: 500", "line 6: clients[0].batchwait: time: missing unit"},
		{"batchwait", "batch_wait", "line 6: field batch_wait not found"},
		{"http://127.0.0.1:1", "writer:hunter2@store", "url must be a URL with a host"},
		{"cluster: prod", "clus-ter: prod", `"clus-ter" is not a label's name`},
		{"min_period: 1s", "min_period: 1h", "the shortest wait is longer"},
		{"    batchwait", "    bearer_token: hunter2\n    batchwait", "at most one of"},
		{job, job + "    journal: {max_age: 12h}\n", `job "system": journal is not supported`},
		{job, job + "    kubernetes_sd_configs: [{role: node}]\n", `role "node" is not supported`},
		{job, job + "    kubernetes_sd_configs: [{role: pod, api_server: x}]\n", "api_server is not supported"},
		{job, job + "    kubernetes_sd_configs: [{role: pod, selectors: [{role: pod, field: a=b}]}]\n", `field "a" is not supported`},
		{job, job + "    static_configs: [{labels: {__path__: /a}}]\n" + job, `job_name "system" is used twice`},
		{job, "  - job_name: empty\n" + job, "it has no targets"},
		{"target_label: app", "action: replace", "requires 'target_label'"},
		{"- regex:", "- geoip:", "geoip"},
		{`\w+) '`, `\w+ '`, "pipeline_stages[0].regex.expression"},
		{"target_config:", "limits_config: {readline_rate: 1}\ntarget_config:", "limits_config is not supported"},
		{"target_config:", "---\ntarget_config:", "several YAML documents"},
		{"sync_period: 5s", "sync_period: -5s", "cannot be negative"},
		{"filename: ", "filename:\u00a0", "line 2 has a no-break space"},
		{sample(t), "", "it has no clients"},
	} {
		_, _, err := load(t, strings.Replace(sample(t), c.from, c.to, 1), nil)
		if assert.ErrorContains(t, err, c.want) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample(f)))
	f.Add([]byte("clients: [null]\nscrape_configs: [{job_name: a, relabel_configs: [null], static_configs: [null]}, null]"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if instance, _, err := parse(content, "/"); err == nil {
			for _, job := range instance.Jobs {
				require.NotNil(t, job.Pipeline)
			}
		}
	})
}
