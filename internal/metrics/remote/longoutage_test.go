package remote

import (
	"net/http"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/queue"
)

func TestALongOutageLosesOnlyWhatPassesTheCap(t *testing.T) {
	const series, capBytes = 200, 100_000
	for name, overCap := range map[string]bool{"below the cap": false, "past the cap": true} {
		t.Run(name, func(t *testing.T) {
			receiver := metricstest.NewReceiver(t, metricstest.Status(http.StatusBadGateway))
			// The queue's files are a fraction of the cap each, so the outage spans many.
			store, err := queue.Open(t.TempDir(), queue.Options{MaxBytes: capBytes, Logger: metricstest.Logger})
			require.NoError(t, err)
			t.Cleanup(func() { require.NoError(t, store.Close()) })
			r := newRig(t, t.TempDir())
			r.store = store
			defer r.stop()
			d := r.apply(to(receiver, "name: n1", quickRetries))

			scrapes := 0
			for store.Stats().Bytes < capBytes*3/4 || overCap && store.Stats().Lost[queue.ReasonCap] < 50*series {
				scrapes++
				d.Append(part(1, int64(scrapes), names(series)...))
				d.flush()
			}
			awaitRequests(t, receiver, receiver.Requests()+5)
			receiver.SetJudge(nil)
			awaitEmpty(t, d)

			dropped := int(testutil.ToFloat64(r.metrics.dropped[0].WithLabelValues("ns/a", "n1", receiver.URL, string(queue.ReasonCap))))
			require.Equal(t, overCap, dropped > 0)
			require.Zero(t, failedSamples(d))
			require.Equal(t, scrapes*series, distinct(receiver.Samples())+dropped, "each sample is delivered or counted")
		})
	}
}
