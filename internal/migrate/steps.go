package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/takeover"
	"gleaner.dev/gleaner/internal/workload"
)

// steps returns only those that have something to do. It comes after all other checks.
func (a *analysis) steps() (there, back []Step) {
	kept := a.checkCRDVersions()
	protect := a.protectCRDs(kept)
	stop, start := a.stopOperators()
	patch, unpatch := a.patchAgents()
	var pull, crds, install Step
	leftToDo := len(a.operators) > 0 || len(a.agents) > 0 && a.gleaner == nil
	if leftToDo {
		pull, crds, install = a.pullStep(), a.applyCRDs(kept), a.installStep()
	}
	there = []Step{protect, a.mendStep(), a.mirrorStep(), pull, crds, a.grantStep(), stop, patch, install}
	if leftToDo {
		if len(a.operators) == 0 {
			start.Advice = []string{"Give it the flags that it had."}
		}
		there = append(there, a.waitStep(), a.retireOperators())
		back = []Step{a.stopGleaner(), a.removeIntegrations(), a.removeKubeletSlices(), unpatch, start, a.removePlans()}
	}
	isEmpty := func(step Step) bool { return len(step.Commands)+len(step.Advice) == 0 }
	return append([]Step{}, slices.DeleteFunc(there, isEmpty)...), append([]Step{}, slices.DeleteFunc(back, isEmpty)...)
}

// mendStep names the blockers for which there is no command.
func (a *analysis) mendStep() Step {
	step := Step{Title: "Mend what only you can, and run this again"}
	for topic, items := range a.findings {
		if topic.Severity == Blocker && !slices.Contains([]Topic{crdUnprotected, operatorRuns, missingRBAC, untrusted, foreignImage}, topic) {
			step.Advice = append(step.Advice, fmt.Sprintf("[%s], above: %d in all.", topic.Check, len(items)))
		}
	}
	slices.Sort(step.Advice)
	return step
}

// release is that of Gleaner's chart. Pull secrets hold only in their own namespace, so those decide where it goes.
func (a *analysis) release() (namespace, name string) {
	switch {
	case a.gleaner != nil:
		return a.gleaner.Namespace, cmp.Or(a.gleaner.Labels[instanceLabel], "gleaner")
	case len(a.values.ImagePullSecrets) > 0 && a.operators[0].Namespace != "":
		return a.operators[0].Namespace, "gleaner"
	}
	return "gleaner", "gleaner"
}

func (a *analysis) installStep() Step {
	namespace, name := a.release()
	step := Step{Title: "Install Gleaner", Advice: []string{
		"It replaces the agents' pods. Samples that an old pod has not sent by then are lost, so see that remote write is not behind.",
	}}
	if a.gleaner != nil && !isHelmsAlone(a.gleaner) {
		step.Advice = append(step.Advice, fmt.Sprintf("Helm alone did not install %s, so give it these values at its source, and see that it runs: %s", objectOf(deploymentKind.Name, a.gleaner), asJSON(a.values)),
			"install.yaml takes no values. If there are any, uninstall that as docs/install.md says, and run this again.")
		return step
	}
	args := []string{"upgrade", "--install", "--create-namespace", "--skip-crds"}
	if a.gleaner != nil {
		args = append(args, "--reset-then-reuse-values")
	} else if image := a.options.Workload.Image; strings.HasPrefix(image, "localhost/") {
		step.Advice = append(step.Advice, "Unless the nodes have "+image+", push it as docs/install.md says, and run this again with --image.")
	}
	step.Commands = []string{a.options.helm(namespace, slices.Concat(args, a.values.asFlags(), []string{"--", name, a.options.Chart})...)}
	return step
}

func (a *analysis) waitStep() Step {
	step := Step{Title: "Wait for the takeover"}
	for _, g := range a.agents {
		if g.Spec.Paused || !slices.ContainsFunc(g.trees, selectsAny) {
			continue
		}
		wait := func(object, until string) {
			step.Commands = append(step.Commands, a.options.kubectl(g.Namespace, "wait", object, "--for="+until, "--timeout=15m"))
		}
		if g.hasOldPods && meta.IsStatusConditionTrue(g.Status.Conditions, v1alpha1.ConditionTakenOver) { // That is left from an earlier takeover.
			wait("secret/"+takeover.CredentialsSecret(g.Name), "delete")
		}
		if g.hasOldPods {
			wait(g.target(), "condition="+v1alpha1.ConditionTakenOver)
		}
		wait(g.target(), "condition="+v1alpha1.ConditionReady)
		step.Advice = []string{"If one times out, `kubectl describe` of the agent says why. The old pods go on while replacing them would lose something."}
	}
	return step
}

func (a *analysis) stopGleaner() Step {
	namespace, name := a.release()
	return Step{Title: "Stop Gleaner", Advice: []string{"Its collectors go on. Leave its CRDs: to delete a CRD deletes every object of the kind."}, Commands: []string{
		a.options.kubectl(namespace, "scale", "deployment/"+name+"-operator", "--replicas=0"),
		a.options.kubectl(namespace, "wait", "pods", "--for=delete", "--timeout=3m", "--selector="+nameLabel+"=gleaner-operator,"+instanceLabel+"="+name),
	}}
}

func (a *analysis) removeIntegrations() Step {
	step := Step{Title: "Delete Gleaner's pods for Integrations, which would send everything twice"}
	for _, g := range a.agents {
		if len(g.connections) > 0 {
			step.Commands = append(step.Commands, a.options.kubectl(g.Namespace, "delete", "deployments,daemonsets,services,secrets,roles,rolebindings",
				"--cascade=foreground", "--selector="+workload.AgentLabel+"="+g.Name+","+workload.IntegrationLabel))
		}
	}
	return step
}

// removeKubeletSlices lets Kubernetes mirror the Endpoints again, which are all that the old operator writes.
func (a *analysis) removeKubeletSlices() Step {
	step := Step{Title: "Delete Gleaner's EndpointSlices of the kubelet Service, which would go out of date"}
	if service := a.values.KubeletService; service.Enabled {
		step.Commands = []string{
			a.options.kubectl(service.Namespace, "label", "endpoints/"+service.Name, discoveryv1.LabelSkipMirror+"-"),
			a.options.kubectl(service.Namespace, "delete", "endpointslices",
				"--selector="+discoveryv1.LabelServiceName+"="+service.Name+","+discoveryv1.LabelManagedBy+"="+workload.KubeletSliceManager),
		}
	}
	return step
}

// removePlans waits for the old operator's template before the rollout, which would else be found complete.
func (a *analysis) removePlans() Step {
	step := Step{Title: "Once the old pods are back, delete Gleaner's plans"}
	for _, g := range a.agents {
		if g.Spec.Paused {
			continue
		}
		var chain []string
		for _, name := range g.workloads() {
			reloader := `--for=jsonpath={.spec.template.spec.containers[?(@.name=="` + workload.ReloaderName + `")].name}`
			chain = append(chain, a.options.kubectl(g.Namespace, "wait", name, reloader, "--timeout=3m"), a.options.kubectl(g.Namespace, "rollout", "status", name, "--timeout=15m"))
		}
		chain = append(chain, a.options.kubectl(g.Namespace, "delete", "secrets,roles,rolebindings", "--selector="+workload.AgentLabel+"="+g.Name))
		step.Commands = append(step.Commands, strings.Join(chain, AndThen))
		step.Advice = []string{"What the collectors have not sent when they stop is lost."}
	}
	return step
}
