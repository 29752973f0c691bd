package planned

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/prometheus/prometheus/discovery/consul"
	_ "github.com/prometheus/prometheus/discovery/file"
	_ "github.com/prometheus/prometheus/discovery/http"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
)

// secrets is a cluster in which every Secret has these keys.
type secrets map[string][]byte

func (s secrets) Lookup(translate.Ref) translate.Source { return translate.Source{Data: s} }
func (secrets) MaySelectFrom(string) bool               { return true }
func (secrets) Published() translate.Published          { return plan.Empty("", plan.Key{}) }

// translated returns the plan of an agent in "home" with one ScrapeConfig.
func translated(t *testing.T, metrics v1alpha1.MetricsSpec, namespace, spec string) plan.Units {
	encoded, err := yaml.YAMLToJSON([]byte("{scrapeInterval: 200ms, " + spec + "}"))
	require.NoError(t, err)
	home := metav1.ObjectMeta{Namespace: "home", Name: "main"}
	result, err := new(translate.Compiler).Compile(&hierarchy.Tree{
		Agent: &v1alpha1.GrafanaAgent{ObjectMeta: home, Spec: v1alpha1.GrafanaAgentSpec{Metrics: metrics}},
		Instances: []hierarchy.Instance{{Selectable: &v1alpha1.MetricsInstance{ObjectMeta: home}, Monitors: []hierarchy.Selected{{
			Kind: "ScrapeConfig", Monitor: &hierarchy.Monitor{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "app"}, Spec: encoded},
		}}}},
	}, secrets{"token": []byte("hunter2\n")})
	require.NoError(t, err)
	require.Empty(t, result.Instances[0].Rejected)
	return result.Units
}

// collect runs one of several shards.
func collect(t *testing.T, from plan.Units, shard, shards int) *collector.Collector {
	var err error
	from[metricsplan.SettingsUnit], err = json.Marshal(metricsplan.Unit{Settings: &metricsplan.Settings{Shards: shards}})
	require.NoError(t, err)
	source := newSource(t)
	source.assembler.shard, source.assembler.env = shard, source.assembler.env.With(metricsplan.ShardVariable, fmt.Sprint(shard))
	next := source.assembler.assemble(t.Context(), from)
	require.Empty(t, next.failures)

	running, err := collector.New(collector.Options{StoragePath: t.TempDir(), Logger: metricstest.Logger})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- running.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-stopped)
	})
	require.NoError(t, running.Apply(next.config))
	return running
}

// guarded answers with JSON by path, to those who send the token in the header.
func guarded(t *testing.T, header string, answers map[string]string) string {
	return metricstest.Exporter(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.Header.Get(header), "hunter2") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Consul-Index", "1")
		w.Header().Set("X-Consul-LastContact", "0")
		_, _ = w.Write([]byte(answers[r.URL.Path]))
	})
}

func TestEachTargetOfAScrapeConfigIsScrapedByOneShard(t *testing.T) {
	// Like many small exporters it sends no Content-Type.
	exporter := func() string {
		return metricstest.Exporter(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Content-Type"] = nil
			_, _ = w.Write([]byte(`m{namespace="forged"} 1` + "\n"))
		})
	}
	group := func(via string) string {
		return fmt.Sprintf(`[{"targets": [%q], "labels": {"via": %q}}]`, exporter(), via)
	}
	file := filepath.Join(t.TempDir(), "targets.json")
	require.NoError(t, os.WriteFile(file, []byte(group("file")), 0o600))
	host, port, err := net.SplitHostPort(exporter())
	require.NoError(t, err)
	consul := guarded(t, "X-Consul-Token", map[string]string{
		"/v1/health/service/web": fmt.Sprintf(`[{"Node": {"Address": %q}, "Service": {"Service": "web", "Port": %s, "Meta": {"via": "consul"}}}]`, host, port),
	})
	const token = "{name: s, key: token}"
	spec := fmt.Sprintf(`honorLabels: true, staticConfigs: %s, fileSDConfigs: [{files: [%q]}],
  httpSDConfigs: [{url: "http://%s/", authorization: {credentials: %s}}],
  consulSDConfigs: [{server: %q, scheme: HTTP, datacenter: dc, services: [web], tokenRef: %s}],
  relabelings: [{action: labelmap, regex: "__meta_consul_service_metadata_(.+)"}]`,
		group("static"), file, guarded(t, "Authorization", map[string]string{"/": group("http")}), token, consul, token)

	receiver := metricstest.NewReceiver(t, nil)
	metrics := v1alpha1.MetricsSpec{RemoteWrite: []v1alpha1.RemoteWrite{{URL: receiver.URL}}, EnforcedNamespaceLabel: "namespace", ShardExternalLabelName: "pair"}
	shards := []*collector.Collector{collect(t, translated(t, metrics, "home", spec), 0, 2), collect(t, translated(t, metrics, "home", spec), 1, 2)}
	for _, via := range []string{"static", "file", "http", "consul"} {
		receiver.Await(t, 2, `__name__="m"`, `via="`+via+`"`, `job="scrapeConfig/home/app"`, `namespace="home"`, `pair="home/main/shard-`)
	}
	metricstest.WaitFor(t, "both shards know all targets", func() bool {
		return !slices.ContainsFunc(shards, func(shard *collector.Collector) bool {
			job := shard.Status().Jobs[0]
			return job.ActiveTargets+job.OtherShardsTargets < 4
		})
	})
	assert.Len(t, slices.Concat(shards[0].Status().ActiveTargets, shards[1].Status().ActiveTargets), 4)
	assert.Empty(t, receiver.Samples("forged"))
}

func TestATenantsScrapeConfigCannotDialLoopback(t *testing.T) {
	address := metricstest.Exporter(t, func(http.ResponseWriter, *http.Request) { t.Error("a tenant reached loopback") })
	running := collect(t, translated(t, v1alpha1.MetricsSpec{}, "team",
		fmt.Sprintf(`staticConfigs: [{targets: [%q]}], httpSDConfigs: [{url: "http://%[1]s"}]`, address)), 0, 1)
	metricstest.WaitFor(t, "the scrape is refused", func() bool {
		return strings.Contains(fmt.Sprint(running.Status().ActiveTargets), dial.ErrForbidden.Error())
	})
}

func TestJobsKeepTheirGuards(t *testing.T) {
	all := sample()
	job := &all["a"].Jobs[0]
	job.Guarded, job.OwnPodsOnly = true, true
	job.TargetRules = append(job.TargetRules, commonplan.Rule{Action: "drop", From: "spec.relabelings[0]"})
	built := newSource(t).load(t, all).Instances[0].Jobs[0]
	assert.True(t, built.Untrusted && built.OwnPodsOnly)
	assert.Equal(t, map[int]string{1: "spec.relabelings[0]"}, built.RuleOrigins)
}
