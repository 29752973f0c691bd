// Package kube holds what controllers share: applying objects, conditions, Events and access reviews.
package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// FieldManager is the name under which Gleaner writes.
const FieldManager = "gleaner"

// hashAnnotation records what was last applied, which shows when a field is no longer wanted.
const hashAnnotation = "gleaner.dev/applied"

// oldOperator holds the field managers of the operator that Gleaner replaces.
var oldOperator = sets.New("grafana-agent-operator", "agent-operator")

// overruled are the field managers whose additions count as drift: that operator, and edits by
// hand. What other controllers and `kubectl rollout restart` add is left alone.
var overruled = oldOperator.Union(sets.New("kubectl-edit", "kubectl-patch", "kubectl-set", "kubectl-replace", "kubectl-client-side-apply"))

// ErrContested stops two operators from restarting the same pods without end.
var ErrContested = errors.New("the Grafana Agent Operator has changed it back, so it is left alone: stop that operator, then restart Gleaner's")

// ErrRival is returned once a second Gleaner has overwritten one object rivalWrites times within
// rivalWindow. A restored backup does that once.
var ErrRival = errors.New("another operator keeps overwriting it, so this one leaves the agent to that one until it restarts: " +
	"run one Gleaner, or part them with -namespace or -agent-selector")

const (
	rivalWrites = 3
	rivalWindow = time.Minute
)

// Applier keeps objects as they are wanted, by server-side apply. It writes only what differs, and
// reads only what changed since it last looked. It is not safe for concurrent use.
type Applier struct {
	// Client writes, and Live reads past any cache.
	Client client.Client
	Live   client.Reader
	// MayAdopt says whether an existing object is the caller's to change.
	MayAdopt func(live client.Object) error
	// HasOldPods, if set, recognises a workload of the old operator's. Whoever wrote its containers is
	// overruled, as that operator's program may have had another name, or a backup been restored.
	HasOldPods func(live client.Object) bool

	settled map[objectID]settled
	writes  map[objectID]*lastWrite
}

type lastWrite struct {
	hash      string
	confirmed bool
	// overwritten holds when the object was recently found as someone else had applied it.
	overwritten []time.Time
}

type objectID struct {
	kind reflect.Type
	key  client.ObjectKey
}

// settled is a version of an object that is known to match what was wanted.
type settled struct {
	wanted  client.Object
	version string
	applied Applied
}

// Applied identifies an object's state after a change, which a cache may not show yet.
type Applied struct {
	UID        types.UID
	Generation int64
}

// SeenIn reports whether a cached object is that object, at that generation or a later one.
func (a Applied) SeenIn(cached metav1.Object) bool {
	return cached.GetUID() == a.UID && cached.GetGeneration() >= a.Generation
}

// Change is one object to apply.
type Change struct {
	// Wanted is kept by the Applier and must not be modified afterwards.
	Wanted client.Object
	// CachedVersion is the object's resource version in the caller's cache, or "" if it is not there.
	CachedVersion string
	// BeforeUpdate may stop a change to an existing object.
	BeforeUpdate func(live client.Object) error
}

// Apply makes the change if it is needed.
func (a *Applier) Apply(ctx context.Context, change Change) (Applied, error) {
	id := idOf(change.Wanted)
	if known, ok := a.settled[id]; ok && reflect.DeepEqual(known.wanted, change.Wanted) {
		if order, err := resourceversion.CompareResourceVersion(change.CachedVersion, known.version); err == nil && order <= 0 {
			return known.applied, nil
		}
	}
	result, err := a.converge(ctx, change)
	if err != nil {
		return Applied{}, fmt.Errorf("%s %s: %w", id.kind.Name(), id.key.Name, err)
	}
	if a.settled == nil {
		a.settled = map[objectID]settled{}
	}
	applied := Applied{UID: result.GetUID(), Generation: result.GetGeneration()}
	a.settled[id] = settled{wanted: change.Wanted, version: result.GetResourceVersion(), applied: applied}
	return applied, nil
}

// Delete removes that very object, and not a later one of the same name.
func (a *Applier) Delete(ctx context.Context, object client.Object, dependents metav1.DeletionPropagation) error {
	for id := range a.settled {
		if id.key == client.ObjectKeyFromObject(object) {
			delete(a.settled, id)
			delete(a.writes, id)
		}
	}
	err := a.Client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}, client.PropagationPolicy(dependents))
	return client.IgnoreNotFound(err)
}

func idOf(object client.Object) objectID {
	return objectID{kind: reflect.TypeOf(object).Elem(), key: client.ObjectKeyFromObject(object)}
}

func (a *Applier) converge(ctx context.Context, change Change) (client.Object, error) {
	wanted, err := a.applyConfiguration(change.Wanted)
	if err != nil {
		return nil, err
	}
	live := reflect.New(idOf(change.Wanted).kind).Interface().(client.Object)
	switch err := a.Live.Get(ctx, client.ObjectKeyFromObject(wanted), live); {
	case apierrors.IsNotFound(err):
	case err != nil:
		return nil, err
	default:
		if same, err := a.prepareUpdate(ctx, change, wanted, live); err != nil || same {
			return live, err
		}
	}
	return wanted, a.write(ctx, idOf(change.Wanted), wanted)
}

func (a *Applier) write(ctx context.Context, id objectID, wanted *unstructured.Unstructured) error {
	if a.writes == nil {
		a.writes = map[objectID]*lastWrite{}
	}
	w := cmp.Or(a.writes[id], &lastWrite{})
	a.writes[id], w.hash = w, wanted.GetAnnotations()[hashAnnotation]
	err := a.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(wanted), client.FieldOwner(FieldManager), client.ForceOwnership)
	w.confirmed = err == nil
	return err
}

// prepareUpdate reports whether live already matches. If not, it takes over the fields of
// overruled managers, so that the apply which follows removes what they added.
func (a *Applier) prepareUpdate(ctx context.Context, change Change, wanted *unstructured.Unstructured, live client.Object) (bool, error) {
	if err := a.MayAdopt(live); err != nil {
		return false, err
	}
	if _, wasOurs := a.settled[idOf(change.Wanted)]; wasOurs && slices.ContainsFunc(live.GetManagedFields(), byOldOperator) {
		return false, ErrContested
	}
	takeOver, err := csaupgrade.UpgradeManagedFieldsPatch(live, a.overruledIn(live), FieldManager)
	if err != nil {
		return false, err
	}
	if same, err := matches(live, wanted); err != nil || same && takeOver == nil {
		return same, err
	}
	if a.hasRival(idOf(change.Wanted), live) {
		return false, ErrRival
	}
	if change.BeforeUpdate != nil {
		if err := change.BeforeUpdate(live); err != nil {
			return false, err
		}
	}
	if takeOver == nil {
		return false, nil
	}
	return false, a.Client.Patch(ctx, live, client.RawPatch(types.JSONPatchType, takeOver), client.FieldOwner(FieldManager))
}

func (a *Applier) overruledIn(live client.Object) sets.Set[string] {
	if a.HasOldPods == nil || !a.HasOldPods(live) {
		return overruled
	}
	managers := overruled.Clone()
	for _, entry := range live.GetManagedFields() {
		if entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:containers"`)) {
			managers.Insert(entry.Manager)
		}
	}
	return managers
}

// hasRival looks for a version that this Applier did not write. It judges each write of its own
// once, so that neither a retry nor a write whose answer was lost counts.
func (a *Applier) hasRival(id objectID, live client.Object) bool {
	w, hash := a.writes[id], live.GetAnnotations()[hashAnnotation]
	if w == nil || !w.confirmed || hash == "" || hash == w.hash {
		return false
	}
	w.confirmed = false
	w.overwritten = append(slices.DeleteFunc(w.overwritten, func(at time.Time) bool { return time.Since(at) > rivalWindow }), time.Now())
	return len(w.overwritten) >= rivalWrites
}

func byOldOperator(entry metav1.ManagedFieldsEntry) bool { return oldOperator.Has(entry.Manager) }

func (a *Applier) applyConfiguration(object client.Object) (*unstructured.Unstructured, error) {
	kind, err := a.Client.GroupVersionKindFor(object)
	if err != nil {
		return nil, err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	delete(fields, "status")
	encoded, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	wanted := &unstructured.Unstructured{Object: fields}
	wanted.SetGroupVersionKind(kind)
	wanted.SetAnnotations(labels.Merge(wanted.GetAnnotations(), labels.Set{hashAnnotation: strconv.FormatUint(xxhash.Sum64(encoded), 36)}))
	return wanted, nil
}
