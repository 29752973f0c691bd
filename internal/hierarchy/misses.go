package hierarchy

import "fmt"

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

// Miss says why no instance selects the monitor, by the one that comes closest. It returns "" if
// one does, or there is none to tell of.
func (all Instances) Miss(monitor Selected) string {
	var closest *Instance
	best := -1
	kind, _ := KindNamed(monitor.Kind)
	for i := range all {
		instance := &all[i]
		if instance.Selects(monitor) {
			return ""
		}
		if score := instance.closeness(monitor); score > best && SideOf(instance.Selectable) == kind.Side {
			closest, best = instance, score
		}
	}
	if closest == nil {
		return ""
	}
	return fmt.Sprintf("%s %s/%s comes closest: %s", kind.Side.InstanceKind(), closest.GetNamespace(), closest.GetName(), closest.miss(monitor))
}

// closeness ranks an instance that looks into the monitor's namespace, for any kind, above one that
// only takes its kind.
func (i *Instance) closeness(monitor Selected) (score int) {
	for kind, m := range i.matchers {
		reaches := m.reaches(monitor.Namespace)
		switch {
		case reaches && kind == monitor.Kind && m.objects != nil:
			return 3
		case reaches:
			score = 2
		case kind == monitor.Kind && m.objects != nil:
			score = max(score, 1)
		}
	}
	return score
}

func (i *Instance) miss(monitor Selected) string {
	switch m := i.matchers[monitor.Kind]; {
	case i.Err != nil:
		return "its selectors are invalid, as its status says"
	case m.objects == nil:
		return m.field + "Selector is unset, which selects nothing; {} selects all"
	case m.reaches(monitor.Namespace):
		return fmt.Sprintf("%sSelector wants the labels %s", m.field, m.objects)
	case m.namespaces == nil:
		return m.field + "NamespaceSelector is unset, which selects only the instance's own namespace; {} selects all"
	default:
		return fmt.Sprintf("%sNamespaceSelector wants a namespace with the labels %s", m.field, m.namespaces)
	}
}
