package push

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/logs/logstest"
	"gleaner.dev/gleaner/internal/pipeline"
)

func TestLabelsDoNotSpeakForLoki(t *testing.T) {
	for _, value := range []string{
		"message larger than max", `"} message larger than max {a="`, "total ignored: 900 out of", "'; 900 errors like: max entry size",
		"per stream rate limit exceeded", "ingestion rate limit exceeded x (limit: 1 bytes/sec)", `' has timestamp too old \`, "é\n{b=\"",
	} {
		labels := fmt.Sprintf("{a=%q, b=%q}", value[:1], value)
		answer := "1 errors like: stream '" + labels + "' has label value too long: '" + value + "'; 2 errors like: entry for stream '" + labels + "' has timestamp too old"
		require.Equal(t, []objection{{reason: reasonRefused, labels: labels}, {reason: reasonRefused, lines: 2}}, objections(answer), value)
		require.Equal(t, judged, verdictOf(&delivery.StatusError{Code: 400, Body: answer}), value)
		for code, want := range map[int]verdict{400: refused, 429: throttled, 500: held} {
			for _, repeated := range []string{labels, labels[:len(labels)-2]} {
				status := &delivery.StatusError{Code: code, Body: "cannot take " + repeated}
				require.Equal(t, want, verdictOf(status), status.Body)
				require.Equal(t, 64<<10, surelyWithinBurst(status))
			}
		}
	}
}

func TestALabelCannotHaveItsNeighboursSentTwice(t *testing.T) {
	r, store := start(t)
	store.Answer((&logstest.Limits{MaxAge: time.Hour}).Answer)
	w, good := r.NewWriter(), r.stream("good", "")
	old := r.Stream(instanceID, []pipeline.Label{{Name: "x", Value: "message larger than max"}}, "")
	for _, line := range numbered(0, 50) {
		w.Append(old, 1, []byte(line), nil)
		w.Append(good, time.Now().UnixNano(), []byte(line), nil)
	}
	w.Flush()
	r.settle()
	require.Len(t, store.Pushes(), 1)
	require.Equal(t, numbered(0, 50), linesOf(store, "good"))
	require.Equal(t, 50, r.dropped(reasonRefused))
}
