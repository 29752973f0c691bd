package cluster

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/workload"
)

// maxRequests is how many of one listing's requests are in flight.
const maxRequests = 16

// Listing is as much of a list as the user may see.
type Listing[T any] struct {
	Items []T
	// Gaps is empty if Items is all that was asked for. Otherwise it begins with the query's own.
	Gaps []Gap
}

// Whole reports whether no object is hidden. None is where the cluster lacks the kind.
func (l Listing[T]) Whole() bool { return len(l.Gaps) == 0 || l.Gaps[0].NoCRD }

// Visible is List with Gaps set apart from failures. If all namespaces together are forbidden, it
// lists in each of the given ones.
func Visible[T any](ctx context.Context, c *Client, kind Kind, query Query, otherwise ...string) (Listing[T], error) {
	items, err := List[T](ctx, c, kind, query)
	gap, isGap := AsGap(err)
	if !isGap {
		return Listing[T]{Items: items}, err
	}
	all := Listing[T]{Gaps: []Gap{gap}}
	if gap.NoCRD || query.Namespace != "" {
		return all, nil
	}
	otherwise = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(otherwise))), func(name string) bool { return name == "" })
	parts := make([]Listing[T], len(otherwise))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxRequests)
	for i, namespace := range otherwise {
		narrower := query
		narrower.Namespace = namespace
		group.Go(func() (err error) {
			parts[i], err = Visible[T](ctx, c, kind, narrower)
			return err
		})
	}
	err = group.Wait()
	for _, part := range parts {
		if len(part.Gaps) > 0 && part.Gaps[0].NoCRD { // Permission is checked first, so only now does this show.
			return part, err
		}
		all.Items, all.Gaps = append(all.Items, part.Items...), append(all.Gaps, part.Gaps...)
	}
	return all, err
}

// KindOf returns the kind of a side's instances.
func KindOf(side hierarchy.Side) Kind {
	return [...]Kind{MetricsInstances, LogsInstances, Integrations}[side]
}

// Instances lists a side's MetricsInstances, LogsInstances or Integrations, as Visible does.
func (c *Client) Instances(ctx context.Context, side hierarchy.Side, query Query, otherwise ...string) (Listing[v1alpha1.Selectable], error) {
	switch side {
	case hierarchy.Logs:
		return selectable[v1alpha1.LogsInstance](ctx, c, side, query, otherwise)
	case hierarchy.Integrations:
		return selectable[v1alpha1.Integration](ctx, c, side, query, otherwise)
	default:
		return selectable[v1alpha1.MetricsInstance](ctx, c, side, query, otherwise)
	}
}

func selectable[T any](ctx context.Context, c *Client, side hierarchy.Side, query Query, otherwise []string) (Listing[v1alpha1.Selectable], error) {
	typed, err := Visible[T](ctx, c, KindOf(side), query, otherwise...)
	listing := Listing[v1alpha1.Selectable]{Gaps: typed.Gaps}
	for i := range typed.Items {
		listing.Items = append(listing.Items, any(&typed.Items[i]).(v1alpha1.Selectable))
	}
	return listing, err
}

// Monitors lists a kind of hierarchy.MonitorKinds, as Visible does. Without specs it fetches metadata
// alone, which is all that selection reads.
func (c *Client) Monitors(ctx context.Context, kindName string, specs bool, query Query, otherwise ...string) (Listing[*hierarchy.Monitor], error) {
	kind, _ := KindNamed(kindName)
	if specs {
		return Visible[*hierarchy.Monitor](ctx, c, kind, query, otherwise...)
	}
	partial, err := Visible[Metadata](ctx, c, kind, query, otherwise...)
	listing := Listing[*hierarchy.Monitor]{Gaps: partial.Gaps}
	for i := range partial.Items {
		listing.Items = append(listing.Items, &hierarchy.Monitor{ObjectMeta: partial.Items[i].ObjectMeta})
	}
	return listing, err
}

// NamespaceLabels returns those of all namespaces or, if that is forbidden, of the given ones that may be read.
func (c *Client) NamespaceLabels(ctx context.Context, otherwise ...string) (map[string]labels.Set, []Gap, error) {
	listing, err := Visible[Metadata](ctx, c, Namespaces, Query{})
	if !listing.Whole() {
		for _, name := range otherwise {
			if one, err := Get[Metadata](ctx, c, Namespaces, "", name); err == nil {
				listing.Items = append(listing.Items, *one)
			}
		}
	}
	byName := make(map[string]labels.Set, len(listing.Items))
	for i := range listing.Items {
		byName[listing.Items[i].Name] = listing.Items[i].Labels
	}
	return byName, listing.Gaps, err
}

// CollectorPods lists an agent's pods on all sides, or with no name every agent's, as Visible does.
// Fields may narrow them, as to spec.nodeName.
func (c *Client) CollectorPods(ctx context.Context, namespace, agent, fields string, otherwise ...string) (Listing[corev1.Pod], error) {
	selector := workload.AgentLabel
	if agent != "" {
		selector += "=" + agent
	}
	return Visible[corev1.Pod](ctx, c, Pods, Query{Namespace: namespace, Labels: selector + "," + workload.TypeLabel, Fields: fields}, otherwise...)
}
