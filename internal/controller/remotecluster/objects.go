package remotecluster

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

const (
	accountKind = "ServiceAccount"
	roleKind    = "Role"
	bindingKind = "RoleBinding"

	managedByLabel = "app.kubernetes.io/managed-by"
	managedBy      = "gleaner-operator"
	// ownerLabel holds the UID of the RemoteCluster for which a remote object was made.
	ownerLabel = "gleaner.dev/remote-cluster-uid"
)

// gatewayServices returns the spec's services as the gateway takes them.
func gatewayServices(cluster *v1alpha1.RemoteCluster) []gatewayplan.Service {
	var services []gatewayplan.Service
	for _, s := range cluster.Spec.Services {
		service := gatewayplan.Service{
			Name: s.Name, Kind: gatewayplan.Kind(s.Kind), Namespace: string(s.Namespace), Service: cmp.Or(string(s.Service), s.Name),
			Port: s.Port.String(), HTTPS: s.HTTPS, PathPrefix: s.PathPrefix, Allow: gatewayplan.Allow(cluster.Spec.Allow),
			ReadPaths: texts(s.ReadPaths), QueryPaths: texts(s.QueryPaths),
		}
		if s.HealthPath != "" {
			service.ReadPaths = append(service.ReadPaths, s.HealthPath)
		}
		services = append(services, service)
	}
	return services
}

func texts(paths []v1alpha1.PathPattern) (all []string) {
	for _, path := range paths {
		all = append(all, string(path))
	}
	return all
}

// accessObjects returns the ServiceAccount, and then a Role and its binding for each namespace of services.
//
// The UID keeps their name from any other RemoteCluster's, anywhere. With the server and the account's
// namespace in it too, a move makes a second set, and the first serves until the gateway has the new token.
func accessObjects(cluster *v1alpha1.RemoteCluster, server string) []client.Object {
	accountNamespace := string(cmp.Or(cluster.Spec.AccountNamespace, cluster.Spec.Services[0].Namespace))
	digest := sha256.Sum256(fmt.Appendln(nil, cluster.UID, server, accountNamespace))
	name := fmt.Sprintf("gleaner-%s-%x", cluster.Name, digest[:6])
	in := func(namespace string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{managedByLabel: managedBy, ownerLabel: string(cluster.UID)}}
	}

	objects := []client.Object{&corev1.ServiceAccount{ObjectMeta: in(accountNamespace), AutomountServiceAccountToken: new(false)}}
	roles := map[string]*rbacv1.Role{}
	for _, service := range gatewayServices(cluster) {
		role := roles[service.Namespace]
		if role == nil {
			role = &rbacv1.Role{ObjectMeta: in(service.Namespace)}
			roles[service.Namespace] = role
			objects = append(objects, role, bindingOf(in(service.Namespace), accountNamespace, name))
		}
		role.Rules = append(role.Rules, rbacv1.PolicyRule{
			APIGroups: []string{corev1.GroupName}, Resources: []string{"services/proxy"},
			ResourceNames: []string{service.ProxyName()}, Verbs: service.Verbs(),
		})
	}
	return objects
}

// bindingOf grants the Role of the same name to one ServiceAccount.
func bindingOf(meta metav1.ObjectMeta, accountNamespace, account string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: roleKind, Name: meta.Name},
		Subjects:   []rbacv1.Subject{{Kind: accountKind, Namespace: accountNamespace, Name: account}},
	}
}

func kindOf(object client.Object) string { return reflect.TypeOf(object).Elem().Name() }

func emptyObject(kind string) client.Object {
	switch kind {
	case accountKind:
		return &corev1.ServiceAccount{}
	case roleKind:
		return &rbacv1.Role{}
	default:
		return &rbacv1.RoleBinding{}
	}
}
