package push

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/logs/logstest"
	"gleaner.dev/gleaner/internal/pipeline"
)

// BenchmarkCost takes 200-byte lines of 100 streams to a receiver that discards them, and counts its CPU too.
func BenchmarkCost(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer server.Close()
	lines := make([][]byte, 1<<14)
	for i := range lines {
		lines[i] = fmt.Appendf(nil, "%-200s", fmt.Sprintf(`level=info caller=server.go:%d msg="request served" method=GET path=/api/v1/orders/%d status=200 `+
			`duration=%dms trace_id=%016x%016x user_agent=Mozilla/5.0`, rand.N(900), rand.N(1_000_000), rand.N(500), rand.Uint64(), rand.Uint64()))
	}
	for _, perRead := range []int{1, 25, 300} {
		b.Run(fmt.Sprintf("%d lines a read", perRead), func(b *testing.B) {
			r := openRig(b, b.TempDir(), 256<<20)
			r.apply(Client{URL: &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}, BatchWait: 100 * time.Millisecond})
			streams := make([]*Stream, 100)
			for i := range streams {
				streams[i] = r.Stream(instanceID, []pipeline.Label{
					{Name: "container", Value: "app"}, {Name: "filename", Value: fmt.Sprintf("/var/log/pods/shop_web-%d_%032x/app/0.log", i, rand.Uint64())},
					{Name: "job", Value: "shop/web"}, {Name: "namespace", Value: "shop"}, {Name: "pod", Value: fmt.Sprint("web-", i)},
				}, "")
			}
			w, now, began := r.NewWriter(), time.Now().UnixNano(), cpuTime(b)
			b.ReportAllocs()
			for n := range b.N {
				w.Append(streams[n/perRead%len(streams)], now+int64(n)*7919, lines[n%len(lines)], nil)
				if (n+1)%perRead > 0 {
					continue
				}
				for full := w.Flush(); full != nil && full.Full(); {
					time.Sleep(time.Millisecond)
				}
			}
			w.Flush()
			r.settle()
			b.ReportMetric(float64(cpuTime(b)-began)/float64(b.N), "cpu-ns/line")
			require.Equal(b, b.N, r.total("promtail_sent_entries_total", ""))
		})
	}
}

// BenchmarkDelay reports the longest that a line takes to arrive, at 10,000 a second with default settings.
func BenchmarkDelay(b *testing.B) {
	store, r := logstest.NewReceiver(b), openRig(b, b.TempDir(), 0)
	var longest atomic.Int64
	store.Answer(func(push logstest.Push) logstest.Answer {
		for _, e := range push.Entries {
			longest.Store(max(longest.Load(), int64(time.Since(e.Time))))
		}
		return logstest.Answer{}
	})
	r.apply(Client{URL: store.URL})
	s, lines, tick := r.stream("a", ""), numbered(0, 50), time.Tick(5*time.Millisecond)
	for n := 1; b.Loop(); n++ {
		<-tick
		r.write(s, lines...)
		if n%190 == 0 {
			require.NoError(b, r.Sync())
		}
	}
	r.settle()
	b.ReportMetric(float64(longest.Load())/1e6, "longest-ms")
}

func cpuTime(b *testing.B) int64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}
