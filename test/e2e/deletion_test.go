//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestDeletedObjectsComeBackAndCollectionGoesOn(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "deletion")
	app := m.monitor("app")
	m.start()
	m.awaitDelivery("app", app)
	before := m.pod()
	kubectl := func(t require.TestingT, args ...string) string {
		return run(t, "kubectl", append(args, "--namespace", m.name)...)
	}
	all := strings.Fields(kubectl(t, "get", "secrets,roles,rolebindings,services,statefulsets", "--output=name", "--selector=operator.agent.grafana.com/name"))
	require.Subset(t, all, []string{
		"secret/agent-plan-key", "secret/agent-plan", "secret/agent-plan-1-of-4", "service/agent-operated", "statefulset.apps/agent",
		"role.rbac.authorization.k8s.io/agent-plan", "rolebinding.rbac.authorization.k8s.io/agent-plan",
	})
	remove := func(cascade string, objects ...string) {
		uids := func(t require.TestingT) []string {
			return strings.Fields(kubectl(t, append([]string{"get", "--no-headers", "--output=custom-columns=:metadata.uid"}, objects...)...))
		}
		old := uids(t)
		kubectl(t, append([]string{"delete", "--wait=false", "--cascade=" + cascade}, objects...)...)
		eventually(t, fmt.Sprint(objects, " are back"), func(c *assert.CollectT) {
			for _, uid := range uids(c) {
				require.NotContains(c, old, uid)
			}
		})
	}

	for _, object := range all {
		remove("orphan", object)
	}
	m.awaitDelivery("after-each", m.monitor("after-each"))
	remove("orphan", all...)
	m.awaitDelivery("after-all", m.monitor("after-all"))
	eventually(t, "the new StatefulSet has adopted the pod", func(c *assert.CollectT) {
		set := get(c, &appsv1.StatefulSet{ObjectMeta: named(m.name, m.agent.Name)})
		require.True(c, metav1.IsControlledBy(get(c, before.DeepCopy()), set))
		require.EqualValues(c, 1, set.Status.ReadyReplicas)
	})
	m.awaitReady()
	m.requireUnbroken(app)
	m.requireUndisturbed(before)

	// Without orphaning, the pod goes too.
	remove("foreground", "statefulset.apps/agent")
	m.awaitDelivery("app", app)
	m.awaitReady()
	require.NotEqual(t, before.UID, m.pod().UID)
}
