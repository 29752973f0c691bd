// Package collectors asks an agent's collectors for their pages, through the API server and as the user.
package collectors

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/workload"
)

// DefaultTimeout is how long a collector has to answer, unless the user's configuration sets a time-out.
const DefaultTimeout = 10 * time.Second

// Client is safe for concurrent use.
type Client struct {
	pods    typedcorev1.PodsGetter
	objects *cluster.Client
	http    *http.Client
	server  *url.URL
	timeout time.Duration
}

// New makes no request.
func New(config *rest.Config) (*Client, error) {
	objects, err := cluster.New(config)
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.ContentType, config.QPS = runtime.ContentTypeProtobuf, -1
	shared, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	// The transport adds the user's credentials to every request, so a pod must not be able to redirect one.
	c := &Client{objects: objects, timeout: cmp.Or(config.Timeout, DefaultTimeout), http: &http.Client{
		Transport: shared.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if c.server, _, err = rest.DefaultServerUrlFor(config); err != nil {
		return nil, err
	}
	c.pods, err = typedcorev1.NewForConfigAndClient(config, shared)
	return c, err
}

// Role is what a collector pod is for.
type Role string

// The roles.
const (
	Metrics     Role = workload.MetricsType
	Logs        Role = workload.LogsType
	Integration Role = workload.IntegrationsType
)

// Pod is a collector's, as Kubernetes sees it.
type Pod struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Agent is the name of the GrafanaAgent, which is in the same namespace.
	Agent string `json:"agent"`
	Role  Role   `json:"role"`
	Shard int    `json:"shard"`
	// Workload is that of an Integration, as workload.IntegrationName gives it.
	Workload string `json:"workload,omitempty"`
	Node     string `json:"node,omitempty"`
	Ready    bool   `json:"ready"`
	Restarts int    `json:"restarts,omitempty"`
	// Stopped is why the collector's container does not run, such as ImagePullBackOff.
	Stopped string `json:"stopped,omitempty"`
	// Leaving is set once the pod has been deleted.
	Leaving bool `json:"leaving,omitempty"`

	perNode bool
}

// AgentKey is the agent as namespace/name.
func (p Pod) AgentKey() string { return p.Namespace + "/" + p.Agent }

// Share is the same for pods that do the same work: a shard's replicas, or a pod and its successor.
func (p Pod) Share() string {
	share := p.AgentKey() + "/" + string(p.Role) + "/" + p.Workload + "/" + strconv.Itoa(p.Shard)
	if p.perNode {
		share += "/" + cmp.Or(p.Node, p.Name)
	}
	return share
}

// Scope says which collectors to list. The zero value is all.
type Scope struct {
	// Namespace and Agent, where set, are those of the GrafanaAgent.
	Namespace, Agent string
	// Fallback are the namespaces to look in if the user may not list pods in all.
	Fallback []string
	// Roles and Node, where set, pick among the pods.
	Roles []Role
	Node  string
}

// List returns the pods by agent, role, shard and name. Refused are the namespaces whose pods the user may not
// list, with "" for the whole cluster.
func (c *Client) List(ctx context.Context, scope Scope) (pods []Pod, refused []string, err error) {
	for namespaces := []string{scope.Namespace}; len(namespaces) > 0; namespaces = namespaces[1:] {
		list, err := c.pods.Pods(namespaces[0]).List(ctx, scope.options())
		switch {
		case apierrors.IsForbidden(err):
			if refused = append(refused, namespaces[0]); namespaces[0] == metav1.NamespaceAll {
				fallback := slices.Compact(slices.Sorted(slices.Values(scope.Fallback)))
				namespaces = append(namespaces, slices.DeleteFunc(fallback, func(name string) bool { return name == "" })...)
			}
		case err != nil:
			return nil, nil, fmt.Errorf("list the collectors' pods: %w", err)
		default:
			for i := range list.Items {
				if pod := &list.Items[i]; pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
					pods = append(pods, describe(pod))
				}
			}
		}
	}
	slices.SortFunc(pods, func(a, b Pod) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Agent, b.Agent), cmp.Compare(b.Role, a.Role),
			cmp.Compare(a.Shard, b.Shard), cmp.Compare(a.Name, b.Name))
	})
	return pods, refused, nil
}

func (s Scope) options() (options metav1.ListOptions) {
	roles, list := s.Roles, ""
	if len(roles) == 0 {
		roles = []Role{Metrics, Logs, Integration}
	}
	for _, role := range roles {
		list += "," + string(role)
	}
	options.LabelSelector = fmt.Sprintf("%s in (%s),%s", workload.TypeLabel, list[1:], workload.AgentLabel)
	if s.Agent != "" {
		options.LabelSelector += "=" + s.Agent
	}
	if s.Node != "" {
		options.FieldSelector = "spec.nodeName=" + s.Node
	}
	return options
}

func describe(from *corev1.Pod) Pod {
	pod := Pod{
		Namespace: from.Namespace, Name: from.Name, Node: from.Spec.NodeName, Leaving: from.DeletionTimestamp != nil,
		Agent: from.Labels[workload.AgentLabel], Role: Role(from.Labels[workload.TypeLabel]), Workload: from.Labels[workload.IntegrationLabel],
		Stopped: cmp.Or(string(from.Status.Phase), string(corev1.PodPending)),
	}
	pod.Shard, _ = workload.ShardOf(from)
	owner := metav1.GetControllerOf(from)
	pod.perNode = pod.Role == Logs || owner != nil && owner.Kind == "DaemonSet"
	for _, condition := range from.Status.Conditions {
		switch holds := condition.Status == corev1.ConditionTrue; {
		case condition.Type == corev1.PodReady:
			pod.Ready = holds
		case condition.Type == corev1.PodScheduled && !holds:
			pod.Stopped = withDetail(condition.Reason, condition.Message)
		}
	}
	for _, container := range from.Status.ContainerStatuses {
		if container.Name != workload.ContainerName {
			continue
		}
		pod.Restarts = int(container.RestartCount)
		switch state := container.State; {
		case state.Running != nil:
			pod.Stopped = ""
		case state.Waiting != nil:
			pod.Stopped = withDetail(state.Waiting.Reason, state.Waiting.Message)
		case state.Terminated != nil:
			pod.Stopped = fmt.Sprintf("%s: exit code %d", state.Terminated.Reason, state.Terminated.ExitCode)
		}
	}
	return pod
}

func withDetail(reason, detail string) string {
	if detail == "" {
		return cmp.Or(reason, "Waiting")
	}
	return reason + ": " + detail
}

func (c *Client) pageURL(pod Pod, path string, query url.Values) string {
	page := c.server.JoinPath("api/v1/namespaces", pod.Namespace, "pods", pod.Name+":"+strconv.Itoa(collectorapi.Port), "proxy", path)
	page.RawQuery = query.Encode()
	return page.String()
}
