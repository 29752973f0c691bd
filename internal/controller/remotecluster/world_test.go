package remotecluster

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
	realgateway "gleaner.dev/gleaner/internal/gateway"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/testenv"
)

const (
	gatewayName   = "gleaner-gateway"
	configMapName = "grafana-seed-proxies"
	patience      = 3 * time.Minute
)

// shared is what all scenarios have in common.
type shared struct {
	server *testenv.Server
	api    client.Client
	// chartRights are the operator's at home, and documentedRights its user's in a remote cluster.
	chartRights, documentedRights string
	worlds                        atomic.Int32
}

func TestController(t *testing.T) {
	log.SetLogger(logr.Discard())
	s := &shared{server: testenv.Start(t)}
	kinds := runtime.NewScheme()
	require.NoError(t, errors.Join(scheme.AddToScheme(kinds), v1alpha1.AddToScheme(kinds)))
	var err error
	s.api, err = client.New(s.server.Config, client.Options{Scheme: kinds})
	require.NoError(t, err)

	page, err := os.ReadFile(testenv.Path(t, "docs/remote-clusters.md"))
	require.NoError(t, err)
	s.chartRights, s.documentedRights = renderRights(t, "home"), regexp.MustCompile("(?s)The least rights.*?```yaml(.*?)```").FindStringSubmatch(string(page))[1]

	// They mostly wait, so all run at once, whatever the number of CPUs.
	var running sync.WaitGroup
	early := s.newWorld(t)
	early.startBeforeTheCRD()
	for name, scenario := range map[string]func(*world){
		"the schema": theSchema, "access and health": accessAndHealth, "rest and restart": restAndRestart, "renewal": renewal,
		"drift": drift, "bad kubeconfigs": badKubeconfigs, "failed links": failedLinks, "dead clusters": deadClusters,
		"deletion": deletion, "deletion when cut off": deletionWhenCutOff, "moves": moves,
		"another cluster": anotherCluster, "a faltering move": aFalteringMove, "a deleted namespace": aDeletedNamespace, "a stuck Role": aStuckRole,
		"neighbours": neighbours, "callers and TLS": callersAndTLS, "data sources": dataSources, "seeds": seedsOfBothGroups, "a growing plan": aGrowingPlan,
	} {
		running.Go(func() { t.Run(name, func(t *testing.T) { scenario(s.newWorld(t)) }) })
	}
	early.connect(early.cluster("late"))
	early.stop()
	running.Wait()
}

// startBeforeTheCRD applies the CRD once an operator has missed it, and has served the gateway all the same.
func (w *world) startBeforeTheCRD() {
	var asked atomic.Bool
	w.onRequest = func(r *http.Request) {
		if strings.Contains(r.URL.Path, v1alpha1.GroupVersion.String()) {
			asked.Store(true)
		}
	}
	w.start()
	w.eventually(func(c *assert.CollectT) { require.True(c, asked.Load()) })
	w.awaitQuery(w.cluster("late"), w.callersToken(), http.StatusNotFound)
	_, err := envtest.InstallCRDs(w.server.Config, envtest.CRDInstallOptions{
		Paths: []string{testenv.Path(w, "deploy/crds/gleaner.dev_remoteclusters.yaml")}, MaxTime: patience,
	})
	require.NoError(w, err)
}

// renderRights returns the chart's RBAC for a release in namespace home that reads one namespace.
func renderRights(t *testing.T, reads string) string {
	const template = "templates/remote-clusters.yaml"
	require.FileExists(t, testenv.Path(t, "deploy/chart/"+template))
	rendered, err := exec.Command(testenv.Path(t, ".tools/bin/helm"), "template", "gleaner", testenv.Path(t, "deploy/chart"), "--namespace=home", "--show-only", template,
		"--set=remoteClusters.enabled=true,remoteClusters.grafana.namespace=grafana-home,remoteClusters.namespaces={"+reads+"}").Output()
	require.NoError(t, err, "render the chart")
	return string(rendered)
}

// world is one Gleaner with a real gateway, and one remote cluster, in namespaces of their own.
type world struct {
	*shared
	*testing.T
	home, grafana, monitoring, access string

	front      *front
	adminToken string
	gateway    *httptest.Server
	handler    *realgateway.Gateway
	following  sync.Once
	homeWrites atomic.Int32
	// onRequest, if set before start, sees each of that operator's requests at home.
	onRequest func(*http.Request)
	// stop ends the operator.
	stop func()
}

func (s *shared) newWorld(t *testing.T) *world {
	id := fmt.Sprint("-", s.worlds.Add(1))
	w := &world{shared: s, T: t, home: "home" + id, grafana: "grafana-home" + id, monitoring: "monitoring" + id, access: "access" + id}
	w.namespaces(w.home, w.monitoring)
	w.apply(strings.ReplaceAll(s.chartRights, "home", w.home))
	w.apply(strings.NewReplacer("gleaner-access", w.access, "monitoring", w.monitoring).Replace(s.documentedRights))
	request := &authenticationv1.TokenRequest{}
	require.NoError(w, w.api.SubResource("token").Create(w.Context(), &corev1.ServiceAccount{ObjectMeta: named(w.access, "gleaner-operator")}, request))
	w.adminToken, w.front = request.Status.Token, newFront(t, s.server.Config)
	w.handler = realgateway.New(realgateway.DefaultOptions(), prometheus.NewRegistry(), slog.New(slog.DiscardHandler))
	w.gateway = httptest.NewUnstartedServer(w.handler)
	t.Cleanup(w.gateway.Close)
	return w
}

// start runs an operator with only the chart's rights, and the gateway with only those that it is given.
func (w *world) start(flags ...string) {
	if w.gateway.URL == "" {
		w.gateway.Start()
	}
	var options Options
	set := flag.NewFlagSet("", flag.ContinueOnError)
	options.AddFlags(set)
	options.handover = time.Second
	require.NoError(w, set.Parse(append([]string{
		"-remote-gateway=" + w.home + "/" + gatewayName, "-remote-gateway-url=" + w.gateway.URL,
		"-remote-interval=1s", "-remote-timeout=1h", "-remote-cleanup-timeout=1h", "-remote-seeds=false",
	}, flags...)))
	config := w.server.As(w.home, "gleaner-operator")
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return observer{next, &w.homeWrites, w.onRequest} })
	mgr, err := manager.New(config, manager.Options{Metrics: metricsserver.Options{BindAddress: "0"}})
	require.NoError(w, err)
	require.NoError(w, Add(mgr, options))
	w.stop = w.background(func(ctx context.Context) { assert.NoError(w, mgr.Start(ctx)) })
	w.following.Do(w.followPlan)
}

// withGrafana is the flag for a ConfigMap in the world's own namespace.
func (w *world) withGrafana() string {
	return "-remote-grafana-configmap=" + w.grafana + "/" + configMapName
}

func (w *world) followPlan() {
	name, folder := plan.NameFor(gatewayName), w.TempDir()
	w.eventually(func(c *assert.CollectT) { fetch(w, c, &corev1.Secret{ObjectMeta: named(w.home, name.Index())}) })
	key := fetch(w, w, &corev1.Secret{ObjectMeta: named(w.home, name.KeySecret())})
	follower := plan.Follower{
		Name: name, Secrets: kubernetes.NewForConfigOrDie(w.server.As(w.home, gatewayName)).CoreV1().Secrets(w.home),
		KeyPath: filepath.Join(folder, "key"), StorePath: filepath.Join(folder, "plan"), Logger: slog.New(slog.DiscardHandler),
	}
	require.NoError(w, os.WriteFile(follower.KeyPath, key.Data[plan.KeyFile], 0o600))
	w.background(func(ctx context.Context) {
		follower.Run(ctx, func(units plan.Units, _ string) { w.handler.Apply(units) })
	})
}

func (w *world) background(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	w.Cleanup(stop)
	return stop
}

type observer struct {
	http.RoundTripper
	writes    *atomic.Int32
	onRequest func(*http.Request)
}

func (c observer) RoundTrip(r *http.Request) (*http.Response, error) {
	if c.onRequest != nil {
		c.onRequest(r)
	}
	if r.Method != http.MethodGet {
		c.writes.Add(1)
	}
	return c.RoundTripper.RoundTrip(r)
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func (w *world) eventually(check func(c *assert.CollectT)) {
	w.Helper()
	require.EventuallyWithT(w, check, patience, 150*time.Millisecond)
}

func (w *world) create(objects ...client.Object) {
	w.Helper()
	for _, object := range objects {
		require.NoError(w, w.api.Create(w.Context(), object))
	}
}

func (w *world) delete(objects ...client.Object) {
	w.Helper()
	for _, object := range objects {
		require.NoError(w, w.api.Delete(w.Context(), object))
	}
}

func (w *world) namespaces(names ...string) {
	for _, name := range names {
		w.create(&corev1.Namespace{ObjectMeta: named("", name)})
	}
}

func (w *world) apply(manifests string) {
	w.Helper()
	for decoder := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		var object unstructured.Unstructured
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return
		}
		if require.NoError(w, err); object.Object != nil {
			require.NoError(w, client.IgnoreAlreadyExists(w.api.Create(w.Context(), &object)))
		}
	}
}

// fetch returns the stored object of the same name.
func fetch[T any, P interface {
	*T
	client.Object
}](w *world, t require.TestingT, object P) P {
	stored := P(new(T))
	require.NoError(t, w.api.Get(w.Context(), client.ObjectKeyFromObject(object), stored))
	return stored
}

func (w *world) edit(object client.Object, change func()) {
	w.Helper()
	before := object.DeepCopyObject().(client.Object)
	change()
	require.NoError(w, w.api.Patch(w.Context(), object, client.MergeFrom(before)))
}

func (w *world) awaitGone(objects ...client.Object) {
	w.Helper()
	w.eventually(func(c *assert.CollectT) {
		for _, object := range objects {
			err := w.api.Get(w.Context(), client.ObjectKeyFromObject(object), object.DeepCopyObject().(client.Object))
			require.True(c, apierrors.IsNotFound(err), "%s is still there: %v", describe(object), err)
		}
	})
}

func (w *world) secret(name, kubeconfig string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: named(w.home, name), Data: map[string][]byte{"kubeconfig": []byte(kubeconfig)}}
}

func (w *world) service(name string, kind v1alpha1.ServiceKind) v1alpha1.Service {
	return v1alpha1.Service{Name: name, Kind: kind, Namespace: v1alpha1.Label(w.monitoring), Port: intstr.FromString("web")}
}

// cluster returns a RemoteCluster whose Secret has its name.
func (w *world) cluster(name string) *v1alpha1.RemoteCluster {
	return &v1alpha1.RemoteCluster{ObjectMeta: named(w.home, name), Spec: v1alpha1.RemoteClusterSpec{
		Kubeconfig: v1alpha1.KubeconfigReference{Name: name}, AccountNamespace: v1alpha1.Label(w.access),
		Services: []v1alpha1.Service{w.service("prometheus", v1alpha1.Prometheus), w.service("alertmanager", v1alpha1.Alertmanager)},
	}}
}

// connect creates a cluster with its Secret, and returns it once it is ready.
func (w *world) connect(cluster *v1alpha1.RemoteCluster) *v1alpha1.RemoteCluster {
	w.Helper()
	secret := w.secret(cluster.Name, w.front.kubeconfig(w.adminToken))
	secret.Namespace = cluster.Namespace
	w.create(secret, cluster)
	return w.awaitReady(cluster)
}

func (w *world) awaitReady(cluster *v1alpha1.RemoteCluster) *v1alpha1.RemoteCluster {
	w.Helper()
	return w.await(cluster, v1alpha1.ConditionReady, "Ready", "")
}

// await returns the cluster once a condition of its present generation has that reason and text.
func (w *world) await(cluster *v1alpha1.RemoteCluster, conditionType, reason, text string) (found *v1alpha1.RemoteCluster) {
	w.Helper()
	w.eventually(func(c *assert.CollectT) {
		found = fetch(w, c, cluster)
		condition := cmp.Or(meta.FindStatusCondition(found.Status.Conditions, conditionType), &metav1.Condition{})
		require.Equal(c, reason, condition.Reason, condition.Message)
		require.Contains(c, condition.Message, text)
		require.Equal(c, found.Generation, condition.ObservedGeneration)
	})
	return found
}

// awaitChecks waits until a cluster of two services has been through that many whole checks.
func (w *world) awaitChecks(count int) {
	w.Helper()
	want := len(w.front.read(&w.front.tokens)) + 2*(count+1)
	w.eventually(func(c *assert.CollectT) { require.GreaterOrEqual(c, len(w.front.read(&w.front.tokens)), want) })
}

// objectsOf returns what a cluster's status lists, by name alone.
func objectsOf(cluster *v1alpha1.RemoteCluster) (objects []client.Object) {
	for _, entry := range cluster.Status.Objects {
		object := emptyObject(entry.Kind)
		object.SetNamespace(entry.Namespace)
		object.SetName(entry.Name)
		objects = append(objects, object)
	}
	return objects
}

// accessOf is objectsOf for a cluster whose services share a namespace.
func (w *world) accessOf(t require.TestingT, cluster *v1alpha1.RemoteCluster) (*corev1.ServiceAccount, *rbacv1.Role, *rbacv1.RoleBinding) {
	objects := objectsOf(cluster)
	require.Len(t, objects, 3)
	return fetch(w, t, objects[0].(*corev1.ServiceAccount)), fetch(w, t, objects[1].(*rbacv1.Role)), fetch(w, t, objects[2].(*rbacv1.RoleBinding))
}

func (w *world) callersSecret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: named(w.home, gatewayName+"-token")}
}

func (w *world) callersToken() string { return string(fetch(w, w, w.callersSecret()).Data["token"]) }

// query returns the status of a POST to a cluster's Prometheus, or 0.
func (w *world) query(cluster *v1alpha1.RemoteCluster, token string) int {
	address := fmt.Sprintf("%s/clusters/%s/%s/prometheus/api/v1/query", w.gateway.URL, cluster.Namespace, cluster.Name)
	request, err := http.NewRequest(http.MethodPost, address, strings.NewReader("query=up"))
	if !assert.NoError(w, err) {
		return 0
	}
	request.SetBasicAuth("grafana", token)
	response, err := w.gateway.Client().Do(request)
	if !assert.NoError(w, err) {
		return 0
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		cause, _ := io.ReadAll(response.Body)
		w.Logf("The gateway says: %s", cause)
	}
	return response.StatusCode
}

func (w *world) awaitQuery(cluster *v1alpha1.RemoteCluster, token string, status int) {
	w.Helper()
	w.eventually(func(c *assert.CollectT) { require.Equal(c, status, w.query(cluster, token)) })
}

// events returns the reasons and messages of those in the home namespace.
func (w *world) events(t require.TestingT) string {
	var events corev1.EventList
	require.NoError(t, w.api.List(w.Context(), &events, client.InNamespace(w.home)))
	var all strings.Builder
	for _, event := range events.Items {
		fmt.Fprintln(&all, event.InvolvedObject.Kind, event.InvolvedObject.Name, event.Reason, event.Message)
	}
	return all.String()
}

func (w *world) configMap() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: named(w.grafana, configMapName)}
}

func (w *world) provisioningKey() string { return w.home + "." + gatewayName + ".yaml" }

// awaitSources waits until the file has the first names as data sources, and the second as deletions.
func (w *world) awaitSources(present, deleted []string) (file provisioning) {
	w.Helper()
	w.eventually(func(c *assert.CollectT) {
		file = provisioning{}
		require.NoError(c, yaml.UnmarshalStrict([]byte(fetch(w, c, w.configMap()).Data[w.provisioningKey()]), &file))
		require.Equal(c, 1, file.APIVersion)
		var sources, deletions []string
		for _, source := range file.Sources {
			sources = append(sources, source.Name)
		}
		for _, deletion := range file.Deletions {
			deletions = append(deletions, deletion.Name)
		}
		require.ElementsMatch(c, present, sources)
		require.ElementsMatch(c, deleted, deletions)
	})
	return file
}
