package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

const (
	nameLabel       = "app.kubernetes.io/name"
	oldOperatorName = "grafana-agent-operator"
)

var (
	operatorRuns = Topic{
		Blocker, "old-operator-runs", "The Grafana Agent Operator is running, and would undo Gleaner's changes.",
		"Scale it to zero, as the steps do. Its agents go on collecting.",
	}

	// oldOperatorImage matches any registry, and the flattened names that mirrors give.
	oldOperatorImage = regexp.MustCompile(`(^|/|grafana[_-])agent-operator(:[^/@]+)?(@.+)?$`)

	// bundles are the charts that can install the old operator, with the value that has them do so.
	bundles = []bundle{
		{"Loki", regexp.MustCompile(`^loki(-simple-scalable)?-\d`), "monitoring.selfMonitoring.grafanaAgent.installOperator"},
		{"Mimir", regexp.MustCompile(`^mimir-distributed-\d`), "metaMonitoring.grafanaAgent.installOperator"},
		{"Tempo", regexp.MustCompile(`^tempo-distributed-\d`), "metaMonitoring.grafanaAgent.installOperator"},
	}
)

type bundle struct {
	name  string
	chart *regexp.Regexp
	value string
}

// oldOperator is one install of the Grafana Agent Operator.
type oldOperator struct {
	Object
	// deployment is nil if only its chart's values are known.
	deployment *appsv1.Deployment
	pod        *corev1.PodSpec
	image      string
	args       []string
	flags      oldFlags
	owners     []owner
	bundle     *bundle
}

func (a *analysis) findOperators() {
	for i := range a.in.deployments {
		d := &a.in.deployments[i]
		pod := &d.Spec.Template.Spec
		if len(pod.Containers) > 0 && d.Labels[nameLabel] == "gleaner-operator" {
			a.gleaner = d
		} else if c := operatorContainer(d); c != nil {
			a.operators = append(a.operators, &oldOperator{
				Object: objectOf(deploymentKind.Name, d), deployment: d, pod: pod, image: c.Image, args: argumentsOf(c), owners: ownersOf(d), bundle: a.bundleOf(d),
			})
		}
	}
	if len(a.operators) == 0 {
		for _, values := range a.in.chartValues {
			a.operators = append(a.operators, values.operator())
		}
	}
	if len(a.operators) == 0 && a.gleaner == nil && len(a.in.agents) > 0 {
		a.in.cannotSee("No Deployment of the Grafana Agent Operator was found. If it runs, stop it yourself, and carry its flags over as docs/migrate.md says.")
	}
}

// operatorContainer asks more of an image named agent-operator alone, as other vendors have those too.
func operatorContainer(d *appsv1.Deployment) *corev1.Container {
	containers := d.Spec.Template.Spec.Containers
	for i, c := range containers {
		hints := strings.Join(append([]string{c.Image, d.Name}, c.Args...), " ")
		if c.Name == oldOperatorName || oldOperatorImage.MatchString(c.Image) && (strings.Contains(hints, "grafana") || strings.Contains(hints, "-kubelet-service")) {
			return &containers[i]
		}
	}
	return nil
}

// argumentsOf expands the variables that the container spells out, as the kubelet would.
func argumentsOf(c *corev1.Container) []string {
	args := slices.Concat(c.Command[min(1, len(c.Command)):], c.Args)
	for i := range args {
		for _, v := range c.Env {
			if v.ValueFrom == nil {
				args[i] = strings.ReplaceAll(args[i], "$("+v.Name+")", v.Value)
			}
		}
	}
	return args
}

// bundleOf goes by the other objects of its release, as a subchart's labels name only the subchart.
func (a *analysis) bundleOf(d *appsv1.Deployment) *bundle {
	var siblings []metav1.Object
	for i := range a.in.deployments {
		siblings = append(siblings, &a.in.deployments[i])
	}
	for i := range a.in.statefulSets {
		siblings = append(siblings, &a.in.statefulSets[i])
	}
	for _, agent := range a.in.agents {
		siblings = append(siblings, agent)
	}
	for _, sibling := range siblings {
		labels := sibling.GetLabels()
		if sibling.GetNamespace() != d.Namespace || labels[instanceLabel] == "" || labels[instanceLabel] != d.Labels[instanceLabel] {
			continue
		}
		if i := slices.IndexFunc(bundles, func(b bundle) bool { return b.chart.MatchString(labels[chartLabel]) }); i >= 0 {
			return &bundles[i]
		}
	}
	return nil
}

func (o *oldOperator) replicas() int32 { return ptr.Deref(o.deployment.Spec.Replicas, 1) }

func (o *oldOperator) target() string { return "deployment/" + o.Name }

// stopOperators also returns the step that starts them again.
func (a *analysis) stopOperators() (stop, start Step) {
	stop.Title, start.Title = "Stop the Grafana Agent Operator", "Start the Grafana Agent Operator"
	for _, old := range a.operators {
		if old.deployment == nil {
			stop.Advice = append(stop.Advice, "Scale the Deployment that "+old.Name+" describes to zero, and wait until its pod is gone.")
			start.Advice = append(start.Advice, "Scale it back to one.")
			continue
		}
		hold, release := a.holdOwners(old)
		start.Advice = append(start.Advice, release.Advice...)
		start.Commands = append(start.Commands, a.options.kubectl(old.Namespace, "scale", old.target(), "--replicas="+strconv.Itoa(int(max(1, old.replicas())))))
		start.Commands = append(start.Commands, release.Commands...)
		if old.replicas() == 0 && old.deployment.Status.Replicas == 0 {
			continue
		}
		detail := "is " + strconv.Itoa(int(old.replicas()))
		if old.replicas() == 0 {
			detail += ", and a pod has yet to end"
		}
		if old.bundle != nil {
			detail += fmt.Sprintf("; it comes with the %s chart, by %s", old.bundle.name, old.bundle.value)
		}
		a.add(operatorRuns, old.Object, "spec.replicas", detail)
		stop.Advice = append(stop.Advice, hold.Advice...)
		stop.Commands = append(append(stop.Commands, hold.Commands...), a.options.kubectl(old.Namespace, "scale", old.target(), "--replicas=0"))
		if selector := old.deployment.Spec.Selector; selector != nil && len(selector.MatchLabels) > 0 {
			stop.Commands = append(stop.Commands, a.options.kubectl(old.Namespace, "wait", "pods", "--for=delete", "--timeout=3m", "--selector="+metav1.FormatLabelSelector(selector)))
		}
	}
	return stop, start
}

// holdOwners keeps the tools that installed an operator from starting it again.
func (a *analysis) holdOwners(old *oldOperator) (hold, release Step) {
	for _, by := range old.owners {
		switch by.tool {
		case helm:
			hold.Advice = append(hold.Advice, "An upgrade of "+by.String()+" would start it again. See the last step.")
		case fluxKustomization:
			annotate := func(change string) string {
				return a.options.kubectl(old.Namespace, "annotate", "--overwrite", old.target(), change, fluxKeeps)
			}
			hold.Commands, release.Commands = append(hold.Commands, annotate(fluxReconcile+"=disabled")), append(release.Commands, annotate(fluxReconcile+"-"))
		case fluxHelmRelease:
			hold.Advice = append(hold.Advice, "This suspends all of "+by.String()+", until the last step.")
			hold.Commands, release.Commands = append(hold.Commands, a.suspend(by, true)), append(release.Commands, a.suspend(by, false))
		case argoCD:
			hold.Advice = append(hold.Advice, "A sync of "+by.String()+" would start it again, so automatic sync must be off. If another Application or an ApplicationSet makes that one, turn it off there.")
			release.Advice = append(release.Advice, "Give "+by.String()+" back the sync policy that it had.")
			if by.name != "" {
				hold.Commands = append(hold.Commands, shellescape.QuoteCommand([]string{"argocd", "app", "set", "--sync-policy=none", "--", strings.TrimPrefix(by.namespace+"/"+by.name, "/")}))
			}
		}
	}
	return hold, release
}

func (a *analysis) suspend(release owner, on bool) string {
	return a.options.patch(release.namespace, "helmreleases.helm.toolkit.fluxcd.io/"+release.name, "merge", map[string]map[string]bool{"spec": {"suspend": on}}, fluxKeeps)
}

// endHolds undoes holdOwners. Until then those tools remove nothing, and update nothing else that they hold.
func (a *analysis) endHolds(old *oldOperator) (advice []string) {
	for _, by := range old.owners {
		switch by.tool {
		case helm:
		case fluxKustomization:
			advice = append(advice, "Flux does not prune what it was told not to reconcile, so then: "+a.options.kubectl(old.Namespace, "delete", "--ignore-not-found", old.target()))
		case fluxHelmRelease:
			advice = append(advice, "Flux neither upgrades nor uninstalls "+by.String()+" while it is suspended. Resume it after you change it, or just before you delete it: "+a.suspend(by, false))
		case argoCD:
			advice = append(advice, "Then sync "+by.String()+" with pruning, and give it back the sync policy that it had.")
		}
	}
	return advice
}

// retireOperators has no commands, as it closes the way back and must not be pasted with the rest.
func (a *analysis) retireOperators() Step {
	step := Step{Title: "Later, when you no longer need the way back: remove the Grafana Agent Operator"}
	for _, old := range a.operators {
		if old.deployment != nil {
			step.Advice = append(append(step.Advice, a.retirement(old)), a.endHolds(old)...)
		}
	}
	for _, by := range slices.SortedFunc(maps.Keys(a.holdCRDs), func(x, y owner) int { return cmp.Compare(x.String(), y.String()) }) {
		step.Advice = append(step.Advice, fmt.Sprintf("Do not uninstall %s, which would delete the CRDs. Upgrade it to a chart or values without them, or have Helm forget it and leave all its objects: %s",
			by, a.options.kubectl(by.namespace, "delete", "secrets", "--selector=owner=helm,name="+by.name)))
	}
	if len(step.Advice) > 0 {
		step.Advice = append(step.Advice, "Keep the CRDs, and the agents' own ServiceAccounts and roles.")
	}
	return step
}

func (a *analysis) retirement(old *oldOperator) string {
	if old.bundle != nil {
		return fmt.Sprintf("Set %s to false in the values of the %s release %s, and upgrade it.", old.bundle.value, old.bundle.name, old.deployment.Labels[instanceLabel])
	}
	if len(old.owners) == 0 {
		return "Delete it, with its ServiceAccount and roles: " + a.options.kubectl(old.Namespace, "delete", old.target())
	}
	by := old.owners[len(old.owners)-1] // A tool that drives Helm comes after it.
	if by.tool == helm && !a.holdCRDs[by] && strings.HasPrefix(old.deployment.Labels[chartLabel], oldOperatorName+"-") {
		return "Unless " + by.String() + " holds more than the operator's own chart, such as your agents: " + a.options.helm(by.namespace, "uninstall", "--", by.name)
	}
	return "Take " + old.String() + " out of the source of " + by.String() + ", and see that it is deleted."
}
