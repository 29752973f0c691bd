package trait

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/common/model"
	promlabels "github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	"github.com/prometheus/prometheus/util/strutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/yaml"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/internal/testenv"
)

const (
	patience = 2 * time.Minute
	tick     = 50 * time.Millisecond
)

func init() { log.SetLogger(logr.Discard()) }

// rules are what the chart grants in a watched namespace, as far as traits need it.
const rules = `[
  {apiGroups: [standard.oam.dev], resources: [metricstraits], verbs: [list, watch]},
  {apiGroups: [standard.oam.dev], resources: [metricstraits/status], verbs: [patch]},
  {apiGroups: [monitoring.coreos.com, ""], resources: [servicemonitors, services], verbs: [get, list, watch, create, patch, delete]},
  {apiGroups: ["", apps, monitoring.grafana.com], resources: [pods, secrets, deployments, statefulsets, daemonsets, metricsinstances], verbs: [list, watch]},
  {apiGroups: [""], resources: [namespaces], verbs: [get]},
  {apiGroups: [""], resources: [events], verbs: [create, patch]}]`

var sites atomic.Int32

// site is one test's namespace, which manifests call $NS.
type site struct {
	*testing.T
	client.Client
	server *testenv.Server
	name   string
}

func newSite(t *testing.T, server *testenv.Server) *site {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(authorizationv1.AddToScheme, corev1.AddToScheme, promv1.AddToScheme, oam.AddToScheme)
	require.NoError(t, kinds.AddToScheme(scheme))
	admin, err := client.New(server.Config, client.Options{Scheme: scheme})
	require.NoError(t, err)
	s := &site{T: t, Client: admin, server: server, name: fmt.Sprint("site-", sites.Add(1))}
	s.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}`)
	s.grant("traits", rules)
	return s
}

// grant gives rules in the namespace to the operator, and waits until they are in force.
func (s *site) grant(name, rules string) {
	s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: `+name+`}, rules: `+rules+`}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: `+name+`}, roleRef: {kind: Role, name: `+name+`},
		  subjects: [{kind: ServiceAccount, namespace: ops, name: operator}]}`)
	var granted []rbacv1.PolicyRule
	require.NoError(s, yaml.Unmarshal([]byte(rules), &granted))
	s.until(func(c *assert.CollectT) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               s.server.As("ops", "operator").Impersonate.UserName,
			ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: s.name, Verb: "list", Group: granted[0].APIGroups[0], Resource: granted[0].Resources[0]},
		}}
		require.NoError(c, s.Create(s.Context(), review))
		require.True(c, review.Status.Allowed)
	})
}

func (s *site) parse(manifest string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	require.NoError(s, yaml.Unmarshal([]byte(strings.NewReplacer("$NS", s.name, "\t", " ").Replace(manifest)), object))
	object.SetNamespace(s.name)
	return object
}

// apply returns the last object as it was stored.
func (s *site) apply(manifests ...string) (object *unstructured.Unstructured) {
	s.Helper()
	for _, manifest := range manifests {
		object = s.parse(manifest)
		require.NoError(s, s.Apply(s.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test"), client.ForceOwnership))
	}
	return object
}

func (s *site) patch(object client.Object, merge string) {
	require.NoError(s, s.Patch(s.Context(), object, client.RawPatch(types.MergePatchType, []byte(merge)), client.FieldOwner("kubectl-edit")))
}

func (s *site) setStatus(object client.Object, status string) {
	merge, err := yaml.YAMLToJSON([]byte("status: " + status))
	require.NoError(s, err)
	require.NoError(s, s.Status().Patch(s.Context(), object, client.RawPatch(types.MergePatchType, merge)))
}

const webPorts = `[{name: http, containerPort: 8080}, {name: admin, containerPort: 9000}]`

func deployment(name, selector, podLabels, ports string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, labels: {team: not-on-pods}}, spec: {selector: %s,
		template: {metadata: {labels: %s}, spec: {containers: [{name: app, image: app, ports: %s}]}}}}`, name, selector, podLabels, ports)
}

// podOf is a pod as the named Deployment would make it.
func podOf(deployment, podLabels string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %[1]s-5d8f-x, labels: %s, ownerReferences:
		[{apiVersion: apps/v1, kind: ReplicaSet, name: %[1]s-5d8f, uid: u, controller: true}]}, spec: {containers: [{name: app, image: app}]}}`, deployment, podLabels)
}

func serviceOf(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s, labels: {tier: front, helm.sh/chart: shop-1.0}}, spec: {clusterIP: None, %s}}`, name, spec)
}

const webRef = `workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}, `

func traitOf(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: standard.oam.dev/v1alpha1, kind: MetricsTrait, metadata: {name: %s}, spec: {%s}}`, name, spec)
}

func (s *site) addInstance(spec string) *unstructured.Unstructured {
	return s.apply(`{apiVersion: monitoring.grafana.com/v1alpha1, kind: MetricsInstance, metadata: {name: primary}, spec: {` + spec + `}}`)
}

const runByMain = `{agents: [{namespace: ops, name: main}]}`

// withWeb adds the Deployment "web" with a pod, and a running instance that selects every monitor here.
func (s *site) withWeb() *site {
	s.apply(deployment("web", "{matchLabels: {app: web}}", "{app: web}", webPorts), podOf("web", "{app: web}"))
	s.setStatus(s.addInstance("serviceMonitorSelector: {}"), runByMain)
	return s
}

// operator is a running controller, with all that it has asked of the API server.
type operator struct {
	stop func()

	mu       sync.Mutex
	requests []*http.Request
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// start runs a controller under Roles, for this namespace alone.
func (s *site) start(args ...string) *operator {
	return s.run(Options{Namespaces: []string{s.name}, UnderRoles: true}, s.server.As("ops", "operator"), args...)
}

func (s *site) run(options Options, as *rest.Config, args ...string) *operator {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	options.AddFlags(flags)
	require.NoError(s, flags.Parse(args))
	o := &operator{}
	as.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			o.mu.Lock()
			o.requests = append(o.requests, r)
			o.mu.Unlock()
			return next.RoundTrip(r)
		})
	})
	mgr, err := manager.New(as, manager.Options{Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)}})
	require.NoError(s, err)
	require.NoError(s, Add(mgr, options))
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- mgr.Start(ctx) }()
	o.stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(s, <-done)
	})
	s.Cleanup(o.stop)
	return o
}

// asked returns the requests whose path has the text, as "METHOD path".
func (o *operator) asked(text string, matches func(*http.Request) bool) (lines []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, r := range o.requests {
		if strings.Contains(r.URL.Path, text) && matches(r) {
			lines = append(lines, r.Method+" "+r.URL.Path)
		}
	}
	return lines
}

func anyRequest(*http.Request) bool { return true }
func isWrite(r *http.Request) bool  { return r.Method != http.MethodGet }
func isOpenWatch(r *http.Request) bool {
	return r.URL.Query().Has("watch") && r.Context().Err() == nil
}

func (s *site) until(check func(*assert.CollectT)) {
	s.Helper()
	require.EventuallyWithT(s, check, patience, tick)
}

// await waits for a reason of the Ready condition at the trait's current generation, with a message that has the text.
func (s *site) await(name, reason, text string) *oam.MetricsTrait {
	s.Helper()
	return s.awaitThat(name, func(c *assert.CollectT, trait *oam.MetricsTrait) {
		ready := apimeta.FindStatusCondition(trait.Status.Conditions, oam.ConditionReady)
		require.NotNil(c, ready)
		require.Equal(c, reason, ready.Reason, ready.Message)
		require.Equal(c, reason == reasonSelected, ready.Status == metav1.ConditionTrue)
		require.Contains(c, ready.Message, text)
	})
}

func (s *site) awaitThat(name string, check func(*assert.CollectT, *oam.MetricsTrait)) (trait *oam.MetricsTrait) {
	s.Helper()
	s.until(func(c *assert.CollectT) {
		trait = &oam.MetricsTrait{}
		require.NoError(c, s.Get(s.Context(), client.ObjectKey{Namespace: s.name, Name: name}, trait))
		require.Equal(c, trait.Generation, trait.Status.ObservedGeneration)
		check(c, trait)
	})
	return trait
}

func (s *site) awaitService(trait, service string) *oam.MetricsTrait {
	s.Helper()
	return s.awaitThat(trait, func(c *assert.CollectT, trait *oam.MetricsTrait) { require.Equal(c, service, trait.Status.ServiceName) })
}

func (s *site) monitor(t require.TestingT, of *oam.MetricsTrait) *promv1.ServiceMonitor {
	monitor := &promv1.ServiceMonitor{}
	require.NoError(t, s.Get(s.Context(), client.ObjectKey{Namespace: of.Status.ServiceMonitorNamespace, Name: string(of.Status.ServiceMonitorName)}, monitor))
	return monitor
}

func (s *site) service(t require.TestingT, name string) *corev1.Service {
	service := &corev1.Service{}
	require.NoError(t, s.Get(s.Context(), client.ObjectKey{Namespace: s.name, Name: name}, service))
	return service
}

func (s *site) exists(object client.Object) bool {
	return !apierrors.IsNotFound(s.Get(s.Context(), client.ObjectKeyFromObject(object), object.DeepCopyObject().(client.Object)))
}

func (s *site) awaitGone(objects ...client.Object) {
	s.Helper()
	s.until(func(c *assert.CollectT) { require.False(c, slices.ContainsFunc(objects, s.exists)) })
}

func (s *site) events(t require.TestingT, on string) (lines []string) {
	var list corev1.EventList
	require.NoError(t, s.List(s.Context(), &list, client.InNamespace(s.name), client.MatchingFields{"involvedObject.kind": on}))
	for _, event := range list.Items {
		lines = append(lines, fmt.Sprint(event.Type, " ", event.Reason, " x", event.Count))
	}
	return lines
}

// endpoint is one that discovery would find behind a Service.
type endpoint struct {
	service, replicaSet, address string
	podLabels                    map[string]string
}

// keptBy runs a monitor's rules with Prometheus's own code.
func (e endpoint) keptBy(t *testing.T, monitor *promv1.ServiceMonitor) bool {
	target := promlabels.NewBuilder(promlabels.FromStrings("__address__", e.address, meta+"service_name", e.service,
		meta+"pod_controller_kind", "ReplicaSet", meta+"pod_controller_name", e.replicaSet))
	for key, value := range e.podLabels {
		target.Set(meta+"pod_label_"+strutil.SanitizeLabelName(key), value).Set(meta+"pod_labelpresent_"+strutil.SanitizeLabelName(key), "true")
	}
	for _, from := range monitor.Spec.Endpoints[0].RelabelConfigs {
		rule := relabel.DefaultRelabelConfig
		rule.Action, rule.TargetLabel, rule.Regex = relabel.Action(from.Action), from.TargetLabel, relabel.MustNewRegexp(from.Regex)
		for _, name := range from.SourceLabels {
			rule.SourceLabels = append(rule.SourceLabels, model.LabelName(name))
		}
		require.NoError(t, rule.Validate(model.LegacyValidation))
		if !relabel.ProcessBuilder(target, &rule) {
			return false
		}
	}
	return true
}
