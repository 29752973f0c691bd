package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/cli"
	"gleaner.dev/gleaner/internal/migrate"
	"gleaner.dev/gleaner/internal/testenv"
)

func migrateText(input string, args ...string) (int, string) {
	var output strings.Builder
	code := cli.Run(context.Background(), append([]string{"migrate", "-f", "-"}, args...), strings.NewReader(input), &output, &output)
	return code, output.String()
}

func migration(t testing.TB, input string, args ...string) (report migrate.Report) {
	t.Helper()
	code, output := migrateText(input, append(args, "-o", "json")...)
	require.NoError(t, json.Unmarshal([]byte(output), &report), output)
	require.Equal(t, min(1, report.Count(migrate.Blocker)), code)
	return report
}

// migrateLines gives each item of one check a line.
func migrateLines(report migrate.Report, check string) string {
	var lines strings.Builder
	for _, finding := range report.Findings {
		for _, item := range finding.Items {
			if finding.Check == check {
				fmt.Fprintf(&lines, "%s %s: %s %s\n", finding.Severity, item.Object, item.Field, item.Detail)
			}
		}
	}
	return lines.String()
}

func migrateScript(steps []migrate.Step) string {
	var script strings.Builder
	for _, step := range steps {
		for _, command := range step.Commands {
			script.WriteString(command + "\n")
		}
	}
	return script.String()
}

// migrateDoc writes an object. Its place is a namespace and name, and any more of its metadata.
func migrateDoc(version, kind, place, rest string) string {
	place, more, _ := strings.Cut(place, " ")
	namespace, name, _ := strings.Cut(place, "/")
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {namespace: %q, name: %q, %s}, %s}\n", version, kind, namespace, name, more, rest)
}

func migrateOurs(kind, place, spec string) string {
	return migrateDoc("monitoring.grafana.com/v1alpha1", kind, place, "spec: {"+spec+"}")
}

func migrateTheirs(kind, place, spec string) string {
	return migrateDoc("monitoring.coreos.com/v1", kind, place, "spec: {"+spec+"}")
}

// migrateAgent selects everything, with more in its spec, its metrics and its logs.
func migrateAgent(spec, metrics, logs string) string {
	const all = "instanceSelector: {}, instanceNamespaceSelector: {}, "
	return migrateOurs("GrafanaAgent", "m/a", "integrations: {selector: {}, namespaceSelector: {}}, "+
		"metrics: {remoteWrite: [{url: 'http://example.invalid'}], "+all+metrics+"}, logs: {clients: [{url: 'http://example.invalid'}], "+all+logs+"}, "+spec) +
		migrateOurs("MetricsInstance", "m/all", "serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {}, podMonitorSelector: {}, probeSelector: {}") +
		migrateOurs("LogsInstance", "m/all", "podLogsSelector: {}, podLogsNamespaceSelector: {}")
}

func migrateMonitor(place, spec, endpoint string) string {
	return migrateTheirs("ServiceMonitor", place, "selector: {}, endpoints: [{"+endpoint+"}], "+spec)
}

func migrateIntegration(place, name, config string) string {
	return migrateOurs("Integration", place, "name: "+name+", type: {unique: true}, config: {autoscrape: {enable: true, metrics_instance: m/all}, "+config+"}")
}

func migrateOperator(place, image, args, spec string) string {
	return migrateDoc("apps/v1", "Deployment", place,
		"spec: {selector: {matchLabels: {a: b}}, template: {spec: {containers: [{name: c, image: '"+image+"', args: ["+args+"]}]}}, "+spec+"}")
}

func migrateGleaner(args string) string {
	return migrateOperator("g/gleaner-operator labels: {app.kubernetes.io/name: gleaner-operator}, annotations: {"+migrateHelmMarks+"}", "gleaner", args, "")
}

func migrateCRD(name, metadata, rest string) string {
	return migrateDoc("apiextensions.k8s.io/v1", "CustomResourceDefinition", "/"+name+" "+metadata, rest)
}

func migrateRule(expression string) string {
	return migrateTheirs("PrometheusRule", "m/r", fmt.Sprintf("groups: [{name: g, rules: [{alert: A, expr: %q}]}]", expression))
}

func migrateRole(resources, verbs string) string {
	const rbac = "rbac.authorization.k8s.io/v1"
	return migrateDoc(rbac, "Role", "m/r", "rules: [{apiGroups: ['', discovery.k8s.io], resources: ["+resources+"], verbs: ["+verbs+"]}]") +
		migrateDoc(rbac, "RoleBinding", "m/r", "roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: default, namespace: m}]")
}

const (
	migrateImage     = "grafana/agent-operator:v0.44.2"
	migrateAgentsCRD = "grafanaagents.monitoring.grafana.com"
	migrateHelmMarks = "meta.helm.sh/release-name: old, meta.helm.sh/release-namespace: m"
	migrateFluxMarks = "labels: {kustomize.toolkit.fluxcd.io/name: infra, kustomize.toolkit.fluxcd.io/namespace: flux}"
	migrateToken     = "bearerTokenFile: /token"
)

func TestMigrateFindsEachDifferenceAndNoNearMiss(t *testing.T) {
	agent, enforcing := migrateAgent("", "", ""), migrateAgent("", "enforcedNamespaceLabel: namespace", "enforcedNamespaceLabel: namespace")
	operator := migrateOperator("m/op", migrateImage, "", "")
	podLogs := func(stage string) string {
		return migrateOurs("PodLogs", "m/p", "selector: {}, pipelineStages: [{"+stage+"}]")
	}
	probe := func(spec string) string {
		return migrateTheirs("Probe", "m/p", "prober: {url: 'b:1'}, targets: {staticConfig: {static: [x]}}, "+spec)
	}
	additional := migrateOurs("MetricsInstance", "m/more", "additionalScrapeConfigs: {name: s, key: k}")
	redis := migrateIntegration("m/r", "redis", "redis_addr: 'cache:6379'")
	oldConfig := func(job string) string {
		return migrateDoc("v1", "Secret", "m/a-config", "stringData: {agent.yml: '{metrics: {configs: [{name: m/all, scrape_configs: [{job_name: "+job+"}]}]}}'}")
	}
	versions := func(served, stored string) string {
		return "spec: {versions: [" + served + "]}, status: {storedVersions: [" + stored + "]}"
	}
	const first, second, podLogsCRD = "{name: v1alpha1, served: true}", "{name: v1alpha2, served: true}", "podlogs.monitoring.grafana.com"

	for name, c := range map[string]struct{ check, want, hit, miss string }{
		"Helm's CRD": {"crd-unprotected", "blocker CustomResourceDefinition " + migrateAgentsCRD + ": metadata.annotations belongs to Helm release m/old, and lacks helm.sh/resource-policy=keep",
			migrateCRD(migrateAgentsCRD, "annotations: {"+migrateHelmMarks+"}", ""), migrateCRD(migrateAgentsCRD, "annotations: {helm.sh/resource-policy: keep, "+migrateHelmMarks+"}", "")},
		"Helm uninstalls what was annotated by hand": {"crd-in-helm-release", "Helm release m/old",
			migrateCRD(migrateAgentsCRD, "annotations: {helm.sh/resource-policy: keep, "+migrateHelmMarks+"}", ""),
			migrateCRD(migrateAgentsCRD, "managedFields: [{manager: helm, fieldsV1: {'f:helm.sh/resource-policy': {}}}], annotations: {"+migrateHelmMarks+"}", "")},
		"Argo CD's CRD keeps its options": {"crd-unprotected", "sync-options=Replace=true,Prune=false,Delete=false",
			migrateCRD(migrateAgentsCRD, "managedFields: [{manager: argocd-controller}], annotations: {argocd.argoproj.io/sync-options: 'Prune=confirm, Replace=true'}", ""),
			migrateCRD(migrateAgentsCRD, "managedFields: [{manager: helm}], labels: {app.kubernetes.io/instance: x}", "")},
		"Flux's CRD": {"crd-unprotected", "prune=disabled kustomize.toolkit.fluxcd.io/reconcile=disabled", migrateCRD(migrateAgentsCRD, migrateFluxMarks, ""),
			migrateCRD(migrateAgentsCRD, migrateFluxMarks+", annotations: {kustomize.toolkit.fluxcd.io/prune: disabled, kustomize.toolkit.fluxcd.io/reconcile: disabled}", "")},
		"a monitors' CRD that came with the operator": {"crd-unprotected", "lacks kustomize.toolkit.fluxcd.io/prune=disabled\n",
			migrateCRD("probes.monitoring.coreos.com", migrateFluxMarks, "") + migrateOperator("m/op "+migrateFluxMarks, migrateImage, "", ""),
			migrateCRD("probes.monitoring.coreos.com", migrateFluxMarks, "") + operator},
		"an owner that restores schemas": {"crd-restored", "Flux HelmRelease f/old",
			migrateCRD(migrateAgentsCRD, "labels: {helm.toolkit.fluxcd.io/name: old, helm.toolkit.fluxcd.io/namespace: f}", ""), migrateCRD(migrateAgentsCRD, "", "")},
		"Alloy's CRD": {"alloy-podlogs", "serves v1alpha2", migrateCRD(podLogsCRD, "", versions(second, "v1alpha2")), migrateCRD(podLogsCRD, "", versions(first, "v1alpha1"))},
		"a version that is only stored": {"crd-versions", "has stored v1beta1, v1alpha1",
			migrateCRD(migrateAgentsCRD, "", versions(first+", {name: v1beta1}", "v1beta1, v1alpha1")), migrateCRD(migrateAgentsCRD, "", versions(first+", {name: v1beta1}", "v1alpha1"))},
		"PodLogs that are not served": {"podlogs-unserved", "blocker PodLogs m/p",
			podLogs("cri: {}") + migrateCRD(podLogsCRD, "", versions(second, "")), podLogs("cri: {}") + migrateCRD(podLogsCRD, "", versions(first+","+second, ""))},
		"Alloy's PodLogs are not invalid": {"invalid", "spec.selector", migrateOurs("PodLogs", "m/p", ""), migrateDoc("monitoring.grafana.com/v1alpha2", "PodLogs", "m/p", "spec: {}")},

		"a running operator":        {"old-operator-runs", "blocker Deployment m/op: spec.replicas is 1", operator, migrateOperator("m/op", migrateImage, "", "replicas: 0")},
		"another vendor's operator": {"old-operator-runs", "m/op", migrateOperator("m/op", "r.example/grafana-agent-operator@sha256:0", "", ""), migrateOperator("m/op", "instana/agent-operator:1", "", "")},
		"an idle -namespace": {"namespace-flag", "-namespace=x would hide the objects in m",
			agent + migrateOperator("m/op", migrateImage, "--namespace, x", ""), agent + migrateOperator("m/op", "grafana/agent-operator:v0.36.2", "--namespace, x", "")},
		"an agent of another operator": {"agent-not-managed", "m/a", agent + migrateOperator("m/op", migrateImage, "-agent-selector=x", ""),
			agent + migrateOperator("m/op", migrateImage, "-agent-selector=x", "") + migrateOperator("n/op", migrateImage, "", "")},
		"operators that disagree": {"flag-dropped", "differs from another",
			migrateOperator("m/op", migrateImage, "-labels=a=1", "") + migrateOperator("n/op", migrateImage, "-labels=a=2", ""),
			migrateOperator("m/op", migrateImage, "-labels=a=1", "") + migrateOperator("n/op", migrateImage, "-labels=a=1", "")},
		"the old chart's values": {"flag-carried", "-kubelet-service=default/k becomes kubeletService", "kubeletService: {serviceName: k}", "kubeletService: {enabled: true, name: k}"},

		"a tenant's file": {"untrusted", "blocker ServiceMonitor t/s: spec.endpoints[0].bearerTokenFile",
			agent + migrateMonitor("t/s", "", migrateToken), migrateAgent("trustedNamespaces: [t]", "", "") + migrateMonitor("t/s", "", migrateToken)},
		"a monitor hidden by its instance": {"untrusted", "ServiceMonitor u/s",
			migrateOurs("GrafanaAgent", "m/a", "metrics: {instanceSelector: {}, instanceNamespaceSelector: {}}") + migrateMonitor("u/s", "", migrateToken) +
				migrateOurs("MetricsInstance", "t/i", "remoteWrite: [{url: 'http://x'}], serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {}"),
			agent + migrateMonitor("u/s", "", "")},
		"a tenant's Integration": {"untrusted", "Integration t/n", agent + migrateIntegration("t/n", "node_exporter", ""), agent + migrateIntegration("m/n", "node_exporter", "")},
		"a mistake is no matter of trust": {"rejected", "blocker ServiceMonitor t/s: spec.endpoints[0].relabelings[0]",
			agent + migrateMonitor("t/s", "", "relabelings: [{action: drop, regex: '('}]"), agent + migrateMonitor("t/s", "", migrateToken)},
		"what the old pods never ran": {"rejected-harmlessly", "note ServiceMonitor t/s",
			agent + migrateMonitor("t/s", "", migrateToken) + oldConfig("serviceMonitor/t/other/0"), agent + migrateMonitor("t/s", "", migrateToken) + oldConfig("serviceMonitor/t/s/0")},
		"an accepted loss": {"integration-refused", "windows is not run", agent + migrateIntegration("m/w", "windows", ""),
			strings.Replace(agent, `name: "a",`, `name: "a", annotations: {gleaner.dev/accept-loss: Integration/m/w}`, 1) + migrateIntegration("m/w", "windows", "")},
		"a unique Integration twice": {"integration-refused", "Integration m/s", agent + redis + migrateIntegration("m/s", "redis", "redis_addr: 'b:6379'"), agent + redis},
		"pods with no successor":     {"would-stop", "StatefulSet/a", migrateOurs("GrafanaAgent", "m/a", "") + oldConfig("x"), agent + oldConfig("x")},
		"an invalid agent":           {"agent-invalid", "blocker GrafanaAgent m/a", migrateAgent("volumeMounts: [{name: nowhere, mountPath: /c}]", "", ""), agent},
		"a port as a pattern":        {"stops-working", "spec.endpoints[0].port", agent + migrateMonitor("m/s", "", "port: 'a|b'"), agent + migrateMonitor("m/s", "", "port: a-b")},
		"an exec probe": {"would-stop", "no shell", migrateAgent("containers: [{name: grafana-agent, livenessProbe: {exec: {command: [sh]}}}]", "", ""),
			migrateAgent("containers: [{name: grafana-agent, livenessProbe: {tcpSocket: {port: 8080}}}]", "", "")},
		"the old Secret by name": {"would-stop", "use Secret a-secrets", migrateAgent("volumes: [{name: v, secret: {secretName: a-secrets}}]", "", ""),
			migrateAgent("volumes: [{name: v, secret: {secretName: b-secrets}}]", "", "")},
		"a sidecar's empty mount": {"set-aside", "spec.containers[0].volumeMounts[0] is empty",
			migrateAgent("containers: [{name: s, image: s, volumeMounts: [{name: secrets, mountPath: /s}]}]", "", ""), migrateAgent("containers: [{name: s, image: s}]", "", "")},
		"an installed Gleaner's namespaces": {"gleaner-scope", "is not in -namespace=x", agent + operator + migrateGleaner("-namespace=x"), agent + operator + migrateGleaner("'-namespace=x,m'")},
		"an installed Gleaner's selector":   {"gleaner-scope", "do not match -agent-selector=x", agent + operator + migrateGleaner("-agent-selector=x"), agent + migrateGleaner("-agent-selector=x")},
		"a file of the old Secret": {"stops-working", "which is empty",
			agent + additional + migrateDoc("v1", "Secret", "m/s", "stringData: {k: '[{job_name: a, bearer_token_file: /var/lib/grafana-agent/secrets/x}]'}"),
			agent + additional + migrateDoc("v1", "Secret", "m/s", "stringData: {k: '[{job_name: a, bearer_token_file: /x}]'}")},

		"a missing verb": {"missing-rbac", "default lacks list and watch on endpoints, pods, services in namespace m",
			agent + migrateMonitor("m/s", "", "") + migrateRole("'*'", "list"), agent + migrateMonitor("m/s", "", "") + migrateRole("pods, services, endpointslices", "'*'")},
		"no consent": {"missing-rbac", "pods in namespace t",
			agent + migrateMonitor("t/s", "namespaceSelector: {matchNames: [m]}", "") + migrateRole("'*'", "'*'"), agent + migrateMonitor("t/s", "", "")},

		"a Probe's rules": {"field-now-applies", "change Probe m/p: spec.metricRelabelings", agent + probe("metricRelabelings: [{targetLabel: a}]"), agent + probe("metricRelabelings: []")},
		"redirects":       {"field-now-applies", "spec.endpoints[0].followRedirects", migrateMonitor("m/s", "", "followRedirects: false"), migrateMonitor("m/s", "labelLimit: 0", "followRedirects: true")},
		"a newer TLS field": {"field-now-applies", "tlsConfig.minVersion", agent + migrateMonitor("m/s", "", "tlsConfig: {minVersion: TLS13}"),
			agent + migrateMonitor("m/s", "scrapeClass: x, selectorMechanism: RoleSelector", "tlsConfig: {serverName: x}")},
		"portNumber": {"field-now-applies", "add the label endpoint", agent + migrateTheirs("PodMonitor", "m/p", "selector: {}, podMetricsEndpoints: [{portNumber: 1}]"),
			agent + migrateTheirs("PodMonitor", "m/p", "selector: {}, podMetricsEndpoints: [{portNumber: 1, port: a}]")},
		"pack's time": {"field-now-applies", "pack.ingestTimestamp", agent + podLogs("pack: {labels: [a], ingestTimestamp: false}"), agent + podLogs("pack: {labels: [a]}")},
		"a client ID in a ConfigMap": {"field-now-applies", "spec.remoteWrite[0].oauth2.clientId.configMap",
			agent + migrateOurs("MetricsInstance", "m/i", "remoteWrite: [{url: 'http://x', oauth2: {clientId: {configMap: {name: c, key: k}}, clientSecret: {name: s, key: k}, tokenUrl: 'http://x'}}]"),
			agent + migrateOurs("MetricsInstance", "m/i", "remoteWrite: [{url: 'http://x', oauth2: {clientId: {secret: {name: c, key: k}}, clientSecret: {name: s, key: k}, tokenUrl: 'http://x'}}]")},
		"honorLabels": {"label-now-wins", "spec.endpoints[0].honorLabels", enforcing + migrateMonitor("t/s", "", "honorLabels: true"),
			migrateAgent("", "enforcedNamespaceLabel: namespace, excludedFromEnforcement: [{namespace: t}]", "") + migrateMonitor("t/s", "", "honorLabels: true")},
		"a rule that drops the label": {"label-now-wins", "metricRelabelings[0]", enforcing + migrateMonitor("m/s", "", "metricRelabelings: [{action: labeldrop, regex: 'name.*'}]"),
			enforcing + migrateMonitor("m/s", "", "metricRelabelings: [{action: labeldrop, regex: name}, {targetLabel: namespace}, {action: labelmap, replacement: 'x_$1'}]")},
		"enforcement of additional jobs": {"label-now-enforced", "MetricsInstance m/more", enforcing + additional, agent + additional},
		"a lower limit": {"limit", "spec.sampleLimit is 5, and now wins over the agent's 9",
			migrateAgent("", "enforcedSampleLimit: 9", "") + migrateMonitor("m/s", "sampleLimit: 5", ""), migrateAgent("", "enforcedSampleLimit: 9", "") + migrateMonitor("m/s", "sampleLimit: 10", "")},
		"a Probe's limit":  {"limit", "enforcedTargetLimit of 9", migrateAgent("", "enforcedTargetLimit: 9", "") + probe(""), migrateAgent("", "enforcedTargetLimit: 0", "") + probe("")},
		"shards":           {"now-sharded", "Probe m/p", migrateAgent("", "shards: 2", "") + probe(""), migrateAgent("", "replicas: 2", "") + probe("")},
		"jobs run again":   {"additional-not-rerun", "m/more", agent + additional + redis, agent + additional},
		"a variable":       {"variable", "spec.endpoints[0].path", agent + migrateMonitor("m/s", "", "path: '/${POD_NAME}'"), agent + migrateMonitor("m/s", "", "path: /POD_NAME")},
		"a stage sets it":  {"stream-label", "spec.pipelineStages[0].labels", enforcing + podLogs("labels: {namespace: ns}"), agent + podLogs("labels: {namespace: ns}")},
		"a stage omits it": {"stream-label", "labelAllow", enforcing + podLogs("labelAllow: [pod]"), enforcing + podLogs("labelAllow: [namespace]")},
		"static pods": {"static-pods", "m/p", agent + migrateOurs("PodLogs", "m/p", "selector: {}, namespaceSelector: {any: true}"),
			migrateAgent("", "", "ignoreNamespaceSelectors: true") + migrateOurs("PodLogs", "m/p", "selector: {}, namespaceSelector: {any: true}")},
		"a node's files": {"logs-unprivileged", "m/more", agent + migrateOurs("LogsInstance", "m/more", "additionalScrapeConfigs: {name: s, key: k}"), agent + additional},

		"a pinned image":    {"pinned-image", "note GrafanaAgent m/a: spec.image", migrateAgent("image: 'r.example/grafana/agent:v1'", "", ""), migrateAgent("image: 'r.example/agent:v1'", "", "")},
		"a renamed image":   {"foreign-image", "blocker GrafanaAgent m/a: spec.image", migrateAgent("image: 'r.example/agent:v1'", "", ""), migrateAgent("image: 'grafana/agent:v0.37.4', containers: [{name: grafana-agent, image: 'r.example/gleaner:v1'}]", "", "")},
		"a mirror":          {"mirror-in-use", "r.example", agent + redis + migrateOperator("m/op", "r.example/"+migrateImage, "", ""), agent + redis + operator},
		"exporters' images": {"images", "redis_exporter", agent + redis, agent + migrateIntegration("m/i", "agent", "")},
		"a newer exporter":  {"exporter-version", "Integration m/r", agent + redis, redis},
		"the agent's own":   {"integration-agent", "Integration m/i", agent + migrateIntegration("m/i", "agent", ""), agent + redis},
		"statsd":            {"integration-address", "takes data", agent + migrateIntegration("m/i", "statsd", ""), agent + redis},
		"localhost":         {"integration-localhost", "m/i", agent + migrateIntegration("m/i", "redis", "redis_addr: 'localhost:6379'"), agent + redis},
		"paused":            {"paused", "m/a", migrateAgent("paused: true", "", ""), agent},
		"an idle field":     {"set-aside", "spec.minWALTime", agent + migrateOurs("MetricsInstance", "m/i", "minWALTime: 1m"), agent + additional},

		"a rule": {"rule-metric-gone", "spec.groups[0].rules[0].expr A reads agent_wal_storage_active_series: use sum(scrape_samples_post_metric_relabeling)",
			migrateRule("max_over_time(sum(agent_wal_storage_active_series)[1h:]) > 0"), migrateRule(`up{a="agent_wal_storage_active_series"} + agent_wal_x:sum + my_agent_build_info # agent_build_info`)},
		"a rule by a pattern": {"rule-metric-gone", "agent_build_info", migrateRule(`absent({__name__=~"agent_b.+"})`), migrateRule(`count({__name__=~".+"})`)},
		"a rule on a Prometheus": {"rule-metric-gone", "use the lag", migrateRule(`prometheus_remote_storage_shards_desired{job!="prometheus"}`),
			migrateRule(`prometheus_remote_storage_shards_desired{job="prometheus-k8s"} > prometheus_remote_storage_shards_max or reloader_last_reload_successful`)},
		"a rule file": {"rule-metric-gone", "file -: groups[0].rules[1].expr r reads promtail_dropped_bytes_total",
			"groups: [{rules: [{record: q, expr: 1}, {record: r, expr: promtail_dropped_bytes_total}]}]",
			"groups: [{rules: [{record: r, expr: promtail_dropped_entries_total + promtail_custom_x + promtail_request_duration_seconds_count}]}]"},
		"a ConfigMap of rules": {"rule-metric-gone", "ConfigMap m/c: data[k]", migrateDoc("v1", "ConfigMap", "m/c", "data: {k: '{groups: [{rules: [{expr: agent_build_info}]}]}'}"),
			migrateDoc("v1", "ConfigMap", "m/c", "data: {k: '{panels: [{expr: agent_build_info}]}'}")},
		"an exporter's metric": {"rule-metric-gone", "uncommitted_offsets",
			migrateRule("kafka_consumer_lag_millis") + migrateIntegration("m/k", "kafka", "kafka_uris: ['k:9092']"), migrateRule("kafka_consumer_lag_millis")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hit, miss := migration(t, c.hit), migration(t, c.miss)
			assert.Contains(t, migrateLines(hit, c.check), c.want, "%+v", hit.Findings)
			assert.Empty(t, migrateLines(miss, c.check))
			assert.Empty(t, migrateLines(miss, "invalid"))
		})
	}
}

// Nothing is dialled: these are accepted by the translator, and a collector would refuse them.
func TestMigrateFindsATenantsRefusedAddresses(t *testing.T) {
	const secret = "{name: s, key: k}"
	address := func(to string) string { return "{targetLabel: __address__, replacement: '" + to + "'}" }
	scrapes := func(rules ...string) string {
		return migrateMonitor("t/s", "", "relabelings: ["+strings.Join(rules, ", ")+"]")
	}
	probe := func(prober string) string {
		return migrateOurs("MetricsInstance", "t/probes", "probeSelector: {}") +
			migrateTheirs("Probe", "t/p", "prober: {"+prober+"}, targets: {staticConfig: {static: [localhost]}}")
	}
	token := func(from string) string {
		return migrateMonitor("t/s", "", "oauth2: {clientId: {secret: "+secret+"}, clientSecret: "+secret+", tokenUrl: '"+from+"'}")
	}
	store := func(to string) string {
		return migrateOurs("MetricsInstance", "t/i", "serviceMonitorSelector: {}, remoteWrite: [{"+to+"}]")
	}
	logStore := func(to string) string { return migrateOurs("LogsInstance", "t/i", "clients: [{url: '"+to+"'}]") }
	ownStore := store("url: 'http://store'")
	service := func(spec string) string { return migrateDoc("v1", "Service", "t/db", "spec: {"+spec+"}") }

	for name, c := range map[string]struct{ want, hit, miss string }{
		"a prober beside the agent":  {"Probe t/p:  job probe/t/p dials localhost", probe("url: 'localhost:9115'"), probe("url: 'blackbox:9115'")},
		"a rule":                     {"ServiceMonitor t/s:  job serviceMonitor/t/s/0 dials 127.0.0.1", scrapes(address("127.0.0.1:$1")), scrapes(address("127.0.0.1:1"), address("$1:80"))},
		"a proxy":                    {"dials ::1", migrateMonitor("t/s", "", "proxyUrl: 'http://[::1]:3128'"), migrateMonitor("t/s", "", "proxyUrl: 'http://proxy', relabelings: ["+address("localhost:1")+"]")},
		"a token":                    {"dials auth.localhost", token("http://auth.localhost/token"), token("http://notlocalhost/token")},
		"a store":                    {"MetricsInstance t/i: spec.remoteWrite[0] dials localhost", store("url: 'http://me:canary@localhost:8005'"), ownStore},
		"a store of logs":            {"LogsInstance t/i: spec.clients[0] dials 127.0.0.1", logStore("http://127.0.0.1:3100"), logStore("http://loki:3100")},
		"endpoints that are no pods": {"Service t/db, which selects no pods", ownStore + scrapes() + service(""), ownStore + scrapes() + service("selector: {a: b}")},
		"another than its own pods":  {"scrapes exporter, and a tenant may scrape only its own pods", ownStore + scrapes(address("exporter:9116")), ownStore + scrapes(address("${1}:9116"))},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agent := migrateAgent("", "", "")
			report := migration(t, agent+c.hit)
			assert.Contains(t, migrateLines(report, "untrusted"), c.want, "%+v", report.Findings)
			assert.Contains(t, migrateScript(report.Steps), `"/spec/trustedNamespaces","value":["t"]`)
			assert.NotContains(t, fmt.Sprint(report), "canary")
			for _, input := range []string{agent + c.miss, migrateAgent("trustedNamespaces: [t]", "", "") + c.hit} {
				report := migration(t, input)
				assert.Zero(t, report.Count(migrate.Blocker), "%+v", report.Findings)
			}
		})
	}
}

func TestMigrateNamesTheChartThatBundlesTheOperator(t *testing.T) {
	operator := migrateOperator("m/op labels: {app.kubernetes.io/instance: r}", migrateImage, "", "")
	for chart, want := range map[string]string{
		"loki-5.48.0":             "Loki chart, by monitoring.selfMonitoring.grafanaAgent.installOperator",
		"mimir-distributed-5.4.0": "Mimir chart, by metaMonitoring.grafanaAgent.installOperator",
		"tempo-distributed-1.9.0": "Tempo chart, by metaMonitoring.grafanaAgent.installOperator",
	} {
		sibling := func(release string) string {
			return migrateDoc("apps/v1", "StatefulSet", "m/s labels: {app.kubernetes.io/instance: "+release+", helm.sh/chart: "+chart+"}", "")
		}
		assert.Contains(t, migrateLines(migration(t, operator+sibling("r")), "old-operator-runs"), want)
		assert.NotContains(t, migrateLines(migration(t, operator+sibling("other")), "old-operator-runs"), "chart")
	}
}

func TestMigrateOrdersItsSteps(t *testing.T) {
	fixture, err := os.ReadFile("testdata/migrate.yaml")
	require.NoError(t, err)
	input := string(fixture) + migrateCRD(migrateAgentsCRD, migrateFluxMarks, "") + migrateIntegration("old/w", "windows", "")
	args := []string{"--context=prod", "--exporter-registry=r.example/mirror", "--image=r.example:5000/gleaner:v1"}
	report := migration(t, input, args...)
	assert.Equal(t, "crd-unprotected", report.Findings[0].Check)
	assert.Contains(t, report.Steps[1].Advice[0], "integration-refused")
	assert.Regexp(t, `(?s)^kubectl --context=prod annotate .*crane copy -- quay.io/\S+ r.example/mirror/.* run gleaner-trial .* apply --server-side .* rolebinding .*--replicas=0.* patch .*`+
		`helm --kube-context=prod .*"repository":"r.example:5000/gleaner","tag":"v1".*TakenOver`, migrateScript(report.Steps))
	assert.NotContains(t, migrateScript(report.Steps), " delete ")
	assert.Regexp(t, `(?s)gleaner-operator --replicas=0.*gleaner.dev/integration.*observability/agent:v0.44.2.*grafana-agent-operator --replicas=1.*rollout status`, migrateScript(report.Back))

	for _, format := range [][]string{nil, {"-o", "wide"}, {"-o", "json"}, {"-o", "yaml"}} {
		code, output := migrateText(input, format...)
		assert.Equal(t, 1, code)
		assert.Contains(t, output, "trustedNamespaces")
		assert.NotContains(t, output, "canary")
	}
	code, output := migrateText(input, "--image=no image")
	assert.Equal(t, 2, code, output)
	code, output = migrateText("")
	assert.Equal(t, 2, code, output)
}

func TestMigrateEndsEachHoldOnAnOwner(t *testing.T) {
	for marks, want := range map[string]string{
		migrateFluxMarks: "kubectl --namespace=m delete --ignore-not-found deployment/op",
		"labels: {helm.toolkit.fluxcd.io/name: loki, helm.toolkit.fluxcd.io/namespace: f}": `fluxcd.io/loki --type=merge --field-manager=flux-client-side-apply --patch '{"spec":{"suspend":false}}'`,
		"annotations: {argocd.argoproj.io/tracking-id: 'loki:apps/Deployment:m/op'}":       "Argo CD Application loki with pruning, and give it back the sync policy",
	} {
		for _, spec := range []string{"", "replicas: 0"} { // By then it has long been stopped.
			last := migrateStep(t, migration(t, migrateOperator("m/op "+marks, migrateImage, "", spec)).Steps, "Later")
			assert.Contains(t, strings.Join(last.Advice, "\n"), want)
		}
	}
}

func TestMigratePatchesAnAgentSoThatFluxKeepsIt(t *testing.T) {
	input := migrateAgent("", "", "") + migrateMonitor("t/s", "", migrateToken)
	patch := func(input string) string { return migrateStep(t, migration(t, input).Steps, "Patch").Commands[0] }
	assert.NotContains(t, patch(input), "--field-manager")
	assert.Contains(t, patch(strings.Replace(input, `name: "a",`, `name: "a", `+migrateFluxMarks, 1)), "--field-manager=flux-client-side-apply")
}

func TestMigrateLeavesAlloysCRDAlone(t *testing.T) {
	input := migrateAgent("", "", "") + migrateCRD("podlogs.monitoring.grafana.com", migrateFluxMarks, "spec: {versions: [{name: v1alpha2, served: true}]}")
	assert.Contains(t, migrateStep(t, migration(t, input, "--chart=c.tgz").Steps, "Apply").Commands[0], "tar -xzOf c.tgz gleaner/crds/")
	report := migration(t, input)
	assert.Empty(t, migrateLines(report, "crd-unprotected"))
	files, err := filepath.Glob(testenv.Path(t, "deploy/crds/*.yaml"))
	require.NoError(t, err)
	apply := migrateStep(t, report.Steps, "Apply").Commands[0]
	assert.Equal(t, len(files)-1, strings.Count(apply, "--filename="))
	for _, file := range files {
		assert.Equal(t, !strings.Contains(file, "podlogs"), strings.Contains(apply, "deploy/chart/crds/"+filepath.Base(file)), file)
	}
}

func TestMigrateExemptsOnlyWhatThenStaysTheSame(t *testing.T) {
	script := migrateScript(migration(t, migrateAgent("", "enforcedNamespaceLabel: namespace", "")+
		migrateMonitor("m/same", "", "honorLabels: true")+migrateMonitor("t/tenant", "", "honorLabels: true")+
		migrateMonitor("m/elsewhere", "namespaceSelector: {any: true}", "honorLabels: true")).Steps)
	assert.Contains(t, script, `"value":[{"namespace":"m","kind":"ServiceMonitor","name":"same"}]`)
}

// The programs are shell functions that print their arguments.
func TestMigrateQuotesForTheShell(t *testing.T) {
	const text = "-a'b\"$(echo${IFS}ran)`echo${IFS}ran`;c"
	marks := fmt.Sprintf("annotations: {argocd.argoproj.io/tracking-id: %q, argocd.argoproj.io/sync-options: %q}", text, text)
	report := migration(t, migrateOperator("m/"+text+" "+marks, migrateImage, "", "")+migrateCRD(migrateAgentsCRD, marks, "")+
		migrateAgent(fmt.Sprintf("image: %q", text), "", ""), "--chart", text, "--context", text)
	script := "kubectl() { printf '<%s>\\n' \"$@\"; }; helm() { kubectl \"$@\"; }; argocd() { kubectl \"$@\"; }\n" + migrateScript(report.Steps) + migrateScript(report.Back)
	shell := exec.CommandContext(t.Context(), "sh", "-e", "-c", script)
	shell.Env = []string{"PATH=" + t.TempDir()}
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, want := range []string{"<--context=" + text + ">", "<deployment/" + text + ">", "<-->\n<" + text + ">", "<gleaner>\n<" + text + ">", "=" + text + ",Prune=false"} {
		assert.Contains(t, string(output), want)
	}
	assert.Equal(t, 2*strings.Count(string(output), "$(echo${IFS}ran)"), strings.Count(string(output), "ran)")+strings.Count(string(output), "ran`"))
}

// migrateFleet has monitors in 100 namespaces, of which each changes and a tenth are rejected.
func migrateFleet(monitors int) string {
	var input strings.Builder
	input.WriteString(migrateAgent("", "enforcedNamespaceLabel: namespace", "") + migrateRole("'*'", "'*'"))
	for i := range monitors {
		endpoint := "port: web, honorLabels: true, relabelings: [{sourceLabels: [a], targetLabel: b}]"
		if i%10 == 0 {
			endpoint += ", " + migrateToken
		}
		input.WriteString(migrateMonitor(fmt.Sprintf("t%d/s%d", i%100, i), "labelLimit: 30", endpoint))
	}
	return input.String()
}

func TestMigrateSummarises(t *testing.T) {
	input := migrateFleet(200) + migrateMonitor("z/odd", "", "followRedirects: false")
	_, short := migrateText(input)
	assert.Less(t, strings.Count(short, "\n"), 120)
	assert.Contains(t, short, "and 193 more")
	assert.Contains(t, short, "z/odd")
	_, whole := migrateText(input, "-o", "wide")
	assert.Equal(t, 200, strings.Count(whole, "spec.labelLimit"))
}

func BenchmarkMigrate(b *testing.B) {
	input := migrateFleet(5000)
	for b.Loop() {
		_, output := migrateText(input)
		require.Contains(b, output, "objects: 5002")
	}
}
