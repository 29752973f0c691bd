package hierarchy

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// Instances are those of every side, whichever agents select them.
type Instances []Instance

// AllInstances returns those among the objects, without their monitors.
func (o Objects) AllInstances() Instances {
	var all Instances
	for _, instance := range o.sortedInstances() {
		all = append(all, o.instance(instance))
	}
	return all
}

// Mismatch is the selector by which an agent misses an instance, or an instance a monitor.
type Mismatch struct {
	// By has the selector.
	By metav1.Object
	// Field is empty if its selectors are invalid.
	Field string
	// OfNamespace is set if the field selects namespaces.
	OfNamespace bool
	// Wants is nil if the field is unset. Has is the labels that it was matched against.
	Wants labels.Selector
	Has   labels.Set
}

func (m *Mismatch) String() string {
	switch {
	case m.Field == "":
		return "its selectors are invalid, as its status says"
	case m.Wants == nil && !m.OfNamespace:
		return m.Field + " is unset, which selects nothing; {} selects all"
	case m.Wants == nil:
		if _, isAgent := m.By.(*v1alpha1.GrafanaAgent); isAgent {
			return m.Field + " is unset, which selects only the agent's own namespace; {} selects all"
		}
		return m.Field + " is unset, which selects only the instance's own namespace; {} selects all"
	case m.OfNamespace:
		return fmt.Sprintf("%s wants a namespace with the labels %s", m.Field, m.Wants)
	default:
		return fmt.Sprintf("%s wants the labels %s", m.Field, m.Wants)
	}
}

// Miss says why no instance selects the monitor, by the one that comes closest. It returns "" if
// one does, or there is none to tell of.
func (all Instances) Miss(monitor Selected) string {
	miss := all.Closest(monitor)
	if miss == nil {
		return ""
	}
	kind, _ := KindNamed(monitor.Kind)
	return fmt.Sprintf("%s %s/%s comes closest: %s", kind.Side.InstanceKind(), miss.By.GetNamespace(), miss.By.GetName(), miss)
}

// Closest is Miss in parts, and nil where that is empty.
func (all Instances) Closest(monitor Selected) *Mismatch {
	var closest *Instance
	best := -1
	kind, _ := KindNamed(monitor.Kind)
	for i := range all {
		instance := &all[i]
		if instance.Selects(monitor) {
			return nil
		}
		if score := rank(instance.closeness(monitor), instance, monitor); score > best && SideOf(instance.Selectable) == kind.Side {
			closest, best = instance, score
		}
	}
	switch {
	case closest == nil:
		return nil
	case closest.Err != nil:
		return &Mismatch{By: closest.Selectable}
	default:
		return closest.matchers[monitor.Kind].mismatch(closest.Selectable, monitor)
	}
}

// ClosestAgent returns an agent whose selectors match the instance, or else the mismatch of the one that
// comes closest. Both are nil if there is no agent.
func (o Objects) ClosestAgent(agents []v1alpha1.GrafanaAgent, instance v1alpha1.Selectable) (*v1alpha1.GrafanaAgent, *Mismatch) {
	var closest *Mismatch
	best := -1
	for i := range agents {
		agent := &agents[i]
		m, err := o.matcher(agent.Namespace, SideOf(instance).selectors(&agent.Spec))
		miss, score := &Mismatch{By: agent}, 0
		if err == nil && agent.Spec.Undecodable == "" {
			if m.matches(instance) {
				return agent, nil
			}
			miss, score = m.mismatch(agent, instance), m.closeness(instance)
		}
		if score = rank(score, agent, instance); score > best {
			closest, best = miss, score
		}
	}
	return nil, closest
}

// rank prefers, among parents that are as close, one in the object's own namespace.
func rank(closeness int, parent, object metav1.Object) int {
	if parent.GetNamespace() == object.GetNamespace() {
		return 2*closeness + 1
	}
	return 2 * closeness
}

// closeness ranks an instance that looks into the monitor's namespace, for any kind, above one that
// only takes its kind.
func (i *Instance) closeness(monitor Selected) (score int) {
	for kind, m := range i.matchers {
		if kind != monitor.Kind {
			m.objects = nil
		}
		score = max(score, m.closeness(monitor))
	}
	return score
}

func (m matcher) closeness(object metav1.Object) (score int) {
	if m.reaches(object.GetNamespace()) {
		score += 2
	}
	if m.objects != nil {
		score++
	}
	return score
}

func (m matcher) mismatch(by, object metav1.Object) *Mismatch {
	objects, namespaces := selectors{field: m.field}.fields()
	if m.objects == nil || m.reaches(object.GetNamespace()) {
		return &Mismatch{By: by, Field: objects, Wants: m.objects, Has: object.GetLabels()}
	}
	return &Mismatch{By: by, Field: namespaces, OfNamespace: true, Wants: m.namespaces, Has: m.namespaceLabels[object.GetNamespace()]}
}

// Obstacle returns the rejection, among those that an agent reports on an instance, that keeps a monitor
// from running as it is written: its own, or the instance's.
func Obstacle(report *v1alpha1.AgentReport, instance v1alpha1.Selectable, monitor Key, generation int64) (v1alpha1.Rejection, bool) {
	i := slices.IndexFunc(report.Rejected, func(r v1alpha1.Rejection) bool {
		if r.Kind != SideOf(instance).InstanceKind() {
			return Key{r.Kind, r.Namespace, r.Name} == monitor && r.Generation >= generation
		}
		return r.Part == "" && !r.LastGoodRunning || r.Part == ForeignSelection && instance.GetNamespace() != monitor.Namespace
	})
	if i < 0 {
		return v1alpha1.Rejection{}, false
	}
	return report.Rejected[i], true
}
