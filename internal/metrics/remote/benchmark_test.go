package remote

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

// answersAfter is a receiver that takes its time over anything, without reading it.
func answersAfter(t testing.TB, delay time.Duration) string {
	return "url: 'http://" + metricstest.Exporter(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		time.Sleep(delay)
		w.Header().Set("X-Prometheus-Remote-Write-Samples-Written", "2000")
	}) + "'"
}

// scrapeRound is one scrape of each target. The series are spread over 20 teams.
func scrapeRound(b *testing.B, targets, series int) (round []wire.Part) {
	for target := range targets {
		for batch := range slices.Chunk(names(series), 2000) {
			p := wire.Part{Target: uint64(target + 1)}
			for i, id := range batch {
				encoded, err := new(floatSeries(1.8e12, float64(i), "__name__", fmt.Sprint("http_requests_total_", i/20), "cluster", "production",
					"id", id, "instance", fmt.Sprintf("10.0.%d.7:8080", target), "job", "shop/api", "team", fmt.Sprint("team", (target+i/100)%20))).Marshal()
				require.NoError(b, err)
				p.AppendSeries(encoded)
			}
			round = append(round, p)
		}
	}
	return round
}

// drainRounds times the delivery of a backlog of that many rounds.
func drainRounds(b *testing.B, d *Destination, round []wire.Part, rounds int) {
	scrape, samples := uint64(0), 0
	for b.Loop() {
		for range rounds {
			scrape++
			for _, p := range round {
				p.Scrape, samples = scrape, samples+p.Samples
				d.Append(p)
			}
			d.flush()
		}
		require.NoError(b, d.Drain(b.Context()))
	}
	b.ReportMetric(float64(samples)/b.Elapsed().Seconds(), "samples/s")
}

// BenchmarkSlowReceiver sends to a receiver that takes 200 ms a request.
func BenchmarkSlowReceiver(b *testing.B) {
	for _, load := range []struct{ targets, series, rounds int }{
		{1, 500_000, 1}, {1, 500_000, 8}, {500, 800, 1}, {500, 800, 8}, {10_000, 20, 8}, {1, 800, 20},
	} {
		b.Run(fmt.Sprintf("targets=%d/series=%d/scrapes=%d", load.targets, load.series, load.rounds), func(b *testing.B) {
			d := newRig(b, b.TempDir()).apply(answersAfter(b, 200*time.Millisecond))
			drainRounds(b, d, scrapeRound(b, load.targets, load.series), load.rounds)
		})
	}
}

// BenchmarkCost sends to a receiver that answers at once. With -cpu=1 it shows what delivery costs.
func BenchmarkCost(b *testing.B) {
	for _, c := range []struct{ name, version, label string }{{"1.0", v1, ""}, {"2.0", v2, ""}, {"tenants", v1, "team"}} {
		b.Run(c.name, func(b *testing.B) {
			r := newRig(b, b.TempDir())
			r.instance.Tenants = []TenantRouting{{Label: c.label}}
			drainRounds(b, r.apply(answersAfter(b, 0)+", "+c.version), scrapeRound(b, 500, 800), 1)
		})
	}
}
