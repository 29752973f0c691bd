package main

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applycore "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/testenv"
)

const instanceID = "monitoring/main"

// agent is a host whose collector follows a plan. Its user and its namespace have the same name.
type agent struct {
	*host
	admin   kubernetes.Interface
	name    string
	edition *plan.Edition
	units   map[string]logsplan.Unit
}

func newAgent(t *testing.T, server *testenv.Server, name string) *agent {
	a := &agent{host: newHost(t), admin: kubernetes.NewForConfigOrDie(server.Config), name: name, edition: plan.Empty("plan", plan.NewKey())}
	user, err := server.AddUser(envtest.User{Name: name}, nil)
	require.NoError(t, err)
	t.Parallel()
	kubeconfig, err := user.KubeConfig()
	require.NoError(t, err)
	key := a.edition.Key()
	a.put("kubeconfig", string(kubeconfig))
	a.put("key", string(key[:]))
	require.NoError(t, os.Mkdir(a.path("pods"), 0o755))
	a.args = []string{"--plan.secret", name + "/plan", "--plan.key-file", a.path("key"), "--web.enable-config-api"}
	a.addNamespace(name)
	a.grant(name, "secrets")
	a.units = map[string]logsplan.Unit{
		logsplan.SettingsUnit: {Settings: &logsplan.Settings{}},
		"instance": {InstanceID: instanceID, Instance: &logsplan.Instance{
			PromtailPositions: instanceID + ".yml",
			Clients: []logsplan.Client{{
				URL: a.store.URL.String() + "?key=hunter2", BearerToken: "hunter2", ExternalLabels: map[string]string{"region": "${REGION}"},
				Pacing: logsplan.Pacing{BatchWait: 50 * time.Millisecond},
			}},
		}},
	}
	return a
}

func (a *agent) addNamespace(name string) {
	_, err := a.admin.CoreV1().Namespaces().Create(a.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	require.NoError(a, err)
}

// grant lets the collector list and watch a resource in a namespace, or with "" in all.
func (a *agent) grant(namespace, resource string) {
	rbac, meta := a.admin.RbacV1(), metav1.ObjectMeta{Name: a.name + "-" + resource + "-in-" + namespace + "-ns"}
	_, err := rbac.ClusterRoles().Create(a.Context(), &rbacv1.ClusterRole{
		ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{resource}, Verbs: []string{"list", "watch"}}},
	}, metav1.CreateOptions{})
	require.NoError(a, err)
	role, user := rbacv1.RoleRef{Kind: "ClusterRole", Name: meta.Name}, []rbacv1.Subject{{Kind: "User", Name: a.name}}
	if namespace == "" {
		_, err = rbac.ClusterRoleBindings().Create(a.Context(), &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: user}, metav1.CreateOptions{})
	} else {
		_, err = rbac.RoleBindings(namespace).Create(a.Context(), &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: user}, metav1.CreateOptions{})
	}
	require.NoError(a, err)
}

// podLogs adds a tenant's job with the usual labels.
func (a *agent) podLogs(namespace string, rules ...commonplan.Rule) *logsplan.Job {
	job := &logsplan.Job{
		Name: "podLogs/" + namespace + "/all", Namespaces: []string{namespace}, Stages: []v1alpha1.PipelineStage{{CRI: &v1alpha1.FormatStage{}}},
		Rules: append([]commonplan.Rule{
			{Source: []string{"__meta_kubernetes_pod_name"}, Target: "pod"},
			{Source: []string{"__meta_kubernetes_pod_container_name"}, Target: "container"},
			{Source: []string{"__meta_kubernetes_pod_label_track"}, Target: "track"},
		}, rules...),
	}
	a.units[job.Name] = logsplan.Unit{InstanceID: instanceID, Job: job}
	return job
}

// publish returns once the collector, which it starts if need be, runs the units.
func (a *agent) publish() {
	units := plan.Units{}
	for name, unit := range a.units {
		var err error
		units[name], err = json.Marshal(unit)
		require.NoError(a, err)
	}
	a.edition = a.edition.Next(units)
	for _, secret := range a.edition.Secrets() {
		_, err := a.admin.CoreV1().Secrets(a.name).Apply(a.Context(),
			applycore.Secret(secret.Name, a.name).WithData(map[string][]byte{plan.DataKey: secret.Sealed}), metav1.ApplyOptions{FieldManager: "test"})
		require.NoError(a, err)
	}
	if a.cmd == nil {
		a.start()
	}
	a.awaitText("/metrics", `gleaner_plan_info{revision="`+a.edition.Revision())
}

// addPod creates a pod on this node with one container, named app, unless edit says otherwise.
func (a *agent) addPod(namespace, name string, edit func(*corev1.Pod)) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       corev1.PodSpec{NodeName: "here", Containers: []corev1.Container{{Name: "app", Image: "app"}}},
	}
	if edit != nil {
		edit(pod)
	}
	pod, err := a.admin.CoreV1().Pods(namespace).Create(a.Context(), pod, metav1.CreateOptions{})
	require.NoError(a, err)
	return pod
}

func (a *agent) deletePod(pod *corev1.Pod) {
	require.NoError(a, a.admin.CoreV1().Pods(pod.Namespace).Delete(a.Context(), pod.Name, *metav1.NewDeleteOptions(0)))
}

func folderOf(pod *corev1.Pod) string {
	return "pods/" + pod.Namespace + "_" + pod.Name + "_" + string(pod.UID)
}
