package trait

import (
	"cmp"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
)

// target is the pods of a trait, and the way to them.
type target struct {
	workload
	controller podOwner
	// owner is the UID of the object that the trait names.
	owner types.UID
	port  port
	// portValue is the port as status and a generated Service give it.
	portValue intstr.IntOrString
	pods      []*entry
	// reused is nil if the trait needs a Service of its own.
	reused     *entry
	reusedPort corev1.ServicePort
}

// resolve finds what a trait means in the cluster as it is.
func (v *view) resolve(trait *oam.MetricsTrait) (*target, error) {
	t, err := v.findPods(trait)
	if err != nil {
		return nil, err
	}
	if err := v.findPort(trait, t); err != nil {
		return nil, err
	}
	selector, err := metav1.LabelSelectorAsSelector(&t.selector)
	if err != nil {
		return nil, faultf(reasonInvalid, "the pods' selector is invalid: %v", err)
	}
	owned, err := regexp.Compile("^" + t.controller.pattern() + "$")
	if err != nil {
		return nil, err
	}
	anyOwner := t.controller == podOwner{}
	t.pods, err = v.find(podKind, trait.Namespace, labelTerms(rarest(t.fixedLabels())), func(pod *entry) bool {
		if !selector.Matches(labels.Set(pod.Labels)) {
			return false
		}
		owner := metav1.GetControllerOfNoCopy(pod)
		return anyOwner || owner != nil && owned.MatchString(owner.Kind+";"+owner.Name)
	})
	if err != nil {
		return nil, err
	}
	return t, v.findService(trait, t)
}

// findPods takes the first selector of: the trait, the workload, its template, a child, its own labels.
func (v *view) findPods(trait *oam.MetricsTrait) (*target, error) {
	ref := trait.Spec.WorkloadRef
	kind, err := workloadKind(ref)
	if err != nil {
		return nil, err
	}
	object, err := v.get(kind, trait.Namespace, ref.Name)
	if err != nil {
		return nil, err
	}
	if object == nil {
		return nil, faultf(reasonNoWorkload, "spec.workloadRef: %s %s does not exist in namespace %s: create it, or name another", ref.Kind, ref.Name, trait.Namespace)
	}
	t := &target{workload: *object.value.(*workload), controller: podOwnerOf(kind, ref.Name), owner: object.UID}
	if !t.knowsItsPods() {
		if err := v.askChildren(trait.Namespace, t); err != nil {
			return nil, err
		}
	}
	switch explicit := trait.Spec.ScrapeService.Selector.Set(); {
	case len(explicit) > 0:
		// They may be any pods, so the template says nothing of their labels.
		t.selector, t.templateLabels, t.controller = metav1.LabelSelector{MatchLabels: explicit}, nil, podOwner{}
	case t.hasSelector():
	case len(t.templateLabels) > 0:
		t.selector.MatchLabels = t.templateLabels
	default:
		t.selector.MatchLabels = object.Labels
	}
	if len(t.fixedLabels()) == 0 {
		return nil, faultf(reasonNoSelector, "%s %s does not say which labels its pods have: set spec.scrapeService.selector", ref.Kind, ref.Name)
	}
	return t, nil
}

func (v *view) askChildren(namespace string, t *target) error {
	owner := t.owner
	for _, kind := range childKinds {
		children, err := v.find(kind, namespace, []string{ownerTerm(owner)}, anyEntry)
		if err != nil {
			return err
		}
		if len(children) > 0 {
			t.workload, t.controller = *children[0].value.(*workload), podOwnerOf(kind, children[0].Name)
			return nil
		}
	}
	children, err := v.childServices(namespace, owner)
	if len(children) > 0 {
		t.selector.MatchLabels = children[0].value.(*service).Selector
	}
	return err
}

func (v *view) childServices(namespace string, owner types.UID) ([]*entry, error) {
	return v.find(serviceKind, namespace, []string{ownerTerm(owner)}, isReusable)
}

func (v *view) findPort(trait *oam.MetricsTrait, t *target) error {
	asked := trait.Spec.ScrapeService.Port
	if portFrom(asked) == (port{}) && len(t.ports) == 0 {
		children, err := v.childServices(trait.Namespace, t.owner)
		if err != nil {
			return err
		}
		for _, child := range children {
			for _, p := range child.value.(*service).Ports {
				if isTCP(p.Protocol) {
					asked = cmp.Or(asked, p.TargetPort)
				}
			}
		}
	}
	found, declared := t.declared(asked)
	switch {
	case found == port{}:
		return faultf(reasonNoPort, "the workload declares no TCP port: set spec.scrapeService.port")
	case !declared && found.name != "" && len(t.ports) > 0 && len(trait.Spec.ScrapeService.Selector) == 0:
		return faultf(reasonNoPort, "spec.scrapeService.port: the workload declares no TCP port named %q: name one that it does, or give the number", found.name)
	}
	t.port, t.portValue = found, asked
	if portFrom(asked) == (port{}) {
		t.portValue = intstr.FromInt32(found.number)
	}
	return nil
}

// isReusable leaves out the Services of traits, which go when those do.
func isReusable(e *entry) bool {
	spec, foreign := e.value.(*service)
	return foreign && e.err == nil && e.DeletionTimestamp == nil && spec.Type != corev1.ServiceTypeExternalName && len(spec.Selector) > 0
}

// findService looks for one that reaches the port on every pod. It prefers the workload's child, and
// then the one in use.
func (v *view) findService(trait *oam.MetricsTrait, t *target) error {
	podLabels, owner := labels.Merge(t.templateLabels, t.fixedLabels()), t.owner
	candidates, err := v.find(serviceKind, trait.Namespace, append(labelTerms(podLabels), ownerTerm(owner)), func(e *entry) bool {
		return isReusable(e) && (e.isOwnedBy(owner) || selects(e, podLabels))
	})
	best := -1
	for _, candidate := range candidates {
		ports := candidate.value.(*service).Ports
		i := slices.IndexFunc(ports, func(p corev1.ServicePort) bool { return isTCP(p.Protocol) && t.port.is(p.TargetPort) })
		if i < 0 || slices.ContainsFunc(t.pods, func(pod *entry) bool { return !selects(candidate, pod.Labels) }) {
			continue
		}
		rank := 0
		if candidate.isOwnedBy(owner) {
			rank += 2
		}
		if candidate.Name == trait.Status.ServiceName {
			rank++
		}
		if rank > best {
			t.reused, t.reusedPort, best = candidate, ports[i], rank
		}
	}
	return err
}

func selects(reusable *entry, pod labels.Set) bool {
	return labels.ValidatedSetSelector(reusable.value.(*service).Selector).Matches(pod)
}
