package remote

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/prometheus/prompb"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

const quickRetries = "queue_config: {min_backoff: 1ms, max_backoff: 2ms}"

func names(count int) (list []string) {
	for i := range count {
		list = append(list, fmt.Sprint("m", i))
	}
	return list
}

// failsOn answers with the code if a request has a metric that matches.
func failsOn(code int, match func(name string) bool) metricstest.Judge {
	return func(w http.ResponseWriter, _ *http.Request, write *prompb.WriteRequest) bool {
		return !hasSeries(write, match) || metricstest.Status(code)(w, nil, nil)
	}
}

// distinct counts samples once, however often they were sent.
func distinct(samples []metricstest.Sample) int {
	seen := map[string]bool{}
	for _, s := range samples {
		seen[fmt.Sprint(s.Labels, s.Timestamp)] = true
	}
	return len(seen)
}

func failedSamples(d *Destination) int {
	return int(testutil.ToFloat64(d.client.Load().metrics.failed[0]))
}

func impatientRig(t *testing.T) *rig {
	r := newRig(t, t.TempDir())
	r.limits.patience = 5 * time.Millisecond
	return r
}

func TestPoisonIsDroppedAlone(t *testing.T) {
	for name, c := range map[string]struct {
		scrape    func(at int64) []wire.Part
		good, bad int
	}{
		"a series of the only target": {func(at int64) []wire.Part {
			return []wire.Part{part(1, at, append([]string{"bad"}, names(99)...)...)}
		}, 99, 1},
		"a target beside a small one": {func(at int64) []wire.Part {
			return []wire.Part{part(1, at, strings.Fields(strings.Repeat("bad ", 100))...), part(2, at, "m")}
		}, 1, 100},
	} {
		t.Run(name, func(t *testing.T) {
			receiver := metricstest.NewReceiver(t, failsOn(http.StatusInternalServerError, isBad))
			d := impatientRig(t).apply(to(receiver, quickRetries))
			const scrapes = 8
			for at := range int64(scrapes) {
				for _, p := range c.scrape(at + 1) {
					d.Append(p)
				}
				d.flush()
			}
			awaitEmpty(t, d)
			require.Equal(t, scrapes*c.good, distinct(receiver.Samples()))
			require.Equal(t, scrapes*c.bad, failedSamples(d))
		})
	}
}

func TestNoOutageIsTakenForPoison(t *testing.T) {
	for name, outage := range map[string]metricstest.Judge{
		"all but empty requests fail": failsOn(http.StatusInternalServerError, func(string) bool { return true }),
		"a tenth of the shards fail":  failsOn(http.StatusInternalServerError, func(name string) bool { return strings.HasSuffix(name, "7") }),
		"503 for one series":          failsOn(http.StatusServiceUnavailable, func(name string) bool { return name == "m1" }),
	} {
		t.Run(name, func(t *testing.T) {
			receiver := metricstest.NewReceiver(t, nil)
			d := impatientRig(t).apply(to(receiver, quickRetries))
			d.Append(part(1, 1, names(200)...))
			awaitEmpty(t, d)
			receiver.SetJudge(func(w http.ResponseWriter, r *http.Request, write *prompb.WriteRequest) bool {
				// That is several trials, and too few for a small witness to count.
				return receiver.Requests() > 100 || outage(w, r, write)
			})
			d.Append(part(1, 2, names(200)...))
			d.flush()
			// A small request that succeeds is no proof.
			d.Append(part(2, 1, "small"))
			awaitEmpty(t, d)
			require.Zero(t, failedSamples(d))
			require.Equal(t, 401, distinct(receiver.Samples()))
		})
	}
}

func TestAnOutageThatStartsDuringASearchLosesNothing(t *testing.T) {
	var down atomic.Bool
	receiver := metricstest.NewReceiver(t, nil)
	receiver.SetJudge(func(w http.ResponseWriter, r *http.Request, write *prompb.WriteRequest) bool {
		if len(write.Timeseries) == 2 && hasSeries(write, isBad) {
			down.Store(true)
		}
		return failsOn(http.StatusBadGateway, func(name string) bool { return isBad(name) || down.Load() })(w, r, write)
	})
	d := impatientRig(t).apply(to(receiver, quickRetries))
	d.Append(part(1, 1, append([]string{"one", "bad"}, names(62)...)...))
	metricstest.WaitFor(t, "the search is nearly over", down.Load)
	awaitRequests(t, receiver, receiver.Requests()+50)
	require.Zero(t, failedSamples(d))
	receiver.SetJudge(failsOn(http.StatusBadGateway, isBad))
	awaitEmpty(t, d)
	require.Equal(t, 63, distinct(receiver.Samples()))
}

// hangs never answers.
func hangs(_ http.ResponseWriter, r *http.Request, _ *prompb.WriteRequest) bool {
	<-r.Context().Done()
	return false
}

func TestATimeOutIsRetried(t *testing.T) {
	receiver := metricstest.NewReceiver(t, hangs)
	r := impatientRig(t)
	d := r.apply(to(receiver, "remote_timeout: 20ms"))
	d.Append(part(1, 1, "m"))
	awaitError(t, d, "deadline exceeded")
	awaitRequests(t, receiver, 2)
	receiver.SetJudge(nil)
	r.apply(to(receiver))
	receiver.Await(t, 1)
}

func TestASlowDestinationHoldsBackNoOther(t *testing.T) {
	slow, healthy := metricstest.NewReceiver(t, hangs), metricstest.NewReceiver(t, nil)
	const fields = "remote_timeout: 10m, queue_config: {max_samples_per_send: 2}"
	both, err := newRig(t, t.TempDir()).try(to(slow, fields), to(healthy, fields))
	require.NoError(t, err)
	for at := range int64(200) {
		for _, d := range both {
			d.Append(part(uint64(at%10), at/10+1, "a", "b"))
		}
	}
	requireInOrder(t, healthy.Await(t, 400))
	require.Equal(t, 400, both[0].progress().pending)
	require.LessOrEqual(t, len(both[0].main.queue.Unacked()), fewLanes, "the backlog stays on disk")
}

func TestABacklogDrainsInOrderAfterARestart(t *testing.T) {
	receiver := metricstest.NewReceiver(t, metricstest.Status(http.StatusServiceUnavailable))
	fields := to(receiver, "queue_config: {max_samples_per_send: 10}")
	r := newRig(t, t.TempDir())
	d := r.apply(fields)
	scrape := func(from, to int64) {
		for at := from; at <= to; at++ {
			for target := range uint64(20) {
				d.Append(part(target, at, "a", "b", "c"))
			}
		}
	}
	scrape(1, 30)
	r.stop()
	// A request that was cut short must not be accepted late, so the receiver is a new one.
	up := metricstest.NewReceiver(t, func(http.ResponseWriter, *http.Request, *prompb.WriteRequest) bool {
		time.Sleep(rand.N(3 * time.Millisecond))
		return true
	})
	d = r.restart().apply(strings.Replace(fields, receiver.URL, up.URL, 1))
	scrape(31, 40)
	awaitEmpty(t, d)
	require.Len(t, up.Samples(), 40*20*3)
	requireInOrder(t, up.Samples())
}

func TestARemovedDestinationsBacklogGoesToNoLaterOne(t *testing.T) {
	old := metricstest.NewReceiver(t, metricstest.Status(http.StatusServiceUnavailable))
	later := metricstest.NewReceiver(t, nil)
	r := newRig(t, t.TempDir())
	r.apply(to(old)).Append(part(1, 1, "m"))
	r.instance.Configs = nil
	_, err := r.Apply(r.instance)
	require.NoError(t, err)

	r = r.restart()
	awaitEmpty(t, r.apply(to(later)))
	require.Empty(t, later.Samples())
	old.SetJudge(nil)
	r.apply(to(old))
	old.Await(t, 1)
}

func TestSampleAgeLimitReadsTimestamps(t *testing.T) {
	receiver := metricstest.NewReceiver(t, nil)
	r := newRig(t, t.TempDir())
	d := r.apply(to(receiver, "queue_config: {sample_age_limit: 1h}"))
	now := time.Now().UnixMilli()
	d.Append(partOf(t, now, floatSeries(now-2*time.Hour.Milliseconds(), 1, "__name__", "old"), floatSeries(now, 1, "__name__", "new"),
		histogramSeries("old", prompb.Histogram{Sum: 1, Timestamp: 1}), histogramSeries("new", prompb.Histogram{Sum: 1, Timestamp: now})))
	awaitEmpty(t, d)
	require.Len(t, receiver.Samples(), 1)
	require.Len(t, receiver.Samples("new"), 1)
	require.Equal(t, 1.0, r.dropped(d, 1, reasonTooOld))
}

// gathered sums each of the manager's metrics.
func (r *rig) gathered() map[string]float64 {
	families, err := r.registry.Gather()
	require.NoError(r.t, err)
	sums := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			sums[family.GetName()] += m.GetGauge().GetValue() + m.GetCounter().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return sums
}

func TestTheOldMetricNamesShowAnOutage(t *testing.T) {
	receiver := metricstest.NewReceiver(t, nil)
	r := newRig(t, t.TempDir())
	d := r.apply(to(receiver))
	d.Append(part(1, 1000, "a", "b"))
	d.Skipped(wire.Counts{Samples: 4}, wire.Counts{})
	awaitEmpty(t, d)
	receiver.SetJudge(metricstest.Status(http.StatusServiceUnavailable))
	d.Append(part(1, 61_000, "a"))
	awaitError(t, d, "503")

	got := r.gathered()
	for name, want := range map[string]float64{
		"highest_timestamp_in_seconds": 61, "queue_highest_timestamp_seconds": 61, "queue_highest_sent_timestamp_seconds": 1,
		"samples_in_total": 7, "samples_total": 2, "samples_pending": 1, "samples_dropped_total": 4, "samples_failed_total": 0,
		"metadata_bytes_total": 0, "shards_max": 50, "max_samples_per_send": 2000,
	} {
		require.Contains(t, got, prefix+name)
		require.Equal(t, want, got[prefix+name], name)
	}
	for _, name := range []string{"bytes_total", "samples_retried_total", "sent_batch_duration_seconds"} {
		require.Positive(t, got[prefix+name], name)
	}
	r.Remove("ns/a")
	metricstest.WaitFor(t, "the metrics go with the instance", func() bool { return len(r.gathered()) == 0 })
}
