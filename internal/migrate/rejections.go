package migrate

import (
	"path"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/takeover"
	"gleaner.dev/gleaner/internal/translate"
)

const acceptRemedy = "To go on without one, list it as KIND/NAMESPACE/NAME in the agent's annotation " + v1alpha1.AcceptLossAnnotation + "."

var (
	invalid   = Topic{Blocker, "invalid", "These could not be read, or the API server would refuse them. They were not examined further.", "Correct them."}
	untrusted = Topic{
		Blocker, "untrusted", "These are outside their agent's namespace, and do what only trusted objects may.",
		"Change them as each message says, or trust their namespaces as the steps do. " + acceptRemedy,
	}
	rejected           = Topic{Blocker, "rejected", "Gleaner would reject these objects.", "Correct them. " + acceptRemedy}
	stopsWorking       = Topic{Blocker, "stops-working", "Gleaner would accept these, and collect nothing by them.", "Change them as each message says. " + acceptRemedy}
	integrationRefused = Topic{Blocker, "integration-refused", "Gleaner cannot run these Integrations.", "Replace or remove them. " + acceptRemedy}
	badAgent           = Topic{Blocker, "agent-invalid", "Gleaner would not run these agents as they are written.", "Correct them."}
	wouldStop          = Topic{
		Blocker, "would-stop", "The old pods collect this, and Gleaner's would not.",
		"To go on without it, list the ID that stands before it in the agent's annotation " + v1alpha1.AcceptLossAnnotation + ".",
	}
	harmless = Topic{Note, "rejected-harmlessly", "Gleaner would not run these objects. The old pods do not either, or the agent's annotation accepts the loss.", ""}
)

// agent is a GrafanaAgent with what the operator would make of it once the steps were followed.
type agent struct {
	*v1alpha1.GrafanaAgent
	translation
	trees []*hierarchy.Tree
	// ran holds what the old pods of each part were told to run, where that can be read.
	ran map[takeover.Part]*takeover.Inventory
	// hasOldPods is false only if it is certain that there are none.
	hasOldPods bool
	shards     int

	// What the steps change: namespaces to trust, objects to exempt, images to unpin, and permissions.
	trust   []string
	exempt  []v1alpha1.MonitorReference
	unpin   []pin
	missing []translate.Grant
	// closed holds the namespaces from which the agent may not select as yet.
	closed sync.Map
}

func (g *agent) object() Object { return objectOf(v1alpha1.GrafanaAgentKind, g) }

// translation is the outcome of all of an agent's sides.
type translation struct {
	results     map[hierarchy.Side]*translate.Result
	connections []translate.Connection
	// faults is true for those for which the operator would keep the old pods.
	faults map[fault]bool
}

type fault struct {
	topic Topic
	Object
	message string
}

// judge trusts namespace after namespace for as long as that mends something, since a rejected
// instance hides the faults of its monitors. So one round of the steps leaves none.
func (a *analysis) judge(from *v1alpha1.GrafanaAgent) *agent {
	g := &agent{GrafanaAgent: from}
	a.readOldConfigs(g)
	objects := a.watched()
	for _, side := range hierarchy.Sides {
		if tree, err := side.Resolve(from, objects); err != nil {
			a.addMessage(badAgent, g.object(), err.Error())
		} else {
			g.trees = append(g.trees, tree)
		}
	}
	g.translation = a.translate(g, nil)
	for more := true; more; {
		more = a.trustMore(g)
	}
	for f, blocks := range g.faults {
		if !blocks {
			f.topic = harmless
		}
		a.addMessage(f.topic, f.Object, f.message)
	}
	return g
}

// trustMore finds the faults that trust alone is the cause of, and translates the agent without them.
func (a *analysis) trustMore(g *agent) bool {
	var suspects []string
	for f, blocks := range g.faults {
		if blocks && !slices.Contains(suspects, f.Namespace) && !slices.Contains(g.trust, f.Namespace) && !a.options.Translate.Trusts(g.GrafanaAgent, f.Namespace) {
			suspects = append(suspects, f.Namespace)
		}
	}
	if len(suspects) == 0 {
		return false
	}
	lenient, before := a.translate(g, slices.Concat(g.trust, suspects)), len(g.trust)
	for f, blocks := range g.faults {
		if _, stays := lenient.faults[f]; blocks && !stays && slices.Contains(suspects, f.Namespace) {
			a.addMessage(untrusted, f.Object, f.message)
			g.trust = append(g.trust, f.Namespace)
		}
	}
	slices.Sort(g.trust)
	g.trust = slices.Compact(g.trust)
	switch len(g.trust) - before {
	case 0:
		return false
	case len(suspects):
		g.translation = lenient
	default:
		g.translation = a.translate(g, g.trust)
	}
	return true
}

func (a *analysis) readOldConfigs(g *agent) {
	g.ran = map[takeover.Part]*takeover.Inventory{}
	for _, part := range takeover.Parts {
		source := a.in.lookup(translate.Ref{Kind: translate.SecretKind, Namespace: g.Namespace, Name: part.ConfigSecret(g.Name)})
		g.ran[part] = takeover.ReadInventory(part.Side, &corev1.Secret{Data: source.Data})
		g.hasOldPods = g.hasOldPods || source.Err == nil
	}
}

func (a *analysis) translate(g *agent, trusted []string) translation {
	t := translation{results: map[hierarchy.Side]*translate.Result{}, faults: map[fault]bool{}}
	options := a.options.Translate
	options.TrustedNamespaces = slices.Concat(options.TrustedNamespaces, trusted)
	for _, tree := range g.trees {
		result, err := (&translate.Compiler{Options: options}).Compile(tree, inputs{a, g})
		if err == nil {
			t.results[tree.Side], err = result, result.DestinationsErr
		}
		if err != nil {
			t.faults[fault{badAgent, g.object(), err.Error()}] = true
		}
	}
	if result := t.results[hierarchy.Integrations]; result != nil {
		t.connections = result.Connect(translate.Plans{Metrics: t.units(hierarchy.Metrics), Logs: t.units(hierarchy.Logs), Running: translate.Unpublished{}})
	}
	t.weigh(g, a.values.Namespaces, a.in.services)
	return t
}

func (t *translation) units(side hierarchy.Side) translate.Unpublished {
	if result := t.results[side]; result != nil {
		return translate.Unpublished(result.Units)
	}
	return nil
}

// weigh has the operator's own judgement say which faults block.
func (t *translation) weigh(g *agent, watched []string, services takeover.Services) {
	blocking := map[string]bool{}
	for _, part := range takeover.Parts {
		if t.results[part.Side] == nil {
			continue
		}
		c := takeover.Case{Part: part, Agent: g.GrafanaAgent, Result: t.results[part.Side], Connections: t.connections, Ran: g.ran[part], Watched: watched, Services: services}
		losses, _ := c.Losses() // Only Access fails, and permissions have a check of their own.
		ran := c.Ran != nil || slices.ContainsFunc(c.Result.Instances, func(i translate.InstanceResult) bool {
			return part.Side != hierarchy.Integrations || part.Succeeds(i)
		})
		for _, loss := range losses {
			isOfObject := strings.Count(loss.ID, "/") == 2
			if blocking[loss.ID] = !loss.IsAccepted(g); ran && blocking[loss.ID] && !isOfObject {
				t.faults[fault{wouldStop, g.object(), loss.ID + ": " + loss.Message}] = true
			}
		}
	}
	t.eachFault(services, func(f fault) { t.faults[f] = blocking[path.Join(f.Kind, f.Namespace, f.Name)] })
}

func (t *translation) eachFault(services takeover.Services, visit func(fault)) {
	for side, result := range t.results {
		for i, instance := range result.Instances {
			if side != hierarchy.Integrations {
				for _, r := range instance.Rejected {
					visit(fault{rejected, Object{r.Kind, r.Namespace, r.Name}, r.Message})
				}
			} else if c := t.connections[i]; c.Reason != "" {
				visit(fault{integrationRefused, objectOf(v1alpha1.IntegrationKind, instance.Instance), c.Message})
			}
		}
		if side != hierarchy.Integrations {
			for _, stoppage := range takeover.Stoppages(side, result, services) {
				visit(fault{stopsWorking, Object(stoppage.Key), stoppage.Cause})
			}
		}
	}
}

// inputs answers the translator for one agent.
type inputs struct {
	a *analysis
	g *agent
}

func (i inputs) Lookup(ref translate.Ref) translate.Source {
	source := i.a.in.lookup(ref)
	if source.Unknown && !i.a.in.live {
		i.a.in.cannotSee("Some Secrets or ConfigMaps are not in the input: they are taken to be sound.")
	}
	return source
}

// MaySelectFrom answers as it will once the steps have granted what it notes here.
func (i inputs) MaySelectFrom(namespace string) bool {
	allowed := i.a.allowed(i.g, "list", consentIn(namespace))
	if !allowed && namespace != metav1.NamespaceAll {
		i.g.closed.Store(namespace, true)
		return true
	}
	return allowed
}

func (inputs) Published() translate.Published { return translate.Unpublished{} }
