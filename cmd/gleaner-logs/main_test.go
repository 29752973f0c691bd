package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"gleaner.dev/gleaner/internal/daemon/daemontest"
	"gleaner.dev/gleaner/internal/logs/logstest"
	"gleaner.dev/gleaner/internal/logs/shipper"
)

func TestMain(m *testing.M) { daemontest.Main(m, main) }

// host is a node's files and the collector that runs on it.
type host struct {
	*testing.T
	dir   string
	store *logstest.Receiver
	args  []string
	cmd   *exec.Cmd
	base  string
}

func newHost(t *testing.T) *host {
	return &host{T: t, dir: t.TempDir(), store: logstest.NewReceiver(t)}
}

func (h *host) path(name string) string { return filepath.Join(h.dir, name) }

func (h *host) start() {
	h.cmd = daemontest.Command(append(h.args, "--storage.path", h.path("data"), "--files.pod-logs", h.path("pods"))...)
	h.cmd.Env = append(h.cmd.Env, "HOSTNAME=here", "KUBECONFIG="+h.path("kubeconfig"), "REGION=north")
	h.base = daemontest.Start(h.T, h.cmd)
}

func (h *host) stop() {
	require.NoError(h, h.cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(h, h.cmd.Wait())
}

func (h *host) kill() {
	require.NoError(h, h.cmd.Process.Kill())
	require.Error(h, h.cmd.Wait())
}

func (h *host) put(name, content string) {
	require.NoError(h, os.RemoveAll(h.path(name)))
	h.add(name, content)
}

func (h *host) add(name, content string) {
	require.NoError(h, os.MkdirAll(filepath.Dir(h.path(name)), 0o755))
	file, err := os.OpenFile(h.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(h, err)
	defer file.Close()
	_, err = file.WriteString(content)
	require.NoError(h, err)
}

func (h *host) get(path string) string {
	status, body := daemontest.Ask(h.T, http.MethodGet, h.base+path)
	require.Equal(h, http.StatusOK, status, body)
	return body
}

func (h *host) page() (page shipper.Page) {
	require.NoError(h, json.Unmarshal([]byte(h.get("/api/v1/targets")), &page))
	return page
}

func (h *host) await(what string, condition func() bool) {
	h.Helper()
	require.Eventually(h, condition, logstest.Patience, 20*time.Millisecond, what)
}

func (h *host) awaitText(path, text string) {
	h.Helper()
	h.await(text, func() bool { return strings.Contains(h.get(path), text) })
}

// line waits for a line, and returns its first arrival.
func (h *host) line(text string) (found logstest.Entry) {
	h.Helper()
	h.await(text, func() bool {
		for _, found = range h.store.Entries() {
			if found.Line == text {
				return true
			}
		}
		return false
	})
	return found
}

func (h *host) configure(stages string) {
	h.args = []string{"--config.file", h.path("promtail.yml")}
	h.put("promtail.yml", fmt.Sprintf(`
clients: [{url: %q, batchwait: 50ms, backoff_config: {min_period: 10ms, max_period: 50ms}}]
positions: {filename: %q}
scrape_configs: [{job_name: files, static_configs: [{labels: {__path__: %q}}], pipeline_stages: [%s]}]`,
		h.store.URL, h.path("positions.yml"), h.path("logs/*.log"), stages))
}

func cri(lines ...string) (text string) {
	for _, line := range lines {
		text += "2024-01-02T03:04:05.000000006Z stdout F " + line + "\n"
	}
	return text
}

func TestAnOutageAReloadAndAKillLoseNothing(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.configure("{cri: {}}")
	h.add("logs/0.log", cri("sent"))
	h.start()
	h.line("sent")

	h.store.Fail(http.StatusTooManyRequests)
	h.add("logs/0.log", cri("before the reload"))
	h.awaitText("/api/v1/targets", "429")
	piece := strings.Repeat("across ", 1000)
	const counter = "{cri: {}}, {metrics: {lines: {type: Counter, config: {match_all: true, action: inc}}}}"
	for _, stages := range []string{counter, counter} {
		h.configure(stages)
		require.Equal(t, http.StatusOK, daemontest.Status(t, http.MethodPost, h.base+"/-/reload"))
	}
	h.add("logs/0.log", cri("before the kill")+"2024-01-02T03:04:05Z stdout P "+piece+"\n")
	h.awaitText("/metrics", `gleaner_logs_read_lines_total{logs_config="default",scrape_job="files"} 4`)
	h.awaitText("/metrics", "promtail_custom_lines{")
	h.await("the piece is stored with the offsets", func() bool {
		stored, _ := os.ReadFile(h.path("data/gleaner.logs/default/offsets"))
		return len(stored) > len(piece)
	})
	h.kill()

	// Only the queue and the offsets have these lines now.
	h.put("logs/0.log", cri("the kill"))
	h.store.Answer(nil)
	h.start()
	h.line(piece + "the kill")
	h.stop()
	assert.Equal(t, []string{"sent", "before the reload", "before the kill", piece + "the kill"}, logstest.Lines(h.store.Entries()))
}

func TestKillsAmidRotationLoseNothing(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.configure("")
	written := 0
	write := func() {
		var text strings.Builder
		for range 500 {
			fmt.Fprintln(&text, written)
			written++
		}
		h.add("logs/0.log", text.String())
		if written%2000 == 0 {
			require.NoError(t, os.Rename(h.path("logs/0.log"), h.path(fmt.Sprintf("logs/0.log.20240102-%06d", written/2000))))
			h.add("logs/0.log", "")
		}
	}
	h.start()
	h.await("it has run long enough to know when it started", func() bool {
		_, err := os.Stat(h.path("data/gleaner.logs/default/jobs"))
		return err == nil
	})
	for round := range 4 {
		for range 3 + round {
			write()
			h.line(strconv.Itoa(written - 1))
		}
		write()
		h.kill()
		write()
		h.start()
	}
	h.await("every line", func() bool { return len(sets.New(logstest.Lines(h.store.Entries())...)) == written })
}

func TestAMistakeEndsTheProgramWithItsCause(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.put("wrong.yml", "clients: []\nscrape_config: []\n")
	h.configure("")
	h.start()
	for want, args := range map[string][]string{
		"line 2":           {"--config.file", h.path("wrong.yml"), "--storage.path", t.TempDir()},
		"--files.max-open": {"--config.file", h.path("promtail.yml"), "--storage.path", t.TempDir(), "--files.max-open=0"},
		"only one process": {"--config.file", h.path("promtail.yml"), "--storage.path", h.path("data")},
	} {
		output, err := daemontest.Command(args...).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(output), want)
	}
}

// A collector runs on every node, so it must stay small.
func TestLinksNoDiscoveryOrCloudLibrary(t *testing.T) {
	t.Parallel()
	packages, err := exec.Command("go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	require.Contains(t, string(packages), "internal/logs/tail")
	for _, heavy := range []string{"prometheus/prometheus/config", "prometheus/prometheus/discovery", "aws-sdk", "azure-sdk", "cloud.google.com"} {
		assert.False(t, strings.Contains(string(packages), heavy), heavy)
	}
}
