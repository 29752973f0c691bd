package agent

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/workload"
)

func podFault(pod *corev1.Pod) (reason, message string) {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			if strings.Contains(condition.Message, "PersistentVolumeClaim") {
				condition.Message += " A claim without a volume keeps the settings that it was made with: after changing them, delete the claim and the pod."
			}
			return conditionReason(condition.Reason), condition.Message
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		waiting, ended := container.State.Waiting, cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
		switch {
		case container.Ready || container.State.Running != nil || pod.DeletionTimestamp != nil:
		case waiting != nil && !slices.Contains([]string{"ContainerCreating", "PodInitializing", "CrashLoopBackOff"}, waiting.Reason):
			return conditionReason(waiting.Reason), fmt.Sprintf("container %s, image %s: %s", container.Name, container.Image, waiting.Message)
		case ended != nil && (ended.ExitCode != 0 || container.Name == workload.ExporterContainer):
			return "CrashLoopBackOff", fmt.Sprintf("container %s ended with %s, code %d: %s", container.Name, ended.Reason, ended.ExitCode, lastWords(pod, container.Name, ended.Message))
		}
	}
	return "", ""
}

var complaint = regexp.MustCompile(`(?i)\b(err|error|fatal|panic|failed|invalid|cannot|not defined)\b`)

// lastWords picks a line of a termination message. An exporter that holds credentials leaves none.
func lastWords(pod *corev1.Pod, container, message string) string {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	last := lines[len(lines)-1]
	switch {
	case container != workload.ExporterContainer:
		return last
	case last == "":
		return fmt.Sprintf("its log, which is not quoted where it may hold a credential, says why: kubectl logs -n %s %s -c %s --previous", pod.Namespace, pod.Name, container)
	}
	// Many go on to print their usage, or a stack.
	for _, line := range slices.Backward(lines) {
		if complaint.MatchString(line) && strings.TrimLeft(line, " \t") == line {
			return dial.RedactText(line)
		}
	}
	return dial.RedactText(last)
}

var validReason = regexp.MustCompile(`^[A-Za-z]\w{0,127}$`)

// conditionReason keeps another component's free text from failing the status's own validation.
func conditionReason(reason string) string {
	if validReason.MatchString(reason) {
		return reason
	}
	return "PodFailure"
}
