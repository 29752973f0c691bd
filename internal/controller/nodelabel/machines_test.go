package nodelabel

import (
	"context"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/internal/cloud"
	"gleaner.dev/gleaner/internal/cloud/machines"
)

const machineCRD = `
metadata: {name: machines.cluster.x-k8s.io}
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: Machine, plural: machines}
  versions:
    - {name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

func machinesAreFollowedOnceTheirCRDComes(s *site) {
	s.resync = time.Second
	node := s.node("machine", "metal3://1", nil)
	s.startWith(func(ctx context.Context, c cloud.Config) (cloud.Provider, error) {
		return machines.New(ctx, dynamic.NewForConfigOrDie(c.Home), c.Scope[0], c.Cluster)
	}, "-node-labels-provider=clusterapi", "-node-labels-cluster=c", "-node-labels-scope=default")
	s.awaitEvent(node, stateLookupFailed, "clusterapi")

	var crd apiextensionsv1.CustomResourceDefinition
	require.NoError(s.t, yaml.Unmarshal([]byte(machineCRD), &crd))
	_, err := envtest.InstallCRDs(s.server.Config, envtest.CRDInstallOptions{CRDs: []*apiextensionsv1.CustomResourceDefinition{&crd}, MaxTime: time.Minute})
	require.NoError(s.t, err)
	machine := &unstructured.Unstructured{}
	require.NoError(s.t, machine.UnmarshalJSON([]byte(`{"apiVersion":"cluster.x-k8s.io/v1beta1","kind":"Machine","spec":{"providerID":"metal3://1"},
		"metadata":{"namespace":"default","name":"machine","labels":{"cluster.x-k8s.io/cluster-name":"c","cluster.x-k8s.io/control-plane":""}}}`)))
	s.until(func(c *assert.CollectT) { assert.NoError(c, s.Create(s.t.Context(), machine)) })
	s.awaitLabels(node, set{control: ""})
	require.NoError(s.t, s.Patch(s.t.Context(), machine, merge(`{"metadata":{"labels":{"`+trusted+`":"yes"}}}`)))
	s.awaitLabels(node, set{control: "", trusted: "yes"})
}
