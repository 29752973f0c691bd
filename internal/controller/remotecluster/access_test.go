package remotecluster

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

func theSchema(w *world) {
	create := func(name, spec string) error {
		var object unstructured.Unstructured
		require.NoError(w, yaml.Unmarshal(fmt.Appendf(nil,
			"{apiVersion: gleaner.dev/v1alpha1, kind: RemoteCluster, metadata: {namespace: %s, name: %s}, spec: {kubeconfig: {name: k}, %s}}", w.home, name, spec), &object))
		return w.api.Create(w.Context(), &object)
	}
	require.NoError(w, create("least", ""))
	least := fetch(w, w, w.cluster("least"))
	assert.Equal(w, "kubeconfig", least.Spec.Kubeconfig.Key)
	assert.Equal(w, v1alpha1.TokenPolicy{Lifetime: metav1.Duration{Duration: time.Hour}, RenewAfter: metav1.Duration{Duration: 20 * time.Minute}}, least.Spec.Token)
	assert.Equal(w, []gatewayplan.Service{
		{Name: "prometheus", Kind: gatewayplan.Prometheus, Namespace: "monitoring", Service: "prometheus", Port: "web"},
		{Name: "alertmanager", Kind: gatewayplan.Alertmanager, Namespace: "monitoring", Service: "alertmanager", Port: "web"},
	}, gatewayServices(least))
	least.Spec.DisplayName = "Renamed"
	assert.ErrorContains(w, w.api.Update(w.Context(), least), "displayName cannot change")

	require.NoError(w, create("most", `displayName: "Zürich  (東京) 🌍", services: [{name: loki, kind: Other, port: 3100, https: true, pathPrefix: /a.b/c, healthPath: /,
		readPaths: [/label/*/values, /*], queryPaths: [/query/]}]`))
	assert.NoError(w, gatewayServices(fetch(w, w, w.cluster("most")))[0].Validate(), "the gateway must take what the schema does")

	const service = "services: [{name: a, kind: Grafana, "
	for spec, field := range map[string]string{
		"token: {lifetime: 5m}":                               "spec.token.lifetime",
		"token: {renewAfter: 1d}":                             "spec.token.renewAfter",
		`displayName: "a\nb"`:                                 "spec.displayName",
		`displayName: "a\u0092b"`:                             "spec.displayName",
		`displayName: "\ufeffa"`:                              "spec.displayName",
		`displayName: "a "`:                                   "spec.displayName",
		"services: []":                                        "spec.services",
		"services: [{name: a, kind: Other, port: 80}]":        "spec.services[0].healthPath",
		service + "port: 70000}]":                             "spec.services[0].port",
		service + "port: 'a:b'}]":                             "spec.services[0].port",
		service + "port: 80, service: a/b}]":                  "spec.services[0].service",
		service + "port: 80, pathPrefix: /a/..}]":             "spec.services[0].pathPrefix",
		service + "port: 80, readPaths: ['/a?b']}]":           "spec.services[0].readPaths[0]",
		service + "port: 80}, " + service[11:] + "port: 81}]": "Duplicate",
	} {
		assert.ErrorContains(w, create("bad", spec), field, spec)
	}
	assert.ErrorContains(w, create(strings.Repeat("n", 64), ""), "at most 63")
}

func accessAndHealth(w *world) {
	w.start()
	cluster := w.cluster("europe")
	loki := w.service("logs", v1alpha1.Other)
	loki.Service, loki.Port, loki.HTTPS, loki.HealthPath = "loki", intstr.FromInt32(3100), true, "/ready"
	cluster.Spec.Services = append(cluster.Spec.Services, w.service("grafana", v1alpha1.Grafana), loki)
	cluster = w.connect(cluster)

	account, role, binding := w.accessOf(w, cluster)
	verbs := map[string][]string{}
	for _, rule := range role.Rules {
		require.Equal(w, []string{"services/proxy"}, rule.Resources)
		verbs[strings.Join(rule.ResourceNames, " ")] = rule.Verbs
	}
	assert.Equal(w, map[string][]string{
		"prometheus:web": {"get", "create"}, "alertmanager:web": {"get"}, "grafana:web": {"get"}, "https:loki:3100": {"get"},
	}, verbs)
	assert.Equal(w, []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: w.access, Name: account.Name}}, binding.Subjects)

	var versions []string
	for _, service := range cluster.Status.Services {
		versions = append(versions, service.Version)
		assert.Positive(w, service.Latency.Duration)
		assert.Equal(w, fmt.Sprintf("%s/clusters/%s/europe/%s", w.gateway.URL, w.home, service.Name), service.URL)
	}
	assert.Equal(w, []string{"3.1.0", "0.28.0", "12.0.1", ""}, versions)
	assert.Equal(w, time.Hour, cluster.Status.Token.ExpiresAt.Sub(cluster.Status.Token.IssuedAt.Time))
	assert.Equal(w, 1.0, testutil.ToFloat64(serviceUp.WithLabelValues(w.home+"/europe", "logs")))
	assert.Equal(w, http.StatusOK, w.query(cluster, w.callersToken()))

	w.eventually(func(c *assert.CollectT) {
		read := func(name, key string) []byte {
			return fetch(w, c, &corev1.Secret{ObjectMeta: named(w.home, name)}).Data[key]
		}
		name := plan.NameFor(gatewayName)
		stored, err := plan.Empty(name, plan.Key(read(name.KeySecret(), plan.KeyFile))).Load(func(name string) []byte { return read(name, plan.DataKey) })
		require.NoError(c, err)
		units := fmt.Sprintf("%s", stored.Units())
		assert.Contains(c, units, w.front.lastToken())
		assert.NotContains(c, units, w.adminToken)
		assert.NotContains(c, units, string(read(gatewayName+"-token", "token")))
	})
}

func restAndRestart(w *world) {
	w.namespaces(w.grafana)
	w.start(w.withGrafana())
	cluster := w.connect(w.cluster("quiet"))
	// One that keeps failing is at rest too.
	lost := w.cluster("lost")
	w.create(lost)
	w.await(cluster, v1alpha1.ConditionProvisioned, "Provisioned", "")
	w.await(lost, v1alpha1.ConditionProvisioned, "NeverConnected", "")
	w.eventually(func(c *assert.CollectT) { require.Contains(c, w.events(c), "lost KubeconfigMissing") })

	home, remote := w.homeWrites.Load(), w.front.read(&w.front.writes)
	require.NotEmpty(w, remote)
	require.Positive(w, home)
	w.awaitChecks(1)
	w.stop()
	w.start(w.withGrafana())
	w.awaitChecks(2)
	assert.Equal(w, home, w.homeWrites.Load())
	assert.Equal(w, remote, w.front.read(&w.front.writes))
}

// steadily queries until stop is called, and fails the test if any query fails.
func (w *world) steadily(cluster *v1alpha1.RemoteCluster) (stop func()) {
	cluster = cluster.DeepCopy() // The test may go on to edit it.
	token := w.callersToken()
	return w.background(func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		for pace := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-pace {
			assert.Equal(w, http.StatusOK, w.query(cluster, token))
		}
	})
}

func (w *world) awaitNewToken() {
	w.Helper()
	used := w.front.read(&w.front.tokens)
	w.eventually(func(c *assert.CollectT) { require.False(c, slices.Contains(used, w.front.lastToken())) })
}

func renewal(w *world) {
	// Renewal must not wait for the next check.
	w.start("-remote-interval=1h")
	cluster := w.cluster("renewed")
	cluster.Spec.Token.RenewAfter.Duration = time.Second
	defer w.steadily(w.connect(cluster))()
	w.awaitNewToken()
	w.stop()

	// After a restart the plan may be read long before the list of clusters is.
	w.onRequest = func(r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/remoteclusters") {
			<-r.Context().Done()
		}
	}
	w.start("-remote-interval=1h")
	for range 3 {
		w.awaitNewToken()
	}
}

// An admission webhook that is down can leave requests for Roles unanswered.
func aStuckRole(w *world) {
	w.start()
	cluster := w.cluster("stuck")
	cluster.Spec.Token.RenewAfter.Duration = time.Second
	cluster = w.connect(cluster)
	w.front.answerWith(func(answer http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/roles/") {
			http.Error(answer, "upstream timed out", http.StatusGatewayTimeout)
		}
		return strings.Contains(r.URL.Path, "/roles/")
	})
	issued := w.await(cluster, v1alpha1.ConditionConnected, "Unreachable", "").Status.Token.IssuedAt
	w.eventually(func(c *assert.CollectT) { require.True(c, issued.Before(&fetch(w, c, cluster).Status.Token.IssuedAt)) })
}

func drift(w *world) {
	w.start()
	cluster := w.connect(w.cluster("drifting"))
	account, role, binding := w.accessOf(w, cluster)
	awaitRepair := func() {
		w.Helper()
		w.eventually(func(c *assert.CollectT) {
			_, roleNow, bindingNow := w.accessOf(c, cluster)
			require.Equal(c, []any{role.Rules, role.Labels, binding.Subjects, binding.RoleRef}, []any{roleNow.Rules, roleNow.Labels, bindingNow.Subjects, bindingNow.RoleRef})
		})
	}
	wide, shared := role.DeepCopy(), binding.DeepCopy()
	w.edit(wide, func() { wide.Rules[0].ResourceNames, wide.Labels = nil, nil })
	w.edit(shared, func() { shared.Subjects = append(shared.Subjects, rbacv1.Subject{Kind: "User", Name: "someone"}) })
	awaitRepair()

	w.stop()
	other := &rbacv1.RoleBinding{ObjectMeta: named(binding.Namespace, binding.Name), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "other"}}
	again := &corev1.ServiceAccount{ObjectMeta: named(account.Namespace, account.Name)}
	other.Labels, again.Labels = binding.Labels, account.Labels
	w.delete(role, binding, account)
	w.create(other, again)
	w.start()
	awaitRepair()
	w.eventually(func(c *assert.CollectT) { require.Equal(c, again.UID, fetch(w, c, cluster).Status.Token.AccountUID) })

	// At home too.
	name := plan.NameFor(gatewayName)
	atHome := []client.Object{&rbacv1.Role{ObjectMeta: named(w.home, name.Index())}}
	for _, secret := range append(name.Buckets(4), name.KeySecret()) {
		atHome = append(atHome, &corev1.Secret{ObjectMeta: named(w.home, secret)})
	}
	w.delete(atHome...)
	w.eventually(func(c *assert.CollectT) {
		for _, object := range atHome {
			require.NoError(c, w.api.Get(w.Context(), client.ObjectKeyFromObject(object), object))
		}
	})

	// As after a change of the signing key, the new account's token is refused.
	first := w.front.read(&w.front.tokens)[0]
	var current string
	w.eventually(func(c *assert.CollectT) {
		current = w.front.lastToken()
		require.NotEqual(c, first, current)
	})
	w.front.answerWith(func(answer http.ResponseWriter, r *http.Request) bool {
		return bearerOf(r) == current && refuse(answer, http.StatusUnauthorized, metav1.StatusReasonUnauthorized)
	})
	w.eventually(func(c *assert.CollectT) { require.NotContains(c, []string{first, current}, w.front.lastToken()) })
	w.awaitReady(cluster)
}

func badKubeconfigs(w *world) {
	// Each change must arrive by a watch.
	w.start("-remote-interval=1h")
	cluster, secret := w.cluster("late"), &corev1.Secret{ObjectMeta: named(w.home, "late"), Data: map[string][]byte{"config": {}}}
	w.create(cluster)
	w.await(cluster, v1alpha1.ConditionReady, "KubeconfigMissing", "there is no Secret late")
	w.create(secret)
	w.await(cluster, v1alpha1.ConditionReady, "KubeconfigMissing", `name one of ["config"]`)
	store := func(kubeconfig string) { w.edit(secret, func() { secret.Data["kubeconfig"] = []byte(kubeconfig) }) }

	store(w.front.kubeconfig("canary, exec: {command: /bin/false}"))
	w.await(cluster, v1alpha1.ConditionReady, "KubeconfigRefused", "exec would run a program")
	store(kubeconfigText("server: "+w.front.URL, "token: canary"))
	w.await(cluster, v1alpha1.ConditionReady, "Unreachable", "certificate")
	store(w.front.kubeconfig("canary"))
	w.await(cluster, v1alpha1.ConditionReady, "Unauthorized", "renew it")
	w.front.fail()
	store(w.front.kubeconfig("canary2"))
	assert.NotContains(w, fmt.Sprint(w.await(cluster, v1alpha1.ConditionReady, "Unreachable", "HTTP 502").Status), "canary")
	w.front.intercept.Store(nil)
	store(w.front.kubeconfig(w.adminToken))
	cluster = w.awaitReady(cluster)
	assert.Contains(w, w.events(w), "KubeconfigRefused")
	assert.NotContains(w, w.events(w), "canary")

	// A namespace that is closed to the kubeconfig costs only its own service.
	elsewhere := w.service("grafana", v1alpha1.Grafana)
	elsewhere.Namespace = "default"
	w.edit(cluster, func() { cluster.Spec.Services = append(cluster.Spec.Services, elsewhere) })
	w.await(cluster, v1alpha1.ConditionReady, "Forbidden", "Role default/gleaner-late-")
	w.awaitLinks(cluster, "", "", v1alpha1.LinkAccess)
}

// awaitLinks waits for each service's failed link, which is empty for a healthy one.
func (w *world) awaitLinks(cluster *v1alpha1.RemoteCluster, want ...v1alpha1.Link) {
	w.Helper()
	w.eventually(func(c *assert.CollectT) {
		var links []v1alpha1.Link
		for _, service := range fetch(w, c, cluster).Status.Services {
			require.Equal(c, service.FailedLink == "", service.Healthy)
			links = append(links, service.FailedLink)
		}
		require.Equal(c, want, links)
	})
}

func failedLinks(w *world) {
	w.start()
	cluster := w.connect(w.cluster("flaky"))
	w.front.services.Store(new(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/alertmanager:") {
			http.Error(answer, "canary", http.StatusInternalServerError)
			return
		}
		healthyService(answer, r)
	})))
	w.awaitLinks(cluster, "", v1alpha1.LinkService)
	assert.NotContains(w, fmt.Sprint(w.await(cluster, v1alpha1.ConditionReady, "ServiceFailed", "alertmanager: GET /api/v2/status gives HTTP 500").Status), "canary")

	w.front.services.Store(new(http.HandlerFunc(func(answer http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(answer, "Welcome") })))
	w.await(cluster, v1alpha1.ConditionReady, "ServiceFailed", "does not answer as Prometheus does")

	w.front.answerWith(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/proxy/") {
			panic(http.ErrAbortHandler)
		}
		return false
	})
	w.awaitLinks(cluster, v1alpha1.LinkAPIServer, v1alpha1.LinkAPIServer)

	w.stop()
	w.start("-remote-gateway-url=" + strings.Replace(w.gateway.URL, "http:", "https:", 1))
	w.awaitLinks(cluster, v1alpha1.LinkGateway, v1alpha1.LinkGateway)
}

// No request times out here, so a worker that waited for a dead cluster would wait for ever.
func deadClusters(w *world) {
	dead := newFront(w.T, w.server.Config)
	waiting := dead.hang()
	secret := w.secret("dead", dead.kubeconfig(w.adminToken))
	w.create(secret)
	var clusters []*v1alpha1.RemoteCluster
	for i := range 5 {
		clusters = append(clusters, w.cluster(fmt.Sprint("dead-", i)))
		clusters[i].Spec.Kubeconfig.Name = "dead"
		w.create(clusters[i])
	}
	w.start("-remote-workers=1")
	w.eventually(func(c *assert.CollectT) { require.GreaterOrEqual(c, int(waiting.Load()), len(clusters)) })
	w.connect(w.cluster("alive"))

	// Nor does news of a dead cluster wait for its request.
	w.delete(clusters[0])
	w.awaitGone(clusters[0])
	w.edit(clusters[1], func() { clusters[1].Spec.Kubeconfig.Name = "alive" })
	w.awaitReady(clusters[1])
}

func callersAndTLS(w *world) {
	const first, second = "the-first-token-of-mine", "the-second-token-of-mine"
	w.gateway.StartTLS()
	authority := (&front{Server: w.gateway}).authority()
	tokens := w.callersSecret()
	tokens.Data = map[string][]byte{"token": []byte(first + "\n"), "short": []byte("x")}
	w.namespaces(w.grafana)
	w.create(tokens, &corev1.Secret{ObjectMeta: named(w.home, "certificate"), Data: map[string][]byte{"ca.crt": authority, "tls.key": []byte("private")}})
	w.start(w.withGrafana(), "-remote-gateway-tls-secret=certificate")
	cluster := w.connect(w.cluster("secure"))
	assert.Equal(w, http.StatusOK, w.query(cluster, first))
	assert.Equal(w, http.StatusUnauthorized, w.query(cluster, "x"))
	source := w.awaitSources([]string{"secure", "secure alertmanager"}, nil).Sources[0]
	assert.True(w, source.Settings.WithCA)
	assert.Equal(w, "$__file{/etc/gleaner-gateway/ca.crt}", source.Secrets.CA)

	w.edit(tokens, func() { tokens.Data = map[string][]byte{"token": []byte(second), "old": []byte(first)} })
	w.awaitQuery(cluster, second, http.StatusOK)
	assert.Equal(w, http.StatusOK, w.query(cluster, first))
	w.eventually(func(c *assert.CollectT) {
		copied := fetch(w, c, &corev1.Secret{ObjectMeta: named(w.grafana, gatewayName+"-grafana")})
		require.Equal(c, map[string][]byte{"token": []byte(second), "ca.crt": authority}, copied.Data)
	})
	w.edit(tokens, func() { delete(tokens.Data, "old") })
	w.awaitQuery(cluster, first, http.StatusUnauthorized)
}
