package tail

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/pipeline"
)

const (
	patience = time.Minute
	glance   = 10 * time.Millisecond
)

var criStage = v1alpha1.PipelineStage{CRI: &v1alpha1.FormatStage{}}

// node is a folder of logs and a Tailer that can be stopped and started on it.
type node struct {
	*testing.T
	*Tailer
	root    string
	options Options
	config  Config
	stop    func()
	// full makes every flush report that the queue has no room.
	full atomic.Bool

	mu      sync.Mutex
	entries []entry
	emitted bool
}

type entry struct {
	line   string
	labels map[string]string
}

// newNode has one job, for *.log, which is not started yet.
func newNode(t *testing.T, stages ...v1alpha1.PipelineStage) *node {
	t.Helper()
	t.Parallel()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	n := &node{T: t, root: root}
	n.options = Options{
		StatePath: t.TempDir(), PodLogs: n.path("pods"), Logger: slog.New(slog.DiscardHandler),
		Sync: func() error { return nil },
	}
	n.config.Jobs = []Job{n.job("job", &Target{Name: "logs", Path: n.path("*.log")}, stages...)}
	return n
}

func (n *node) job(name string, target *Target, stages ...v1alpha1.PipelineStage) Job {
	compiled, err := pipeline.Compile(stages, nil, pipeline.Options{Trusted: true})
	require.NoError(n, err)
	// Tests must pass on notifications alone.
	return Job{Key: Key{Name: name}, Pipeline: compiled.Start("logs", name, pipeline.NewMetrics()), Emit: n.emit, Flush: n.flush, SyncPeriod: time.Hour, Targets: []*Target{target}}
}

func (n *node) emit(e *pipeline.Entry) {
	labels := map[string]string{}
	for _, label := range e.Stream.Labels {
		labels[label.Name] = label.Value
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.entries, n.emitted = append(n.entries, entry{string(e.Line), labels}), true
}

func (n *node) flush() (full func() bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.emitted && n.full.Load() {
		full = n.full.Load
	}
	n.emitted = false
	return full
}

func (n *node) start() {
	tailer, err := New(n.options)
	require.NoError(n, err)
	ctx, cancel := context.WithCancel(n.Context())
	done := make(chan error)
	go func() { done <- tailer.Run(ctx) }()
	n.Tailer, n.stop = tailer, sync.OnceFunc(func() {
		cancel()
		assert.NoError(n, <-done)
		assert.Zero(n, tailer.files.open, "every file is closed")
	})
	n.Cleanup(n.stop)
	tailer.Set(n.config)
}

// stall returns once the job has stopped reading, as it does while its queue is full.
func (n *node) stall(name string) {
	before := len(n.lines())
	n.full.Store(true)
	n.write(name, "stall\n")
	n.await(func() bool { return len(n.lines()) > before })
	n.await(func() (waiting bool) {
		n.do(func(time.Time) {
			l := n.jobs[Key{Name: "job"}].logs[n.path(name)]
			waiting = !l.busy && l.run.full != nil
		})
		return waiting
	})
}

func (n *node) path(name string) string { return filepath.Join(n.root, name) }

func (n *node) write(name, text string) {
	require.NoError(n, os.MkdirAll(filepath.Dir(n.path(name)), 0o755))
	file, err := os.OpenFile(n.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	require.NoError(n, err)
	_, err = file.WriteString(text)
	require.NoError(n, err)
	require.NoError(n, file.Close())
}

func (n *node) rename(from, to string) { require.NoError(n, os.Rename(n.path(from), n.path(to))) }
func (n *node) remove(name string)     { require.NoError(n, os.RemoveAll(n.path(name))) }

func (n *node) read(name string) string {
	content, err := os.ReadFile(n.path(name))
	require.NoError(n, err)
	return string(content)
}

func (n *node) compress(name string) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(n.read(name)))
	require.NoError(n, err)
	require.NoError(n, writer.Close())
	n.write(name+".tmp", packed.String())
	n.rename(name+".tmp", name+".gz")
	n.remove(name)
}

// rotate does as the kubelet does: it compresses the last rotated file, renames the log, and has a new one made.
func (n *node) rotate(name string, count int) {
	if last := rotated(name, count-1); exists(n.path(last)) {
		n.compress(last)
	}
	n.rename(name, rotated(name, count))
	n.write(name, "")
}

func rotated(name string, count int) string { return fmt.Sprintf("%s.20240102-%06d", name, count) }

func (n *node) received() []entry {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.entries)
}

func (n *node) lines() (lines []string) {
	for _, e := range n.received() {
		lines = append(lines, e.line)
	}
	return lines
}

func (n *node) await(condition func() bool) {
	n.Helper()
	require.Eventually(n, condition, patience, glance)
}

// expect waits for as many lines as the text has, and requires that they be those.
func (n *node) expect(text string) {
	n.Helper()
	want := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	assert.Eventually(n, func() bool { return len(n.received()) >= len(want) }, patience, glance)
	got := n.lines()
	same := 0
	for same < min(len(want), len(got)) && want[same] == got[same] {
		same++
	}
	require.Equal(n, want[same:min(same+3, len(want))], got[same:min(same+3, len(got))], "after %d lines of %d", same, len(want))
}

// expectOnly also shows that no more were on their way, since a Tailer that stops reads all there is.
func (n *node) expectOnly(text string) {
	n.Helper()
	n.expect(text)
	n.stop()
	n.expect(text)
}

func (n *node) counts() Counts { return n.Status().Jobs[0].Counts }

// numbered returns the lines from one number up to, and without, another.
func numbered(from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "line %d of the log\n", i)
	}
	return text.String()
}

func record(stream, flag, content string) string {
	return "2024-01-02T03:04:05.000000006Z " + stream + " " + flag + " " + content + "\n"
}
