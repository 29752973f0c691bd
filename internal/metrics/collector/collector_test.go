package collector

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery"
	_ "github.com/prometheus/prometheus/discovery/http"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

type rig struct {
	*Collector
	t        testing.TB
	receiver *metricstest.Receiver
	registry *prometheus.Registry
	stop     func()
}

func newRig(t testing.TB) *rig { return newLoggingRig(t, metricstest.Logger) }

func newLoggingRig(t testing.TB, logger *slog.Logger, adjust ...func(*Collector)) *rig {
	r := &rig{t: t, receiver: metricstest.NewReceiver(t, nil), registry: prometheus.NewPedanticRegistry()}
	var err error
	r.Collector, err = New(Options{StoragePath: t.TempDir(), Logger: logger, Registerer: r.registry})
	require.NoError(t, err)
	for _, change := range adjust {
		change(r.Collector)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, r.Run(ctx)) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(r.stop)
	return r
}

// job takes the fields of a scrape configuration in YAML's flow style. They are also its revision.
func (r *rig) job(name, fields string, addresses ...string) Job {
	fields = fmt.Sprintf("job_name: %s, static_configs: [{targets: [%s]}], %s", name, strings.Join(addresses, ", "), fields)
	return Job{Revision: fields, Scrape: metricstest.Load(r.t, "scrape_configs: [{"+fields+"}]").ScrapeConfigs[0]}
}

func (r *rig) config(jobs ...Job) Config {
	write := metricstest.Load(r.t, "remote_write: [{url: '"+r.receiver.URL+"'}]").RemoteWriteConfigs
	return Config{Instances: []Instance{{ID: "ns/a", RemoteWrite: write, Jobs: jobs}}}
}

func (r *rig) apply(jobs ...Job) { require.NoError(r.t, r.Apply(r.config(jobs...))) }

func (r *rig) staleMarkers(fragments ...string) int {
	return len(slices.DeleteFunc(r.receiver.Samples(fragments...), func(s metricstest.Sample) bool { return !s.Stale() }))
}

// feed is a discoverer that passes on what a test sends.
type feed struct {
	updates chan []*targetgroup.Group
	starts  atomic.Int32
}

func newFeed() *feed { return &feed{updates: make(chan []*targetgroup.Group)} }

func (*feed) Name() string { return "feed" }

func (f *feed) NewDiscoverer(discovery.DiscovererOptions) (discovery.Discoverer, error) {
	f.starts.Add(1)
	return f, nil
}

func (*feed) NewDiscovererMetrics(prometheus.Registerer, discovery.RefreshMetricsInstantiator) discovery.DiscovererMetrics {
	return &discovery.NoopDiscovererMetrics{}
}

func (*feed) Run(context.Context, chan<- []*targetgroup.Group) { panic("a follower is not run") }

func (f *feed) Follow(ctx context.Context, deliver func([]*targetgroup.Group)) {
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case groups := <-f.updates:
				deliver(groups)
			}
		}
	}()
}

func (f *feed) into(job Job) Job {
	job.Scrape.ServiceDiscoveryConfigs = discovery.Configs{f}
	return job
}

// pods is a group with a target for each name, all at one address.
func pods(source, address string, names ...string) *targetgroup.Group {
	group := &targetgroup.Group{Source: source}
	for _, name := range names {
		group.Targets = append(group.Targets, model.LabelSet{
			model.AddressLabel: model.LabelValue(address), "__param_target": model.LabelValue(name), "pod": model.LabelValue(name),
		})
	}
	return group
}

func (f *feed) send(groups ...*targetgroup.Group) { f.updates <- groups }

func names(count int) (list []string) {
	for i := range count {
		list = append(list, fmt.Sprint("p", i))
	}
	return list
}

const (
	often  = "scrape_interval: 100ms"
	seldom = "scrape_interval: 100h, scrape_timeout: 1h"
)

func TestANewTargetIsScrapedAtOnceBehindHangingOnes(t *testing.T) {
	hanging := metricstest.Exporter(t, func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	good := metricstest.Exporter(t, metricstest.Text("m 1\n"))
	r, f := newRig(t), newFeed()
	require.False(t, r.Ready())
	r.apply(f.into(r.job("j", seldom)))
	f.send(pods("hanging", hanging, names(200)...))
	f.send(pods("good", good, "good"))
	r.receiver.Await(t, 1, `"m"`, `pod="good"`)

	r.stop()
	require.Len(t, r.receiver.Samples(`"up"`), 1, "a scrape that shutdown cuts short is no failure")
	require.Zero(t, r.staleMarkers())
}

func TestGroupsChangeBySource(t *testing.T) {
	address := metricstest.Exporter(t, metricstest.Text("m 1\n"))
	r, f := newRig(t), newFeed()
	r.apply(f.into(r.job("j", seldom)))
	f.send(pods("a", address, "moves", "goes", "twice"), pods("b", address, "stays", "twice"))
	r.receiver.Await(t, 4, `"m"`)
	f.send(pods("a", address), nil, pods("c", address, "moves"))
	metricstest.WaitFor(t, "a target goes", func() bool { return len(r.Status().ActiveTargets) == 3 })

	r.stop()
	require.Len(t, r.receiver.Samples(`"m"`), 5)
	require.Equal(t, 6, r.staleMarkers(`pod="goes"`))
	require.Equal(t, 6, r.staleMarkers())
}

func TestAChangedJobKeepsItsTargetsAndLeavesOthersAlone(t *testing.T) {
	address := metricstest.Exporter(t, metricstest.Text("m 1\n"))
	r, before, after, other := newRig(t), newFeed(), newFeed(), newFeed()
	const steady = "scrape_interval: 2s"
	r.apply(before.into(r.job("j", steady)), other.into(r.job("other", steady)))
	before.send(pods("a", address, "stays", "goes"))
	r.receiver.Await(t, 2, `"m"`)

	r.apply(after.into(r.job("j", steady+", sample_limit: 99")), other.into(r.job("other", steady)))
	r.receiver.Await(t, len(r.receiver.Samples(`"m"`, "goes"))+1, `"m"`, "goes")
	require.Zero(t, r.staleMarkers(), "targets run on until discovery has caught up")

	after.send(pods("renamed", address, "stays"))
	metricstest.WaitFor(t, "the removed target is stale", func() bool { return r.staleMarkers("goes") == 6 })
	require.Zero(t, r.staleMarkers("stays"))
	require.Equal(t, int32(1), other.starts.Load())
}

func TestEachTargetHasOneShardAndMovesQuietly(t *testing.T) {
	address := metricstest.Exporter(t, metricstest.Text("m 1\n"))
	owners := map[string]int{}
	for shard := range 3 {
		r := newRig(t)
		sharded, everywhere := r.job("sharded", seldom), r.job("everywhere", seldom, address)
		sharded.Scrape.ServiceDiscoveryConfigs = discovery.Configs{discovery.StaticConfig{pods("", address, names(30)...)}}
		everywhere.Unsharded = true
		desired := r.config(sharded, everywhere)
		require.NoError(t, r.Apply(desired))
		r.receiver.Await(t, 31, `"m"`)

		desired.Shard, desired.Shards = shard, 3
		require.NoError(t, r.Apply(desired))
		for _, target := range r.Status().ActiveTargets {
			owners[target.Labels.Get("pod")]++
		}
		r.stop()
		require.Zero(t, r.staleMarkers())
	}
	require.Equal(t, 3, owners[""])
	for _, name := range names(30) {
		require.Equal(t, 1, owners[name], name)
	}
}

func TestAJobThatCannotStartFailsAloneAndIsRetried(t *testing.T) {
	secure := httptest.NewTLSServer(metricstest.Text("secure 1\n"))
	t.Cleanup(secure.Close)
	plain := metricstest.Exporter(t, metricstest.Text("plain 1\n"))
	r, ca := newRig(t), filepath.Join(t.TempDir(), "ca.pem")
	err := r.Apply(r.config(
		r.job("late", seldom+", scheme: https, tls_config: {ca_file: "+ca+"}", secure.Listener.Addr().String()),
		r.job("plain", seldom, plain)))
	require.ErrorContains(t, err, `instance "ns/a": job "late"`)
	require.Contains(t, r.Status().Jobs[0].Error, "ca.pem")
	r.receiver.Await(t, 1, `__name__="plain"`)

	require.NoError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
	r.receiver.Await(t, 1, `__name__="secure"`)
	require.Empty(t, r.Status().Jobs[0].Error)
}

// broken is a kind of discovery that cannot start.
type broken struct{ *feed }

func (broken) NewDiscoverer(discovery.DiscovererOptions) (discovery.Discoverer, error) {
	return nil, errors.New("no credentials")
}

func TestAChangedJobThatCannotStartKeepsItsRunningVersion(t *testing.T) {
	address := metricstest.Exporter(t, metricstest.Text("m 1\n"))
	r, f := newRig(t), newFeed()
	r.apply(f.into(r.job("j", often)))
	noCA, noDiscovery := r.job("j", often+", tls_config: {ca_file: /missing/ca.pem}"), r.job("j", often+", sample_limit: 9")
	noDiscovery.Scrape.ServiceDiscoveryConfigs = discovery.Configs{broken{f}}
	for cause, changed := range map[string]Job{"ca.pem": noCA, "no credentials": noDiscovery} {
		require.ErrorContains(t, r.Apply(r.config(changed)), cause)
		require.Contains(t, r.Status().Jobs[0].Error, cause)
		f.send(pods(cause, address, cause))
		r.receiver.Await(t, 2, `"m"`, cause)
	}
	require.Equal(t, int32(1), f.starts.Load())

	noCA.Revision, noCA.Untrusted = "untrusted", true
	require.Error(t, r.Apply(r.config(noCA)))
	require.Empty(t, r.Status().ActiveTargets, "a version that has lost its trust stops")
}

// A restart of the untouched job would show as a scrape cut short, a stale marker or a new connection.
func TestAChangeLeavesNoGapInOtherJobs(t *testing.T) {
	var connections sync.Map
	var scrapes atomic.Int32
	counting := metricstest.Exporter(t, func(w http.ResponseWriter, request *http.Request) {
		connections.Store(request.RemoteAddr, true)
		_, _ = fmt.Fprintln(w, "count", scrapes.Add(1))
	})
	address := metricstest.Exporter(t, metricstest.Text("m 1\n"))
	r := newRig(t)
	untouched := r.job("untouched", "scrape_interval: 2s", counting)
	for i := range 3 {
		changed := r.job("changed", fmt.Sprintf("%s, relabel_configs: [{target_label: version, replacement: v%d}]", seldom, i), address)
		r.apply(untouched, changed, r.job(fmt.Sprint("added", i), seldom, address))
		r.receiver.Await(t, 1, `"m"`, fmt.Sprintf(`"v%d"`, i))
		r.receiver.Await(t, int(scrapes.Load())+1, `"count"`)
	}
	for i, sample := range r.receiver.Samples(`"count"`) {
		require.Equal(t, float64(i+1), sample.Value)
	}
	require.Len(t, maps.Collect(connections.Range), 1)
}

func TestTheRequestFollowsTheJob(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", socket)
	require.NoError(t, err)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		assert.Equal(t, "/path?a=b", request.URL.String())
		assert.Equal(t, "Bearer token", request.Header.Get("Authorization"))
		assert.Equal(t, "identity", request.Header.Get("Accept-Encoding"))
		assert.Equal(t, "3600", request.Header.Get("X-Prometheus-Scrape-Timeout-Seconds"))
		assert.Equal(t, "text/plain;version=1.0.0;escaping=allow-utf-8;q=0.7,*/*;q=0.6", request.Header.Get("Accept"))
		_, _ = fmt.Fprintln(w, "m 1")
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })

	r := newRig(t)
	r.apply(r.job("j", seldom+", metrics_path: /path, params: {a: [b]}, authorization: {credentials: token}, enable_compression: false, "+
		"scrape_protocols: [PrometheusText1.0.0], relabel_configs: [{target_label: __unix_socket__, replacement: "+socket+"}]", "localhost"))
	r.receiver.Await(t, 1, `"m"`)
}

func TestTheTargetsPageShowsFailuresAndNoSecrets(t *testing.T) {
	var hits atomic.Int32
	address := metricstest.Exporter(t, func(http.ResponseWriter, *http.Request) { hits.Add(1) })
	r := newRig(t)
	tenant := r.job("tenant", often+", params: {key: [hunter2]}, basic_auth: {username: u, password: hunter2}", address, "'u:hunter2@"+address+"'")
	tenant.Untrusted = true
	r.apply(tenant)
	require.Zero(t, r.receiver.Await(t, 1, `"up"`)[0].Value)
	require.Zero(t, hits.Load())

	page := httptest.NewRecorder()
	r.ServeTargets(page, nil)
	for _, want := range []string{`"instance":"ns/a","job":"tenant"`, `"health":"down"`, "trusted namespace", "key=redacted", "move them to basic_auth"} {
		require.Contains(t, page.Body.String(), want)
	}
	require.NotContains(t, page.Body.String(), "hunter2")
	families, err := r.registry.Gather()
	require.NoError(t, err)
	require.Contains(t, fmt.Sprint(families), "prometheus_remote_storage_samples_pending")
}

func TestADiscoverersLogHoldsNoSecrets(t *testing.T) {
	address := metricstest.Exporter(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = log.Close() })
	r := newLoggingRig(t, slog.New(slog.NewTextHandler(log, nil)))
	r.apply(r.job("j", "http_sd_configs: [{url: 'http://"+address+"/sd?token=hunter2'}]"))
	var logged []byte
	metricstest.WaitFor(t, "the failure is logged", func() bool {
		logged, _ = os.ReadFile(log.Name())
		return strings.Contains(string(logged), address+"/sd")
	})
	require.NotContains(t, string(logged), "hunter2")
}

func TestInstancesAreSeparateAndEndAsAsked(t *testing.T) {
	address := metricstest.Exporter(t, metricstest.Text("m 1\n"))
	r, second := newRig(t), metricstest.NewReceiver(t, nil)
	desired := r.config(r.job("first", seldom, address))
	desired.Instances[0].WriteStaleOnShutdown = true
	desired.Instances = append(desired.Instances, Instance{
		ID: "ns/b", Jobs: []Job{r.job("second", seldom, address)},
		RemoteWrite: metricstest.Load(t, "remote_write: [{url: '"+second.URL+"'}]").RemoteWriteConfigs,
	})
	require.NoError(t, r.Apply(desired))
	r.receiver.Await(t, 6, "first")
	second.Await(t, 6, "second")

	desired.Instances = desired.Instances[:1]
	require.NoError(t, r.Apply(desired))
	require.Len(t, r.Status().Jobs, 1)
	r.stop()
	require.Equal(t, 6, r.staleMarkers())
	require.Len(t, r.receiver.Samples(), 12)
	require.Len(t, second.Samples(), 6)
	require.Error(t, r.Apply(desired))
}

func BenchmarkApplyOneChangeIn5000Jobs(b *testing.B) {
	r := newRig(b)
	var jobs []Job
	for _, name := range names(5000) {
		jobs = append(jobs, newFeed().into(r.job(name, seldom)))
	}
	desired := r.config(jobs...)
	start := time.Now()
	require.NoError(b, r.Apply(desired))
	first := time.Since(start)
	for i := 0; b.Loop(); i++ {
		jobs[0].Revision = fmt.Sprint(i)
		require.NoError(b, r.Apply(desired))
	}
	b.ReportMetric(float64(first.Milliseconds()), "ms/first-apply")
}
