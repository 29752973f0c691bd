package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// With tracked timestamps, the samples after a failure may be older than its stale markers.
func TestExposedTimestampsAcrossAFailure(t *testing.T) {
	for _, job := range []string{"", "track_timestamps_staleness: true"} {
		Compare(t, Replay(job, text("a 1 2000\n"), unavailable, text("a 1 2000\n"), unavailable, text("a 1 1900\n")))
	}
}

// We parse a response as it arrives, and Prometheus once it has all of it.
func TestLargeResponsesThatFail(t *testing.T) {
	var lines strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&lines, "a{id=\"%0200d\"} 1\n", i)
	}
	large := lines.String()
	cut := func(a *Answer) { a.Missing = 1 }
	for name, c := range map[string]struct {
		job    string
		answer Answer
	}{
		"cut short":          {"", changed(text(large), cut)},
		"protobuf cut short": {"", changed(typed("application/vnd.google.protobuf", large), cut)},
		"late mistake":       {"", text(large + "{\n")},
		"body_size_limit":    {"body_size_limit: 150KB", text(large)},
		"sample_limit":       {"sample_limit: 5", text(large)},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, "101", outcomes(Compare(t, Replay(joinFields("extra_scrape_metrics: true", c.job), good, c.answer, good))))
		})
	}
}
