package planned

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

var timing = metricsplan.Timing{Interval: time.Minute, Timeout: time.Second}

type units map[string]metricsplan.Unit

func newSource(t *testing.T) *Source {
	source, err := New(Options{
		Cluster: &rest.Config{Host: "http://127.0.0.1:1"}, Logger: slog.New(slog.DiscardHandler), Registerer: prometheus.NewRegistry(),
		Env: commonplan.Env(nil).With("SHARD", "1").With("POD_NAME", "main-shard-1-12").With("TOKEN", "hunter2"),
	})
	require.NoError(t, err)
	return source
}

func (s *Source) load(t *testing.T, from units) collector.Config {
	encoded := plan.Units{}
	for name, unit := range from {
		var err error
		encoded[name], err = json.Marshal(unit)
		require.NoError(t, err)
	}
	s.current.Store(s.assembler.assemble(t.Context(), encoded))
	return s.current.Load().config
}

func monitor(name string, trusted bool, replacement string) metricsplan.Unit {
	return metricsplan.Unit{InstanceID: "i", Trusted: trusted, Jobs: []metricsplan.Job{{
		Name: name, Timing: timing, Discovery: &metricsplan.Discovery{Role: metricsplan.RolePod, Namespaces: []string{"ns"}},
		TargetRules: []commonplan.Rule{{Target: "a", Replacement: replacement}},
	}}}
}

func settings(shards int) metricsplan.Unit {
	return metricsplan.Unit{Settings: &metricsplan.Settings{Shards: shards}}
}

func sample() units {
	return units{
		"settings": settings(2),
		"instance": {InstanceID: "i", Instance: &metricsplan.Instance{
			ExternalLabels: map[string]string{"__replica__": "replica-$(STATEFULSET_ORDINAL_NUMBER)"},
			Destinations: []metricsplan.Destination{{
				URL: "https://u:hunter2@store/push?key=hunter2", Headers: map[string]string{"Key": "${TOKEN}"}, BearerToken: "${TOKEN}", TenantLabel: "team",
			}},
		}},
		"a": monitor("a", true, "$(SHARDS)"),
		"b": monitor("b", false, "${TOKEN}"),
	}
}

func TestOnlyTrustedUnitsSeeTheEnvironment(t *testing.T) {
	source, all := newSource(t), sample()
	instance := source.load(t, all).Instances[0]
	assert.Equal(t, `{__replica__="replica-12"}`, instance.ExternalLabels.String())
	assert.Equal(t, "hunter2", instance.RemoteWrite[0].Headers["Key"])
	assert.Equal(t, "team", instance.Tenants[0].Label)
	for i, want := range []string{"2", "${TOKEN}"} {
		assert.Equal(t, want, instance.Jobs[i].Scrape.RelabelConfigs[0].Replacement)
		assert.Equal(t, i == 1, instance.Jobs[i].Untrusted)
	}

	all["instance"].Instance.Untrusted = true
	instance = source.load(t, all).Instances[0]
	assert.True(t, instance.Untrusted)
	assert.Equal(t, "${TOKEN}", instance.RemoteWrite[0].Headers["Key"])
}

func TestReshardingRestartsOnlyWhatNamesTheCount(t *testing.T) {
	source, all := newSource(t), sample()
	before := source.load(t, all).Instances[0]
	all["settings"] = settings(3)
	config := source.load(t, all)
	assert.Equal(t, []int{1, 3}, []int{config.Shard, config.Shards})
	after := config.Instances[0]
	assert.Equal(t, before.Revision, after.Revision)
	assert.NotEqual(t, before.Jobs[0].Revision, after.Jobs[0].Revision)
	assert.Equal(t, before.Jobs[1].Revision, after.Jobs[1].Revision)

	assert.Empty(t, config.Receipt)

	all["settings"] = settings(1)
	config = source.load(t, all)
	assert.Len(t, config.Instances[0].Jobs, 2, "without its jobs, a removed shard would mark its targets stale")
	assert.NotEmpty(t, config.Receipt)
}

func TestAJobThatNamesTheCountHasAVersionForEachSideOfAHandOver(t *testing.T) {
	source, all := newSource(t), sample()
	delete(all, "a")
	delete(all, "b")
	all["extra"] = metricsplan.Unit{InstanceID: "i", Trusted: true, Additional: &metricsplan.Additional{Timing: timing, YAML: `
- job_name: plain
- job_name: own
  relabel_configs:
  - {action: hashmod, source_labels: [__address__], modulus: $(SHARDS), target_label: __tmp}
  - {action: keep, source_labels: [__tmp], regex: "$(SHARD)"}`}}
	load := func(settings metricsplan.Settings) (collector.Config, []collector.Job) {
		all["settings"] = metricsplan.Unit{Settings: &settings}
		config := source.load(t, all)
		return config, config.Instances[0].Jobs
	}

	_, before := load(metricsplan.Settings{Shards: 1, HandOver: metricsplan.HandOver{To: 2}})
	at := time.Unix(1000, 0).UTC()
	config, during := load(metricsplan.Settings{Shards: 1, HandOver: metricsplan.HandOver{To: 2, At: at}})
	assert.Equal(t, before, during)
	assert.Equal(t, []any{1, 2, at, ""}, []any{config.Shards, config.NextShards, config.HandOverAt, config.Receipt})
	require.Len(t, during, 3)
	assert.Zero(t, during[0].OnlyFor)
	for count := 1; count <= 2; count++ {
		assert.Equal(t, count, during[count].OnlyFor)
		assert.EqualValues(t, count, during[count].Scrape.RelabelConfigs[0].Modulus)
		assert.True(t, during[count].Unsharded)
	}

	_, after := load(metricsplan.Settings{Shards: 2})
	require.Len(t, after, 2)
	assert.Equal(t, []any{during[0].Revision, during[2].Revision, 2}, []any{after[0].Revision, after[1].Revision, after[1].OnlyFor})
}

func TestThePlanSaysWhatIsParticularToThisPod(t *testing.T) {
	source, all := newSource(t), sample()
	assert.False(t, source.load(t, all).Instances[0].LabelsNameShard)
	all["instance"].Instance.ExternalLabels["shard"] = "shard-$(SHARD)"
	all["settings"].Settings.QueueBytes = map[string]int64{"main-0": 1, "main-shard-1-12": 2}
	config := source.load(t, all)
	assert.True(t, config.Instances[0].LabelsNameShard)
	assert.EqualValues(t, 2, config.MaxStorageBytes)
}

func TestUnusableUnitKeepsItsLastVersion(t *testing.T) {
	source, all := newSource(t), sample()
	before := source.load(t, all).Instances[0]
	all["a"].Jobs[0].TargetRules[0].Action = "from-a-newer-operator"
	before.Jobs[0].OnlyFor = 0 // It must run on under any count.
	assert.Equal(t, before.Jobs, source.load(t, all).Instances[0].Jobs)

	assert.Contains(t, strings.Join(source.Problems(), "\n"), "a: unknown relabel action")
}

func TestConfigPageHidesCredentials(t *testing.T) {
	source, all := newSource(t), sample()
	all["extra"] = metricsplan.Unit{InstanceID: "i", Trusted: true, Additional: &metricsplan.Additional{
		Timing: timing, YAML: `[{job_name: extra, params: {key: [hunter2]}, basic_auth: {password: hunter2}, proxy_url: "http://u:hunter2@proxy"}]`,
	}}
	source.load(t, all)
	page := httptest.NewRecorder()
	source.ServeConfig(page, nil)
	assert.Contains(t, page.Body.String(), "job_name: extra")
	assert.Contains(t, page.Body.String(), "https://store/push")
	assert.NotContains(t, page.Body.String(), "hunter2")
}

func TestDiscoveryInAnotherAPIServer(t *testing.T) {
	requests := make(chan string, 1)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case requests <- r.Header.Get("Authorization") + " " + r.URL.Path:
		default:
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(other.Close)

	source, all := newSource(t), sample()
	before := source.load(t, all).Instances[0].Jobs[1]
	all["settings"].Settings.APIServer = &commonplan.APIServer{
		URL: other.URL, HTTP: commonplan.HTTP{Authorization: &commonplan.Authorization{Credentials: []byte("token")}},
	}
	job := source.load(t, all).Instances[0].Jobs[1]
	assert.NotEqual(t, before.Revision, job.Revision)

	discoverer, err := job.Scrape.ServiceDiscoveryConfigs[0].NewDiscoverer(discovery.DiscovererOptions{})
	require.NoError(t, err)
	go discoverer.Run(t.Context(), make(chan []*targetgroup.Group, 1))
	select {
	case request := <-requests:
		assert.Equal(t, "Bearer token /api/v1/namespaces/ns/pods", request)
	case <-time.After(time.Minute):
		t.Fatal("the other API server was never asked")
	}
}

func TestATenantsExporterIsScrapedOnLoopback(t *testing.T) {
	all := sample()
	all["a"] = metricsplan.Unit{InstanceID: "i", Exporter: &metricsplan.Exporter{
		Port: 9, Targets: []metricsplan.ExporterTarget{{Path: "/m", Labels: map[string]string{"pod": "${POD_NAME}"}}},
		Autoscrape: &metricsplan.Autoscrape{Job: monitor("a", false, "${TOKEN}").Jobs[0]},
	}}
	job := newSource(t).load(t, all).Instances[0].Jobs[0]
	assert.False(t, job.Untrusted)
	assert.Equal(t, "${TOKEN}", job.Scrape.RelabelConfigs[0].Replacement)
	assert.EqualValues(t, "main-shard-1-12", job.Scrape.ServiceDiscoveryConfigs[0].(discovery.StaticConfig)[0].Labels["pod"])
}
