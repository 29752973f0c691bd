package manifest

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	gleanerv1 "gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/translate"
)

// maxFaults is how many of one object's are named. To find the line of each takes a search of the object.
const maxFaults = 100

// Resources are agents and what they may select, with their defaults and made-up UIDs.
type Resources struct {
	Agents  []*v1alpha1.GrafanaAgent
	Objects hierarchy.Objects
}

// Cluster is what the operator would find once the input was applied. It serves as translate.Inputs.
type Cluster struct {
	Resources
	// Replaced are those that a later object of the same name overwrites.
	Replaced Resources
	// All holds every object of every kind in the order read, with those refused and replaced.
	// Those that name no namespace have the default one, even if their kind has none.
	All []*Object
	// Ours counts those of Gleaner's kinds.
	Ours int
	// Findings are faults of syntax, and what the API server would refuse.
	Findings Findings

	origins map[types.UID]*Object
	latest  map[identity]*Object
	sources map[translate.Ref]translate.Source
}

type identity struct {
	kind            schema.GroupKind
	namespace, name string
}

// admission is what became of one object.
type admission struct {
	identity
	ours   bool
	faults []string
	// decoded is an agent, an instance or a monitor, or else nil.
	decoded any
}

// Load reads files, folders and Stdin. It fails only if one cannot be read. Objects that name no
// namespace get the one given.
func Load(paths []string, stdin io.Reader, namespace string) (*Cluster, error) {
	files, err := filesIn(paths)
	if err != nil {
		return nil, err
	}
	c := &Cluster{origins: map[types.UID]*Object{}, latest: map[identity]*Object{}, sources: map[translate.Ref]translate.Source{}}
	if c.All, c.Findings, err = read(files, stdin); err != nil {
		return nil, err
	}
	namespaces := map[string]labels.Set{}
	for _, resources := range []*Resources{&c.Resources, &c.Replaced} {
		resources.Objects = hierarchy.Objects{Monitors: map[string][]*hierarchy.Monitor{}, NamespaceLabels: namespaces}
	}
	admissions := make([]admission, len(c.All))
	inParallel(len(c.All), func(i int) { admissions[i] = admit(c.All[i], namespace, types.UID(strconv.Itoa(i))) })
	for i, a := range admissions {
		if a.faults == nil {
			c.latest[a.identity] = c.All[i]
		}
	}
	for i, a := range admissions {
		c.add(c.All[i], a)
	}
	return c, nil
}

func admit(o *Object, namespace string, uid types.UID) (a admission) {
	if given, _, _ := unstructured.NestedFieldNoCopy(o.Object, "metadata", "namespace"); (given == nil || given == "") && o.GetKind() != "" {
		o.SetNamespace(namespace)
	}
	kind := schema.FromAPIVersionAndKind(o.GetAPIVersion(), o.GetKind())
	definition, fault := definitionOf(kind)
	if fault = cmp.Or(o.hidesObjects(), fault); fault != "" {
		a.faults = []string{fault}
	} else if a.ours = definition != nil; a.ours {
		if a.faults = definition.admit(o); len(a.faults) > maxFaults {
			slices.Sort(a.faults)
			a.faults = append(a.faults[:maxFaults], fmt.Sprintf("and %d more faults", len(a.faults)-maxFaults))
		}
	}
	a.identity = identity{kind.GroupKind(), o.GetNamespace(), o.GetName()}
	if !a.ours || a.faults != nil {
		return a
	}
	o.SetUID(uid)
	var err error
	if a.decoded, err = decode(o); err != nil {
		a.faults = []string{err.Error()}
	}
	return a
}

// misspelt matches the attempts at a monitor's kind, and none of the other kinds in that group.
var misspelt = regexp.MustCompile(`(?i)^(service|podm|probe|scrape)|monit|[^a-z0-9]`)

// definitionOf returns neither for another's kind.
func definitionOf(kind schema.GroupVersionKind) (definition *crd, fault string) {
	ownGroup := kind.Group == v1alpha1.GroupVersion.Group || kind.Group == gleanerv1.GroupVersion.Group
	if load := crds()[stem(kind.Kind)]; load != nil {
		definition = load()
	}
	switch {
	case definition != nil && kind == definition.kind:
		return definition, ""
	case definition != nil && kind.Kind == definition.kind.Kind && (ownGroup || slices.Contains([]string{"", promv1.SchemeGroupVersion.Group, definition.kind.Group}, kind.Group)):
		return nil, fmt.Sprintf("apiVersion: must be %s", definition.kind.GroupVersion())
	case ownGroup || definition != nil && kind.Group == definition.kind.Group || kind.Group == promv1.SchemeGroupVersion.Group && misspelt.MatchString(kind.Kind):
		return nil, fmt.Sprintf("kind: %s has no such kind: check its spelling", kind.Group)
	case kind.Kind == "" && kind.Group == promv1.SchemeGroupVersion.Group:
		return nil, "kind: is required"
	}
	return nil, ""
}

// decode returns nil for the kinds that no agent selects.
func decode(o *Object) (into any, err error) {
	kind := o.GetKind()
	if _, isMonitor := hierarchy.KindNamed(kind); isMonitor {
		into = &hierarchy.Monitor{}
	} else if kind == v1alpha1.GrafanaAgentKind {
		into = &v1alpha1.GrafanaAgent{}
	} else if side := slices.IndexFunc(hierarchy.Sides, func(side hierarchy.Side) bool { return side.InstanceKind() == kind }); side >= 0 {
		into = hierarchy.Sides[side].NewInstance()
	} else {
		return nil, nil
	}
	return into, o.Decode(into)
}

func (c *Cluster) add(o *Object, a admission) {
	if a.ours {
		c.Ours++
	}
	if c.Findings.Add(Error, o, a.faults...); a.faults != nil {
		return
	}
	if !a.ours {
		if o.GetKind() == "" && o.Object["metadata"] != nil && o.Object["spec"] != nil {
			c.Findings.Add(Note, o, "this has no kind, so it was not checked: see to the spelling of apiVersion and kind")
		}
		c.addCore(o)
		return
	}
	c.origins[o.GetUID()] = o
	c.addNamespace(a.namespace, nil)
	into := &c.Resources
	if latest := c.latest[a.identity]; latest != o {
		into = &c.Replaced
		c.Findings.Add(Note, o, fmt.Sprintf("metadata.name: is used again at %s:%d, which replaces this one if both are applied", latest.File, latest.Line()))
	}
	switch decoded := a.decoded.(type) {
	case *v1alpha1.GrafanaAgent:
		into.Agents = append(into.Agents, decoded)
	case *hierarchy.Monitor:
		into.Objects.Monitors[decoded.Kind] = append(into.Objects.Monitors[decoded.Kind], decoded)
	case v1alpha1.Selectable:
		into.Objects.Instances = append(into.Objects.Instances, decoded)
	}
}

// addCore takes what our kinds refer to. One whose values are not those that the cluster will hold counts as outside
// the input: it is encrypted with SOPS, does not decode, or is a token that Kubernetes fills in.
func (c *Cluster) addCore(o *Object) {
	if o.GetAPIVersion() != corev1.SchemeGroupVersion.String() || o.Object["sops"] != nil && o.GetKind() != "Namespace" {
		return
	}
	ref := translate.Ref{Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}
	switch ref.Kind {
	case "Namespace":
		c.addNamespace(ref.Name, o.GetLabels())
	case translate.SecretKind:
		if secret := new(corev1.Secret); o.Decode(secret) == nil && secret.Type != corev1.SecretTypeServiceAccountToken {
			c.sources[ref] = translate.FromSecret(secret)
		}
	case translate.ConfigMapKind:
		if configMap := new(corev1.ConfigMap); o.Decode(configMap) == nil {
			c.sources[ref] = translate.FromConfigMap(configMap)
		}
	}
}

func (c *Cluster) addNamespace(name string, set labels.Set) {
	if known := c.Objects.NamespaceLabels[name]; known == nil || set != nil {
		c.Objects.NamespaceLabels[name] = labels.Merge(set, labels.Set{corev1.LabelMetadataName: name})
	}
}

// Origin returns the manifest of the object that has a made-up UID, or nil.
func (c *Cluster) Origin(uid types.UID) *Object { return c.origins[uid] }

// Find returns the object of any kind that would be in the cluster, or nil.
func (c *Cluster) Find(kind schema.GroupKind, namespace, name string) *Object {
	return c.latest[identity{kind, namespace, name}]
}

// OfKind returns the objects of any kind that would be in the cluster, in the order read.
func (c *Cluster) OfKind(kind schema.GroupKind) (objects []*Object) {
	for _, o := range c.All {
		if o.GetKind() == kind.Kind && c.Find(kind, o.GetNamespace(), o.GetName()) == o {
			objects = append(objects, o)
		}
	}
	return objects
}

// Lookup takes what is outside the input on trust.
func (c *Cluster) Lookup(ref translate.Ref) translate.Source {
	if source, ok := c.sources[ref]; ok {
		return source
	}
	return translate.Source{Unknown: true}
}

// MaySelectFrom assumes that the cluster grants it.
func (*Cluster) MaySelectFrom(string) bool { return true }

// Published is empty, as nothing runs.
func (*Cluster) Published() translate.Published { return translate.Unpublished{} }
