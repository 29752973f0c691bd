package remote

import (
	"cmp"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/prometheus/prompb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/metrics/wire"
	"gleaner.dev/gleaner/internal/queue"
)

type rig struct {
	*Manager
	t        testing.TB
	registry *prometheus.Registry
	dir      string
	stop     func()
	instance Instance
}

func newRig(t testing.TB, dir string) *rig {
	store, err := queue.Open(dir, queue.Options{Logger: metricstest.Logger})
	require.NoError(t, err)
	metadata := func(id string) []prompb.MetricMetadata {
		return []prompb.MetricMetadata{{MetricFamilyName: id}, {MetricFamilyName: "other"}}
	}
	registry := prometheus.NewPedanticRegistry()
	r := &rig{Manager: NewManager(store, metadata, metricstest.Logger, registry), t: t, dir: dir, registry: registry}
	r.instance = Instance{ID: "ns/a", FlushDeadline: 10 * time.Millisecond}
	r.stop = sync.OnceFunc(func() {
		r.Close()
		require.NoError(t, store.Close())
	})
	t.Cleanup(r.stop)
	return r
}

// try takes the fields of each destination in YAML's flow style.
func (r *rig) try(destinations ...string) ([]*Destination, error) {
	r.instance.Configs = metricstest.Load(r.t, "remote_write: [{"+strings.Join(destinations, "}, {")+"}]").RemoteWriteConfigs
	return r.Apply(r.instance)
}

func (r *rig) apply(destinations ...string) *Destination {
	applied, err := r.try(destinations...)
	require.NoError(r.t, err)
	return applied[0]
}

func (r *rig) restart() *rig {
	r.stop()
	return newRig(r.t, r.dir)
}

func to(receiver *metricstest.Receiver, more ...string) string {
	return strings.Join(append(more, "url: '"+receiver.URL+"'"), ", ")
}

// part is a scrape of a target, with a series for each name.
func part(target uint64, at int64, names ...string) wire.Part {
	p := wire.Part{Target: target, Scrape: uint64(at), Newest: at, Counts: wire.Counts{Samples: len(names)}}
	for _, name := range names {
		b := wire.AppendLabel(wire.BeginSeries(p.Data), "__name__", name)
		b = wire.AppendLabel(b, "target", strconv.FormatUint(target, 10))
		p.Data = wire.EndSeries(wire.AppendSample(b, 1, at), len(p.Data))
	}
	return p
}

func awaitRequests(t *testing.T, receiver *metricstest.Receiver, count int) {
	metricstest.WaitFor(t, "requests arrive", func() bool { return receiver.Requests() >= count })
}

func awaitEmpty(t testing.TB, d *Destination) {
	d.flush()
	metricstest.WaitFor(t, "the queue is empty", func() bool { return d.progress().pending == 0 })
}

func hasSeries(write *prompb.WriteRequest, match func(name string) bool) bool {
	return slices.ContainsFunc(write.Timeseries, func(s prompb.TimeSeries) bool { return match(s.Labels[0].Value) })
}

func awaitError(t *testing.T, d *Destination, text string) {
	metricstest.WaitFor(t, "the error has "+text, func() bool { return strings.Contains(fmt.Sprint(d.progress().err), text) })
}

// requireInOrder checks that each series has the timestamps 1, 2, 3 and so on.
func requireInOrder(t *testing.T, samples []metricstest.Sample) {
	newest := map[string]int64{}
	for _, s := range samples {
		require.Equal(t, newest[s.Labels.String()]+1, s.Timestamp, s.Labels.String())
		newest[s.Labels.String()] = s.Timestamp
	}
}

func isBad(name string) bool { return name == "bad" }

func TestDataIsHeldUntilTheReceiverTakesIt(t *testing.T) {
	for _, code := range []int{401, 403, 404, 405, 429, 500, 503} {
		receiver := metricstest.NewReceiver(t, metricstest.Status(code))
		r := newRig(t, t.TempDir())
		d := r.apply(to(receiver))
		d.Append(part(1, 1, "m"))
		awaitRequests(t, receiver, 2)
		require.Contains(t, r.Status("ns/a")[0].LastError, strconv.Itoa(code))
		receiver.SetJudge(nil)
		awaitEmpty(t, d)
		require.Len(t, receiver.Samples(), 1)
		require.Empty(t, r.Status("ns/a")[0].LastError)
	}
}

func TestARedirectThatDropsTheBodyIsNoSuccess(t *testing.T) {
	login := metricstest.Exporter(t, metricstest.Text("Please sign in."))
	receiver := metricstest.NewReceiver(t, func(w http.ResponseWriter, r *http.Request, _ *prompb.WriteRequest) bool {
		http.Redirect(w, r, "http://"+login, http.StatusFound)
		return false
	})
	d := newRig(t, t.TempDir()).apply(to(receiver))
	d.Append(part(1, 1, "m"))
	awaitRequests(t, receiver, 2)
	require.Equal(t, 1, d.progress().pending)
}

func TestRetryAfterHoldsUntilItPassesOrTheConfigurationChanges(t *testing.T) {
	receiver := metricstest.NewReceiver(t, func(w http.ResponseWriter, _ *http.Request, _ *prompb.WriteRequest) bool {
		w.Header().Set("Retry-After", "300")
		w.WriteHeader(http.StatusTooManyRequests)
		return false
	})
	r := newRig(t, t.TempDir())
	d := r.apply(to(receiver))
	d.Append(part(1, 1, "m"))
	metricstest.WaitFor(t, "the request fails", func() bool { return d.progress().err != nil })
	receiver.SetJudge(nil)
	d.Append(part(2, 1, "m"))
	require.Never(t, func() bool { return receiver.Requests() > 1 }, 300*time.Millisecond, 10*time.Millisecond)
	r.apply(to(receiver, "remote_timeout: 20s"))
	receiver.Await(t, 2)
}

func TestLanesKeepEachSeriesInOrder(t *testing.T) {
	var inFlight, most atomic.Int32
	receiver := metricstest.NewReceiver(t, func(w http.ResponseWriter, _ *http.Request, _ *prompb.WriteRequest) bool {
		if now := inFlight.Add(1); now > most.Load() {
			most.Store(now)
		}
		defer inFlight.Add(-1)
		time.Sleep(rand.N(5 * time.Millisecond))
		return rand.N(5) > 0 || metricstest.Status(http.StatusBadGateway)(w, nil, nil)
	})
	d := newRig(t, t.TempDir()).apply(to(receiver, "queue_config: {max_shards: 8, max_samples_per_send: 4, min_backoff: 1ms}"))
	for at := range int64(40) {
		for target := range uint64(3) {
			d.Append(part(target, at+1, "a", "b", "c"))
			d.Append(part(target, at+1, "d"))
			d.Append(part(target, at+1, "e", "f"))
		}
	}
	awaitEmpty(t, d)
	requireInOrder(t, receiver.Samples())
	require.Len(t, receiver.Samples(), 40*3*6)
	require.LessOrEqual(t, most.Load(), int32(8))
}

func TestOneLargeScrapeUsesSeveralLanes(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(4)
	receiver := metricstest.NewReceiver(t, func(http.ResponseWriter, *http.Request, *prompb.WriteRequest) bool {
		arrived.Done()
		arrived.Wait()
		return true
	})
	d := newRig(t, t.TempDir()).apply(to(receiver, "queue_config: {max_samples_per_send: 1}"))
	for _, name := range []string{"a", "b", "c", "d"} {
		d.Append(part(1, 1, name))
	}
	receiver.Await(t, 4)
}

func TestOnlyTheRefusedPartIsDropped(t *testing.T) {
	receiver := metricstest.NewReceiver(t, func(w http.ResponseWriter, _ *http.Request, write *prompb.WriteRequest) bool {
		switch {
		case len(write.Timeseries) > 7:
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		case hasSeries(write, isBad):
			w.WriteHeader(http.StatusBadRequest)
		default:
			return true
		}
		return false
	})
	r := newRig(t, t.TempDir())
	d := r.apply(to(receiver))
	d.Append(part(1, 1, "a", "bad", "b", "c"))
	d.Append(part(2, 1, strings.Split("abcdefghijklmnopqrst", "")...))
	awaitEmpty(t, d)
	require.Len(t, receiver.Samples(), 23)
	require.Equal(t, 1.0, testutil.ToFloat64(d.client.Load().metrics.failed[0]))

	require.Contains(t, r.Status("ns/a")[0].LastRefusal, "400")

	// With its budget spent, a target loses its own good series and costs no other anything.
	for target := range uint64(20) {
		d.main.budgetOf(100 + target).splits.SetBurst(0)
		d.Append(part(target, 2, "good", "bad"))
		d.Append(part(100+target, 2, "beside", "bad"))
	}
	awaitEmpty(t, d)
	require.Len(t, receiver.Samples("good"), 20)
	require.Equal(t, 61.0, testutil.ToFloat64(d.client.Load().metrics.failed[0]))
}

func TestASearchEndsWhenItsTimeIsUp(t *testing.T) {
	receiver := metricstest.NewReceiver(t, failsOn(http.StatusBadRequest, isBad))
	d := newRig(t, t.TempDir()).apply(to(receiver))
	d.Append(part(2, 1, "good"))
	awaitEmpty(t, d)
	for range 2 { // It starts deep in debt, as after a search on a slow receiver.
		d.main.budgetOf(1).millis.ReserveN(time.Now().Add(time.Hour), int(searchTimeBurst.Milliseconds()))
	}
	d.Append(part(1, 2, slices.Repeat([]string{"bad"}, 800)...))
	d.Append(part(2, 2, "good"))
	awaitEmpty(t, d)
	require.Len(t, receiver.Samples("good"), 2)
	require.LessOrEqual(t, receiver.Requests(), 4)
}

func TestHalvesAreSentAtOnce(t *testing.T) {
	var halves sync.WaitGroup
	halves.Add(2)
	receiver := metricstest.NewReceiver(t, func(w http.ResponseWriter, r *http.Request, write *prompb.WriteRequest) bool {
		if len(write.Timeseries) == 1 {
			halves.Done()
			halves.Wait()
		}
		return failsOn(http.StatusBadRequest, isBad)(w, r, write)
	})
	d := newRig(t, t.TempDir()).apply(to(receiver))
	d.Append(part(1, 1, "bad", "good"))
	awaitEmpty(t, d)
	require.Len(t, receiver.Samples(), 1)
}

func TestAnAddressThatRefusesAnythingDropsNothing(t *testing.T) {
	secure := httptest.NewTLSServer(http.NotFoundHandler())
	t.Cleanup(secure.Close)
	for _, version := range []string{"prometheus.WriteRequest", "io.prometheus.write.v2.Request"} {
		r := newRig(t, t.TempDir())
		d := r.apply("url: 'http://" + secure.Listener.Addr().String() + "', protobuf_message: " + version)
		d.Append(part(1, 1, "a", "b"))
		awaitError(t, d, "400")
		receiver := metricstest.NewReceiver(t, nil)
		r.apply(to(receiver))
		receiver.Await(t, 2)
	}
}

func TestDestinationsThatDifferInAnySettingEachRun(t *testing.T) {
	receiver := metricstest.NewReceiver(t, nil)
	tenant := func(id string) string { return to(receiver, "http_headers: {X-Scope-OrgID: {values: ["+id+"]}}") }
	r := newRig(t, t.TempDir())
	before, err := r.try(tenant("a"), tenant("b"))
	require.NoError(t, err)
	require.NotSame(t, before[0], before[1])
	after, err := r.try(tenant("b"), tenant("a"))
	require.NoError(t, err)
	require.Same(t, before[0], after[1])
}

func TestARemovedInstancesBacklogGoesToNoLaterOne(t *testing.T) {
	r := newRig(t, t.TempDir())
	r.apply(to(metricstest.NewReceiver(t, metricstest.Status(http.StatusServiceUnavailable)))).Append(part(1, 1, "private"))
	r.Remove("ns/a")
	r = r.restart()
	other := metricstest.NewReceiver(t, nil)
	awaitEmpty(t, r.apply(to(other)))
	require.Empty(t, other.Samples())
}

func TestQueuedDataSurvivesAnEdit(t *testing.T) {
	const rules = "write_relabel_configs: [{action: labeldrop, regex: x}]"
	for name, edit := range map[string]struct{ before, after string }{
		"password":    {"url: 'UP', basic_auth: {username: u, password: wrong}", "url: 'UP', basic_auth: {username: u, password: right}"},
		"URL":         {"url: 'DOWN'", "url: 'UP', basic_auth: {username: u, password: right}"},
		"named":       {"name: n1, url: 'DOWN'", "name: n1, url: 'UP', basic_auth: {username: u, password: right}, " + rules},
		"name":        {"name: old, url: 'UP'", "name: new, url: 'UP', basic_auth: {username: u, password: right}"},
		"beside more": {"url: 'DOWN/1'}, {url: 'DOWN/2'", "url: 'DOWN/2'}, {url: 'UP', basic_auth: {username: u, password: right}"},
	} {
		for _, restart := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " restart=", restart), func(t *testing.T) {
				down := metricstest.NewReceiver(t, metricstest.Status(http.StatusNotFound))
				up := metricstest.NewReceiver(t, func(w http.ResponseWriter, r *http.Request, _ *prompb.WriteRequest) bool {
					_, password, _ := r.BasicAuth()
					return password == "right" || metricstest.Status(http.StatusUnauthorized)(w, nil, nil)
				})
				urls := strings.NewReplacer("UP", up.URL, "DOWN", down.URL)
				r := newRig(t, t.TempDir())
				d := r.apply(urls.Replace(edit.before))
				d.Append(part(1, 1, "m"))
				metricstest.WaitFor(t, "the request fails", func() bool { return d.progress().err != nil })
				if restart {
					r = r.restart()
				}
				r.apply(urls.Replace(edit.after))
				up.Await(t, 1)
			})
		}
	}
}

func TestQueuedDataStaysWithItsOwner(t *testing.T) {
	receiver := metricstest.NewReceiver(t, metricstest.Status(http.StatusServiceUnavailable))
	r := newRig(t, t.TempDir())
	r.apply(to(receiver)).Append(part(1, 1, "private"))
	r = r.restart()
	other := metricstest.NewReceiver(t, nil)

	// Neither another instance with the same destination, nor another destination with other rules.
	r.instance.ID = "ns/b"
	require.Zero(t, r.apply(to(receiver)).progress().pending)
	r.instance.ID = "ns/a"
	require.Zero(t, r.apply(to(other, "write_relabel_configs: [{action: keep, regex: public}]")).progress().pending)

	receiver.SetJudge(nil)
	r.apply(to(receiver))
	receiver.Await(t, 1, "private")
	require.Empty(t, other.Samples())
}

func TestRemovalAndShutdownDrain(t *testing.T) {
	slow := metricstest.NewReceiver(t, func(http.ResponseWriter, *http.Request, *prompb.WriteRequest) bool {
		time.Sleep(20 * time.Millisecond)
		return true
	})
	r := newRig(t, t.TempDir())
	r.instance.FlushDeadline = time.Minute
	for _, id := range []string{"removed", "returns", "stays"} {
		r.instance.ID = id
		d := r.apply(to(slow, "queue_config: {max_samples_per_send: 1}"))
		for at := range int64(5) {
			d.Append(part(1, at+1, id))
		}
	}
	r.Remove("removed")
	r.Remove("returns")
	r.instance.ID = "returns"
	r.apply(to(slow)).Append(part(1, 6, "returns"))
	r.stop()
	require.Len(t, slow.Samples(), 16)
	left, err := os.ReadDir(r.dir)
	require.NoError(t, err)
	require.Len(t, left, 2)
}

func TestOldDataIsDroppedAndCounted(t *testing.T) {
	receiver := metricstest.NewReceiver(t, metricstest.Status(http.StatusServiceUnavailable))
	r := newRig(t, t.TempDir())
	r.instance.MaxAge = 50 * time.Millisecond
	d := r.apply(to(receiver, "name: n1"))
	d.Append(part(1, 1, "a", "b"))
	awaitEmpty(t, d)
	require.Equal(t, 2.0, testutil.ToFloat64(r.metrics.dropped[0].WithLabelValues("ns/a", "n1", receiver.URL, reasonTooOld)))
}

func TestHeadersSignatureAndMetadata(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	receiver := metricstest.NewReceiver(t, func(_ http.ResponseWriter, r *http.Request, write *prompb.WriteRequest) bool {
		assert.Regexp(t, `^AWS4-HMAC-SHA256 Credential=KEY/\d+/eu-west-1/aps/`, r.Header.Get("Authorization"))
		assert.Equal(t, "team", r.Header.Get("X-Scope-OrgID"))
		assert.Equal(t, "0.1.0", r.Header.Get("X-Prometheus-Remote-Write-Version"))
		assert.Len(t, write.Metadata, 1)
		return true
	})
	newRig(t, t.TempDir()).apply(to(receiver, "sigv4: {region: eu-west-1, access_key: KEY, secret_key: secret}",
		"headers: {X-Scope-OrgID: team}", "metadata_config: {send: true, send_interval: 20ms, max_samples_per_send: 1}"))
	metricstest.WaitFor(t, "metadata arrives", func() bool {
		return slices.ContainsFunc(receiver.Metadata(), func(m prompb.MetricMetadata) bool { return m.MetricFamilyName == "ns/a" })
	})
}

func TestADestinationFailsAlone(t *testing.T) {
	receiver := metricstest.NewReceiver(t, nil)
	r := newRig(t, t.TempDir())
	applied, err := r.try(
		to(receiver),
		"url: '"+strings.Replace(receiver.URL, "http://", "ftp://me:secret@", 1)+"/2?key=secret'",
		"url: '"+receiver.URL+"/3', tls_config: {ca_file: "+filepath.Join(t.TempDir(), "absent")+"}",
		to(receiver),
	)
	for _, want := range []string{"must start with http", "absent", "repeats another"} {
		require.ErrorContains(t, err, want)
	}
	require.NotContains(t, fmt.Sprint(err, r.Status("ns/a")), "secret")
	require.Len(t, applied, 2)
	applied[0].Append(part(1, 1, "m"))
	receiver.Await(t, 1)
}

func TestUntrustedDestinations(t *testing.T) {
	receiver := metricstest.NewReceiver(t, nil)
	for _, fields := range []string{"sigv4: {region: eu-west-1}", "google_iam: {}"} {
		cfg := metricstest.Load(t, "remote_write: [{"+to(receiver, fields)+"}]").RemoteWriteConfigs[0]
		require.ErrorContains(t, check(cfg, TenantRouting{}, true), "cloud identity")
		require.NoError(t, check(cfg, TenantRouting{}, false))
	}
	r := newRig(t, t.TempDir())
	r.instance.Untrusted = true
	d := r.apply(to(receiver))
	d.Append(part(1, 1, "m"))
	awaitError(t, d, "trusted namespace")
	require.Zero(t, receiver.Requests())
}

func FuzzParts(f *testing.F) {
	p := part(1, 2, "a", "b")
	f.Add(encodeMeta(tenant{"a", "B"}, []storedPart{{p, len(p.Data)}}), p.Data)
	f.Fuzz(func(t *testing.T, meta, data []byte) {
		_, stored, decodeErr := decodeMeta(meta)
		parts, dataErr := withData(stored, data)
		if cmp.Or(decodeErr, dataErr) != nil {
			return
		}
		for _, p := range parts {
			first, second, _ := p.Halve()
			require.Equal(t, string(p.Data), string(first.Data)+string(second.Data))
			new(wire.V2Encoder).Encode(p, familyIndex{}.describe)
			p.Without(func(s wire.Series) bool { return s.HasCustomBuckets() || s.Timestamp() > 1 || len(s.Labels()) == 0 })
		}
	})
}

func TestRefusedDataIsLoggedOnlyOnRequest(t *testing.T) {
	receiver := metricstest.NewReceiver(t, failsOn(http.StatusBadRequest, func(string) bool { return true }))
	for _, wanted := range []bool{false, true} {
		var log strings.Builder
		r := newRig(t, t.TempDir())
		r.logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		d := r.apply(to(receiver, fmt.Sprint("failed_request_logging: ", wanted)))
		d.Append(part(1, 1, "private"))
		awaitEmpty(t, d)
		r.stop()
		require.Equal(t, wanted, strings.Contains(log.String(), "private"))
	}
}
