package kubesd

import (
	"fmt"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/prometheus/discovery"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/kubemeta"
)

// Role is a kind of target, named and labelled as in Prometheus's Kubernetes discovery.
type Role string

// The roles behind ServiceMonitors, PodMonitors and Probes.
const (
	RoleEndpoints Role = "endpoints"
	RolePod       Role = "pod"
	RoleIngress   Role = "ingress"

	// roleNode yields no targets. Its view holds the watch that node metadata needs.
	roleNode Role = "node"
)

var targetRoles = []Role{RoleEndpoints, RolePod, RoleIngress}

// Query says which targets a job wants.
type Query struct {
	Role Role
	// Namespaces to look in; empty means all.
	Namespaces []string
	// Selector applies to the Service, Pod or Ingress. Its values are literal
	// text, and a wanted value of "" also matches an absent label.
	Selector metav1.LabelSelector
	// AttachNodeMetadata adds the labels and annotations of a target's Node. An Ingress has none.
	AttachNodeMetadata bool
}

// Config checks the query and returns its discovery configuration. It does no I/O.
// The groups that its discoverers send are shared between jobs and must not be changed.
func (h *Hub) Config(q Query) (discovery.Config, error) {
	if !slices.Contains(targetRoles, q.Role) {
		return nil, fmt.Errorf("role %q: use endpoints, pod or ingress", q.Role)
	}
	match, err := kubemeta.CompileSelector(q.Selector)
	if err != nil {
		return nil, err
	}
	c := &config{hub: h, role: q.Role, selector: match, withNodes: q.AttachNodeMetadata && q.Role != RoleIngress}
	if err := kubemeta.CheckNamespaces(q.Namespaces); err != nil {
		return nil, err
	}
	c.namespaces = slices.Compact(slices.Sorted(slices.Values(q.Namespaces)))
	if len(c.namespaces) == 0 {
		c.namespaces = []string{metav1.NamespaceAll}
	}
	return c, nil
}

// config is a checked Query. It holds no state, so it is its own discovery.Discoverer,
// and equal queries give configs that reflect.DeepEqual finds equal.
type config struct {
	hub        *Hub
	role       Role
	namespaces []string
	selector   kubemeta.Selector
	withNodes  bool
}

// Name implements discovery.Config.
func (*config) Name() string { return "kubesd" }

// NewDiscoverer implements discovery.Config.
func (c *config) NewDiscoverer(discovery.DiscovererOptions) (discovery.Discoverer, error) {
	return c, nil
}

// NewDiscovererMetrics implements discovery.Config.
func (*config) NewDiscovererMetrics(prometheus.Registerer, discovery.RefreshMetricsInstantiator) discovery.DiscovererMetrics {
	return &discovery.NoopDiscovererMetrics{}
}
