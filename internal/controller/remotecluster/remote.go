package remotecluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
)

// remote is a client of a remote cluster, with a kubeconfig's rights.
type remote struct {
	client.Client
	*kubeconfig
	http *http.Client
	// source is a digest of the kubeconfig.
	source [sha256.Size]byte
}

// remoteKinds spares each cluster the requests of discovery.
var remoteKinds = func() meta.RESTMapper {
	kinds := meta.NewDefaultRESTMapper(nil)
	kinds.Add(corev1.SchemeGroupVersion.WithKind(accountKind), meta.RESTScopeNamespace)
	kinds.Add(rbacv1.SchemeGroupVersion.WithKind(roleKind), meta.RESTScopeNamespace)
	kinds.Add(rbacv1.SchemeGroupVersion.WithKind(bindingKind), meta.RESTScopeNamespace)
	return kinds
}()

// open reads a kubeconfig and returns its client. It sends nothing to the remote cluster.
func (l *link) open(ctx context.Context, ref v1alpha1.KubeconfigReference) (*remote, error) {
	var secret corev1.Secret
	switch err := l.home.Get(ctx, client.ObjectKey{Namespace: l.key.Namespace, Name: ref.Name}, &secret); {
	case apierrors.IsNotFound(err):
		return nil, faultf(reasonKubeconfigMissing, "spec.kubeconfig.name: there is no Secret %s in namespace %s: create it", ref.Name, l.key.Namespace)
	case err != nil:
		return nil, faultf(reasonKubeconfigMissing, "Secret %s cannot be read: %v", ref.Name, err)
	}
	text, ok := secret.Data[ref.Key]
	if !ok {
		return nil, faultf(reasonKubeconfigMissing, "spec.kubeconfig.key: Secret %s has no key %q: add it, or name one of %q",
			ref.Name, ref.Key, slices.Sorted(maps.Keys(secret.Data)))
	}
	source := sha256.Sum256(fmt.Appendf(nil, "%q%s", ref.Context, text))
	for _, known := range l.reached {
		if known.source == source {
			return known, nil
		}
	}
	r, err := newRemote(text, ref.Context, l.options.timeout)
	if err != nil {
		return nil, faultf("KubeconfigRefused", "the kubeconfig in key %s of Secret %s is refused: %v", ref.Key, ref.Name, err)
	}
	r.source = source
	return r, nil
}

func newRemote(text []byte, contextName string, timeout time.Duration) (*remote, error) {
	k, err := parseKubeconfig(text, contextName)
	if err != nil {
		return nil, err
	}
	k.admin.Timeout = timeout
	r := &remote{kubeconfig: k}
	if r.http, err = httpClientFor(k.admin); err != nil {
		return nil, err
	}
	if r.Client, err = client.New(k.admin, client.Options{HTTPClient: r.http, Mapper: remoteKinds}); err != nil {
		return nil, err
	}
	r.Client = client.WithFieldOwner(r.Client, kube.FieldManager)
	return r, nil
}

// httpClientFor follows no redirect, since client-go would send the credential along.
func httpClientFor(config *rest.Config) (*http.Client, error) {
	transport, err := rest.TransportFor(config)
	return &http.Client{Transport: bounded{transport}, Timeout: config.Timeout, CheckRedirect: noRedirects}, err
}

// bounded keeps one cluster's answer from taking all of the operator's memory.
type bounded struct{ next http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	}
	return response, err
}

// WrappedRoundTripper is how idle connections are found and closed.
func (b bounded) WrappedRoundTripper() http.RoundTripper { return b.next }

func noRedirects(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// remember keeps a client that its server has accepted.
func (l *link) remember(r *remote) {
	if server := r.endpoint.Server; l.reached[server] != r {
		l.forget(func(known string) bool { return known == server })
		l.reached[server] = r
	}
}

func (l *link) forget(matches func(server string) bool) {
	for server, r := range l.reached {
		if matches(server) {
			delete(l.reached, server)
			l.release(r)
		}
	}
}

// release closes the connections of a client that is not remembered.
func (l *link) release(r *remote) {
	if l.reached[r.endpoint.Server] != r {
		utilnet.CloseIdleConnectionsFor(r.http.Transport)
	}
}

// explain turns the failure of a request into a fault that holds no credential.
func (r *remote) explain(what string, err error) *fault {
	if f, ok := errors.AsType[*fault](err); ok {
		return f
	}
	server := r.endpoint.Server
	refusal, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return faultf(reasonUnreachable, "%s answers with more than %d MiB: check the kubeconfig's server", server, maxAnswerBytes>>20)
	case !answered:
		return faultf(reasonUnreachable, "the API server %s cannot be reached: %s", server, r.scrub(causeOf(err, r.admin.Timeout)))
	case apierrors.IsUnauthorized(err):
		return faultf(reasonUnauthorized, "the API server %s refuses the kubeconfig's credential: renew it", server)
	case apierrors.IsUnexpectedServerError(err):
		// The body is not Kubernetes's, and may repeat the request's headers.
		return faultf(reasonUnreachable, "%s answers with HTTP %d, and not as an API server: check the kubeconfig's server", server, refusal.Status().Code)
	case apierrors.IsForbidden(err):
		return faultf(reasonForbidden, "%s: give the kubeconfig's user the rights that it lacks: %s", what, r.scrub(err.Error()))
	case apierrors.IsNotFound(err) && refusal.Status().Details != nil && refusal.Status().Details.Kind == "namespaces":
		return faultf(reasonNamespaceMissing, "%s: the remote cluster has no such namespace: create it, or correct the spec", what)
	default:
		return faultf("RequestFailed", "%s: %s", what, r.scrub(kube.Steady(err)))
	}
}

func (r *remote) scrub(text string) string {
	secrets := []string{r.admin.BearerToken, r.admin.Password}
	if proxy, _ := r.endpoint.Proxy(); proxy != nil {
		password, _ := proxy.User.Password()
		secrets = append(secrets, password)
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "redacted")
		}
	}
	return text
}
