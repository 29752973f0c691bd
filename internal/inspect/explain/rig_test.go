package explain_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	api "gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/explain"
	"gleaner.dev/gleaner/internal/workload"
)

const (
	newestPlan = "newest"
	storeURL   = "http://store:9401/push"
	// reported is the status of an instance that the agent ops/main runs.
	reported = `status: {agents: [{namespace: ops, name: main, conditions: [{type: Ready, status: "True"}]}]}`
)

// rig stands in for an API server and its collectors, for the states that a real cluster leaves too soon or never has.
// It starts with a healthy agent, whose instance selects the ServiceMonitor shop/web, and a Service and a pod for that.
type rig struct {
	t *testing.T
	// objects are by kind/namespace/name.
	objects map[string]*unstructured.Unstructured
	// forbidden are the paths that hold one of these.
	forbidden []string

	// The metrics collector's pages come from these, and a ready log shipper's from shipper.
	diagnosis api.Diagnosis
	targets   []api.Target
	shipper   api.Shipper
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, objects: map[string]*unstructured.Unstructured{}}
	r.put("GrafanaAgent", "ops/main", `status: {shards: 1, planRevision: newest, logs: {planRevision: newest}, conditions: [{type: Ready, status: "True"}]}`)
	r.instance("")
	r.collector("main-0", workload.MetricsType, true)
	r.put("ServiceMonitor", "shop/web", `spec: {selector: {matchLabels: {app: web}}, endpoints: [{port: http}]}`)
	r.put("Service", "shop/web", `spec: {selector: {app: web}, ports: [{name: http, port: 80}]}`).SetLabels(labels.Set{"app": "web"})
	r.pod("shop/web-0", "").SetLabels(labels.Set{"app": "web"})
	r.diagnosis = api.Diagnosis{
		Version: api.Version, PlanRevision: newestPlan, Destinations: []api.Destination{{URL: storeURL}},
		Jobs: []api.JobDiagnosis{{Name: "serviceMonitor/shop/web/0", Selected: 1, Targets: 1, Up: 1, Scraped: 2, Kept: 2}},
	}
	r.shipper = api.Shipper{Version: api.Version, PlanRevision: newestPlan, Instances: []api.LogInstance{{ID: "ops/logs", Clients: []api.LogClient{{URL: storeURL}}}}}
	return r
}

// put adds or replaces an object.
func (r *rig) put(kind, key, fields string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	require.NoError(r.t, yaml.Unmarshal([]byte("{"+fields+"}"), &object.Object))
	namespace, name, _ := strings.Cut(key, "/")
	object.SetKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	r.objects[kind+"/"+key] = object
	return object
}

func (r *rig) instance(moreSpec string) {
	r.put("MetricsInstance", "ops/primary", `spec: {serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {}, `+moreSpec+`}, `+reported)
}

func (r *rig) pod(key, moreSpec string) *unstructured.Unstructured {
	return r.put("Pod", key, `spec: {containers: [{name: app, ports: [{containerPort: 80}]}], `+moreSpec+`}, status: {phase: Running, podIP: 192.0.2.1}`)
}

// collector adds one on a node of its own. One that is not ready does not answer, as if that node were dead.
func (r *rig) collector(name, role string, ready bool) *unstructured.Unstructured {
	pod := r.put("Pod", "ops/"+name, fmt.Sprintf(`spec: {nodeName: %s}, status: {phase: Running, conditions: [{type: Ready, status: %q}],
		containerStatuses: [{name: %s, state: {running: {}}}]}`, name, map[bool]string{true: "True", false: "False"}[ready], workload.ContainerName))
	pod.SetLabels(labels.Set{workload.AgentLabel: "main", workload.TypeLabel: role, "operator.agent.grafana.com/shard": "0", "ready": fmt.Sprint(ready)})
	return pod
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body := r.answer(request.URL)
	w.Header().Set("Content-Type", "application/json")
	if failure, failed := body.(*apierrors.StatusError); failed {
		failure.ErrStatus.Kind, failure.ErrStatus.APIVersion = "Status", "v1"
		w.WriteHeader(int(failure.ErrStatus.Code))
		body = failure.ErrStatus
	}
	_ = json.NewEncoder(w).Encode(body) // A read that no chain came to need is abandoned.
}

func (r *rig) answer(asked *url.URL) any {
	if slices.ContainsFunc(r.forbidden, func(part string) bool { return strings.Contains(asked.Path, part) }) {
		return apierrors.NewForbidden(schema.GroupResource{}, "", http.ErrNotSupported)
	}
	if pod, page, proxied := strings.Cut(asked.Path, ":8080/proxy"); proxied {
		return r.page(path.Base(pod), page, asked.Query())
	}
	namespace, resource, name := "", path.Base(asked.Path), ""
	if _, below, namespaced := strings.Cut(asked.Path, "/namespaces/"); namespaced {
		parts := append(strings.Split(below, "/"), "", "")
		namespace, resource, name = parts[0], parts[1], parts[2]
	}
	kind, _ := cluster.KindNamed(resource)
	if object := r.objects[kind.Name+"/"+namespace+"/"+name]; object != nil {
		return object.Object
	} else if name != "" || resource == "" {
		return apierrors.NewNotFound(schema.GroupResource{}, path.Base(asked.Path))
	}
	selector, err := labels.Parse(asked.Query().Get("labelSelector"))
	assert.NoError(r.t, err)
	var items []any
	for _, object := range r.objects {
		if object.GetKind() == kind.Name && (namespace == "" || namespace == object.GetNamespace()) && selector.Matches(labels.Set(object.GetLabels())) {
			items = append(items, object.Object)
		}
	}
	return map[string]any{"apiVersion": "v1", "kind": kind.Name + "List", "items": items}
}

func (r *rig) page(pod, page string, values url.Values) any {
	switch {
	case r.objects["Pod/ops/"+pod].GetLabels()["ready"] == "false":
		return apierrors.NewServiceUnavailable("no route to host")
	case page == api.ShipperPath:
		return r.shipper
	case page == api.JobsPath:
		diagnosis, query := r.diagnosis, api.Query{Job: values.Get("job")}
		diagnosis.Jobs = slices.DeleteFunc(slices.Clone(diagnosis.Jobs), func(job api.JobDiagnosis) bool { return !query.MatchesJob(job.Name) })
		return diagnosis
	}
	query, err := api.ParseQuery(values)
	assert.NoError(r.t, err)
	filter, err := query.Filter()
	assert.NoError(r.t, err)
	return api.Search{Version: api.Version, Targets: slices.DeleteFunc(slices.Clone(r.targets), func(t api.Target) bool { return !filter.Match(&t) })}
}

// explain takes kind/namespace/name. The rig may be changed again once it returns.
func (r *rig) explain(object string) *explain.Result {
	server := httptest.NewServer(r)
	defer server.Close()
	client, err := cluster.New(&rest.Config{Host: server.URL, QPS: -1})
	require.NoError(r.t, err)
	parts := strings.Split(object, "/")
	result, err := explain.Explain(r.t.Context(), client, explain.Object{Kind: parts[0], Namespace: parts[1], Name: parts[2]})
	require.NoError(r.t, err)
	return result
}

// ends asserts that the answer has one chain, and how that ends.
func (r *rig) ends(object string, state explain.State, step explain.Step) (last explain.Link, result *explain.Result) {
	r.t.Helper()
	result = r.explain(object)
	require.Len(r.t, result.Chains, 1, "%+v", result)
	links := result.Chains[0].Links
	last = links[len(links)-1]
	require.Equal(r.t, fmt.Sprint(state, " at ", step), fmt.Sprint(last.State, " at ", last.Step), "%+v", result)
	return last, result
}
