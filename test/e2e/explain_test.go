//go:build e2e

package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/inspect/explain"
)

// explainCase is a command's arguments, and a link that one of the answer's chains must have.
type explainCase struct {
	args  string
	state explain.State
	step  explain.Step
	// says has parts of the link's message and details, between bars, and fix a part of its fix.
	says, fix string
}

const (
	linkHolds   = explain.OK
	linkBroken  = explain.Broken
	linkUnknown = explain.Unknown
)

var explainCases = []explainCase{
	{"smon/healthy", linkHolds, "store", "/store", ""},
	{"smon/innocent", linkHolds, "store", "/store/picky", ""},
	{"podmonitors one-dropped", linkHolds, "store", "", ""},
	{"Probe/healthy", linkHolds, "store", "", ""},
	{"scrapeconfig.monitoring.coreos.com/healthy", linkHolds, "store", "", ""},
	{"podlogs/healthy", linkHolds, "store", "", ""},
	{"metricstrait/greeter -n sample", linkHolds, "store", "", ""},
	{"po/good", linkHolds, "store", "", ""},
	{"logsinstance/main", linkHolds, "store", "", ""},
	{"integration/node-exporter -n exporters", linkHolds, "store", "", ""},
	{"integration/events -n logging", linkHolds, "store", "", ""},

	{"smon/unselected", linkBroken, "instance", "serviceMonitorSelector wants to=|has to=mian", "servicemonitor/unselected to="},
	{"smon/orphan", linkBroken, "agent", "spec.metrics.instanceSelector wants agent=main|has agent=mian", "metricsinstance/orphan agent=main"},
	{"smon/no-secret", linkBroken, "accepted", "Secret HOME/absent does not exist", `create it with key "token"`},
	{"smon/no-key", linkBroken, "accepted", `has no key "absent"`, "add it"},
	{"smon/timeout", linkBroken, "accepted", "scrapeTimeout: 5s is longer than the interval", "shorten"},
	{"smon/stuck", linkBroken, "collector", "Unschedulable", "nodeSelector"},
	{"smon/no-file", linkBroken, "plan", "/no/such/file", "mount the file"},
	{"smon/forbidden", linkBroken, "permission", "services in kube-public", "ServiceAccount HOME/collector list and watch"},
	{"smon/shop", linkBroken, "selector", "wants app=shop|Service HOME/shop|has app=shop-v2", "service/shop app=shop"},
	{"smon/unlabelled", linkBroken, "selector", "no label pod|the labels of its pods", "correct the selector"},
	{"smon/elsewhere", linkBroken, "selector", "Service HOME-guest/own matches", "add HOME-guest to the namespaceSelector"},
	{"smon/no-pods", linkBroken, "endpoints", "matches no pod|has app=waiting", "Service's spec.selector"},
	{"smon/waiting", linkBroken, "endpoints", "Pod HOME/waiting is not running|Unschedulable", "get the pod running"},
	{"smon/target-port", linkBroken, "endpoints", "no container has a port named prom", "targetPort"},
	{"smon/port", linkBroken, "port", `no Service port is "metrics"; there are: "http"`, "spec.endpoints[0]"},
	{"smon/second-endpoint", linkBroken, "port", `spec.endpoints[1]: no Service port is "admin"`, "spec.endpoints[1]"},
	{"smon/web", linkBroken, "scrape", "1 of 2 targets down|pod deaf|connection refused", "listens on that port"},
	{"smon/unauthorized", linkBroken, "scrape", "401", "credentials"},
	{"smon/path", linkBroken, "scrape", "/nowhere|404", "set path"},
	{"smon/scheme", linkBroken, "scrape", "https://", "set scheme to http"},
	{"smon/hostile", linkBroken, "scrape", "/hostile", "valid metrics"},
	{"smon/all-dropped", linkBroken, "scrape", "drops all 2 samples", "metricRelabelings"},
	{"smon/samples", linkBroken, "limit", "2 samples, over 1", "raise sampleLimit"},
	{"smon/locked", linkBroken, "store", "/locked|401", "credentials"},
	{"smon/poisoned", linkBroken, "store", "refuses|poison is over a limit", "drop the series"},
	{"pmon/port", linkBroken, "port", `no container port is "prom"; there are: "http"`, "spec.podMetricsEndpoints[0]"},
	{"pmon/waiting", linkBroken, "endpoints", "has no IP address|Unschedulable", "get the pod running"},
	{"pmon/dropped", linkBroken, "relabeling", `relabelings[0] (keep|regex is "wanted"|annotation_note=`, "relabelings[0]"},
	{"prb/no-ingress", linkBroken, "selector", "no Ingress in HOME", "create the Ingress"},
	{"scfg/targets", linkBroken, "limit", "over 1", "raise targetLimit"},
	{"podlogs/unselected", linkBroken, "instance", "podLogsSelector wants to=", "kubectl label"},
	{"podlogs/stage", linkBroken, "accepted", "spec.pipelineStages[0]", "RE2"},
	{"podlogs/no-pod", linkBroken, "selector", "wants app=webb|has app=web", "correct the selector"},
	{"podlogs/waiting", linkBroken, "files", "has started no container", "get the pod running"},
	{"podlogs/stuck", linkBroken, "collector", "no log shipper|" + nodeName, "spec.logs.pod"},
	{"podlogs/dropped", linkBroken, "relabeling", "HOME/deaf/app|drop, on container", "rule"},
	{"podlogs/path", linkBroken, "files", "HOME/deaf/app", "__path__"},
	{"podlogs/locked", linkBroken, "store", "401", "credentials"},
	{"integration/no-instance", linkBroken, "accepted", "HOME/absent", "nstance"},
	{"metricstrait/no-workload", linkBroken, "trait", "Deployment absent does not exist", "create it"},
	{"metricsinstance/main", linkBroken, "permission", "cannot be discovered", "kube-public"},
	{"grafanaagent/stuck", linkBroken, "collector", "node", "nodeSelector"},

	{"pod/deaf", linkBroken, "scrape", "1 of 1 target down|connection refused", "listens on that port"},
	{"pod deaf", linkBroken, "relabeling", "(drop, on __meta_kubernetes_pod_name) drops the targets of this Pod", "relabelings[0]"},
	{"pod/lonely", linkBroken, "monitor", "comes closest|has app=weeb|no Service selects it", "correct that selector"},
	{"svc/shop", linkBroken, "monitor", "ServiceMonitor HOME/shop comes closest|has app=shop-v2", "correct that selector"},
	{"svc/annotated", linkBroken, "monitor", "prometheus.io/scrape is", `"true"`},

	{"smon/healthy --as viewer", linkUnknown, "scrape", "cannot check", "get pods/proxy in namespace HOME"},
	{"podlogs/healthy --as viewer", linkUnknown, "files", "cannot check", "get pods/proxy in namespace HOME"},
	{"smon/port --as viewer", linkBroken, "port", `there are: "http"`, "spec.endpoints[0]"},
	{"smon/forbidden --as viewer", linkBroken, "permission", "", "kube-public"},
	{"smon/fine -n HOME-guest --as tenant", linkUnknown, "scrape", "cannot check", "list metricsinstances"},
	{"smon/port -n HOME-guest --as tenant", linkBroken, "port", `there are: "http"`, "spec.endpoints[0]"},
	{"smon/unselected -n HOME-guest --as tenant", linkUnknown, "instance", "comes closest|Event", "list metricsinstances"},
	{"smon/no-secret -n HOME-guest --as tenant", linkBroken, "accepted", "absent does not exist", "create it"},
	{"smon/file -n HOME-guest --as tenant", linkBroken, "accepted", "names a file of the collector|Event", "refer to a Secret"},
}

// await asks until the answer is as the case wants.
func (w explainWorld) await(t *testing.T, want explainCase, more ...string) {
	fill := strings.NewReplacer("HOME", w.home).Replace
	eventually(t, "the answer has that link", func(c *assert.CollectT) {
		result, code := explainResult(c, slices.Concat([]string{"-n", w.home}, strings.Fields(fill(want.args)), more)...)
		require.Equal(c, want.state, result.State, "%+v", result)
		require.Equal(c, map[explain.State]int{linkHolds: 0, linkBroken: 1, explain.Pending: 1, linkUnknown: 2}[want.state], code)
		var links []explain.Link
		for _, chain := range result.Chains {
			links = append(links, chain.Links...)
		}
		require.True(c, slices.ContainsFunc(links, func(link explain.Link) bool {
			text := link.Message + "\n" + strings.Join(link.Details, "\n")
			return link.State == want.state && link.Step == want.step && strings.Contains(link.Fix, fill(want.fix)) &&
				!slices.ContainsFunc(strings.Split(fill(want.says), "|"), func(part string) bool { return !strings.Contains(text, part) })
		}), "%+v", result)
	})
}

func TestExplain(t *testing.T) {
	t.Parallel()
	w := newExplainWorld(t)
	w.await(t, explainCases[0])

	for _, want := range explainCases[1:] {
		t.Run(want.args, func(t *testing.T) {
			t.Parallel()
			w.await(t, want)
		})
	}
	for name, test := range map[string]func(*testing.T){
		"own chains": w.podHasEachChain, "plan": w.awaitsThePlan, "secrets": w.fetchesNoSecret, "text": w.textStaysText, "habits": w.hasKubectlsHabits,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func (w explainWorld) podHasEachChain(t *testing.T) {
	eventually(t, "all that selects the pod is followed", func(c *assert.CollectT) {
		result, _ := explainResult(c, "pod/good", "-n", w.home)
		var titles []string
		for _, chain := range result.Chains {
			titles = append(titles, strings.ReplaceAll(chain.Title, w.home+"/", ""))
		}
		require.Subset(c, titles, []string{"PodMonitor one-dropped", "ServiceMonitor web", "Annotation of Pod good", "PodLogs healthy"})
	})
}

// awaitsThePlan shows the command an agent that has published a plan which the collectors lack.
func (w explainWorld) awaitsThePlan(t *testing.T) {
	flags := explainThrough(t, func(path string, body []byte) []byte {
		if !strings.Contains(path, "/grafanaagents/") {
			return body
		}
		return bytes.ReplaceAll(body, []byte(`"planRevision":"`), []byte(`"planRevision":"newer`))
	})
	w.await(t, explainCase{"smon/healthy", explain.Pending, "plan", "does not run the newest plan", "logs"}, flags...)
}

// fetchesNoSecret goes by what crosses the wire. The Secret was applied, so its metadata holds the value too.
func (w explainWorld) fetchesNoSecret(t *testing.T) {
	var lookedFor atomic.Bool
	flags := explainThrough(t, func(path string, body []byte) []byte {
		lookedFor.CompareAndSwap(false, strings.HasSuffix(path, "/secrets/login"))
		assert.NotContains(t, string(body), explainCanary, path)
		assert.NotContains(t, string(body), base64.StdEncoding.EncodeToString([]byte(explainCanary)), path)
		return body
	})
	w.await(t, explainCase{"smon/fine -n HOME-guest --as tenant", linkUnknown, "scrape", "", ""}, flags...)
	assert.True(t, lookedFor.Load())
}

func (w explainWorld) textStaysText(t *testing.T) {
	for _, object := range []string{"smon/hostile", "pmon/dropped", "svc/annotated"} {
		for _, format := range [][]string{nil, {"-o", "json"}, {"-o", "yaml"}} {
			eventually(t, fmt.Sprint(object, format, " quotes the text"), func(c *assert.CollectT) {
				stdout, _, _ := explainRun(c, explainProgram, append([]string{"explain", object, "-n", w.home}, format...)...)
				assert.False(t, strings.ContainsAny(stdout, "\x1b\a\r\u202e") || strings.Contains(stdout, "\nforged"), "%q", stdout)
				require.Regexp(c, `\\(x1b|u001b|e)|owned`, stdout)
			})
		}
	}
}

func (w explainWorld) hasKubectlsHabits(t *testing.T) {
	for args, want := range map[string]string{"smon/absent": `has no ServiceMonitor "absent"`, "deployment/web": "use ServiceMonitor,", "web": "KIND/NAME"} {
		_, stderr, code := explainRun(t, explainProgram, "explain", args, "-n", w.home)
		assert.Equal(t, 2, code)
		assert.Contains(t, stderr, want)
	}
	_, stderr, code := explainRun(t, explainProgram, "explain", "smon/healthy", "-n", w.home, "--as", "tenant")
	assert.Equal(t, 2, code)
	assert.Contains(t, stderr, "you may not get servicemonitors")

	folder := t.TempDir()
	program, err := filepath.Abs(explainProgram)
	require.NoError(t, err)
	for _, name := range []string{"kubectl-gleaner", "kubectl_complete-gleaner"} {
		require.NoError(t, os.Symlink(program, filepath.Join(folder, name)))
	}
	kubectl := func(args ...string) string {
		return run(t, "env", append([]string{"PATH=" + folder + ":" + os.Getenv("PATH"), "kubectl"}, args...)...)
	}
	assert.Contains(t, kubectl("gleaner", "explain", "--help"), "kubectl gleaner explain KIND/NAME")
	for typed, want := range map[string]string{
		"explain podl": "podlogs/", "explain -n " + w.home + " smon/hea": "smon/healthy", "explain -n " + w.home + " pod go": "good",
		"explain -n " + w.home + "-": w.guest, "explain --context ": strings.TrimSpace(kubectl("config", "current-context")),
	} {
		assert.Contains(t, strings.Split(kubectl(append([]string{"__complete", "gleaner"}, strings.Split(typed, " ")...)...), "\n"), want, typed)
	}
}
