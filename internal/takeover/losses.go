package takeover

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/exporter"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// AcceptAll stands for every ID in v1alpha1.AcceptLossAnnotation.
const AcceptAll = "all"

// Loss is something that the old pods may be collecting, and that Gleaner's would not.
type Loss struct {
	// ID accepts it, when listed in the agent's v1alpha1.AcceptLossAnnotation.
	ID string `json:"id"`
	// Message has the cause and the remedy.
	Message string `json:"message"`
}

// IsAccepted reports whether an agent's annotation lets the takeover go ahead despite the loss.
func (l Loss) IsAccepted(agent metav1.Object) bool {
	for id := range strings.SplitSeq(agent.GetAnnotations()[v1alpha1.AcceptLossAnnotation], ",") {
		if id = strings.TrimSpace(id); id == l.ID || id == AcceptAll {
			return true
		}
	}
	return false
}

// IntegrationID is the ID of the Loss of an Integration.
func IntegrationID(integration metav1.Object) string {
	return path.Join(v1alpha1.IntegrationKind, integration.GetNamespace(), integration.GetName())
}

// Case is what is known of a Part whose old workload exists.
type Case struct {
	Part
	Agent *v1alpha1.GrafanaAgent
	// Result is the translation of the side, and Connections are what its Connect gave for Integrations.
	Result      *translate.Result
	Connections []translate.Connection
	// Ran is nil if the old config cannot be read.
	Ran *Inventory
	// Access is nil if permissions cannot be asked about.
	Access translate.Access
	// Watched holds the operator's namespaces. Empty is all.
	Watched  []string
	Services Services
	// OldPod is nil if the old workload's template is not known.
	OldPod *corev1.PodSpec
}

// Losses returns them whether or not they are accepted. The operator waits while one is not.
func (c Case) Losses() ([]Loss, error) {
	successors, losses := c.Result.Instances, c.unwatched()
	if c.Side == hierarchy.Integrations {
		successors = slices.DeleteFunc(slices.Clone(successors), func(i translate.InstanceResult) bool { return !c.Succeeds(i) })
		losses = append(losses, c.ofIntegrations(len(successors))...)
	} else {
		losses = append(losses, c.ofObjects()...)
	}
	if len(successors) == 0 {
		losses = append(losses, c.ofWorkload("no selected %s takes its place", c.Side.InstanceKind()))
	}
	losses = append(losses, c.ofPod()...)
	if c.Access == nil || c.Result.APIServer != nil {
		return losses, nil
	}
	missing, err := c.Access.Missing(translate.NeedsOf(successors))
	return append(c.ofGrants(missing), losses...), err
}

// Succeeds reports whether an Integration does work of this part. That counts a spec.exporter which
// keeps a name of the Grafana Agent's, as one does that replaces a refused exporter.
func (p Part) Succeeds(integration translate.InstanceResult) bool {
	spec := &integration.Instance.(*v1alpha1.Integration).Spec
	_, known := exporter.Lookup(spec.Name)
	return (spec.Exporter == nil || known) && spec.Type.AllNodes == p.AllNodes
}

func (c Case) ofWorkload(format string, args ...any) Loss {
	kind, name := c.Workload(c.Agent.Name)
	return Loss{ID: kind + "/" + name, Message: fmt.Sprintf("all that %s %s collects may stop: %s", kind, name, fmt.Sprintf(format, args...))}
}

// ofPod finds what the agent asks of its pods that worked only with the Grafana Agent.
func (c Case) ofPod() (losses []Loss) {
	spec := &c.Agent.Spec
	own := &corev1.PodSpec{Volumes: spec.Volumes, InitContainers: spec.InitContainers, Containers: workload.Containers(spec, c.Side.PodSettings(spec))}
	image := ptr.Deref(spec.Image, "")
	for _, patch := range own.Containers {
		if patch.Name != workload.ContainerName {
			continue
		}
		if image = cmp.Or(patch.Image, image); workload.RunsCommands(patch) {
			losses = append(losses, c.ofWorkload("the agent gives container %s an exec probe or hook, and Gleaner's image has no shell: use httpGet or sleep", patch.Name))
		}
	}
	ranIt := func(old corev1.Container) bool { return old.Name == workload.ContainerName && old.Image == image }
	if c.OldPod != nil && !workload.IsOldAgentImage(image) && slices.ContainsFunc(c.OldPod.Containers, ranIt) {
		losses = append(losses, c.ofWorkload("the agent names the image %s, which the old pods run, and Gleaner would take it for a copy of its own: remove it", image))
	}
	for _, secret := range Secrets(c.Agent.Name) {
		if Uses(own, secret) || slices.Contains(spec.Secrets, secret) {
			losses = append(losses, c.ofWorkload("the agent's own settings use Secret %s, which only the Grafana Agent Operator keeps up: use a Secret of yours", secret))
		}
	}
	return losses
}

func (c Case) ofGrants(missing []translate.Grant) (losses []Loss) {
	for len(missing) > 0 {
		namespace := missing[0].Namespace
		count := slices.IndexFunc(missing, func(grant translate.Grant) bool { return grant.Namespace != namespace })
		if count < 0 {
			count = len(missing)
		}
		losses = append(losses, Loss{ID: path.Join("RBAC", namespace), Message: fmt.Sprintf("the new pods lack a permission: grant ServiceAccount %s/%s list and watch on %s",
			c.Agent.Namespace, workload.ServiceAccount(c.Agent.Spec.ServiceAccountName), translate.DescribeGrants(missing[:count]))})
		missing = missing[count:]
	}
	return losses
}

// ofObjects passes over what the old pods never ran, so that nobody's new mistake holds them in place.
func (c Case) ofObjects() (losses []Loss) {
	seen := sets.New[Loss]() // Several instances may select one monitor.
	add := func(key hierarchy.Key, cause string) {
		loss := Loss{ID: path.Join(key.Kind, key.Namespace, key.Name), Message: fmt.Sprintf("%s %s/%s%s", key.Kind, key.Namespace, key.Name, cause)}
		if !seen.Has(loss) && c.Ran.mayHold(key) {
			losses = append(losses, loss)
		}
		seen.Insert(loss)
	}
	for _, instance := range c.Result.Instances {
		for _, r := range instance.Rejected {
			cause := " is rejected: " + r.Message
			if r.Part != "" {
				cause = ", as to " + r.Part + "," + cause
			}
			add(hierarchy.Key{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}, cause)
		}
	}
	for _, stoppage := range Stoppages(c.Side, c.Result, c.Services) {
		add(stoppage.Key, " would stop working: "+stoppage.Cause)
	}
	return losses
}

// unwatched finds what an operator with -namespace cannot see. The old one ignored that flag.
func (c Case) unwatched() (losses []Loss) {
	if c.Ran == nil || len(c.Watched) == 0 {
		return nil
	}
	namespaces := sets.New[string]()
	for key := range c.Ran.objects {
		namespaces.Insert(key.Namespace)
	}
	for _, namespace := range sets.List(namespaces.Delete(c.Watched...)) {
		losses = append(losses, Loss{ID: "Namespace/" + namespace,
			Message: "the old pods run objects of namespace " + namespace + ", which the operator does not watch: add it to the operator's -namespace, or drop that flag"})
	}
	return losses
}

func (c Case) ofIntegrations(successors int) (losses []Loss) {
	for n, result := range c.Result.Instances {
		if connection := c.Connections[n]; c.Succeeds(result) && connection.Reason != "" {
			losses = append(losses, Loss{ID: IntegrationID(result.Instance), Message: fmt.Sprintf("Gleaner cannot run Integration %s/%s (%s): %s",
				result.Instance.GetNamespace(), result.Instance.GetName(), connection.Reason, connection.Message)})
		}
	}
	if c.Ran != nil && len(c.Watched) > 0 && successors > 0 && successors < c.Ran.integrations {
		losses = append(losses, c.ofWorkload("it runs %d Integrations, and the operator sees %d in its namespaces: add the others' to its -namespace", c.Ran.integrations, successors))
	}
	return losses
}
