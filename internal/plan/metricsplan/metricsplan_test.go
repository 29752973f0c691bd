package metricsplan_test

import (
	"strings"
	"testing"
	"time"

	_ "github.com/prometheus/prometheus/discovery/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

var env = commonplan.Env(nil).With("HOST", "store").With("SHARD", "2")

func jobsOf(text string) ([]metricsplan.AdditionalJob, error) {
	return (&metricsplan.Additional{YAML: text, Timing: metricsplan.Timing{Interval: time.Minute, Timeout: time.Second}}).Jobs(env)
}

const additional = `---
- job_name: plain
  basic_auth: &login {username: u, password: first}
  static_configs: [{targets: ["${HOST}:80"]}]
- job_name: sharded
  basic_auth: *login
  relabel_configs: [{source_labels: [__tmp], regex: $(SHARD), action: keep}]
- job_name: untouched
`

func TestAdditionalJobs(t *testing.T) {
	jobs, err := jobsOf(additional)
	require.NoError(t, err)
	require.Len(t, jobs, 3)
	assert.EqualValues(t, time.Minute, jobs[0].Config.ScrapeInterval)
	assert.Equal(t, "2", jobs[1].Config.RelabelConfigs[0].Regex.String())

	rotated, err := jobsOf(strings.NewReplacer("first", "second", "\n", "\r\n").Replace(additional))
	require.NoError(t, err)
	for i, job := range jobs {
		assert.Equal(t, i == 1, job.ShardsItself, job.Config.JobName)
		assert.Equal(t, i == 2, job.Text == rotated[i].Text, job.Config.JobName)
	}
}

func TestAdditionalMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"scrape_configs: []":                                                    "must be a YAML list",
		"- job_name: a\n  metric_path: 1":                                       "line 2: field metric_path",
		"- job_name: a\n- job_name: a":                                          "used twice",
		"- job_name: a\n---\n- job_name: b":                                     "several YAML documents",
		"- {job_name: a, basic_auth: {password: *hunter2}}":                     "names no anchor",
		"- {job_name: a, basic_auth: {password: a,hunter2}}":                    "line 1: field <hidden> not found",
		"- {job_name: a, proxy_url: 'http://u:hunter2/x@p'}":                    "not a valid URL",
		"- {job_name: a, dns_sd_configs: [{names: [a], refresh_interval: 0s}]}": "refresh_interval must be above zero",
		"- null":                                   "entry 1",
		"- {job_name: a, basic_auth: hunter2}":     "cannot unmarshal",
		"- {job_name: a, proxy_url: ':hunter2@x'}": "not a valid URL",
	} {
		_, err := jobsOf(text)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestDecodeRefusesUnknownFields(t *testing.T) {
	_, err := metricsplan.Decode([]byte(`{"jobs":[{"name":"a","newLimit":1}]}`))
	require.ErrorContains(t, err, "newLimit")
}
