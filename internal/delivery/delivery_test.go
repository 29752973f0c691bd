package delivery

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRetryAfter(t *testing.T) {
	require.Equal(t, 7*time.Second, retryAfter("7"))
	require.Equal(t, maxRetryAfter, retryAfter("86400"))
	require.Zero(t, retryAfter("soon"))
	require.InDelta(t, time.Minute, retryAfter(time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)), float64(30*time.Second))
}

func TestBackoffDoublesWithinItsBounds(t *testing.T) {
	var backoff Backoff
	for _, most := range []time.Duration{1e9, 2e9, 4e9, 5e9, 5e9} {
		wait := backoff.Next(time.Second, 5*time.Second)
		require.LessOrEqual(t, wait, most)
		require.GreaterOrEqual(t, wait, max(most*3/4, time.Second))
	}
	require.Positive(t, new(Backoff).Next(0, 0))
}
