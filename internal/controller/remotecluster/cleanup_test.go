package remotecluster

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
)

func deletion(w *world) {
	w.start()
	together, forced := w.connect(w.cluster("together")), w.connect(w.cluster("forced"))
	require.Len(w, together.Status.Objects, 3)

	// The kubeconfig goes first, as with one `kubectl delete` for both. Until then, the gateway serves.
	w.delete(w.secret("together", ""))
	w.await(together, v1alpha1.ConditionConnected, "KubeconfigMissing", "")
	assert.Equal(w, http.StatusOK, w.query(together, w.callersToken()))
	w.delete(together)
	w.awaitGone(append(objectsOf(together), together)...)
	w.awaitQuery(together, w.callersToken(), http.StatusNotFound)

	w.stop()
	w.edit(forced, func() { forced.Finalizers = nil })
	w.delete(forced)
	require.Equal(w, http.StatusOK, w.query(forced, w.callersToken()))
	w.start()
	w.awaitQuery(forced, w.callersToken(), http.StatusNotFound)
}

func deletionWhenCutOff(w *world) {
	w.start()
	back, dead, keyless := w.connect(w.cluster("back")), w.connect(w.cluster("dead")), w.connect(w.cluster("keyless"))
	w.front.fail()
	w.delete(back)
	w.await(back, v1alpha1.ConditionReady, "Deleting", "clean-up is tried until")
	w.awaitQuery(back, w.callersToken(), http.StatusNotFound)
	w.front.intercept.Store(nil)
	w.awaitGone(append(objectsOf(back), back)...)

	w.stop()
	w.front.fail()
	w.delete(dead, keyless, w.secret("keyless", ""))
	w.start("-remote-cleanup-timeout=1s")
	w.awaitGone(dead, keyless)
	assert.Regexp(w, "dead CleanupAbandoned .*Role "+w.monitoring+"/gleaner-dead-.*HTTP 502", w.events(w))
	assert.Regexp(w, "keyless CleanupAbandoned .*restore key kubeconfig of Secret keyless", w.events(w))
}

func moves(w *world) {
	second := "second-" + w.monitoring
	w.namespaces(second)
	rights := strings.Split(strings.NewReplacer("gleaner-access", w.access, "monitoring", second).Replace(w.documentedRights), "---")
	w.apply(strings.Join(rights[len(rights)-2:], "---"))
	w.start()

	// One leaves a namespace, and the other takes a new address while the old one dies.
	shrinking := w.cluster("shrinking")
	shrinking.Spec.Services[1].Namespace = v1alpha1.Label(second)
	shrinking = w.connect(shrinking)
	require.Len(w, shrinking.Status.Objects, 5)
	left := slices.DeleteFunc(objectsOf(shrinking), func(object client.Object) bool { return object.GetNamespace() != second })
	defer w.steadily(shrinking)()
	w.edit(shrinking, func() { shrinking.Spec.Services = shrinking.Spec.Services[:1] })

	old := newFront(w.T, w.server.Config)
	moving, secret := w.cluster("moving"), w.secret("moving", old.kubeconfig(w.adminToken))
	w.create(secret, moving)
	left = append(left, objectsOf(w.awaitReady(moving))...)
	old.fail()
	w.edit(secret, func() { secret.Data["kubeconfig"] = []byte(w.front.kubeconfig(w.adminToken)) })

	w.awaitGone(left...)
	for _, cluster := range []*v1alpha1.RemoteCluster{shrinking, moving} {
		w.eventually(func(c *assert.CollectT) { w.accessOf(c, fetch(w, c, cluster)) })
		assert.Equal(w, w.front.URL, w.awaitReady(cluster).Status.Server)
	}
}

// The new address knows none of the old objects, which only a kubeconfig that is now overwritten led to.
func anotherCluster(w *world) {
	w.start()
	cluster := w.connect(w.cluster("repointed"))
	other := newFront(w.T, w.server.Config)
	other.answerWith(func(answer http.ResponseWriter, r *http.Request) bool {
		return path.Base(r.URL.Path) == cluster.Status.Objects[0].Name && refuse(answer, http.StatusNotFound, metav1.StatusReasonNotFound)
	})
	secret := fetch(w, w, w.secret("repointed", ""))
	w.edit(secret, func() { secret.Data["kubeconfig"] = []byte(other.kubeconfig(w.adminToken)) })

	w.awaitGone(objectsOf(cluster)...)
	w.eventually(func(c *assert.CollectT) {
		w.accessOf(c, fetch(w, c, cluster))
		require.NotEmpty(c, other.lastToken())
	})
	assert.Equal(w, other.URL, w.awaitReady(cluster).Status.Server)
	assert.NotContains(w, w.events(w), "CleanupAbandoned")
}

// The gateway must not get the token of a new account that has no rights yet.
func aFalteringMove(w *world) {
	w.start()
	cluster := w.connect(w.cluster("faltering"))
	other := newFront(w.T, w.server.Config)
	other.answerWith(func(answer http.ResponseWriter, r *http.Request) bool {
		return strings.HasSuffix(r.URL.Path, "/rolebindings") && refuse(answer, http.StatusInternalServerError, metav1.StatusReasonInternalError)
	})
	secret := fetch(w, w, w.secret("faltering", ""))
	w.edit(secret, func() { secret.Data["kubeconfig"] = []byte(other.kubeconfig(w.adminToken)) })

	held := w.await(cluster, v1alpha1.ConditionConnected, "RequestFailed", "RoleBinding")
	require.Equal(w, cluster.Status.Token, held.Status.Token)
	assert.Equal(w, http.StatusOK, w.query(cluster, w.callersToken()))
	other.intercept.Store(nil)
	assert.Equal(w, other.URL, w.awaitReady(cluster).Status.Server)
}

// Kubernetes empties a namespace in no set order, so the operator's Role there may go first.
func aDeletedNamespace(w *world) {
	cluster := w.cluster("doomed")
	cluster.Namespace = "fleet-" + w.home
	w.namespaces(cluster.Namespace)
	w.apply(strings.ReplaceAll(renderRights(w.T, "fleet-home"), "home", w.home))
	w.start("-remote-namespaces=" + cluster.Namespace)
	cluster = w.connect(cluster)

	w.delete(&corev1.Namespace{ObjectMeta: named("", cluster.Namespace)})
	require.NoError(w, w.api.DeleteAllOf(w.Context(), &rbacv1.RoleBinding{}, client.InNamespace(cluster.Namespace)))
	w.await(cluster, v1alpha1.ConditionConnected, "KubeconfigMissing", "forbidden")
	w.delete(cluster)
	w.awaitGone(append(objectsOf(cluster), cluster)...)
}

func neighbours(w *world) {
	// Another Gleaner has a cluster of the same name, aimed at the same services.
	rival := w.newWorld(w.T)
	rival.monitoring, rival.access, rival.adminToken = w.monitoring, w.access, w.adminToken
	rival.start()
	theirs := rival.connect(rival.cluster("same"))

	ours := w.cluster("same")
	w.create(ours, w.secret("same", w.front.kubeconfig(w.adminToken)))
	wanted := accessObjects(ours, w.front.URL)
	squatter := &rbacv1.Role{ObjectMeta: named(w.monitoring, wanted[1].GetName())}
	w.create(squatter)
	w.start()
	w.await(ours, v1alpha1.ConditionConnected, "NameTaken", "is someone else's")
	w.awaitGone(wanted[2])
	w.delete(ours)
	w.awaitGone(ours, wanted[0])

	assert.Equal(w, squatter.ResourceVersion, fetch(w, w, squatter).ResourceVersion)
	account, _, _ := w.accessOf(w, theirs)
	assert.Equal(w, theirs.Status.Token.AccountUID, account.UID)
	assert.Equal(w, http.StatusOK, rival.query(theirs, rival.callersToken()))
}
