package push

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/logs/logstest"
	"gleaner.dev/gleaner/internal/pipeline"
)

const instanceID = "monitoring/logs"

// rig is a manager with one instance.
type rig struct {
	testing.TB
	*Manager
	dir      string
	registry *prometheus.Registry
	stop     func()
}

func openRig(t testing.TB, dir string, maxBytes int64) *rig {
	r := &rig{TB: t, dir: dir, registry: prometheus.NewPedanticRegistry()}
	var err error
	r.Manager, err = Open(dir, Options{MaxBytes: maxBytes, Logger: slog.New(slog.DiscardHandler), Registerer: r.registry})
	require.NoError(t, err)
	r.stop = sync.OnceFunc(func() { require.NoError(t, r.Close()) })
	t.Cleanup(r.stop)
	return r
}

// start returns a rig with one quick client.
func start(t *testing.T) (*rig, *logstest.Receiver) {
	t.Parallel()
	store, r := logstest.NewReceiver(t), openRig(t, t.TempDir(), 0)
	r.apply(quick(store))
	return r, store
}

func quick(store *logstest.Receiver) Client {
	return Client{URL: store.URL, BatchWait: 5 * time.Millisecond, MinBackoff: time.Millisecond, MaxBackoff: 20 * time.Millisecond, Timeout: logstest.Patience}
}

func (r *rig) apply(clients ...Client) {
	require.NoError(r, r.Apply(Instance{ID: instanceID, Clients: clients, DrainTimeout: 50 * time.Millisecond}))
}

func (r *rig) stream(app, tenant string) *Stream {
	return r.Stream(instanceID, []pipeline.Label{{Name: "app", Value: app}}, tenant)
}

func (r *rig) write(s *Stream, lines ...string) (full *Stream) {
	w := r.NewWriter()
	for _, line := range lines {
		w.Append(s, time.Now().UnixNano(), []byte(line), nil)
	}
	return w.Flush()
}

// numbered returns lines of about 100 bytes that compress little.
func numbered(from, to int) (lines []string) {
	for n := from; n < to; n++ {
		noise := make([]byte, 46)
		_, _ = rand.NewChaCha8([32]byte{byte(n), byte(n >> 8), byte(n >> 16)}).Read(noise)
		lines = append(lines, fmt.Sprintf("%07d %x", n, noise))
	}
	return lines
}

func (r *rig) eventually(condition func() bool) {
	r.Helper()
	require.Eventually(r, condition, logstest.Patience, 2*time.Millisecond)
}

func (r *rig) status() Status { return r.Status(instanceID)[0] }

func (r *rig) waitFailing() { r.eventually(func() bool { return r.status().LastError != "" }) }

// settle waits until each line is delivered or dropped.
func (r *rig) settle() {
	r.Helper()
	require.NoError(r, r.Sync())
	r.eventually(func() bool {
		return !slices.ContainsFunc(r.Status(instanceID), func(s Status) bool { return s.PendingLines > 0 })
	})
}

// total sums the series of a metric that have a label with that value, or all of them.
func (r *rig) total(name, labelValue string) (sum int) {
	families, err := r.registry.Gather()
	require.NoError(r, err)
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			matches := labelValue == ""
			for _, label := range metric.GetLabel() {
				matches = matches || label.GetValue() == labelValue
			}
			if matches && family.GetName() == name {
				sum += int(metric.GetCounter().GetValue() + metric.GetGauge().GetValue())
			}
		}
	}
	return sum
}

func (r *rig) dropped(reason string) int { return r.total("promtail_dropped_entries_total", reason) }

func linesOf(store *logstest.Receiver, app string) []string {
	return logstest.Lines(slices.DeleteFunc(store.Entries(), func(e logstest.Entry) bool { return e.Labels["app"] != app }))
}
