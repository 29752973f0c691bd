package configfile

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/prometheus/prometheus/discovery/file"
	_ "github.com/prometheus/prometheus/discovery/http"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/yamlhint"
)

const (
	// Each case has its mistake on the line with this mark.
	mark = "# <-"
	// No message may have the password, or the start of it.
	password = "hunter2"

	jobs        = "scrape_configs:\n- job_name: fine\n  scrape_timeout: 5s\n"
	job         = jobs + "- job_name: j\n  metrics_path: /m\n"
	rules       = job + "  relabel_configs:\n  - {action: drop, regex: fine}\n"
	destination = "remote_write:\n- url: http://fine.invalid\n"
)

var mistakes = []struct{ says, file string }{
	{"field scrape_config not found", "global: {}\nscrape_config: [] # <-\n"},
	{"field proxy not found", job + "  proxy: a # <-\n"},
	{"already set", job + "  metrics_path: /n # <-\n"},
	{"cannot unmarshal", job + "  sample_limit: many # <-\n"},
	{"cannot start any token", job + "  scheme: @ # <-\n"},
	{"cannot start any token", "@ # <-\nglobal: {}\n"},
	{"UTF-8", job + "  scheme: \xff # <-\n  honor_labels: true\n"},
	{"global.scrape_interval: not a valid duration", jobs + "global:\n  scrape_interval: often # <-\n  scrape_timeout: 1s\n"},
	{"timeout greater", "global:\n  scrape_interval: 1s\n  scrape_timeout: 2s # <-\n" + destination},
	{"scrape_configs[1].scrape_timeout: scrape timeout greater", job + "  scrape_timeout: 2m # <-\n  scheme: http\n"},
	{"timeout greater", "global: {scrape_interval: 6s}\n" + job + "  scrape_timeout: 7s # <-\n"},
	{"timeout greater", jobs + "- scrape_timeout: 2m # <-\n  job_name: last\n"},
	{`job name "fine"`, job + "- scheme: http\n  job_name: fine # <-\n- job_name: later\n"},
	{"job_name is empty", jobs + "- scheme: http # <-\n  metrics_path: /m\n"},
	{"empty or null", jobs + "- # <-\n- job_name: later\n"},
	{"unknown unit", job + "  body_size_limit: 5 parsecs # <-\n"},
	{"unknown scrape protocol", job + "  scrape_protocols:\n  - PrometheusProto\n  - Telnet # <-\n"},
	{"scrape_configs[1].relabel_configs[1].regex: error parsing regexp", rules + "  - action: drop\n    regex: '(' # <-\n    source_labels: [a]\n"},
	{"unknown relabel action", rules + "  - regex: a\n    action: vanish # <-\n"},
	{"modulus", rules + "  - target_label: a\n    action: hashmod # <-\n"},
	{"target_label", rules + "  - source_labels: [a] # <-\n    regex: b\n"},
	{"error parsing regexp", rules + "  - regex: '(' # <-\n  - regex: '['\n  scrape_timeout: 2m\nremote_write: [{}]\n"},
	{"error parsing regexp", jobs + "- &base\n  job_name: a\n- <<: *base\n  metric_relabel_configs:\n  - regex: '(' # <-\n"},
	{"not a valid hostname", job + "  static_configs:\n  - targets:\n    - fine\n    - http://u:hunter2@host/metrics # <-\n"},
	{"not valid for file discovery", job + "  file_sd_configs:\n  - files:\n    - a.txt # <-\n"},
	{"URL is missing", job + "  http_sd_configs:\n  - refresh_interval: 1m # <-\n"},
	{"at most one", job + "  bearer_token: hunter2\n  basic_auth: {username: u, password: hunter2} # <-\n"},
	{"TLS version", job + "  tls_config:\n    min_version: SSL3 # <-\n"},
	{"remote_write[1]: url for remote_write is empty", destination + "- name: b # <-\n  bearer_token: hunter2\n"},
	{"multiple remote write", destination + "  name: a\n- url: http://b.invalid\n  name: a # <-\n"},
	{"reserved header", destination + "  headers:\n    X-Fine: a\n    Content-Type: hunter2 # <-\n"},
	{"oauth: the provided Azure OAuth client_id", destination + "  azuread:\n    oauth: # <-\n      client_id: x\n      client_secret: hunter2\n      tenant_id: y\n"},
	{"max_shards", destination + "  queue_config:\n    capacity: 1\n    max_shards: 0 # <-\n"},
	{"rule_files", jobs + "rule_files: [rules.yml] # <-\n"},
	{"alerting", jobs + "alerting: {alertmanagers: [{}]} # <-\n"},
	{"scrape_config_files[1]", "scrape_config_files:\n- a.yml\n- '[.yml' # <-\n"},

	{"remote_write[1].url: not a valid URL", destination + "- url: http://u:hunter2/@host # <-\n"},
	{"not a valid URL", job + "  proxy_url: 'http://u:hunter2%@host' # <-\n"},
	{"cannot unmarshal", job + "  basic_auth: u:hunter2 # <-\n"},
	{"cannot unmarshal", job + "  authorization: hunter2-and-more # <-\n"},
	{"field password", job + "  basic_auth: {username: u, password:hunter2} # <-\n"},
	{"field password", job + "  basic_auth: {username: u, password hunter2} # <-\n"},
	{"not found", job + "  basic_auth: {username: u, password: a,hunter2,hunter23} # <-\n"},
	{"put it in quotes", job + "  bearer_token: *hunter2 # <-\n  scheme: http\n"},
	{"cannot decode", job + "  bearer_token: !!int hunter2 # <-\n"},
}

func readText(t testing.TB, files map[string]string) error {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	_, _, err := read(filepath.Join(dir, "main.yml"), slog.New(slog.DiscardHandler))
	return err
}

func requireMarkedLine(t *testing.T, err error, name, content, says string) {
	t.Helper()
	line := 1 + slices.IndexFunc(strings.Split(content, "\n"), func(line string) bool { return strings.Contains(line, mark) })
	require.ErrorContains(t, err, fmt.Sprintf("%s: line %d: ", name, line))
	_, message, _ := strings.Cut(err.Error(), name)
	require.Contains(t, message, says)
	require.NotContains(t, message, password[:5])
	require.NotContains(t, message, "\n")
}

func TestAMistakeIsNamedByItsLine(t *testing.T) {
	for _, m := range mistakes {
		t.Run(m.says, func(t *testing.T) {
			requireMarkedLine(t, readText(t, map[string]string{"main.yml": m.file}), "main.yml", m.file, m.says)
		})
	}
}

func TestAMistakeInAnIncludedFile(t *testing.T) {
	for says, included := range map[string]string{
		"field proxy not found":    job + "  proxy: a # <-\n",
		"timeout greater":          job + "  scrape_timeout: 7s # <-\n",
		"main.yml already has":     jobs + "- job_name: main # <-\n",
		"a.yml already has":        jobs + "- job_name: a # <-\n",
		"this file already has":    job + "- job_name: j # <-\n",
		"field remote_write not f": jobs + "remote_write: [] # <-\n",
	} {
		requireMarkedLine(t, readText(t, map[string]string{
			"main.yml":  "global: {scrape_interval: 6s}\nscrape_config_files: ['job-*.yml']\nscrape_configs: [{job_name: main}]\n",
			"job-a.yml": "scrape_configs: [{job_name: a}]\n",
			"job-b.yml": included,
		}), "job-b.yml", included, says)
	}
}

// FuzzMistakes checks that whatever is refused is refused with a line.
func FuzzMistakes(f *testing.F) {
	for _, m := range mistakes {
		f.Add([]byte(m.file))
	}
	check := func(content []byte) error {
		_, err := parseMain(content, slog.New(slog.DiscardHandler))
		return err
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := check(content); err != nil {
			require.Regexp(t, `^line [1-9]\d*: `, yamlhint.Explain(content, err, check))
		}
	})
}

func BenchmarkAMistakeIn5000Jobs(b *testing.B) {
	var file strings.Builder
	file.WriteString(jobs)
	for i := range 5000 {
		fmt.Fprintf(&file, "- job_name: j%d\n  static_configs: [{targets: [a]}]\n  relabel_configs: [{action: drop, regex: a}]\n", i)
	}
	file.WriteString("- job_name: j0\n")
	for b.Loop() {
		require.ErrorContains(b, readText(b, map[string]string{"main.yml": file.String()}), "line 15004")
	}
}
