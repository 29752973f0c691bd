package remotecluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
	"gleaner.dev/gleaner/internal/workload"
)

// gatewayLabel holds the namespace of the gateway for which an object is kept.
const gatewayLabel = "gleaner.dev/gateway-namespace"

// gateway keeps the gateway's plan. The plan is also where tokens outlast a restart of the operator.
type gateway struct {
	loop
	options *Options
	home    client.Client
	build   *workload.PlanObjects
	// secrets holds the watched metadata of those in the gateway's namespace.
	secrets cache.Store
	// pass is nil until the callers' tokens are read, and while none of them is usable.
	pass atomic.Pointer[callerPass]
	// tried is closed after the first attempt to read them, so that a restart reports no false failure.
	tried     chan struct{}
	triedOnce sync.Once

	mu      sync.Mutex
	applier *kube.Applier
	// wanted is nil until the stored plan is read. It differs from written after a failed write.
	wanted, written *plan.Edition
	// checked means that all of written, with its key and Role, was seen in place.
	checked bool
}

func newGateway(o *Options, home client.Client) *gateway {
	g := &gateway{
		loop: newLoop(), options: o, home: home, applier: o.applier(home), tried: make(chan struct{}),
		secrets: cache.NewStore(cache.MetaNamespaceKeyFunc),
	}
	g.build = workload.NewPlanObjects(o.gateway.Name, g.meta)
	return g
}

func (o *Options) applier(home client.Client) *kube.Applier {
	return &kube.Applier{Client: home, Live: home, MayAdopt: func(live client.Object) error {
		if !o.keepsForGateway(live) {
			return errors.New("it is someone else's, and is left alone: delete it, or give the gateway another name")
		}
		return nil
	}}
}

// keepsForGateway goes by the label or, where someone has taken that off, by who wrote the object.
func (o *Options) keepsForGateway(object client.Object) bool {
	if namespace, ok := object.GetLabels()[gatewayLabel]; ok {
		return namespace == o.gateway.Namespace
	}
	return len(object.GetOwnerReferences()) == 0 &&
		slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == kube.FieldManager })
}

// metaOf is that of an object which is kept for the gateway.
func (o *Options) metaOf(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: namespace, Name: name,
		Labels: labels.Merge(o.Labels, labels.Set{managedByLabel: managedBy, gatewayLabel: o.gateway.Namespace}),
	}
}

func refOf(key types.NamespacedName) gatewayplan.Ref {
	return gatewayplan.Ref{Namespace: key.Namespace, Name: key.Name}
}

func (o *Options) urlOf(cluster types.NamespacedName, service string) string {
	return o.gatewayURL + refOf(cluster).Path(service)
}

// clusters lists those that have a route.
func (g *gateway) clusters() (keys []types.NamespacedName) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.wanted == nil {
		return nil
	}
	for unit := range g.wanted.Units() {
		if ref, isCluster := gatewayplan.RefOf(unit); isCluster {
			keys = append(keys, types.NamespacedName(ref))
		}
	}
	return keys
}

// route returns a cluster's unit, or nil if it has none that this version can read.
func (g *gateway) route(ctx context.Context, key types.NamespacedName) (*gatewayplan.Cluster, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.load(ctx); err != nil {
		return nil, err
	}
	route, _ := plan.Decode[gatewayplan.Cluster](g.wanted.Unit(refOf(key).Unit()))
	return route, nil
}

// publish sets a cluster's route, or with nil removes it.
func (g *gateway) publish(ctx context.Context, key types.NamespacedName, route *gatewayplan.Cluster) error {
	if route == nil {
		return g.set(ctx, refOf(key).Unit(), nil)
	}
	unit, err := json.Marshal(route)
	if err := errors.Join(err, route.Validate(), plan.CheckSize(unit)); err != nil {
		return err
	}
	return g.set(ctx, refOf(key).Unit(), unit)
}

func (g *gateway) set(ctx context.Context, name string, unit json.RawMessage) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if err := g.load(ctx); err != nil {
		return err
	}
	if !bytes.Equal(g.wanted.Unit(name), unit) {
		g.wanted = g.wanted.With(plan.Units{name: unit})
	}
	if g.wanted == g.written {
		return nil
	}
	return g.write(ctx)
}

// maintain publishes who may call, and undoes any change to the plan's objects.
func (g *gateway) maintain(ctx context.Context) error {
	callersErr := g.keepCallers(ctx)
	g.triedOnce.Do(func() { close(g.tried) })
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.load(ctx); err != nil {
		return err
	}
	g.checked = false
	return errors.Join(callersErr, g.write(ctx))
}

func (g *gateway) load(ctx context.Context) error {
	if g.wanted != nil {
		return nil
	}
	stored, err := kube.LoadPlan(ctx, g.home, g.options.gateway.Namespace, g.build.Name(), nil)
	if err != nil {
		return err
	}
	g.wanted, g.written = stored, stored
	if !stored.Whole() {
		g.wanted = stored.With(nil)
	}
	return nil
}

// write stores the wanted edition. The Role covers the last layout too, until the index has switched.
func (g *gateway) write(ctx context.Context) error {
	before, now := g.written.Secrets(), g.wanted.Secrets()
	all := !g.checked || len(before) != len(now)
	g.checked = false
	var objects []client.Object
	if all {
		objects = []client.Object{
			g.build.KeySecret(g.wanted.Key()),
			g.build.Role(slices.Concat(before, now)),
			g.build.RoleBinding([]string{g.options.gateway.Name}),
		}
	}
	for i, secret := range now {
		if all || !bytes.Equal(secret.Sealed, before[i].Sealed) {
			objects = append(objects, g.build.Secret(secret))
		}
	}
	for _, object := range objects {
		if _, err := g.applier.Apply(ctx, kube.Change{Wanted: object, CachedVersion: g.versionOf(object)}); err != nil {
			return err
		}
	}
	for name := range namesOf(before).Difference(namesOf(now)) {
		if err := g.home.Delete(ctx, &corev1.Secret{ObjectMeta: g.meta(name)}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	g.written, g.checked = g.wanted, true
	return nil
}

// versionOf spares reading the whole plan back after each renewal. It is empty for what is not watched.
func (g *gateway) versionOf(object client.Object) string {
	if _, isSecret := object.(*corev1.Secret); isSecret {
		if seen, exists, _ := g.secrets.Get(object); exists {
			return seen.(client.Object).GetResourceVersion()
		}
	}
	return ""
}

func (g *gateway) meta(name string) metav1.ObjectMeta {
	return g.options.metaOf(g.options.gateway.Namespace, name)
}

func namesOf(secrets []plan.Secret) sets.Set[string] {
	names := sets.New[string]()
	for _, secret := range secrets {
		names.Insert(secret.Name)
	}
	return names
}
