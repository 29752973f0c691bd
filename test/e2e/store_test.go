//go:build e2e

package e2e

import (
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/api"
	promapi "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const storeWriteURL = "http://store.monitoring.svc:9090/api/v1/write"

// The quick start's Prometheus. Tests tell their samples apart by the cluster label.
var (
	storeURL *url.URL
	store    promapi.API
)

func connectStore() error {
	var service corev1.Service
	if err := cluster.Get(context.Background(), client.ObjectKey{Namespace: "monitoring", Name: "store"}, &service); err != nil {
		return err
	}
	storeURL = &url.URL{Scheme: "http", Host: net.JoinHostPort(service.Spec.ClusterIP, "9090")}
	connection, err := api.NewClient(api.Config{Address: storeURL.String()})
	store = promapi.NewAPI(connection)
	return err
}

func query[T model.Value](t require.TestingT, promQL string) T {
	value, _, _, err := store.Query(context.Background(), promQL, time.Now())
	require.NoError(t, err)
	return value.(T)
}

// awaitSamples waits until the query has results.
func awaitSamples(t testing.TB, promQL string) model.Vector {
	t.Helper()
	var samples model.Vector
	eventually(t, "the store has "+promQL, func(c *assert.CollectT) {
		samples = query[model.Vector](c, promQL)
		require.NotEmpty(c, samples)
	})
	return samples
}

// longestPause is the most that may pass between two scrapes of a 1 s job: a busy machine skips some.
const longestPause = 5 * time.Second

// requireUnbroken waits for a new sample of job app. It then checks that, since the first one, the
// target was never dropped or left unscraped, and that the store has every scrape that succeeded.
func (m *team) requireUnbroken(e *target) {
	m.t.Helper()
	const job = "app"
	m.awaitDelivery(job, e)
	numbers := only(m.t, query[model.Matrix](m.t, m.series(job)+"[30m]")).Values
	up := strings.Replace(m.series(job), "scrape_number", "up", 1)
	attempts := only(m.t, query[model.Matrix](m.t, up+"[30m]")).Values
	failed := 0
	for i, attempt := range attempts {
		require.LessOrEqual(m.t, attempt.Timestamp.Sub(attempts[max(i-1, 0)].Timestamp), longestPause, "before %s", attempt)
		failed += 1 - int(attempt.Value)
	}
	require.GreaterOrEqual(m.t, len(numbers)+failed, int(numbers[len(numbers)-1].Value), "scrapes are missing: %v", numbers)

	// A stale marker shows only as steps at which the series has no value.
	steps := only(m.t, query[model.Matrix](m.t, up+"[30m:100ms]")).Values
	require.Equal(m.t, time.Duration(len(steps)-1)*100*time.Millisecond, steps[len(steps)-1].Timestamp.Sub(steps[0].Timestamp), "the target was marked stale")
}

// storeBehind returns a write URL whose requests reach the store only if gate says 200.
func storeBehind(t testing.TB, gate func(*http.Request) (status int)) string {
	t.Helper()
	proxy := httputil.NewSingleHostReverseProxy(storeURL)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if status := gate(r); status != http.StatusOK {
			w.WriteHeader(status)
			return
		}
		proxy.ServeHTTP(w, r)
	}).URL + "/api/v1/write"
}
