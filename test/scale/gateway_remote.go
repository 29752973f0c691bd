//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

const (
	remotePodIP    = "10.128.0.9"
	remotePodPort  = 9090
	gatewayAddress = "127.0.0.1:8000"
	firstProxyPort = 8001
	callerToken    = "the-benchmark's-own-token"
)

var remoteService = gatewayplan.Service{Name: "prometheus", Kind: gatewayplan.Prometheus, Namespace: "default", Service: "prometheus", Port: "web"}

// remote is the API server with a Service behind it. It stands for each remote cluster, and holds the gateway's plan too.
type remote struct {
	*cluster
	token  string
	direct *way
}

// way leads to the Service.
type way struct {
	client     *http.Client
	url, token string
	process    *process
}

func (c *cluster) newRemote(ctx context.Context) (*remote, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", fmt.Sprint(remotePodIP, ":", remotePodPort))
	if err != nil {
		return nil, err
	}
	go func() { _ = http.Serve(listener, remotePod()) }()

	meta := metav1.ObjectMeta{Namespace: remoteService.Namespace, Name: remoteService.Service}
	account, request := &corev1.ServiceAccount{ObjectMeta: meta}, &authenticationv1.TokenRequest{}
	pod := &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "none"}}}}
	err = c.create(ctx, account, pod,
		&corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Name: "web", Port: remotePodPort}}}},
		&corev1.Endpoints{ObjectMeta: meta, Subsets: []corev1.EndpointSubset{{ //nolint:staticcheck // The service proxy reads them.
			Addresses: []corev1.EndpointAddress{{IP: remotePodIP, TargetRef: &corev1.ObjectReference{Kind: "Pod", Namespace: meta.Namespace, Name: meta.Name}}},
			Ports:     []corev1.EndpointPort{{Name: "web", Port: remotePodPort}},
		}}},
		&rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{""}, Resources: []string{"services/proxy"}, ResourceNames: []string{remoteService.ProxyName()}, Verbs: remoteService.Verbs(),
		}}},
		&rbacv1.RoleBinding{
			ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: meta.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: meta.Namespace, Name: meta.Name}},
		})
	if err != nil {
		return nil, err
	}
	pod.Status.PodIP, pod.Status.PodIPs = remotePodIP, []corev1.PodIP{{IP: remotePodIP}}
	if err := errors.Join(c.Status().Update(ctx, pod), c.SubResource("token").Create(ctx, account, request)); err != nil {
		return nil, err
	}
	r := &remote{cluster: c, token: request.Status.Token}
	r.direct = &way{url: strings.TrimSuffix(c.env.Config.Host, "/") + remoteProxyPath(), token: r.token}
	r.direct.client, err = rest.HTTPClientFor(rest.AnonymousClientConfig(c.env.Config))
	return r, err
}

func remoteProxyPath() string {
	return "/api/v1/namespaces/" + remoteService.Namespace + "/services/" + remoteService.ProxyName() + "/proxy"
}

// remotePod answers a query as Prometheus does, with no Content-Length if it is large. To anything else it says what it was asked.
func remotePod() http.HandlerFunc {
	answers := map[string][]byte{}
	for _, size := range answerSizes {
		answers[size.query] = bytes.Repeat([]byte("0"), int(size.bytes))
	}
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if answer := answers[r.FormValue("query")]; answer != nil {
			_, _ = w.Write(answer)
		} else if to := r.FormValue("redirect"); to != "" {
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusFound)
		} else {
			_, _ = fmt.Fprintf(w, "%s %s [%s]", r.Method, r.URL.Path, r.Header.Get("Authorization"))
		}
	}
}

func (r *remote) startGateway(ctx context.Context, clusters int) ([]*way, error) {
	digest, digestErr := gatewayplan.Digest([]byte(callerToken))
	callers, callersErr := json.Marshal(gatewayplan.Callers{Digests: []string{digest}})
	route, routeErr := json.Marshal(gatewayplan.Cluster{Server: r.env.Config.Host, CA: r.env.Config.CAData, Token: r.token, Services: []gatewayplan.Service{remoteService}})
	units, key := plan.Units{gatewayplan.CallersUnit: callers}, plan.NewKey()
	var ways []*way
	for i := range clusters {
		ref := gatewayplan.Ref{Namespace: "default", Name: fmt.Sprint("cluster-", i)}
		units[ref.Unit()] = route
		ways = append(ways, &way{client: http.DefaultClient, url: "http://" + gatewayAddress + ref.Path(remoteService.Name), token: callerToken})
	}
	var secrets []client.Object
	for _, secret := range plan.Empty("plan", key).Next(units).Secrets() {
		secrets = append(secrets, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: secret.Name}, Data: map[string][]byte{plan.DataKey: secret.Sealed}})
	}
	if err := errors.Join(digestErr, callersErr, routeErr, r.create(ctx, secrets...), os.WriteFile(r.file("key"), key[:], 0o600)); err != nil {
		return nil, err
	}
	p, err := r.run(ctx, filepath.Join(r.bin, "gleaner-gateway"), "--plan.secret=default/plan", "--plan.key-file="+r.file("key"),
		"--storage.path="+r.file("gateway"), "--listen-address="+gatewayAddress, "--web.listen-address=127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	for _, w := range ways {
		w.process = p
	}
	if err = ways[0].await(); err != nil {
		p.stop(&err)
	}
	return ways, err
}

// startProxies returns those that started, even with an error.
func (r *remote) startProxies(ctx context.Context, count int) (ways []*way, err error) {
	progress("Starting %d proxies", count)
	if err := errors.Join(os.WriteFile(r.file("ca"), r.env.Config.CAData, 0o600), os.WriteFile(r.file("empty"), nil, 0o600)); err != nil {
		return nil, err
	}
	for port := firstProxyPort; port < firstProxyPort+count && err == nil; port++ {
		w := &way{client: http.DefaultClient, url: fmt.Sprint("http://127.0.0.1:", port, remoteProxyPath())}
		w.process, err = r.run(ctx, ".tools/bin/kubectl", "proxy", fmt.Sprint("--port=", port), "--kubeconfig="+r.file("empty"),
			"--server="+r.env.Config.Host, "--certificate-authority="+r.file("ca"), "--token="+r.token)
		if err == nil {
			ways, err = append(ways, w), w.await()
		}
	}
	return ways, err
}

// checkGateway makes sure that the program which is timed does its job through a real service proxy.
func (r *remote) checkGateway(ctx context.Context, w *way) error {
	for path, want := range map[string]string{
		"/api/v1/labels?path=/-/quit":              "GET /api/v1/labels []",
		"/api/v1/label/gr%C3%B6%C3%9Fe/values":     "GET /api/v1/label/größe/values []",
		"/api/v1/labels?redirect=/api/v1/series":   "GET /api/v1/series []",
		"/api/v1/labels?redirect=/../../../../api": "redirect out of the service",
		"/api/v1/label/%2e%2e/values":              "ambiguous",
		"/api/v1/label/%252e%252e/values":          "ambiguous",
		"/debug/pprof/heap":                        "admin",
	} {
		var got strings.Builder
		if _, err := w.get(ctx, path, &got); err != nil || !strings.Contains(got.String(), want) {
			return errors.Join(err, fmt.Errorf("the answer to %s lacks %q: %s", path, want, &got))
		}
	}
	return nil
}

func (w *way) await() error {
	ctx, cancel := w.process.step()
	defer cancel()
	var last error
	if wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		last = w.query(ctx, answerSizes[0])
		return last == nil, nil
	}) != nil {
		return last
	}
	return nil
}

func (w *way) query(ctx context.Context, size answerSize) error {
	read, err := w.get(ctx, "/api/v1/query?query="+size.query, io.Discard)
	if err == nil && read != size.bytes {
		err = fmt.Errorf("%s gave %d bytes, not %d", w.url, read, size.bytes)
	}
	return err
}

func (w *way) get(ctx context.Context, path string, into io.Writer) (int64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, w.url+path, nil)
	if err != nil {
		return 0, err
	}
	if w.token != "" {
		request.Header.Set("Authorization", "Bearer "+w.token)
	}
	answer, err := w.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer answer.Body.Close()
	return io.Copy(into, answer.Body)
}
