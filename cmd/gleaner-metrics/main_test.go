package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/daemon/daemontest"
	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

func TestMain(m *testing.M) { daemontest.Main(m, main) }

// start returns the running program and its base URL.
func start(t *testing.T, dir string, flags ...string) (*exec.Cmd, string) {
	cmd := daemontest.Command(append(flags, "--config.file", filepath.Join(dir, "prometheus.yml"), "--storage.path", filepath.Join(dir, "data"))...)
	return cmd, daemontest.Start(t, cmd)
}

func TestKillDuringAnOutageThenReloadAndStop(t *testing.T) {
	var scrapes atomic.Int64
	exporter := metricstest.Exporter(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "scrapes", scrapes.Add(1)) })
	receiver := metricstest.NewReceiver(t, metricstest.Status(http.StatusServiceUnavailable))
	dir := t.TempDir()
	write := func(name, content string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	configure := func(job string) {
		write("prometheus.yml", fmt.Sprintf(`{remote_write: [{url: "%s"}],
  scrape_configs: [{job_name: %s, scrape_interval: 1s, file_sd_configs: [{files: [targets.yml]}]}]}`, receiver.URL, job))
	}
	write("targets.yml", "[{targets: ['"+exporter+"']}]")
	configure("first")

	cmd, _ := start(t, dir)
	metricstest.WaitFor(t, "there is a backlog", func() bool { return scrapes.Load() >= 4 })
	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())

	receiver.SetJudge(nil)
	cmd, base := start(t, dir)
	for i, sample := range receiver.Await(t, 3, `"scrapes"`)[:3] {
		require.Equal(t, float64(i+1), sample.Value)
	}
	for _, path := range []string{"/-/healthy", "/metrics", "/api/v1/targets"} {
		require.Equal(t, http.StatusOK, daemontest.Status(t, http.MethodGet, base+path), path)
	}
	metricstest.WaitFor(t, "it is ready", func() bool { return daemontest.Status(t, http.MethodGet, base+"/-/ready") == http.StatusOK })

	configure("second")
	require.NoError(t, cmd.Process.Signal(syscall.SIGHUP))
	receiver.Await(t, 1, `job="second"`)
	configure("[")
	require.Equal(t, http.StatusInternalServerError, daemontest.Status(t, http.MethodPost, base+"/-/reload"))
	configure("third")
	require.Equal(t, http.StatusMethodNotAllowed, daemontest.Status(t, http.MethodGet, base+"/-/reload"))
	require.Equal(t, http.StatusOK, daemontest.Status(t, http.MethodPost, base+"/-/reload"))
	receiver.Await(t, 1, `job="third"`)

	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, cmd.Wait())
}

func TestAMistakeEndsTheProgramWithItsCause(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "prometheus.yml")
	require.NoError(t, os.WriteFile(file, []byte("global: {}\nscrape_config: []\n"), 0o600))
	for want, args := range map[string][]string{
		"line 2":         {"--config.file", file, "--storage.path", dir},
		"--storage.path": {"--config.file", file},
	} {
		output, err := daemontest.Command(args...).CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(output), want)
	}
}
