package cloud

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// The clock is simulated.
func TestACallWithNoDeadlineEnds(t *testing.T) {
	throttled := func(seconds string) roundTripper {
		return func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {seconds}}, Body: http.NoBody}, nil
		}
	}
	for want, api := range map[time.Duration]roundTripper{
		14 * time.Second: throttled("7"),
		2 * time.Minute:  throttled("86400"),
		3*time.Minute + 3*time.Second: func(r *http.Request) (*http.Response, error) {
			<-r.Context().Done()
			return nil, r.Context().Err()
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, calls := time.Now(), 0
			if response, err := NewHTTPClient(api, func() { calls++ }).Get("http://127.0.0.1"); err == nil {
				response.Body.Close()
			}
			assert.Equal(t, want, time.Since(start))
			assert.Equal(t, 3, calls)
		})
	}
}
