package render

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/internal/cli/check"
	"gleaner.dev/gleaner/internal/workload"
)

func maskPod(pod *corev1.PodTemplateSpec) {
	// Without its secret key, this digest would let a password be guessed.
	if _, signed := pod.Annotations[workload.ContentAnnotation]; signed {
		pod.Annotations[workload.ContentAnnotation] = masked
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for i, variable := range container.Env {
			container.Env[i].Value = maskNamed(variable.Name, variable.Value)
		}
		maskArguments(container.Command)
		maskArguments(container.Args)
		for _, probe := range []*corev1.Probe{container.StartupProbe, container.ReadinessProbe, container.LivenessProbe} {
			if probe != nil {
				maskAction(probe.Exec, probe.HTTPGet)
			}
		}
		if hooks := container.Lifecycle; hooks != nil {
			for _, hook := range []*corev1.LifecycleHandler{hooks.PostStart, hooks.PreStop} {
				if hook != nil {
					maskAction(hook.Exec, hook.HTTPGet)
				}
			}
		}
	}
}

func maskAction(exec *corev1.ExecAction, get *corev1.HTTPGetAction) {
	if exec != nil {
		maskArguments(exec.Command)
	}
	if get != nil {
		get.Path = maskAddress(get.Path)
		for i := range get.HTTPHeaders {
			get.HTTPHeaders[i].Value = masked
		}
	}
}

func maskArguments(words []string) {
	flag := ""
	for i, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		switch isFlag := strings.HasPrefix(word, "-") && !strings.Contains(name, " "); {
		case isFlag && hasValue:
			words[i], flag = name+"="+maskNamed(name, value), ""
		case isFlag:
			flag = word
		default:
			words[i], flag = maskNamed(flag, word), ""
		}
	}
}

var (
	// whereabouts matches a path or a reference to a variable. A key in base64 may start with a slash too.
	whereabouts = regexp.MustCompile(`^(/[a-z][a-z0-9._-]*/[\w./-]+|\$\(\w+\))$`)
	namesPath   = regexp.MustCompile(`(?i)(file|path|dir)$`)
	// nameInText matches what stands before a value in a script, a header or a list of settings.
	nameInText = regexp.MustCompile(`([\w.-]+)(?:=|: )|\B(-[\w.-]+)\s+`)
)

// isCredential spares what only says where one is.
func isCredential(name, value string) bool {
	isPlace := name == workload.PlanFlag || whereabouts.MatchString(value) || namesPath.MatchString(name) && strings.HasPrefix(value, "/")
	return value != "" && check.NamesCredential(name) && !isPlace
}

// maskNamed masks all that follows a credential's name within the value, as nothing tells where that one ends.
func maskNamed(name, value string) string {
	if isCredential(name, value) {
		return masked
	}
	value = maskAddress(value)
	for _, at := range nameInText.FindAllStringIndex(value, -1) {
		inner, _, _ := strings.Cut(value[at[1]:], " ")
		if isCredential(strings.TrimRight(value[at[0]:at[1]], "=: \t\n"), inner) {
			return value[:at[1]] + masked
		}
	}
	return value
}
