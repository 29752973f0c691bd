package translate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

const trustRemedy = "have the administrator add the namespace to the GrafanaAgent's spec.trustedNamespaces"

// trust is what one object may do.
type trust struct {
	trusted bool
	// filePaths are the files and folders that it may name although it is not trusted.
	filePaths []string
	// denyFiles forbids files even so.
	denyFiles bool
	// central is set for a monitor that is kept on behalf of another namespace.
	central bool
}

// authority decides whom an agent trusts.
type authority struct {
	agent   *v1alpha1.GrafanaAgent
	options Options
}

func (r authority) trust(namespace string) trust {
	return trust{trusted: r.options.Trusts(r.agent, namespace), filePaths: r.options.TenantFilePaths}
}

// Trusts reports whether objects in a namespace are the administrator's to an agent, and not a tenant's.
func (o Options) Trusts(agent *v1alpha1.GrafanaAgent, namespace string) bool {
	return namespace == agent.Namespace || slices.Contains(agent.Spec.TrustedNamespaces, namespace) || slices.Contains(o.TrustedNamespaces, namespace)
}

// consent holds an agent to the namespaces that the cluster's administrator opened to it. Without
// that, anyone who can create an agent could have other teams' Secrets copied to them.
func (p *pass) consent(namespace string) error {
	if namespace == p.agent.Namespace || p.inputs.MaySelectFrom(namespace) {
		return nil
	}
	return fmt.Errorf("an agent selects only from namespaces in which it may list pods: grant that in %s to ServiceAccount %s/%s",
		namespace, p.agent.Namespace, workload.ServiceAccount(p.agent.Spec.ServiceAccountName))
}

// scope is what an instance, as it runs, means for its monitors.
type scope struct {
	instanceID string
	// routed is set if a series' labels choose its tenant in a store, and byNamespace if the
	// namespace label does.
	routed, byNamespace bool
}

func scopeOf(unit *metricsplan.Unit) scope {
	s := scope{instanceID: unit.InstanceID}
	for _, destination := range unit.Instance.Destinations {
		s.routed = s.routed || destination.TenantLabel != ""
		s.byNamespace = s.byNamespace || destination.TenantLabel == namespaceLabel
	}
	return s
}

// instanceID tells a tenant's instance with destinations of its own from one without. Jobs and
// queued samples belong to an ID, so none gathered under the wider rights can reach those
// destinations, in whatever order a collector learns of the change.
func (r authority) instanceID(instance v1alpha1.Selectable, ownDestinations bool) string {
	id := instance.GetNamespace() + "/" + instance.GetName()
	if ownDestinations && !r.trust(instance.GetNamespace()).trusted {
		id += commonplan.ConfinedSuffix
	}
	return id
}

func isConfined(instanceID string) bool {
	return strings.HasSuffix(instanceID, commonplan.ConfinedSuffix)
}

// destinationsField is where an instance names destinations of its own.
var destinationsField = map[hierarchy.Side]string{hierarchy.Metrics: "remoteWrite", hierarchy.Logs: "clients"}

// withinReach leaves out the monitors that a confined instance may not have. The fault is the
// instance's, so their owners are not told.
func withinReach(result *InstanceResult, self subject, within scope, monitors []hierarchy.Selected) []hierarchy.Selected {
	foreign := func(monitor hierarchy.Selected) bool { return monitor.Namespace != self.GetNamespace() }
	if !isConfined(within.instanceID) || !slices.ContainsFunc(monitors, foreign) {
		return monitors
	}
	self.part = hierarchy.ForeignSelection
	result.reject(self, fmt.Errorf(
		"spec.%s: an untrusted instance that has one may select only in its own namespace: narrow its namespace selectors, or %s",
		destinationsField[hierarchy.SideOf(result.Instance)], trustRemedy), false)
	return slices.DeleteFunc(slices.Clone(monitors), foreign)
}

// needTrust refuses a field to untrusted objects.
func (r *reader) needTrust(at *field.Path, because string) {
	if !r.trust.trusted {
		r.fail(at, "%s, which objects in namespace %s may not do: remove it, or %s", because, r.namespace, trustRemedy)
	}
}

// file checks that the object may name a file of the collector.
func (r *reader) file(at *field.Path, name string) string {
	switch {
	case name == "":
	case r.trust.central:
		r.fail(at, centralRefusal)
	case r.trust.denyFiles:
		r.fail(at, "names a file, which the GrafanaAgent's spec.metrics.arbitraryFSAccessThroughSMs.deny forbids: refer to a Secret instead")
	case r.trust.trusted:
	case !r.trust.opens(name):
		r.fail(at, "names a file of the collector, which objects in namespace %s may not do: refer to a Secret instead, or %s", r.namespace, trustRemedy)
	}
	return name
}

// opens reports whether the administrator has listed a file for tenants.
func (t trust) opens(name string) bool {
	return name != "" && slices.ContainsFunc(t.filePaths, func(allowed string) bool { return within(allowed, name) })
}

// within refuses ".." outright: after a symbolic link it leads elsewhere than it reads.
func within(allowed, name string) bool {
	return !slices.Contains(strings.Split(name, "/"), "..") &&
		strings.HasPrefix(path.Clean(name)+"/", strings.TrimSuffix(path.Clean(allowed), "/")+"/")
}
