package collector

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

// liveHeap is as of the last collection.
func liveHeap() float64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}

func settledHeap() float64 {
	runtime.GC()
	runtime.GC() // Pools take two.
	return liveHeap()
}

// footprint is the heap that a collector needs for targets which share no series.
type footprint struct {
	// peak is the most until the first shard of the first count is ready.
	peak float64
	// steady has a figure for each count, as the same collector goes from one to the next.
	steady []float64
}

func measureFootprint(t testing.TB, targets, series int, counts ...int) (result footprint) {
	defer debug.SetGCPercent(debug.SetGCPercent(40)) // As the program runs.
	address := metricstest.Exporter(t, func(w http.ResponseWriter, request *http.Request) {
		body, pod := bufio.NewWriter(w), request.URL.Query().Get("target")
		for i := range series {
			_, _ = fmt.Fprintf(body, "requests_total{owner=%q,path=\"/api/items/%d\"} 1\n", pod, i)
		}
		_ = body.Flush()
	})
	r := newRig(t)
	defer r.stop()
	r.receiver.URL = "http://" + metricstest.Exporter(t, func(_ http.ResponseWriter, request *http.Request) { _, _ = io.Copy(io.Discard, request.Body) })
	job := r.job("j", seldom)
	job.Scrape.ServiceDiscoveryConfigs = static(pods("", address, names(targets)...))
	desired, empty := r.config(job), settledHeap()
	for _, desired.Shards = range counts {
		require.NoError(t, r.Apply(desired))
		require.Eventually(t, func() bool {
			if result.steady == nil {
				result.peak = max(result.peak, liveHeap()-empty)
			}
			return r.Ready() && r.instances["ns/a"].group.CacheEntries() == series*len(r.Status().ActiveTargets)
		}, 10*time.Minute, 20*time.Millisecond, "waiting until it holds just its share")
		result.steady = append(result.steady, settledHeap()-empty)
	}
	return result
}

func TestAShardFreesTheMemoryOfTargetsThatMove(t *testing.T) {
	const targets, series, leastBytesEach = 32, 1000, 100
	heap := measureFootprint(t, targets, series, 1, 4)
	assert.Greater(t, heap.steady[0]-heap.steady[1], float64(targets/2*series*leastBytesEach), "%+v", heap)
}

// Each open scrape holds buffers, so their number is what could make a start peak.
func TestAStartOpensOnlySoManyScrapesASecond(t *testing.T) {
	t.Parallel()
	var open atomic.Int32
	address := metricstest.Exporter(t, func(_ http.ResponseWriter, request *http.Request) {
		open.Add(1)
		<-request.Context().Done()
	})
	r, start := newRig(t), time.Now()
	job := r.job("j", seldom)
	job.Scrape.ServiceDiscoveryConfigs = static(pods("", address, names(300)...))
	r.apply(job)
	metricstest.WaitFor(t, "all are open", func() bool { return open.Load() == 300 })
	assert.Greater(t, time.Since(start), time.Second)
}

func BenchmarkMemoryOfAShard(b *testing.B) {
	for b.Loop() {
		counts := []int{1, 2, 4, 8}
		heap := measureFootprint(b, 1750, 1000, counts...)
		b.ReportMetric(heap.peak/(1<<20), "MiB-peak")
		for i, count := range counts {
			b.ReportMetric(heap.steady[i]/(1<<20), fmt.Sprintf("MiB-of-%d", count))
		}
	}
}
