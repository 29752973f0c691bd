package nodelabel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/cloud"
	"gleaner.dev/gleaner/internal/cloud/inventory"
	"gleaner.dev/gleaner/internal/testenv"
)

const (
	worker  = cloud.RoleNode
	control = cloud.RoleControlPlane
	trusted = "node-restriction.kubernetes.io/trusted"
)

func TestOnAnAPIServer(t *testing.T) {
	server := testenv.Start(t)
	admin, err := client.New(server.Config, client.Options{})
	require.NoError(t, err)
	account := grantTheChartsRights(t, server, admin)
	for name, scenario := range map[string]func(*site){
		"tags": labelsFollowTags, "refusals": refusesFalseClaims, "kubelet": kubeletCannotSwayTheRecord, "errors": errorsRemoveNothing,
		"replaced": replacedInstanceLosesItsLabels, "rest": heartbeatsAndRestartsCostNothing, "dry-run": dryRunWritesNothing,
		"inventory": inventoryIsReloaded, "machines": machinesAreFollowedOnceTheirCRDComes,
		"refused-write": aRefusedWriteIsTriedAgain, "contest": anotherLabellerIsNoticed,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(&site{
				Client: admin, fleet: &fleet{instances: map[string]cloud.Instance{}}, t: t, server: server, account: account, name: name, resync: 100 * time.Millisecond,
			})
		})
	}
}

func labelsFollowTags(s *site) {
	s.put("i", cloud.Alive, set{"team": "a", "bad key": "x", "value": "a b", "kubernetes.io/hostname": "x"}, "tags")
	node := s.node("tags.corp", "i", set{control: "", "mine": "1"})
	s.start("-node-labels-domains=corp")
	s.awaitLabels(node, set{"team": "a", control: "", "mine": "1"})
	s.awaitEvent(node, stateLabelsSkipped, "kubernetes.io/hostname is not in -node-labels-allow")

	s.put("i", cloud.Alive, set{worker: "", "tier": "b"}, "tags")
	s.awaitLabels(node, set{worker: "", "tier": "b", "mine": "1"})
	require.NoError(s.t, s.Patch(s.t.Context(), node, merge(`{"metadata":{"labels":{"tier":null}}}`)))
	s.awaitLabels(node, set{worker: "", "tier": "b", "mine": "1"})
}

func refusesFalseClaims(s *site) {
	s.put("true", cloud.Alive, set{control: ""}, "true", "alias")
	s.put("foreign", cloud.Foreign, set{control: ""}, "foreign")
	s.put("stopped", cloud.Stopped, set{control: ""}, "stopped")
	s.start()
	genuine := s.node("true", "true", nil)
	s.awaitLabels(genuine, set{control: ""})
	for _, c := range []struct{ name, id, state string }{
		{"impostor", "true", stateNameMismatch}, {"alias", "true", stateDuplicate},
		{"foreign", "foreign", stateForeign}, {"stopped", "stopped", stateStopped}, {"bogus", "bogus", stateNotFound},
	} {
		node := s.node(c.name, c.id, nil)
		s.awaitEvent(node, c.state, c.id)
		s.awaitLabels(node, set{})
	}
	s.awaitLabels(genuine, set{control: ""})
}

func kubeletCannotSwayTheRecord(s *site) {
	const quarantine = "node-restriction.kubernetes.io/quarantine"
	s.put("i", cloud.Alive, set{trusted: "yes", "team": "a"}, "kubelet")
	node := s.node("kubelet", "i", set{quarantine: "yes"})
	s.start()
	s.awaitLabels(node, set{trusted: "yes", "team": "a", quarantine: "yes"})

	ctx, kubelet := s.t.Context(), s.kubelet(node)
	for _, edit := range []string{`"` + recordPrefix + `0":null`, `"` + recordPrefix + `1":"` + digest(quarantine) + `"`} {
		require.ErrorContains(s.t, kubelet.Patch(ctx, node, merge(`{"metadata":{"labels":{`+edit+`}}}`)), "not allowed to modify labels")
	}
	require.NoError(s.t, kubelet.Patch(ctx, node, merge(`{"metadata":{"managedFields":[{}]}}`)))
	require.NoError(s.t, kubelet.Status().Patch(ctx, node, merge(`{"status":{"addresses":[{"type":"InternalIP","address":"10.9.9.9"}]}}`)))
	s.awaitEvent(node, stateAddressMismatch, "10.0.0.1")
	s.put("i", cloud.Alive, set{"team": "a", "new": "x"}, "kubelet")
	s.awaitLabels(node, set{"team": "a", quarantine: "yes"})
}

func errorsRemoveNothing(s *site) {
	s.put("i", cloud.Alive, set{worker: ""}, "errors")
	node := s.node("errors", "i", nil)
	s.start()
	s.awaitLabels(node, set{worker: ""})
	for _, fault := range []func(){
		func() { s.lagging = true },
		func() { s.err = errors.New("throttled") },
		func() { s.err, s.instances = nil, map[string]cloud.Instance{} },
	} {
		s.edit(fault)
		s.awaitPasses()
		s.awaitLabels(node, set{worker: ""})
	}
	assert.EqualValues(s.t, 1, s.patches.Load())
}

func replacedInstanceLosesItsLabels(s *site) {
	s.put("old", cloud.Alive, set{control: ""}, "replaced")
	node := s.node("replaced", "old", nil)
	s.start()
	s.awaitLabels(node, set{control: ""})
	s.put("new", cloud.Alive, set{worker: ""}, "replaced")
	s.edit(func() { delete(s.instances, "old") })
	s.awaitLabels(node, set{})
	s.awaitEvent(node, stateReplaced, "delete the Node")
	require.NoError(s.t, s.Delete(s.t.Context(), node))
	s.awaitLabels(s.node("replaced", "new", nil), set{worker: ""})
}

func heartbeatsAndRestartsCostNothing(s *site) {
	s.resync = time.Hour
	s.put("i", cloud.Alive, set{worker: ""}, "rest")
	node := s.node("rest", "i", nil)
	s.node("no-provider-id", "", nil)
	// A new informer starts from the server's cache, which may lag.
	awaitCached := func(recorded bool) {
		s.until(func(c *assert.CollectT) {
			var cached corev1.Node
			require.NoError(c, s.Client.Get(s.t.Context(), client.ObjectKeyFromObject(node), &cached, &client.GetOptions{Raw: &metav1.GetOptions{ResourceVersion: "0"}}))
			assert.Equal(c, recorded, hasRecord(&cached))
		})
	}
	awaitCached(false)
	stop := s.start()
	awaitCached(true)
	stop()
	s.start()
	s.until(func(c *assert.CollectT) { assert.EqualValues(c, 2, s.lists.Load()) })
	for i := range 20 {
		require.NoError(s.t, s.Status().Patch(s.t.Context(), node, merge(fmt.Sprintf(`{"status":{"conditions":[{"type":"Ready","message":"%d"}]}}`, i))))
	}
	// The watch brings this Node after the heartbeats.
	s.put("j", cloud.Alive, set{worker: ""}, "later")
	s.awaitLabels(s.node("later", "j", nil), set{worker: ""})
	assert.Equal(s.t, []int64{2, 1, 2}, []int64{s.lists.Load(), s.gets.Load(), s.patches.Load()}, "lists, gets and patches")
}

func aRefusedWriteIsTriedAgain(s *site) {
	s.resync = time.Hour
	s.refusals.Store(2)
	s.put("i", cloud.Alive, set{worker: ""}, "refused-write")
	node := s.node("refused-write", "i", nil)
	s.start()
	s.awaitEvent(node, stateWriteFailed, "refused by the test")
	s.awaitLabels(node, set{worker: ""})
}

func anotherLabellerIsNoticed(s *site) {
	s.resync = time.Hour
	s.put("i", cloud.Alive, set{"team": "a"}, "contest")
	node := s.node("contest", "i", nil)
	s.start()
	s.until(func(c *assert.CollectT) {
		require.NoError(c, s.Patch(s.t.Context(), node, merge(`{"metadata":{"labels":{"team":"b"}}}`)))
		s.checkEvent(c, node, stateContested, "team=a")
	})
	s.awaitLabels(node, set{"team": "a"})
}

func dryRunWritesNothing(s *site) {
	s.put("i", cloud.Alive, set{worker: ""}, "dry")
	node := s.node("dry", "i", set{control: ""})
	s.start("-node-labels-dry-run")
	s.awaitEvent(node, stateWouldChange, control+"- "+worker+"=")
	assert.Zero(s.t, s.patches.Load())
}

func inventoryIsReloaded(s *site) {
	s.resync = time.Hour
	file := filepath.Join(s.t.TempDir(), "inventory.yaml")
	save := func(nodes string) {
		require.NoError(s.t, os.WriteFile(file, []byte("version: 1\nnodes: "+nodes), 0o600))
	}
	node := s.node("metal", "", set{"mine": "1"})
	s.startWith(func(_ context.Context, c cloud.Config) (cloud.Provider, error) {
		return inventory.New(c.Inventory), nil
	},
		"-node-labels-provider=static", "-node-labels-inventory="+file)
	s.awaitEvent(node, stateLookupFailed, "static")
	save("[{name: metal, role: node, labels: {rack: 01}}]")
	s.awaitLabels(node, set{worker: "", "rack": "01", "mine": "1"})
	save("[]")
	s.awaitLabels(node, set{"mine": "1"})
}
