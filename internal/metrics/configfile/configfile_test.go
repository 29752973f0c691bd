package configfile

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/collector"
)

const file = `
scrape_configs:
- job_name: same
  proxy_url: http://proxy.invalid
  static_configs: [{targets: [a]}]
  relabel_configs: [{source_labels: [a], regex: 'b(.*)', target_label: c}]
- job_name: rotated
  basic_auth: {username: u, password: first}
remote_write:
- url: http://store.invalid
  queue_config: {capacity: 5}
`

func TestReloadChangesOnlyEditedJobs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "prometheus.yml")
	write := func(content string) { require.NoError(t, os.WriteFile(path, []byte(content), 0o600)) }
	var log bytes.Buffer
	source := New(path, slog.New(slog.NewTextHandler(&log, nil)))
	require.Error(t, source.Reload())

	var applied [][]collector.Job
	write(file)
	require.NoError(t, source.Start(func(c collector.Config) error {
		jobs := c.Instances[0].Jobs
		jobs[0].Scrape.HTTPClientConfig.Proxy() // As running the job does, this changes its configuration.
		applied = append(applied, jobs)
		return nil
	}))
	write(strings.Replace(file, "first", "second", 1))
	require.NoError(t, source.Reload())
	require.Equal(t, applied[0][0].Revision, applied[1][0].Revision)
	require.NotEqual(t, applied[0][1].Revision, applied[1][1].Revision)
	require.Equal(t, 1, strings.Count(log.String(), "remote_write[0].queue_config.capacity"))
	require.NotContains(t, log.String(), "otlp")

	write(strings.Replace(file, "proxy_url", "proxy", 1))
	require.ErrorContains(t, source.Reload(), "line 4")
	write(file + "rule_files: [rules.yml]\n")
	require.ErrorContains(t, source.Reload(), "rule_files")
	require.Len(t, applied, 2)
}

func TestOnlyAWrittenGOGCCounts(t *testing.T) {
	for content, want := range map[string]int{"global: {}": 0, "runtime: {gogc: 75}": 75} {
		file, err := parseMain([]byte(content), slog.New(slog.DiscardHandler))
		require.NoError(t, err)
		require.Equal(t, want, file.Runtime.GoGC)
	}
}
