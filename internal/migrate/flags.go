package migrate

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

var (
	flagCarried = Topic{Note, "flag-carried", "These settings of the old operator become values of Gleaner's chart, in the step that installs it.", ""}
	flagDropped = Topic{Change, "flag-dropped", "These settings of the old operator are not carried over.", "Set the chart's value yourself if you need it."}
	idleFlag    = Topic{
		Change, "namespace-flag", "The old operator ignored its -namespace flag, and Gleaner obeys one, so it is not carried over.",
		"Leave the chart's `namespaces` unset, or list every namespace that has an agent, an instance or a monitor.",
	}
	notManaged = Topic{Note, "agent-not-managed", "The old operator does not run these agents, and with the same settings nor will Gleaner. They were not examined.", ""}

	// earlyVersion finds the minor version in an image's tag.
	earlyVersion = regexp.MustCompile(`:v?0\.(\d+)\.\d+[^/]*$`)
)

// firstIgnoringNamespace is the minor version from which -namespace was read before it was parsed.
const firstIgnoringNamespace = 37

// oldFlags holds the flags that were given, by name.
type oldFlags map[string]string

func parseOldFlags(args []string) (oldFlags, error) {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.Bool("version", false, "")
	for _, name := range []string{
		"labels", "agent-selector", "namespace", "kubelet-service", "log.level", "log.format",
		"listen-host", "listen-port", "metrics-listen-address", "health-listen-address",
	} {
		set.String(name, "", "")
	}
	err := set.Parse(args)
	given := oldFlags{}
	set.Visit(func(f *flag.Flag) { given[f.Name] = f.Value.String() })
	maps.DeleteFunc(given, func(_, value string) bool { return value == "" })
	return given, err
}

// carryFlags gives one Gleaner the work of all the old operators.
func (a *analysis) carryFlags() {
	for _, old := range a.operators {
		var err error
		if old.flags, err = parseOldFlags(old.args); err != nil {
			a.add(flagDropped, old.Object, "args", fmt.Sprintf("are read only up to a mistake: %v", err))
		}
	}
	for _, old := range a.operators {
		for _, name := range slices.Sorted(maps.Keys(old.flags)) {
			a.carryFlag(old, name, old.flags[name])
		}
	}
	if len(a.operators) > 0 && a.operators[0].bundle == nil && a.gleaner == nil {
		a.carryPod(a.operators[0])
	}
}

func (a *analysis) carryFlag(old *oldOperator, name, text string) {
	v := &a.values
	var value string
	var err error
	switch name {
	case "labels":
		var set labels.Set
		if set, err = labels.ConvertSelectorToLabelsMap(text); err == nil {
			value, err = "generatedLabels", setOnce(&v.GeneratedLabels, map[string]string(set))
		}
	case "agent-selector":
		if _, err = labels.Parse(text); err == nil {
			value, err = "agentSelector", a.ifAllAgree(name, text, func() { v.AgentSelector = text })
		}
	case "namespace":
		if !obeysNamespace(old.image) {
			a.add(idleFlag, old.Object, "-namespace="+text, a.outside(text))
			return
		}
		value, err = "namespaces", a.ifAllAgree(name, text, func() { v.Namespaces = []string{text} })
	case "kubelet-service":
		if namespace, service, ok := strings.Cut(text, "/"); ok && !strings.Contains(text, "$(") {
			value, err = "kubeletService", setOnce(&v.KubeletService, KubeletService{Enabled: true, Namespace: namespace, Name: service})
		} else {
			err = errors.New("is not a namespace/name: set kubeletService")
		}
	case "log.level":
		value, err = name, setOnce(&v.Log.Level, text)
	case "log.format":
		value, err = name, setOnce(&v.Log.Format, text)
	case "metrics-listen-address", "health-listen-address":
		err = errors.New("has no value: the chart serves metrics on port 8080, and health on 8081")
	default: // It had no effect.
		return
	}
	if err != nil {
		a.add(flagDropped, old.Object, "-"+name+"="+text, err.Error())
	} else {
		a.add(flagCarried, old.Object, "-"+name+"="+text, "becomes "+value)
	}
}

func setOnce[T any](value *T, to T) error {
	if !reflect.ValueOf(*value).IsZero() && !reflect.DeepEqual(*value, to) {
		return fmt.Errorf("differs from another old operator's, which is taken: %s", asJSON(*value))
	}
	*value = to
	return nil
}

// ifAllAgree is for a flag that narrows an operator's work. Unless all have it, Gleaner must not.
func (a *analysis) ifAllAgree(name, text string, set func()) error {
	for _, other := range a.operators {
		if other.flags[name] != text || name == "namespace" && !obeysNamespace(other.image) {
			return fmt.Errorf("is not shared by %s, and one Gleaner replaces both: it runs every agent", other.Object)
		}
	}
	set()
	return nil
}

func obeysNamespace(image string) bool {
	match := earlyVersion.FindStringSubmatch(image)
	if match == nil {
		return false
	}
	minor, err := strconv.Atoi(match[1])
	return err == nil && minor < firstIgnoringNamespace
}

// outside says what an operator that kept to a namespace would miss.
func (a *analysis) outside(namespace string) string {
	counts := map[string]int{}
	for _, agent := range a.in.agents {
		counts[agent.Namespace]++
	}
	for _, instance := range a.in.objects.Instances {
		counts[instance.GetNamespace()]++
	}
	for _, monitors := range a.in.objects.Monitors {
		for _, monitor := range monitors {
			counts[monitor.Namespace]++
		}
	}
	delete(counts, namespace)
	if len(counts) == 0 {
		return "would hide nothing today"
	}
	return "would hide the objects in " + listed(slices.Sorted(maps.Keys(counts)))
}

// carryPod takes where the operator may run, and how it pulls its image.
func (a *analysis) carryPod(old *oldOperator) {
	v, pod := &a.values, old.pod
	v.NodeSelector, v.Tolerations, v.PriorityClassName, v.ImagePullSecrets = pod.NodeSelector, pod.Tolerations, pod.PriorityClassName, pod.ImagePullSecrets
	if pod.Affinity != nil && !reflect.ValueOf(*pod.Affinity).IsZero() {
		v.Affinity = pod.Affinity
	}
	for name, set := range map[string]bool{
		"nodeSelector": len(v.NodeSelector) > 0, "tolerations": len(v.Tolerations) > 0, "affinity": v.Affinity != nil,
		"priorityClassName": v.PriorityClassName != "", "imagePullSecrets": len(v.ImagePullSecrets) > 0,
	} {
		if set {
			a.add(flagCarried, old.Object, name, "becomes "+name)
		}
	}
	if len(pod.HostAliases) > 0 {
		a.add(flagDropped, old.Object, "hostAliases", "has no value in Gleaner's chart")
	}
}
