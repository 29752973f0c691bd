package trait

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
)

// childKinds are those through which a workload with no selector or template may run its pods.
var childKinds = []schema.GroupVersionKind{appsv1.SchemeGroupVersion.WithKind("Deployment"), appsv1.SchemeGroupVersion.WithKind("StatefulSet")}

// workload is what an object of any kind says of its pods.
type workload struct {
	selector       metav1.LabelSelector
	templateLabels map[string]string
	// ports are the containers' TCP ports.
	ports []containerPort
}

type containerPort struct {
	Name     string          `json:"name"`
	Number   int32           `json:"containerPort"`
	Protocol corev1.Protocol `json:"protocol"`
}

type container struct {
	Ports         []containerPort `json:"ports"`
	RestartPolicy string          `json:"restartPolicy"`
}

type podSpec struct {
	Containers     []container `json:"containers"`
	InitContainers []container `json:"initContainers"`
}

// fillWorkload passes over each field that has another shape, as a custom kind may mean anything by it.
func fillWorkload(e *entry, from metav1.Object) {
	w := &workload{}
	if decode(from, &w.selector.MatchLabels, "spec", "selector") != nil {
		if w.selector = (metav1.LabelSelector{}); decode(from, &w.selector, "spec", "selector") != nil {
			w.selector = metav1.LabelSelector{}
		}
	}
	template := []string{"spec", "template"}
	if from.(schema.ObjectKind).GroupVersionKind().Kind == "CronJob" {
		template = []string{"spec", "jobTemplate", "spec", "template"}
	}
	if decode(from, &w.templateLabels, slices.Concat(template, []string{"metadata", "labels"})...) != nil {
		w.templateLabels = nil
	}
	// The last two are those of OAM's PodSpecWorkload and ContainerizedWorkload.
	for _, path := range [][]string{slices.Concat(template, []string{"spec"}), {"spec", "podSpec"}, {"spec"}} {
		if pod := (podSpec{}); decode(from, &pod, path...) == nil && len(pod.Containers) > 0 {
			w.ports = pod.tcpPorts()
			break
		}
	}
	e.value = w
}

func (p podSpec) tcpPorts() (ports []containerPort) {
	sidecars := slices.DeleteFunc(p.InitContainers, func(c container) bool { return c.RestartPolicy != string(corev1.ContainerRestartPolicyAlways) })
	for _, c := range slices.Concat(p.Containers, sidecars) {
		for _, port := range c.Ports {
			if isTCP(port.Protocol) && port.Number > 0 {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

func isTCP(protocol corev1.Protocol) bool {
	return cmp.Or(protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP
}

func (w *workload) hasSelector() bool {
	return len(w.selector.MatchLabels)+len(w.selector.MatchExpressions) > 0
}

func (w *workload) knowsItsPods() bool { return w.hasSelector() || len(w.templateLabels) > 0 }

func workloadKind(ref oam.WorkloadReference) (schema.GroupVersionKind, error) {
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	if ref.Name == "" || kind.Kind == "" || kind.Version == "" {
		return kind, faultf(reasonNoWorkload, "spec.workloadRef: give the workload's apiVersion, kind and name")
	}
	if err := hierarchy.CheckWorkloadKind(ref); err != nil {
		return kind, faultf(reasonInvalid, "%v", err)
	}
	return kind, nil
}

// podOwner is the direct owner of a workload's pods. It tells them from those of another workload
// whose labels include theirs, such as a canary.
type podOwner struct {
	kind string
	// name is a regular expression.
	name string
}

// maxUncutName is the longest name that a Deployment passes on whole to its ReplicaSets.
const maxUncutName = 242

// podOwnerOf returns the zero value where it cannot know.
func podOwnerOf(kind schema.GroupVersionKind, name string) podOwner {
	switch {
	case kind.Group != appsv1.GroupName:
	case kind.Kind != "Deployment":
		return podOwner{kind.Kind, regexp.QuoteMeta(name)}
	case len(name) <= maxUncutName:
		return podOwner{"ReplicaSet", regexp.QuoteMeta(name) + "-[a-z0-9]+"}
	}
	return podOwner{}
}

// pattern matches "kind;name".
func (c podOwner) pattern() string { return regexp.QuoteMeta(c.kind) + ";" + c.name }

// fixedLabels returns labels for a Service's selector, which takes no expressions.
func (w *workload) fixedLabels() map[string]string {
	fixed, named := map[string]string{}, map[string]string{}
	maps.Copy(fixed, w.selector.MatchLabels)
	for _, term := range w.selector.MatchExpressions {
		if term.Operator == metav1.LabelSelectorOpIn && len(term.Values) == 1 {
			fixed[term.Key] = term.Values[0]
		} else if value, ok := w.templateLabels[term.Key]; ok {
			named[term.Key] = value
		}
	}
	switch {
	case len(fixed) > 0:
		return fixed
	case len(named) > 0: // The template's other labels may change with each rollout.
		return named
	}
	return w.templateLabels
}

// port is a pod's port, by number, by name, or both.
type port struct {
	name   string
	number int32
}

func portFrom(value intstr.IntOrString) port { return port{name: value.StrVal, number: value.IntVal} }

func (p port) is(value intstr.IntOrString) bool {
	return value.StrVal != "" && value.StrVal == p.name || value.IntVal != 0 && value.IntVal == p.number
}

// declared completes a port from the containers' own. With none asked for, it takes one that is
// named for metrics, or else the first.
func (w *workload) declared(asked intstr.IntOrString) (found port, ok bool) {
	i := slices.IndexFunc(w.ports, func(p containerPort) bool { return port{p.Name, p.Number}.is(asked) })
	if portFrom(asked) == (port{}) && len(w.ports) > 0 {
		i = max(0, slices.IndexFunc(w.ports, func(p containerPort) bool { return strings.Contains(p.Name, "metrics") }))
	}
	if i < 0 {
		return portFrom(asked), false
	}
	return port{w.ports[i].Name, w.ports[i].Number}, true
}
