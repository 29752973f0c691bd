package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	common "github.com/prometheus/common/config"
	"github.com/prometheus/prometheus/config"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/utils/dump"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/metrics/relabeling"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

const (
	uuidA      = "aaaaaaaa-0000-0000-0000-000000000000"
	uuidB      = "bbbbbbbb-0000-0000-0000-000000000000"
	selectsAll = `serviceMonitorSelector: {}, podMonitorSelector: {}, probeSelector: {}, scrapeConfigSelector: {}`
)

// fieldsCluster has one Secret, which is also a ConfigMap, under every name.
type fieldsCluster struct{ data map[string][]byte }

func newFieldsCluster(t *testing.T) *fieldsCluster {
	cert, key, err := certutil.GenerateSelfSignedCertKey("example", nil, nil)
	require.NoError(t, err)
	return &fieldsCluster{map[string][]byte{
		"a": []byte(uuidA), "b": []byte(uuidB), "jobs": []byte("- job_name: a"),
		"files": []byte("[{job_name: a, static_configs: [{labels: {__path__: /a}}]}]"),
		"cert":  cert, "cert2": fmt.Appendln(nil, string(cert)), "key": key, "key2": fmt.Appendln(nil, string(key)),
	}}
}

func (c *fieldsCluster) Lookup(translate.Ref) translate.Source { return translate.Source{Data: c.data} }
func (*fieldsCluster) MaySelectFrom(string) bool               { return true }
func (*fieldsCluster) Published() translate.Published          { return plan.Empty("", plan.Key{}) }

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(namespace + name)}
}

// objects surrounds the spec with objects that it can act on.
func objects(t *testing.T, kind string, spec []byte) (*v1alpha1.GrafanaAgent, hierarchy.Objects) {
	agent := &v1alpha1.GrafanaAgent{ObjectMeta: named("home", "agent"), Spec: parse[v1alpha1.GrafanaAgentSpec](t,
		`metrics: {instanceSelector: {}, scrapeClasses: [{name: a, metricRelabelings: [{targetLabel: class}]}]}`)}
	instance := &v1alpha1.MetricsInstance{ObjectMeta: named("home", "instance"), Spec: parse[v1alpha1.MetricsInstanceSpec](t,
		`{serviceMonitorNamespaceSelector: {}, `+selectsAll+`}`)}
	all := hierarchy.Objects{
		Instances: []v1alpha1.Selectable{instance}, Monitors: map[string][]*hierarchy.Monitor{},
		NamespaceLabels: map[string]labels.Set{"home": {}, "team": {}},
	}
	add := func(kind, namespace, fields string) {
		encoded, err := yaml.YAMLToJSON([]byte("{" + fields + "}"))
		require.NoError(t, err)
		all.Monitors[kind] = append(all.Monitors[kind], &hierarchy.Monitor{ObjectMeta: named(namespace, strings.ToLower(kind)), Spec: encoded})
	}
	switch kind {
	case v1alpha1.GrafanaAgentKind:
		agent.Spec = parse[v1alpha1.GrafanaAgentSpec](t, string(spec))
		add("ServiceMonitor", "home", `namespaceSelector: {any: true}, endpoints: [{honorLabels: true}]`)
		add("ServiceMonitor", "team", `endpoints: [{bearerTokenFile: /open/token}]`)
	case v1alpha1.MetricsInstanceKind:
		instance.Spec = parse[v1alpha1.MetricsInstanceSpec](t, string(spec))
		for _, kind := range hierarchy.Metrics.MonitorKinds() {
			add(kind.Name, "home", seeds[kind.Name+"Spec"])
		}
	default:
		all.Monitors[kind] = []*hierarchy.Monitor{{ObjectMeta: named("home", "monitor"), Spec: spec}}
	}
	return agent, all
}

// run returns all that collectors would run, or "" if anything is rejected; and all messages.
func (c *fieldsCluster) run(t *testing.T, kind string, spec any) (run, messages string) {
	encoded, err := json.Marshal(spec)
	require.NoError(t, err)
	side, surround, unitAsRun := hierarchy.Metrics, objects, asRun
	if isOfLogs(kind) {
		side, surround, unitAsRun = hierarchy.Logs, logsObjects, logsAsRun
	}
	agent, all := surround(t, kind, encoded)
	tree, err := side.Resolve(agent, all)
	require.NoError(t, err)
	result, err := (&translate.Compiler{Options: translate.Options{TenantFilePaths: []string{"/open"}}}).Compile(tree, c)
	if err != nil {
		return "", err.Error()
	}
	messages = fmt.Sprint(result.Notes)
	for _, instance := range result.Instances {
		if messages += fmt.Sprint(instance.Notes, instance.Rejected); len(instance.Rejected) > 0 {
			return "", messages
		}
	}

	var running []any
	for _, name := range slices.Sorted(maps.Keys(result.Units)) {
		running = append(running, unitAsRun(t, result.Units[name])...)
	}
	if server := result.APIServer; server != nil {
		client, err := server.HTTP.Config(common.DefaultHTTPClientConfig, nil)
		require.NoError(t, err)
		running = append(running, server.URL, client)
	}
	if kind == v1alpha1.GrafanaAgentKind {
		pods, err := workload.BuildMetrics(agent, workload.Options{Image: workload.DefaultImage})
		require.NoError(t, err)
		running = append(running, pods.Shards)
	}
	if kind == logsOfAgent {
		pods, err := workload.BuildLogs(agent, workload.Options{Image: workload.DefaultImage})
		require.NoError(t, err)
		running = append(running, pods.DaemonSet)
	}
	return dump.ForHash(running), messages
}

// asRun turns a unit into Prometheus's types, as a collector does, so that a field which only
// reaches the plan does not count.
func asRun(t *testing.T, encoded []byte) (running []any) {
	unit, err := metricsplan.Decode(encoded)
	require.NoError(t, err)
	addJob := func(job *config.ScrapeConfig) {
		running = append(running, relabeling.Fingerprint(job.RelabelConfigs), relabeling.Fingerprint(job.MetricRelabelConfigs), job)
		job.RelabelConfigs, job.MetricRelabelConfigs = nil, nil
	}
	for _, job := range unit.Jobs {
		scrape, err := job.Config(nil)
		require.NoError(t, err)
		addJob(scrape)
		running = append(running, job.Queries(), job.OwnPodsOnly)
	}
	if unit.Additional != nil {
		jobs, err := unit.Additional.Jobs(nil)
		require.NoError(t, err)
		for _, job := range jobs {
			addJob(job.Config)
		}
	}
	if instance := unit.Instance; instance != nil {
		running = append(running, instance.ExternalLabels, instance.MaxAge, instance.FlushDeadline, instance.WriteStaleOnShutdown)
		for _, destination := range instance.Destinations {
			write, err := destination.Config(nil)
			require.NoError(t, err)
			running = append(running, relabeling.Fingerprint(write.WriteRelabelConfigs), write, destination.TenantLabel, destination.TenantHeader)
			write.WriteRelabelConfigs = nil
		}
	}
	return running
}
