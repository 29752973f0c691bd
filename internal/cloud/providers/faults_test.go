package providers

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/cloud"
)

// throttle is a cloud's way of refusing a call for its rate.
type throttle struct {
	status  int
	headers map[string]string
	// body has a place for words, which must reach the log.
	body, words string
	// attempts is how often the call is sent.
	attempts int
}

var (
	retryAtOnce = map[string]string{"Retry-After": "0"}
	noneLeft    = map[string]string{"RateLimit-Limit": "3600", "RateLimit-Remaining": "0", "RateLimit-Reset": "4102444800"}
)

var throttles = map[string]throttle{
	cloud.AWS: {503, map[string]string{"Content-Type": "text/xml"},
		`<Response><Errors><Error><Code>%s</Code><Message>Request limit exceeded.</Message></Error></Errors><RequestID>1</RequestID></Response>`,
		"RequestLimitExceeded", 3},
	cloud.GCE: {403, nil,
		`{"error":{"code":403,"message":"Quota exceeded","errors":[{"domain":"usageLimits","reason":%q,"message":"Quota exceeded"}]}}`,
		"rateLimitExceeded", 1},
	cloud.Azure:        {429, retryAtOnce, `{"error":{"code":%q,"message":"Too many reads."}}`, "SubscriptionRequestsThrottled", 3},
	cloud.OpenStack:    {429, retryAtOnce, `{%q:{"code":429,"message":"This request was rate-limited.","retryAfter":"0"}}`, "overLimit", 3},
	cloud.Hetzner:      {429, noneLeft, `{"error":{"code":%q,"message":"limit reached"}}`, "rate_limit_exceeded", 3},
	cloud.DigitalOcean: {429, noneLeft, `{"id":"too_many_requests","message":%q}`, "API Rate limit exceeded.", 3},
	cloud.Scaleway:     {429, nil, `{"message":%q}`, "slow down", 3},
	cloud.Linode:       {429, retryAtOnce, `{"errors":[{"reason":%q}]}`, "Too many requests", 3},
}

// between refuses the requests from first to last.
func (th throttle) between(first, last int) func(http.ResponseWriter, int) bool {
	return func(w http.ResponseWriter, n int) bool {
		if n < first || n > last {
			return false
		}
		for name, value := range th.headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(th.status)
		fmt.Fprintf(w, th.body, th.words)
		return true
	}
}

func TestThrottlingAtAnyCallIsRiddenOutOrFailsTheWholeAnswer(t *testing.T) {
	onEveryCloud(t, func(t *testing.T, name string, a *api) {
		th := throttles[name]
		id, err := a.ID("", standIns[name].providerID(fleet[1]))
		require.NoError(t, err)
		_, err = a.List(t.Context()) // Scaleway's SDK makes one more call the first time.
		require.NoError(t, err)
		for _, ask := range []func() (any, error){
			func() (any, error) { return a.List(t.Context()) },
			func() (any, error) { return a.Get(t.Context(), id) },
		} {
			a.interpose(th.between(0, 0))
			whole, err := ask()
			require.NoError(t, err)
			calls := a.calls

			a.interpose(th.between(calls, calls+th.attempts-2))
			got, err := ask()
			require.NoError(t, err, "brief throttling")
			assert.Equal(t, whole, got)

			for served := range calls {
				a.interpose(th.between(served+1, 100))
				_, err := ask()
				require.ErrorContains(t, err, th.words, "after %d calls", served)
				require.NotErrorIs(t, err, cloud.ErrNotFound)
				assert.NotContains(t, err.Error(), secret)
				assert.Equal(t, served+th.attempts, a.calls, "the SDK adds no retries")
			}
		}
	})
}

// Such answers come from a proxy, or from a wrong endpoint.
func TestAnEmptyAnswerIsNoInstance(t *testing.T) {
	onEveryCloud(t, func(t *testing.T, name string, a *api) {
		id, err := a.ID("", standIns[name].providerID(fleet[1]))
		require.NoError(t, err)
		for _, status := range []int{http.StatusOK, http.StatusBadGateway} {
			a.interpose(func(w http.ResponseWriter, _ int) bool { w.WriteHeader(status); fmt.Fprint(w, "{}"); return true })
			got, _ := a.Get(t.Context(), id)
			assert.NotEqual(t, cloud.Alive, got.State)
			listed, err := a.List(t.Context())
			assert.Empty(t, listed)
			assert.True(t, err != nil || status == http.StatusOK)
		}
	})
}
