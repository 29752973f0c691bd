package logtest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/manifest"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

const (
	podLogsFolder = "/var/log/pods"
	sampleName    = "sample"
	sampleUID     = "00000000-0000-0000-0000-000000000000"
)

// Namespaces are those whose pods the job reads. None is all.
func (j *Job) Namespaces() []string { return j.unit.Job.Namespaces }

// Selects reports whether the job's selectors match the pod.
func (j *Job) Selects(pod *corev1.Pod) bool {
	return (len(j.Namespaces()) == 0 || slices.Contains(j.Namespaces(), pod.Namespace)) && j.source.Pods[0].Selector.Matches(kubemeta.PairsOf(pod.Labels))
}

// PodsIn returns the Pods among manifests, and one for the template of each workload.
func PodsIn(cluster *manifest.Cluster) (pods []corev1.Pod) {
	for _, o := range cluster.All {
		var pod corev1.Pod
		var workload struct {
			Spec struct{ Template corev1.PodTemplateSpec }
		}
		if o.GetAPIVersion() == "v1" && o.GetKind() == "Pod" && o.Decode(&pod) == nil {
			pods = append(pods, pod)
		} else if template := &workload.Spec.Template; o.Decode(&workload) == nil && len(template.Spec.Containers) > 0 {
			template.Namespace, template.Name = o.GetNamespace(), o.GetName()
			pods = append(pods, corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec})
		}
	}
	return pods
}

// MadeUpPod returns one that the job selects, with one container. Either name may be empty.
func (j *Job) MadeUpPod(name, container string) *corev1.Pod {
	namespace, _, _ := strings.Cut(j.podLogs, "/")
	if all := j.Namespaces(); len(all) > 0 && !slices.Contains(all, namespace) {
		namespace = all[0]
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: cmp.Or(name, sampleName), Labels: map[string]string{}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: cmp.Or(container, "app")}}},
	}
	for _, term := range j.source.Pods[0].Selector {
		if !term.Negated && term.Values != nil {
			pod.Labels[term.Key] = term.Values[0]
		} else if !term.Negated {
			pod.Labels[term.Key] = cmp.Or(pod.Labels[term.Key], sampleName)
		}
	}
	return pod
}

// target fills in the container and its labels, or why it is not read.
func (j *Job) target(sample Sample, result *Result) error {
	pod := kubemeta.TrimPod(sample.Pod)
	pod.UID, pod.Node, pod.Phase = cmp.Or(pod.UID, sampleUID), cmp.Or(pod.Node, sampleName), cmp.Or(pod.Phase, string(corev1.PodRunning))
	namespace, name := sample.Pod.Namespace, sample.Pod.Name
	containers := slices.DeleteFunc(slices.Clone(pod.Containers), func(c kubemeta.Container) bool { return c.Name != cmp.Or(sample.Container, c.Name) })
	if len(containers) == 0 {
		return fmt.Errorf("pod %s/%s has no container %q", namespace, name, sample.Container)
	}
	if result.Container = path.Join(namespace, name, containers[0].Name); !j.Selects(sample.Pod) {
		result.NotRead = "spec.selector or spec.namespaceSelector does not match the pod"
		return nil
	}
	shared := logsplan.PodLabels(kubemeta.NameCache{}, namespace, name, &pod, kubemeta.PairsOf(sample.Pod.Labels), kubemeta.PairsOf(sample.Pod.Annotations))
	relabeler, steps := j.source.Relabeler(), logsplan.PodSteps
	for _, c := range containers {
		files := logsplan.ContainerFiles(podLogsFolder, pod.UID, c.Name)
		shared.Set(logsplan.PathLabel, files)
		for _, own := range c.Targets(pod.IP) {
			target, err := relabeler.Target(model.LabelSet(shared).Merge(own), pod.Node, &steps)
			if err != nil {
				result.NotRead = cmp.Or(result.NotRead, err.Error())
				continue
			}
			if target.Path != files {
				result.Notes = append(result.Notes, "spec.relabelings choose the files "+target.Path+", whose names the label filename would have")
			}
			target.Labels["filename"] = path.Join(podLogsFolder, namespace+"_"+name+"_"+pod.UID, c.Name, "0.log")
			result.Container, result.Labels, result.NotRead = path.Join(namespace, name, c.Name), target.Labels, ""
			return nil
		}
	}
	return nil
}
