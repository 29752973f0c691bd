package explain

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/cluster"
)

// once reads each thing one time, however many chains need it.
func once[T any](q *inquiry, key string, read func() T) T {
	var zero T
	stored, _ := q.read.LoadOrStore(fmt.Sprintf("%T %s", zero, key), sync.OnceValue(read))
	return stored.(func() T)()
}

func (q *inquiry) check(err error) {
	if err != nil {
		q.fail(err)
	}
}

// list falls back from all namespaces to the subject's. Its items are in order, and shared.
func list[T any](q *inquiry, kind cluster.Kind, query cluster.Query) cluster.Listing[T] {
	return once(q, fmt.Sprint(kind.Name, query), func() cluster.Listing[T] {
		listing, err := cluster.Visible[T](q.ctx, q.cluster, kind, query, q.subject.Namespace)
		q.check(err)
		order := make([]*T, len(listing.Items))
		for i := range order {
			order[i] = &listing.Items[i]
		}
		slices.SortFunc(order, func(a, b *T) int { return compareNames(any(a).(named), any(b).(named)) })
		listing.Items = make([]T, len(order))
		for i, item := range order {
			listing.Items[i] = *item
		}
		return listing
	})
}

type named interface {
	GetNamespace() string
	GetName() string
}

func compareNames(a, b named) int {
	return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
}

// get returns neither if the object is absent.
func get[T any](q *inquiry, object Object) (*T, *cluster.Gap) {
	kind, _ := cluster.KindNamed(object.Kind)
	found, err := cluster.Get[T](q.ctx, q.cluster, kind, object.Namespace, object.Name)
	if gap, isGap := cluster.AsGap(err); isGap {
		return nil, &gap
	}
	if !apierrors.IsNotFound(err) {
		q.check(err)
	}
	return found, nil
}

func objectOf(kind string, object named) Object {
	return Object{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
}

func (o Object) key() string { return o.Namespace + "/" + o.Name }

func (q *inquiry) instances(side hierarchy.Side) cluster.Listing[v1alpha1.Selectable] {
	return once(q, side.InstanceKind(), func() cluster.Listing[v1alpha1.Selectable] {
		listing, err := q.cluster.Instances(q.ctx, side, cluster.Query{}, q.subject.Namespace)
		q.check(err)
		return listing
	})
}

// hierarchyFor can judge the objects of one namespace. The gap is set if the namespace's labels are hidden, and
// selectors then see only the one that every namespace has.
func (q *inquiry) hierarchyFor(namespace string) (hierarchy.Objects, *cluster.Gap) {
	type answer struct {
		labels labels.Set
		gap    *cluster.Gap
	}
	read := once(q, namespace, func() answer {
		found, gap := get[cluster.Metadata](q, Object{Kind: cluster.Namespaces.Name, Name: namespace})
		if found == nil {
			return answer{labels.Set{corev1.LabelMetadataName: namespace}, gap}
		}
		return answer{labels: found.Labels}
	})
	return hierarchy.Objects{NamespaceLabels: map[string]labels.Set{namespace: read.labels}}, read.gap
}

// currentWarning returns the operator's newest Event for one of the reasons, unless the object was edited since.
func (q *inquiry) currentWarning(on metav1.Object, reason string) *corev1.Event {
	edited := on.GetCreationTimestamp()
	for _, entry := range on.GetManagedFields() {
		if entry.Subresource == "" && entry.Time != nil && edited.Before(entry.Time) {
			edited = *entry.Time
		}
	}
	events := list[corev1.Event](q, cluster.Events, cluster.Query{Namespace: on.GetNamespace(), Fields: "involvedObject.uid=" + string(on.GetUID())})
	var newest *corev1.Event
	for i := range events.Items {
		if event := &events.Items[i]; event.Reason == reason && event.Source.Component == "gleaner-operator" && !event.LastTimestamp.Before(&edited) {
			newest, edited = event, event.LastTimestamp
		}
	}
	return newest
}

// each runs the function for all items side by side, and joins the results in order.
func each[In, Out any](items []In, do func(In) []Out) []Out {
	results := make([][]Out, len(items))
	var running sync.WaitGroup
	for i, item := range items {
		running.Go(func() { results[i] = do(item) })
	}
	running.Wait()
	return slices.Concat(results...)
}
