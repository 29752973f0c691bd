package events

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/logs/logstest"
	"gleaner.dev/gleaner/internal/logs/push"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/testenv"
)

// rig is a source of one namespace's Events, and its store.
type rig struct {
	*testing.T
	server    *testenv.Server
	cluster   *kubernetes.Clientset
	namespace string
	receiver  *logstest.Receiver
	options   Options
	problem   atomic.Pointer[error]
}

func newRig(t *testing.T, server *testenv.Server, namespace string) *rig {
	config := rest.CopyConfig(server.Config)
	config.QPS = -1
	r := &rig{T: t, server: server, cluster: kubernetes.NewForConfigOrDie(config), namespace: namespace, receiver: logstest.NewReceiver(t)}
	_, err := r.cluster.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, metav1.CreateOptions{})
	require.NoError(t, err)
	settings, _, err := logsplan.ParseEvents([]byte(`{"logs_instance": "m/logs", "namespace": "`+namespace+`"}`), nil)
	require.NoError(t, err)
	logger := slog.New(slog.DiscardHandler)
	manager, err := push.Open(t.TempDir(), push.Options{Logger: logger})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, manager.Close()) })
	r.options = Options{
		Config: settings, Instance: "m/logs", StateDir: t.TempDir(), REST: config, Push: manager, Logger: logger,
		Report: func(err error) { r.problem.Store(&err) },
	}
	r.connect()
	return r
}

func (r *rig) connect() {
	require.NoError(r, r.options.Push.Apply(push.Instance{ID: "m/logs", Clients: []push.Client{{URL: r.receiver.URL, BatchWait: time.Millisecond}}}))
}

func (r *rig) start() (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	var running sync.WaitGroup
	options := r.options
	running.Go(func() { Run(ctx, options) })
	stop = func() { cancel(); running.Wait() }
	r.Cleanup(stop)
	return stop
}

func (r *rig) create(name string, at time.Time) *corev1.Event {
	event, err := r.cluster.CoreV1().Events(r.namespace).Create(r.Context(), &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: name}, Message: name, LastTimestamp: metav1.NewTime(at),
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: r.namespace, Name: "web"},
	}, metav1.CreateOptions{})
	require.NoError(r, err)
	return event
}

var message = regexp.MustCompile(`msg="(.*)"$`)

func (r *rig) requireSent(want ...string) {
	r.Helper()
	var got []string
	for _, e := range r.receiver.Wait(len(want)) {
		got = append(got, message.FindStringSubmatch(e.Line)[1])
	}
	require.Equal(r, want, got)
}

func (r *rig) requireProblem(text string) {
	r.Helper()
	require.Eventually(r, func() bool {
		err := r.problem.Load()
		return err != nil && strings.Contains(fmt.Sprint(*err), text)
	}, logstest.Patience, 10*time.Millisecond)
}

func TestEvents(t *testing.T) {
	server := testenv.Start(t)
	// This one goes first and alone, as it takes the others' history away too.
	t.Run("expired", func(t *testing.T) { survivesAnExpiredVersion(newRig(t, server, "expired")) })
	for name, test := range map[string]func(*rig){
		"resume": resumes, "series": followsASeries, "agent": takesOverFromTheAgent,
		"forbidden": reportsAForbiddenWatch, "restored": startsAfreshInAnotherCluster, "waiting": waitsForAClient,
		"pages": listsInPagesAndInOrder, "widened": widensToAllNamespaces, "kubeconfig": usesAKubeconfig,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newRig(t, server, name))
		})
	}
}

func resumes(r *rig) {
	at := time.Now().Truncate(time.Second)
	first := r.create("before", at)
	stop := r.start()
	got := r.receiver.Wait(1)[0]
	require.Equal(r, `{agent_hostname="eventhandler", instance="eventhandler", job="integrations/kubernetes/eventhandler", namespace="resume"}`, got.Stream)
	require.Equal(r, `name=web kind=Pod eventRV=`+first.ResourceVersion+` msg="before"`, got.Line)
	require.True(r, at.Equal(got.Time))
	r.create("during", at)
	r.requireSent("before", "during")
	stop()

	r.create("backdated", at.Add(-time.Hour))
	r.create("deleted", at)
	require.NoError(r, r.cluster.CoreV1().Events(r.namespace).Delete(r.Context(), "deleted", metav1.DeleteOptions{}))
	r.start()
	r.create("after", at)
	r.requireSent("before", "during", "backdated", "deleted", "after")
}

func followsASeries(r *rig) {
	r.start()
	at, client := time.Now().Add(-2*time.Hour).Truncate(time.Microsecond), r.cluster.EventsV1().Events(r.namespace)
	event, err := client.Create(r.Context(), &eventsv1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: "series"}, EventTime: metav1.NewMicroTime(at), Note: "no node",
		ReportingController: "scheduler", ReportingInstance: "s1", Action: "Scheduling", Reason: "Failed", Type: "Warning",
		Regarding: corev1.ObjectReference{Kind: "Pod", Namespace: r.namespace, Name: "web"},
	}, metav1.CreateOptions{})
	require.NoError(r, err)
	require.True(r, at.Equal(r.receiver.Wait(1)[0].Time))
	event.Series = &eventsv1.EventSeries{Count: 2, LastObservedTime: metav1.NewMicroTime(at.Add(time.Hour))}
	_, err = client.Update(r.Context(), event, metav1.UpdateOptions{})
	require.NoError(r, err)
	require.True(r, at.Add(time.Hour).Equal(r.receiver.Wait(2)[1].Time))
}

func survivesAnExpiredVersion(r *rig) {
	r.create("old", time.Now())
	stop := r.start()
	r.create("seen", time.Now())
	r.requireSent("old", "seen")
	stop()
	missed := r.create("missed", time.Now())
	r.create("missed-too", time.Now())
	last := r.create("missed-last", time.Now().Add(time.Second))

	// etcd's own HTTP gateway forgets the history.
	response, err := http.Post(r.server.ControlPlane.Etcd.URL.String()+"/v3/kv/compaction", "application/json",
		strings.NewReader(`{"physical": true, "revision": `+last.ResourceVersion+`}`))
	require.NoError(r, err)
	require.NoError(r, response.Body.Close())
	require.Equal(r, http.StatusOK, response.StatusCode)
	w, err := r.cluster.CoreV1().Events(r.namespace).Watch(r.Context(), metav1.ListOptions{ResourceVersion: missed.ResourceVersion})
	require.NoError(r, err)
	defer w.Stop()
	require.EqualValues(r, http.StatusGone, (<-w.ResultChan()).Object.(*metav1.Status).Code)

	r.start()
	r.requireSent("old", "seen", "missed", "missed-too", "missed-last")
	r.create("new", time.Now())
	r.requireSent("old", "seen", "missed", "missed-too", "missed-last", "new")
}

func takesOverFromTheAgent(r *rig) {
	at := time.Now().Truncate(time.Second)
	r.create("sent", at.Add(-time.Second))
	last := r.create("sent-last", at)
	r.create("listed-long-ago", at.Add(-time.Hour))
	r.create("written-late", at.Add(-time.Second))
	r.create("same-second", at)
	r.options.Config.CachePath = filepath.Join(r.TempDir(), "eventhandler.cache")
	cache := fmt.Sprintf(`{"ts":%q,"resourceVersion":{%q:{}}}`, at.Format(time.RFC3339), last.ResourceVersion)
	require.NoError(r, os.WriteFile(r.options.Config.CachePath, []byte(cache), 0o600))
	stop := r.start()
	r.requireSent("written-late", "same-second")
	stop()

	r.start()
	r.create("new", at)
	r.requireSent("written-late", "same-second", "new")
}

func reportsAForbiddenWatch(r *rig) {
	r.options.REST = r.server.As(r.namespace, "agent")
	meta, rbac := metav1.ObjectMeta{Name: "agent"}, r.cluster.RbacV1()
	role, err := rbac.Roles(r.namespace).Create(r.Context(), &rbacv1.Role{
		ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"events"}, Verbs: []string{"list"}}},
	}, metav1.CreateOptions{})
	require.NoError(r, err)
	r.create("listed", time.Now())
	r.start()
	r.requireProblem("let the ServiceAccount list and watch events")
	_, err = rbac.RoleBindings(r.namespace).Create(r.Context(), &rbacv1.RoleBinding{
		ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "agent"},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: "agent", Namespace: r.namespace}},
	}, metav1.CreateOptions{})
	require.NoError(r, err)
	r.requireProblem("cannot watch")
	role.Rules[0].Verbs = []string{"list", "watch"}
	_, err = rbac.Roles(r.namespace).Update(r.Context(), role, metav1.UpdateOptions{})
	require.NoError(r, err)
	r.requireProblem("<nil>")
	r.create("watched", time.Now())
	r.requireSent("listed", "watched")
}

func startsAfreshInAnotherCluster(r *rig) {
	earlier := &source{Options: r.options}
	earlier.advance("999999999")
	require.NoError(r, earlier.commit())
	r.create("there", time.Now())
	r.start()
	r.requireSent("there")
}

func waitsForAClient(r *rig) {
	r.options.Push.Remove("m/logs")
	r.create("early", time.Now())
	stop := r.start()
	r.requireProblem("has no client")
	stop()
	r.start()
	r.connect()
	r.requireSent("early")
}

func listsInPagesAndInOrder(r *rig) {
	var want []string
	for i := range pageSize + 20 {
		want = append(want, r.create("e"+strconv.Itoa(i), time.Unix(int64(1e9+i), 0)).Message)
	}
	r.start()
	r.requireSent(want...)
}

func widensToAllNamespaces(r *rig) {
	other := newRig(r.T, r.server, "elsewhere")
	other.create("foreign", time.Now())
	r.create("own", time.Now())
	stop := r.start()
	r.requireSent("own")
	stop()
	r.options.Config.Namespace = ""
	r.start()
	r.create("last", time.Now().Add(time.Hour))
	var got []string
	require.Eventually(r, func() bool {
		got = nil
		for _, e := range r.receiver.Entries() {
			if namespace := e.Labels["namespace"]; namespace == r.namespace || namespace == other.namespace {
				got = append(got, message.FindStringSubmatch(e.Line)[1])
			}
		}
		return len(got) >= 3
	}, logstest.Patience, 10*time.Millisecond)
	require.Equal(r, []string{"own", "foreign", "last"}, got)
}

func usesAKubeconfig(r *rig) {
	r.options.REST, r.options.Config.KubeconfigPath = nil, filepath.Join(r.TempDir(), "config")
	r.create("remote", time.Now())
	r.start()
	r.requireProblem("kubeconfig_path")
	require.NoError(r, os.WriteFile(r.options.Config.KubeconfigPath, r.server.KubeConfig, 0o600))
	r.requireSent("remote")
}
