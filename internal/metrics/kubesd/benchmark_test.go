package kubesd

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/rest"
)

const (
	benchNamespaces = 100
	podsPerService  = 4
)

// fleet is one Service and one monitor for each application. A tenth of the monitors look in every namespace.
type fleet struct {
	client  *fake.Clientset
	queries []Query
	pod     *corev1.Pod // The last application's.
}

func newFleet(b *testing.B, applications int) fleet {
	f := fleet{client: fake.NewSimpleClientset()}
	for i := range applications {
		ns, app := fmt.Sprint("team-", i%benchNamespaces), fmt.Sprint("app-", i)
		labels := []string{"app.kubernetes.io/name", app, "app.kubernetes.io/part-of", ns, "release", "production"}
		var members []discoveryv1.Endpoint
		for n := range podsPerService {
			f.pod = readyPod(named(ns, fmt.Sprint(app, "-", n), labels...), testIP(i*podsPerService+n))
			require.NoError(b, f.client.Tracker().Add(f.pod))
			members = append(members, podEndpoint(ns, f.pod.Name, f.pod.Status.PodIP))
		}
		require.NoError(b, f.client.Tracker().Add(webService(named(ns, app, labels...))))
		require.NoError(b, f.client.Tracker().Add(webSlice(ns, app, app, sliceController, members...)))

		q := Query{Role: RoleEndpoints}
		q.Selector.MatchLabels = map[string]string{"app.kubernetes.io/name": app, "release": "production"}
		if i%10 > 0 {
			q.Namespaces = []string{ns}
		}
		f.queries = append(f.queries, q)
	}
	return f
}

// discover returns once every monitor has its targets.
func (f fleet) discover(ctx context.Context, b *testing.B) (*Hub, chan []*targetgroup.Group, []*targetgroup.Group) {
	hub, up := NewHub(ctx, f.client, slog.New(slog.DiscardHandler)), make(chan []*targetgroup.Group)
	for _, q := range f.queries {
		go discoverer(b, hub, q).Run(ctx, up)
	}
	bySource := map[string]*targetgroup.Group{}
	for len(bySource) < len(f.queries) {
		for _, g := range <-up {
			require.Len(b, g.Targets, podsPerService)
			bySource[g.Source] = g
		}
	}
	return hub, up, slices.Collect(maps.Values(bySource))
}

func liveMiB() float64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc+stats.StackInuse) / (1 << 20)
}

// BenchmarkHub reads from a client in memory, so it leaves out the API server and decoding.
func BenchmarkHub(b *testing.B) {
	for _, monitors := range []int{500, 5000} {
		f := newFleet(b, monitors)
		size := fmt.Sprintf("monitors=%d/endpoints=%d/", monitors, monitors*podsPerService)
		ctx, stop := context.WithCancel(b.Context())
		before := liveMiB()
		hub, up, groups := f.discover(ctx, b)
		withGroups := liveMiB() - before
		runtime.KeepAlive(groups)
		alone := liveMiB() - before

		b.Run(size+"pod-change", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f.pod.Labels["revision"] = fmt.Sprint(b.N, i)
				require.NoError(b, hub.feedOf(pods).Update(f.pod))
				<-up
			}
			b.ReportMetric(alone, "hub-MiB")
			b.ReportMetric(withGroups, "hub+groups-MiB")
		})
		b.Run(size+"new-monitor", func(b *testing.B) {
			for b.Loop() {
				ctx, stop := context.WithCancel(ctx)
				first := make(chan []*targetgroup.Group)
				go discoverer(b, hub, f.queries[0]).Run(ctx, first)
				require.Len(b, <-first, 1)
				stop()
			}
		})
		stop()
		b.Run(size+"cold-start", func(b *testing.B) {
			for b.Loop() {
				ctx, stop := context.WithCancel(b.Context())
				f.discover(ctx, b)
				stop()
			}
		})
	}
}

// BenchmarkFirstGroups times a job whose watches must be opened first, on a real API server.
func BenchmarkFirstGroups(b *testing.B) {
	c := startCluster(b)
	c.create(b, webService(named("default", "web")), webEndpoints(named("default", "web"), "10.1.0.1"))
	c.grant(b, "agent", "", grafanaAgentRole...)
	for name, config := range map[string]*rest.Config{"slices": c.Config, "endpoints": c.As("default", "agent")} {
		config.WarningHandler = rest.NoWarnings{}
		client := kubernetes.NewForConfigOrDie(config)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ctx, stop := context.WithCancel(b.Context())
				hub, first := NewHub(ctx, client, slog.New(slog.DiscardHandler)), make(chan []*targetgroup.Group)
				go discoverer(b, hub, Query{Role: RoleEndpoints, Namespaces: []string{"default"}}).Run(ctx, first)
				require.NotEmpty(b, <-first)
				stop()
			}
		})
	}
}
