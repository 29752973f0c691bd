package remotecluster

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/plan"
)

func aGrowingPlan(w *world) {
	options := &Options{gateway: types.NamespacedName{Namespace: w.home, Name: gatewayName}}
	g := newGateway(options, w.api)
	large := fmt.Appendf(nil, "%q", strings.Repeat("x", 380<<10))
	for i := range 6 {
		require.NoError(w, g.set(w.Context(), fmt.Sprint("clusters/a/", i), large))
	}
	require.NoError(w, g.maintain(w.Context()))

	name := plan.NameFor(gatewayName)
	readable := append(name.Buckets(8), name.Index())
	assert.ElementsMatch(w, readable, fetch(w, w, &rbacv1.Role{ObjectMeta: named(w.home, name.Index())}).Rules[0].ResourceNames)
	var secrets corev1.SecretList
	require.NoError(w, w.api.List(w.Context(), &secrets, client.InNamespace(w.home)))
	var stored []string
	for _, secret := range secrets.Items {
		stored = append(stored, secret.Name)
	}
	assert.ElementsMatch(w, append(readable, name.KeySecret(), w.callersSecret().Name), stored)

	restarted := newGateway(options, w.api)
	require.NoError(w, restarted.maintain(w.Context()))
	assert.Len(w, restarted.clusters(), 6)
}
