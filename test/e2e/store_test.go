//go:build e2e

package e2e

import (
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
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
