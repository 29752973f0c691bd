package providers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic/fake"

	"gleaner.dev/gleaner/internal/cloud"
	"gleaner.dev/gleaner/internal/cloud/machines"
)

func TestTheInventoryKeepsTheLabelContract(t *testing.T) {
	file := filepath.Join(t.TempDir(), "inventory.yaml")
	require.NoError(t, os.WriteFile(file, []byte("version: 1\nnodes:\n"+each(fleet[:4], "\n", func(m vm) string {
		return f("- {name: %s, role: %q, group: pool, addresses: [%s]}", m.name(), m.role, m.ip())
	})), 0o600))
	p, err := Open(t.Context(), cloud.Config{Provider: cloud.Static, Inventory: file})
	require.NoError(t, err)
	_, err = p.List(t.Context())
	require.NoError(t, err)
	for _, m := range fleet[:4] {
		got, err := p.Get(t.Context(), m.name())
		require.NoError(t, err)
		standIn{}.check(t, m, got)
	}
	require.NoError(t, os.WriteFile(file, []byte(strings.Repeat("#", 4<<20+1)), 0o600))
	_, err = p.List(t.Context())
	require.ErrorContains(t, err, "limit of 4 MiB")
}

func TestMachinesKeepTheLabelContract(t *testing.T) {
	var objects []runtime.Object
	for _, m := range append([]vm{{8, cluster, "", false}, {9, cluster, "", false}}, fleet...) {
		role := map[string]string{"ControlPlane": "cluster.x-k8s.io/control-plane", "APIServer": cloud.RoleAPIServer, "Node": cloud.RoleNode, "": "plain"}[m.role]
		object := &unstructured.Unstructured{}
		require.NoError(t, object.UnmarshalJSON([]byte(f(`{"apiVersion":"cluster.x-k8s.io/v1beta2","kind":"Machine","metadata":{"namespace":"ns","name":"m%d",
			"labels":{"cluster.x-k8s.io/cluster-name":%q,"kops.k8s.io/instancegroup":"pool",%q:""}},"spec":{"providerID":"x://%d"},
			"status":{"phase":%q,"addresses":[{"type":"Hostname","address":%q},{"type":"InternalIP","address":%q}]}}`,
			m.n, m.cluster, role, min(m.n, 8), m.state("Running", "Failed"), m.name(), m.ip()))))
		objects = append(objects, object)
	}
	p, err := machines.New(t.Context(), fake.NewSimpleDynamicClient(runtime.NewScheme(), objects...), "ns", cluster)
	require.NoError(t, err)
	go p.Watch(t.Context(), func() {})
	listed, err := p.List(t.Context())
	require.NoError(t, err)
	require.Len(t, listed, 6)
	for _, m := range fleet[:5] {
		got, err := p.Get(t.Context(), f("x://%d", m.n))
		require.NoError(t, err)
		standIn{}.check(t, m, got)
	}
	_, err = p.Get(t.Context(), "x://6")
	require.ErrorIs(t, err, cloud.ErrNotFound)
	twice, err := p.Get(t.Context(), "x://8")
	require.NoError(t, err)
	assert.Equal(t, cloud.Unproven, twice.State)
}

func TestAKubeconfigLeadsToTheMachinesOfAnotherCluster(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /apis/cluster.x-k8s.io/v1beta1/namespaces/ns/machines", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer "+secret, r.Header.Get("Authorization"))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"apiVersion":"cluster.x-k8s.io/v1beta1","kind":"MachineList","items":[]}`)
	})
	management := httptest.NewTLSServer(mux)
	defer management.Close()
	config := cloud.Config{Provider: cloud.ClusterAPI, Cluster: cluster, Scope: []string{"ns"}, Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	_, err := Open(t.Context(), config)
	require.ErrorContains(t, err, "-node-labels-kubeconfig")

	require.NoError(t, os.WriteFile(config.Kubeconfig, []byte(f(`{"current-context":"m","contexts":[{"name":"m","context":{"cluster":"m","user":"m"}}],
		"clusters":[{"name":"m","cluster":{"server":%q,"insecure-skip-tls-verify":true}}],"users":[{"name":"m","user":{"token":%q}}]}`,
		management.URL, secret)), 0o600))
	_, err = Open(t.Context(), config)
	require.NoError(t, err)
}
