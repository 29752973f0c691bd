package gateway

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/plan/gatewayplan"
	"gleaner.dev/gleaner/internal/testenv"
)

// No Service has an address, so the API server dials nothing.
func TestARealAPIServersRefusalsAreToldApart(t *testing.T) {
	t.Parallel()
	server := testenv.Start(t)
	admin, err := client.New(server.Config, client.Options{})
	require.NoError(t, err)
	meta := metav1.ObjectMeta{Namespace: "default", Name: "empty"}
	account, request := &corev1.ServiceAccount{ObjectMeta: meta}, &authenticationv1.TokenRequest{}
	route := gatewayplan.Cluster{Server: server.Config.Host, CA: server.Config.CAData}
	for _, name := range []string{"empty", "absent", "forbidden"} {
		route.Services = append(route.Services, gatewayplan.Service{Name: name, Kind: gatewayplan.Prometheus, Namespace: "default", Service: name, Port: "web"})
	}
	for _, object := range []client.Object{
		account, &corev1.Endpoints{ObjectMeta: meta}, //nolint:staticcheck // The service proxy reads them.
		&corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Name: "web", Port: 1}}}},
		&rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{""}, Resources: []string{"services/proxy"}, Verbs: route.Services[0].Verbs(),
			ResourceNames: []string{route.Services[0].ProxyName(), route.Services[1].ProxyName()},
		}}},
		&rbacv1.RoleBinding{
			ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: meta.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: meta.Namespace, Name: meta.Name}},
		},
	} {
		require.NoError(t, admin.Create(t.Context(), object))
	}
	require.NoError(t, admin.SubResource("token").Create(t.Context(), account, request))
	expired := route
	route.Token, expired.Token, expired.Expires = request.Status.Token, "stale", time.Unix(1, 0)
	h := start(t, DefaultOptions(), map[string]gatewayplan.Cluster{"east": route, "expired": expired})

	for path, want := range map[string]reply{
		"east/empty":     {link: gatewayplan.LinkService, body: "no endpoints"},
		"east/absent":    {link: gatewayplan.LinkService, body: "not found"},
		"east/forbidden": {link: gatewayplan.LinkAccess, body: "forbids"},
		"expired/empty":  {link: gatewayplan.LinkAccess, body: "expired at"},
	} {
		for _, accept := range []string{"", "application/x-protobuf", "application/json"} {
			assert.EventuallyWithT(t, func(t *assert.CollectT) {
				got := h.do(call{
					method: http.MethodPost, path: "/clusters/ops/" + path + "/api/v1/query", body: strings.NewReader("query=up"), header: http.Header{"Accept": {accept}},
				})
				assert.Equal(t, http.StatusBadGateway, got.code)
				assert.Equal(t, want.link, got.link)
				assert.Contains(t, got.body, want.body)
			}, patience, 50*time.Millisecond, "%s, accepting %q", path, accept)
		}
	}
}
