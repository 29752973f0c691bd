package collector

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

const (
	fleetTargets = 12
	fleetRate    = "scrape_interval: 1s"
)

// fleet is three shards that send to one receiver. Each has a job that it shards and one that shards itself.
type fleet struct {
	t       *testing.T
	shards  []*rig
	feeds   []*feed
	address string
	adjust  func(*Instance)
}

func newFleet(t *testing.T) *fleet {
	var mu sync.Mutex
	scrapes := map[string]int{}
	f := &fleet{t: t, adjust: func(*Instance) {}}
	f.address = metricstest.Exporter(t, func(w http.ResponseWriter, request *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		scrapes[request.URL.String()]++
		_, _ = fmt.Fprintln(w, "number", scrapes[request.URL.String()])
	})
	for range 3 {
		f.shards, f.feeds = append(f.shards, newRig(t)), append(f.feeds, newFeed())
		f.shards[len(f.shards)-1].receiver = f.shards[0].receiver
	}
	return f
}

func (f *fleet) start(count int) {
	f.tell(Config{Shards: count}, 0, 1, 2)
	for _, source := range f.feeds {
		source.send(pods("a", f.address, names(fleetTargets)...))
	}
	f.awaitScrapes()
}

// tell gives some shards a new count.
func (f *fleet) tell(counts Config, shards ...int) {
	for _, shard := range shards {
		r := f.shards[shard]
		jobs := []Job{f.feeds[shard].into(r.job("ours", fleetRate))}
		for _, count := range slices.DeleteFunc([]int{counts.Shards, counts.NextShards}, func(n int) bool { return n == 0 }) {
			own := r.job("own", fmt.Sprintf(`%s, metrics_path: /own, relabel_configs: [{action: hashmod, source_labels: [pod], modulus: %d, target_label: __tmp},
  {action: keep, source_labels: [__tmp], regex: "%d"}]`, fleetRate, count, shard))
			own.Scrape.ServiceDiscoveryConfigs = static(pods("", f.address, names(fleetTargets)...))
			own.Unsharded, own.OnlyFor = true, count
			jobs = append(jobs, own)
		}
		counts.Shard, counts.Instances = shard, r.config(jobs...).Instances
		f.adjust(&counts.Instances[0])
		require.NoError(f.t, r.Apply(counts))
	}
}

// record is what has arrived of one target, in order of time.
type record struct {
	numbers, ups []metricstest.Sample
	// timeOuts are the times of the scrapes that a slow machine let time out. No time-out may exceed the interval.
	timeOuts []int64
}

func (f *fleet) records() (records []record) {
	series := map[string][]metricstest.Sample{}
	all := f.shards[0].receiver.Samples()
	slices.SortStableFunc(all, func(a, b metricstest.Sample) int { return cmp.Compare(a.Timestamp, b.Timestamp) })
	for _, sample := range all {
		id := sample.Labels.Get("job") + sample.Labels.Get("pod") + sample.Labels.Get("__name__")
		series[id] = append(series[id], sample)
	}
	for _, job := range []string{"ours", "own"} {
		for _, pod := range names(fleetTargets) {
			r := record{numbers: series[job+pod+"number"], ups: series[job+pod+"up"]}
			for _, took := range series[job+pod+"scrape_duration_seconds"] {
				if took.Value >= 1 && slices.ContainsFunc(r.ups, func(up metricstest.Sample) bool { return up.Timestamp == took.Timestamp && up.Value == 0 }) {
					r.timeOuts = append(r.timeOuts, took.Timestamp)
				}
			}
			records = append(records, r)
		}
	}
	return records
}

// markers returns the times of the stale markers that no time-out accounts for.
func (r record) markers(samples []metricstest.Sample) (times []int64) {
	for _, sample := range samples {
		if sample.Stale() && !slices.Contains(r.timeOuts, sample.Timestamp) {
			times = append(times, sample.Timestamp)
		}
	}
	return times
}

// onPhase takes the phase to be a place on the grid that recurs, as a late scrape can fall on the grid by chance.
func (r record) onPhase(at int64) bool {
	return at%250 == 0 && slices.ContainsFunc(r.ups, func(other metricstest.Sample) bool {
		return other.Timestamp != at && (other.Timestamp-at)%1000 == 0
	})
}

// requireEachAnswer checks that each request to the exporter gave one sample. One that timed out may have counted.
func (r record) requireEachAnswer(t *testing.T) {
	for i, sample := range slices.DeleteFunc(slices.Clone(r.numbers), metricstest.Sample.Stale) {
		timeOuts, _ := slices.BinarySearch(r.timeOuts, sample.Timestamp)
		require.GreaterOrEqual(t, int(sample.Value), i+1, "%v", r)
		require.LessOrEqual(t, int(sample.Value), i+1+timeOuts, "%v", r)
	}
}

func (f *fleet) awaitScrapes() { f.awaitScrapesAfter(time.Now()) }

func (f *fleet) awaitScrapesAfter(at time.Time) {
	metricstest.WaitFor(f.t, "every target is scraped", func() bool {
		return !slices.ContainsFunc(f.records(), func(r record) bool {
			return !slices.ContainsFunc(r.numbers, func(s metricstest.Sample) bool { return !s.Stale() && s.Timestamp > at.UnixMilli() })
		})
	})
}

func (f *fleet) handOver(from, to int) {
	f.tell(Config{Shards: from, NextShards: to}, 0, 1, 2)
	at := time.Now().Add(2 * time.Second)
	f.tell(Config{Shards: from, NextShards: to, HandOverAt: at}, 0, 1, 2)
	f.awaitScrapesAfter(at)
	f.tell(Config{Shards: to}, 0, 1, 2)
}

func (f *fleet) activeTargets() (counts []int) {
	for _, r := range f.shards {
		counts = append(counts, len(r.Status().ActiveTargets))
	}
	return counts
}

func TestAHandOverMakesEachScrapeOnce(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	f.adjust = func(in *Instance) { in.WriteStaleOnShutdown = true }
	f.start(2)
	f.awaitScrapesAfter(time.Now().Add(time.Second)) // Every target has found its phase.
	steady := time.Now().UnixMilli()
	f.handOver(2, 3)
	assert.Positive(t, f.activeTargets()[2])
	f.handOver(3, 1)
	assert.Equal(t, []int{2 * fleetTargets, 0, 0}, f.activeTargets())
	f.shards[1].stop()
	f.shards[2].stop()
	f.awaitScrapes()

	require.Zero(t, f.shards[0].staleMarkers(`"up"`))
	for _, r := range f.records() {
		require.Empty(t, r.markers(r.numbers), "%v", r)
		r.requireEachAnswer(t)
		for i, sample := range r.ups {
			// Only a late scrape is off the phase, so two that are on it must be one interval apart.
			if last := r.ups[max(i-1, 0)].Timestamp; i > 0 && last > steady && r.onPhase(last) && r.onPhase(sample.Timestamp) {
				require.EqualValues(t, 1000, sample.Timestamp-last, "a scrape was left out or made twice: %v", r)
			}
		}
	}
	for _, source := range f.feeds {
		assert.EqualValues(t, 1, source.starts.Load(), "discovery runs on")
	}
}

func TestALateLearnerTakesItsTargetsAtOnceAndMarksNoneStale(t *testing.T) {
	t.Parallel()
	address := metricstest.Exporter(t, metricstest.Text("m 1\n"))
	long := time.Now().Add(-200 * time.Hour)
	for name, steps := range map[string][]Config{
		"of the result":  {{Shards: 1}},
		"of the time":    {{Shards: 2, NextShards: 1}, {Shards: 2, NextShards: 1, HandOverAt: long}},
		"of a reduction": {{Shards: 1}, {Shards: 3}},
	} {
		r := newRig(t)
		job := r.job("j", seldom)
		job.Scrape.ServiceDiscoveryConfigs = static(pods("", address, names(40)...))
		for _, step := range append([]Config{{Shards: 2}}, steps...) {
			step.Instances = r.config(job).Instances
			require.NoError(t, r.Apply(step))
			for _, target := range r.Status().ActiveTargets {
				r.receiver.Await(t, 1, `"m"`, fmt.Sprintf("pod=%q", target.Labels.Get("pod")))
			}
		}
		r.stop()
		assert.Len(t, r.receiver.Samples(`"m"`), 40, name)
		assert.Zero(t, r.staleMarkers(), name)
	}
}

func TestSeriesThatNameTheirShardEndWhenTheyMove(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	f.adjust = func(in *Instance) { in.LabelsNameShard = true }
	f.start(2)
	moving := f.activeTargets()[1]
	f.handOver(2, 1)
	for _, r := range f.shards {
		r.stop()
	}
	assert.Equal(t, moving, f.shards[0].staleMarkers(`"up"`))
	for _, r := range f.records() {
		// A time-out just before the move has ended the series already.
		if ended := r.markers(r.numbers); len(ended) > 0 || len(r.timeOuts) == 0 {
			assert.Equal(t, r.markers(r.ups), ended, "%v", r)
		}
	}
}

func TestARemovedShardGivesItsReceiptOnceAllIsDelivered(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.receiver.SetJudge(metricstest.Status(http.StatusServiceUnavailable))
	job := r.job("j", seldom, metricstest.Exporter(t, metricstest.Text("m 1\n")))
	job.Unsharded = true
	desired := r.config(job)
	desired.Shard, desired.Shards, desired.Instances[0].FlushDeadline = 1, 2, time.Millisecond
	require.NoError(t, r.Apply(desired))
	metricstest.WaitFor(t, "there is a backlog", func() bool { return r.receiver.Requests() > 0 })

	desired.Shards, desired.Receipt = 1, "done"
	require.NoError(t, r.Apply(desired))
	r.awaitChecks(4)
	require.Empty(t, r.Drained())
	r.receiver.SetJudge(nil)
	metricstest.WaitFor(t, "it has drained", func() bool { return len(r.Drained()) > 0 })
	assert.Equal(t, "done", <-r.Drained())
	assert.Len(t, r.receiver.Samples(), 6)
}

func TestTheCapFollowsThePlan(t *testing.T) {
	r := newRig(t)
	for _, size := range []int64{1 << 20, 2 << 20} {
		require.NoError(t, r.Apply(Config{MaxStorageBytes: size}))
		assert.Equal(t, size, r.store.Stats().MaxBytes)
	}
}
