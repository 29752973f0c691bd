package translate_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/pipeline"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/translate"
)

// logsSetup is an agent in namespace "home" with one LogsInstance and one PodLogs, "app".
type logsSetup struct {
	agent, logs, instance, podLogs string
	instanceIn, podLogsIn          string
}

const (
	ownClients    = `clients: [{url: "https://own"}]`
	anyNamespace  = `namespaceSelector: {any: true}`
	enforcedLabel = `enforcedNamespaceLabel: namespace`
)

func (c *cluster) logsTree(s logsSetup) *hierarchy.Tree {
	agent := &v1alpha1.GrafanaAgent{ObjectMeta: metaOf("", "main", s.agent+s.logs)}
	instance := &v1alpha1.LogsInstance{ObjectMeta: metaOf(s.instanceIn, "primary", s.instance)}
	podLogs := &hierarchy.Monitor{ObjectMeta: metaOf(s.podLogsIn, "app", s.podLogs)}
	agent.Spec.Logs.Clients = []v1alpha1.LogsClient{{URL: "http://shared"}}
	require.NoError(c, yaml.UnmarshalStrict([]byte("{"+s.agent+"}"), &agent.Spec))
	require.NoError(c, yaml.UnmarshalStrict([]byte("{"+s.logs+"}"), &agent.Spec.Logs))
	require.NoError(c, yaml.UnmarshalStrict([]byte("{"+s.instance+"}"), &instance.Spec))
	var err error
	podLogs.Spec, err = yaml.YAMLToJSON([]byte("{" + s.podLogs + "}"))
	require.NoError(c, err)
	return &hierarchy.Tree{Side: hierarchy.Logs, Agent: agent, Instances: []hierarchy.Instance{
		{Selectable: instance, Monitors: []hierarchy.Selected{{Kind: v1alpha1.PodLogsKind, Monitor: podLogs}}},
	}}
}

type logsOutcome struct {
	translate.InstanceResult
	instance, job, additional *logsplan.Unit
	faults                    string
}

func faultsOf(result translate.InstanceResult) (faults string) {
	for _, rejection := range result.Rejected {
		faults += rejection.Message + "\n"
	}
	return faults
}

func (c *cluster) compileLogs(s logsSetup) logsOutcome {
	result, err := c.compiler.Compile(c.logsTree(s), c)
	require.NoError(c, err)
	c.published = c.published.Next(result.Units)
	o := logsOutcome{InstanceResult: result.Instances[0], faults: faultsOf(result.Instances[0])}
	for _, encoded := range result.Units {
		unit, err := logsplan.Decode(encoded)
		require.NoError(c, err)
		switch {
		case unit.Instance != nil:
			o.instance = unit
		case unit.Additional != nil:
			o.additional = unit
		default:
			o.job = unit
		}
	}
	return o
}

// stream returns the labels and tenant that a collector gives a line of a container in namespace "shop".
func (c *cluster) stream(s logsSetup, line string) string {
	o := c.compileLogs(s)
	require.Empty(c, o.faults)
	source, err := o.job.Job.Source(nil, o.job.Trusted)
	require.NoError(c, err)
	target := labels.NewBuilder(labels.FromStrings("__meta_kubernetes_namespace", "shop", "__meta_kubernetes_pod_name", "web-0",
		"__meta_kubernetes_pod_container_name", "web", "__meta_kubernetes_pod_label_app_kubernetes_io_name", "cart"))
	require.True(c, relabel.ProcessBuilder(target, source.Rules...))
	job := source.Pipeline.Start("home/primary", "job", pipeline.NewMetrics())
	defer job.Close()
	var stream string
	job.NewRun(target.Labels().Map(), func(entry *pipeline.Entry) {
		stream = fmt.Sprint(entry.Stream.Labels, " ", cmp.Or(entry.Stream.Tenant, "-"))
	}).Push([]byte(line), time.Now())
	return stream
}

func TestStreamLabelsAreTheOldOperators(t *testing.T) {
	for spec, want := range map[string]string{
		``:                                 `[{container web} {job home/app} {namespace shop} {pod web-0}] -`,
		`jobLabel: absent`:                 `[{container web} {job home/app} {namespace shop} {pod web-0}] -`,
		`jobLabel: app.kubernetes.io/name`: `[{container web} {job cart} {namespace shop} {pod web-0}] -`,
		`podTargetLabels: [app.kubernetes.io/name, absent]`:      `[{app_kubernetes_io_name cart} {container web} {job home/app} {namespace shop} {pod web-0}] -`,
		`relabelings: [{sourceLabels: [pod], targetLabel: job}]`: `[{container web} {job web-0} {namespace shop} {pod web-0}] -`,
	} {
		assert.Equal(t, want, newCluster(t).stream(logsSetup{podLogs: spec}, ""), spec)
	}
}

func TestClients(t *testing.T) {
	for _, test := range []struct {
		logsSetup
		want string
	}{
		{logsSetup{}, "http://shared map[cluster:home/main]"},
		{logsSetup{logs: `logsExternalLabelName: ""`, instance: ownClients}, "https://own map[]"},
		{logsSetup{instance: `clients: [{url: "https://own", externalLabels: {cluster: mine, a: b}}]`}, "https://own map[a:b cluster:mine]"},
	} {
		instance := newCluster(t).compileLogs(test.logsSetup).instance.Instance
		require.Len(t, instance.Clients, 1)
		assert.Equal(t, test.want, fmt.Sprint(instance.Clients[0].URL, " ", instance.Clients[0].ExternalLabels))
		assert.Equal(t, "home/primary.yml", instance.PromtailPositions)
	}

	// A tenant's instance inherits the agent's Secret, and not its own of that name.
	o := newCluster(t).compileLogs(logsSetup{logs: `clients: [{url: "http://shared", ` + basicAuth + `}]`, instanceIn: "team"})
	assert.Equal(t, "hunter2", string(o.instance.Instance.Clients[0].HTTP.BasicAuth.Password))
	assert.False(t, o.instance.Instance.Untrusted)
	assert.True(t, newCluster(t).compileLogs(logsSetup{instance: ownClients, instanceIn: "team", podLogsIn: "team"}).instance.Instance.Untrusted)
}

func TestMistakesInLogsNameTheirField(t *testing.T) {
	for want, s := range map[string]logsSetup{
		"spec.pipelineStages[1].json":         {podLogs: `pipelineStages: [{cri: {}}, {json: {}}]`},
		"spec: a field has the wrong type":    {podLogs: `jobLabel: 7`},
		"spec.selector":                       {podLogs: `selector: {matchExpressions: [{key: a, operator: Near}]}`},
		"spec.relabelings[0]":                 {podLogs: `relabelings: [{regex: "("}]`},
		"spec.clients[0].url":                 {instance: `clients: [{url: loki}]`},
		"spec.clients[0].batchWait":           {instance: `clients: [{url: "http://l", batchWait: soon}]`},
		"spec.clients[0]: backoffConfig":      {instance: `clients: [{url: "http://l", backoffConfig: {minPeriod: 2s, maxPeriod: 1s}}]`},
		"home/main: spec.logs.clients[0].url": {logs: `clients: [{url: loki}]`},
		"journal is not supported":            {instance: `additionalScrapeConfigs: {name: s, key: journal}`},
		"also in the instance's additional":   {instance: `additionalScrapeConfigs: {name: s, key: clash}`},
	} {
		c := newCluster(t)
		c.secrets["home/s/journal"] = `[{job_name: j, journal: {path: /var/log/journal}}]`
		c.secrets["home/s/clash"] = `[{job_name: podLogs/home/app, static_configs: [{labels: {__path__: /var/log/a}}]}]`
		assert.Contains(t, c.compileLogs(s).faults, want)
	}
}

func TestLastGoodPipelineRunsUntilTheRulesChange(t *testing.T) {
	const broken = `pipelineStages: [{regex: {expression: "("}}]`
	c := newCluster(t)
	good := c.compileLogs(logsSetup{podLogs: `pipelineStages: [{cri: {}}]`}).job
	o := c.compileLogs(logsSetup{podLogs: broken})
	assert.Equal(t, good, o.job)
	assert.True(t, o.Rejected[0].LastGoodRunning)
	assert.Nil(t, c.compileLogs(logsSetup{podLogs: broken, logs: enforcedLabel}).job)

	// Nor does a wide one outlive its instance's turn to clients of its own.
	require.NotNil(t, c.compileLogs(logsSetup{podLogs: anyNamespace, podLogsIn: "team", instanceIn: "team"}).job)
	assert.Nil(t, c.compileLogs(logsSetup{podLogs: anyNamespace, podLogsIn: "team", instanceIn: "team", instance: ownClients}).job)
}

func TestWhatATenantsLogsCannotDo(t *testing.T) {
	client := func(fields string) string { return `clients: [{url: "https://own", ` + fields + `}]` }
	for want, s := range map[string]logsSetup{
		"spec.clients[0].bearerTokenFile: names a file":            {instance: client(`bearerTokenFile: /token`)},
		"spec.clients[0].tlsConfig.caFile: names a file":           {instance: client(`tlsConfig: {caFile: /ca}`)},
		"spec.clients[0].tenantId: reads the collector's":          {instance: client(`tenantId: "${HOSTNAME}"`)},
		"spec.clients[0].externalLabels[a]: reads the collector's": {instance: client(`externalLabels: {a: "${HOSTNAME}"}`)},
		"spec.clients[0].url: reads the collector's":               {instance: `clients: [{url: "https://${HOSTNAME}"}]`},
		"spec.additionalScrapeConfigs: can read any":               {instance: `additionalScrapeConfigs: {name: s, key: jobs}`},
		"spec.pipelineStages[0].template":                          {podLogs: `pipelineStages: [{template: {source: a, template: '{{ env "A" }}'}}]`},
		"spec.relabelings[0].targetLabel: chooses the files":       {podLogs: `relabelings: [{targetLabel: __path__, replacement: /var/log/syslog}]`},
		"spec.namespaceSelector: reaches other namespaces":         {instance: ownClients, podLogs: anyNamespace},
		"enforcedNamespaceLabel would mark as this one's":          {logs: enforcedLabel, podLogs: anyNamespace},
		"spec.clients: an untrusted instance that has one":         {instance: ownClients, podLogsIn: "home"},
		"spec.pipelineStages[0].tenant":                            {podLogs: anyNamespace + `, pipelineStages: [{tenant: {value: mine}}]`},
		"spec.pipelineStages[0].metrics":                           {podLogs: anyNamespace + `, pipelineStages: [{metrics: {m: {type: counter, action: inc}}}]`},
		"spec.pipelineStages[0].labels":                            {podLogs: anyNamespace + `, pipelineStages: [{labels: {__tenant_id__: pod}}]`},
		"spec.relabelings[0].targetLabel: chooses the store's":     {podLogs: anyNamespace + `, relabelings: [{targetLabel: __tenant_id__, replacement: mine}]`},
		`cannot choose tenant "other"`:                             {logs: enforcedLabel, podLogs: `pipelineStages: [{tenant: {value: other}}]`},
	} {
		c := newCluster(t)
		c.secrets["team/s/jobs"] = `[{job_name: a, static_configs: [{labels: {__path__: /var/log/syslog}}]}]`
		s.instanceIn, s.podLogsIn = "team", cmp.Or(s.podLogsIn, "team")
		assert.Contains(t, c.compileLogs(s).faults, want)
		s.agent = "trustedNamespaces: [team]"
		assert.Empty(t, c.compileLogs(s).faults, want)
	}
	assert.Contains(t, newCluster(t).compileLogs(logsSetup{podLogsIn: "closed"}).faults, "may list pods")
}

func TestATenantsLinesKeepTheirLabelAndTenant(t *testing.T) {
	const (
		forges   = `relabelings: [{targetLabel: namespace, replacement: other}], pipelineStages: [{staticLabels: {namespace: other}}, {labelAllow: [pod]}]`
		computes = `relabelings: [{action: labelmap, regex: pod, replacement: __tenant_id__}, {action: labelkeep, regex: pod|__tenant_id__}]`
	)
	for _, test := range []struct {
		logsSetup
		want string
	}{
		{logsSetup{logs: enforcedLabel, podLogs: forges}, `[{namespace team} {pod web-0}] -`},
		{logsSetup{podLogs: computes}, `[{pod web-0}] web-0`},
		{logsSetup{podLogs: computes + ", " + anyNamespace}, `[{pod web-0}] -`},
		{logsSetup{podLogs: computes, logs: enforcedLabel}, `[{namespace team} {pod web-0}] -`},
		{logsSetup{podLogs: computes, logs: enforcedLabel, instance: ownClients, instanceIn: "team"}, `[{namespace team} {pod web-0}] web-0`},
	} {
		test.podLogsIn = "team"
		assert.Equal(t, test.want, newCluster(t).stream(test.logsSetup, ""), "%+v", test.logsSetup)
	}
	job := newCluster(t).compileLogs(logsSetup{logs: "ignoreNamespaceSelectors: true", podLogs: anyNamespace, podLogsIn: "team"}).job
	assert.Equal(t, []string{"team"}, job.Job.Namespaces)
	source, err := job.Job.Source(nil, job.Trusted)
	require.NoError(t, err)
	assert.True(t, source.Confined, "a rule can compute the name __path__")
}

func TestATenantMaySpellOutTheDefaultPath(t *testing.T) {
	o := newCluster(t).compileLogs(logsSetup{podLogsIn: "team", podLogs: `relabelings: [{targetLabel: __path__, separator: /,
  sourceLabels: [__meta_kubernetes_pod_uid, __meta_kubernetes_pod_container_name], replacement: "/var/log/pods/*$1/*.log"}]`})
	assert.Empty(t, o.faults)
	assert.NotNil(t, o.job)
}

func TestVariablesThatAreNotExpandedAreNoted(t *testing.T) {
	for field, podLogs := range map[string]string{
		"spec.pipelineStages[0]":          `pipelineStages: [{staticLabels: {node: "${HOSTNAME}"}}]`,
		"spec.relabelings[0].replacement": `relabelings: [{targetLabel: node, replacement: "${HOSTNAME}"}]`,
	} {
		assert.Contains(t, fmt.Sprint(newCluster(t).compileLogs(logsSetup{podLogsIn: "team", podLogs: podLogs}).Notes), field+" names a variable")
	}
}
