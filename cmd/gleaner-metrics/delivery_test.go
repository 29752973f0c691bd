package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/prometheus/prometheus/prompb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

// configured returns a directory whose configuration scrapes one exporter often.
func configured(t *testing.T, destination string, exporter http.HandlerFunc) string {
	dir := t.TempDir()
	content := fmt.Sprintf(`{remote_write: [{%s}], scrape_configs: [{job_name: j, scrape_interval: 250ms, static_configs: [{targets: ['%s']}]}]}`,
		destination, metricstest.Exporter(t, exporter))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(content), 0o600))
	return dir
}

func TestSIGTERMWaitsForTheBacklog(t *testing.T) {
	var scrapes atomic.Int64
	receiver := metricstest.NewReceiver(t, metricstest.Status(http.StatusServiceUnavailable))
	cmd, _ := start(t, configured(t, "url: '"+receiver.URL+"', queue_config: {max_backoff: 100ms}",
		func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "scrapes", scrapes.Add(1)) }))
	metricstest.WaitFor(t, "there is a backlog", func() bool { return scrapes.Load() >= 5 })
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	before := receiver.Requests()
	metricstest.WaitFor(t, "it goes on trying", func() bool { return receiver.Requests() >= before+5 })
	receiver.SetJudge(nil)
	require.NoError(t, cmd.Wait())
	// A scrape that the signal cut short is not sent.
	require.GreaterOrEqual(t, len(receiver.Samples(`"up"`)), int(scrapes.Load())-1)
}

func TestTenantsAreReadAfterWriteRelabelling(t *testing.T) {
	receiver := metricstest.NewReceiver(t, func(_ http.ResponseWriter, r *http.Request, write *prompb.WriteRequest) bool {
		for _, s := range metricstest.Samples(t, write) {
			assert.Equal(t, s.Labels.Get("team"), r.Header.Get("Tenant"))
		}
		return true
	})
	dir := configured(t, "url: '"+receiver.URL+"', write_relabel_configs: [{source_labels: [namespace], target_label: team}]",
		metricstest.Text("m{namespace=\"a\"} 1\nm{namespace=\"b\"} 1\n"))
	start(t, dir, "--remote-write.tenant-label=team", "--remote-write.tenant-header=Tenant")
	for _, fragment := range []string{`team="a"`, `team="b"`, `"up"`} {
		receiver.Await(t, 1, fragment)
	}
}
