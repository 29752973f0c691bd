package explain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
	api "gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/explain"
	"gleaner.dev/gleaner/internal/workload"
)

func TestAPlanThatHasNotArrivedIsPending(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ends("smon/shop/web", explain.OK, explain.StepStore)

	r.diagnosis.PlanRevision = "older"
	for _, object := range []string{"smon/shop/web", "service/shop/web", "pod/shop/web-0", "metricsinstance/ops/primary"} {
		link, _ := r.ends(object, explain.Pending, explain.StepPlan)
		assert.Equal(t, "pod main-0 does not run the newest plan, newest", link.Message)
	}

	r.diagnosis.PlanRevision, r.diagnosis.Jobs = newestPlan, nil
	link, _ := r.ends("smon/shop/web", explain.Pending, explain.StepPlan)
	assert.Equal(t, "the collectors have no job serviceMonitor/shop/web yet", link.Message)

	r.diagnosis.Problems = []string{"ServiceMonitor/shop/web@MetricsInstance/ops/primary: it has an unknown field"}
	link, _ = r.ends("smon/shop/web", explain.Broken, explain.StepPlan)
	assert.Contains(t, link.Message, "it has an unknown field")
}

func TestTheFixForAStoreGoesByItsStatusAndNotByOtherDigits(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for failure, fix := range map[string]string{
		"server returned HTTP status 401 Unauthorized":                           "credentials",
		"oauth2: cannot fetch token: 400 Bad Request":                            "credentials",
		"server returned HTTP status 404 Not Found: request 84013":               "path",
		"server returned HTTP status 429 Too Many Requests: limit is 40400":      "rate limits",
		"server returned HTTP status 500 Internal Server Error: ingester-403":    "store runs",
		"dial tcp 192.0.2.9:9401: connect: connection refused":                   "store runs",
		"read tcp 192.0.2.1:54291->192.0.2.9:80: read: connection reset by peer": "store runs",
		"http: server gave HTTP response to HTTPS client":                        "scheme",
	} {
		r.diagnosis.Destinations[0].LastError = failure
		link, _ := r.ends("smon/shop/web", explain.Broken, explain.StepStore)
		assert.Contains(t, link.Fix, fix, failure)
	}
}

func TestAnEOFInTheMetricsIsNotOneOfTheConnection(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for failure, fix := range map[string]string{
		"the OpenMetrics response does not end with # EOF":          "valid metrics",
		`expected value after metric, got "" ("EOF") while parsing`: "valid metrics",
		"unexpected EOF": "mutual TLS",
	} {
		job := &r.diagnosis.Jobs[0]
		job.Up, job.Down, job.Failing = 0, 1, []api.TargetFault{{URL: "http://192.0.2.1/metrics", Error: failure}}
		link, _ := r.ends("smon/shop/web", explain.Broken, explain.StepScrape)
		assert.Contains(t, link.Fix, fix, failure)
	}
}

func TestADeadNodeDoesNotHideTheStore(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.put("LogsInstance", "ops/logs", reported)
	r.put("Integration", "ops/node", "spec: {name: node_exporter}, "+reported)
	exporter := workload.IntegrationName(&v1alpha1.GrafanaAgent{ObjectMeta: metav1.ObjectMeta{Name: "main"}}, r.objects["Integration/ops/node"])
	for name, ready := range map[string]bool{"alive": true, "dead": false} {
		r.collector("logs-"+name, workload.LogsType, ready)
		pod := r.collector("node-"+name, workload.IntegrationsType, ready)
		pod.SetLabels(labels.Merge(pod.GetLabels(), labels.Set{workload.IntegrationLabel: exporter}))
		pod.SetOwnerReferences([]metav1.OwnerReference{{Kind: "DaemonSet", Controller: new(true)}})
	}
	for _, object := range []string{"logsinstance/ops/logs", "integration/ops/node"} {
		_, result := r.ends(object, explain.OK, explain.StepStore)
		assert.Equal(t, []string{"not ready, and so not asked: 1 collector; gleaner status lists them"}, result.Notes)
	}
}

func TestAPodLogsIsExplainedWithoutItsAgent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.forbidden = []string{"/namespaces/ops/", "/v1alpha1/logsinstances"}
	r.put("PodLogs", "shop/web", "spec: {selector: {matchLabels: {app: webb}}}")
	link, _ := r.ends("podlogs/shop/web", explain.Broken, explain.StepSelector)
	assert.Contains(t, link.Details, "it wants app=webb, but the closest, Pod shop/web-0, has app=web")
}
