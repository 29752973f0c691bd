package cluster

import (
	"context"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
)

// Hierarchy is as much as the user may see of what agents select from.
type Hierarchy struct {
	hierarchy.Objects
	// InstanceGaps and MonitorGaps hold the Gaps of each kind's Listing.
	InstanceGaps, MonitorGaps [][]Gap
	NamespaceGaps             []Gap
}

// Hierarchy lists all instances, monitors and namespaces side by side, each as Visible does.
// Monitors have specs only if asked.
func (c *Client) Hierarchy(ctx context.Context, specs bool, otherwise ...string) (*Hierarchy, error) {
	h := &Hierarchy{Objects: hierarchy.Objects{Monitors: map[string][]*hierarchy.Monitor{}}}
	instances := make([]Listing[v1alpha1.Selectable], len(hierarchy.Sides))
	monitors := make([]Listing[*hierarchy.Monitor], len(hierarchy.MonitorKinds))
	group, ctx := errgroup.WithContext(ctx)
	for i, side := range hierarchy.Sides {
		group.Go(func() (err error) {
			instances[i], err = c.Instances(ctx, side, Query{}, otherwise...)
			return err
		})
	}
	for i, kind := range hierarchy.MonitorKinds {
		group.Go(func() (err error) {
			monitors[i], err = c.monitors(ctx, kind.Name, specs, otherwise)
			return err
		})
	}
	group.Go(func() (err error) {
		h.NamespaceLabels, h.NamespaceGaps, err = c.NamespaceLabels(ctx, otherwise...)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, listing := range instances {
		h.Instances, h.InstanceGaps = append(h.Instances, listing.Items...), append(h.InstanceGaps, listing.Gaps)
	}
	for i, kind := range hierarchy.MonitorKinds {
		h.Monitors[kind.Name], h.MonitorGaps = monitors[i].Items, append(h.MonitorGaps, monitors[i].Gaps)
	}
	return h, nil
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

// monitors lists a kind of hierarchy.MonitorKinds, as Visible does. Without specs it fetches metadata
// alone, which is all that selection reads.
func (c *Client) monitors(ctx context.Context, kindName string, specs bool, otherwise []string) (Listing[*hierarchy.Monitor], error) {
	kind, _ := KindNamed(kindName)
	if specs {
		return Visible[*hierarchy.Monitor](ctx, c, kind, Query{}, otherwise...)
	}
	partial, err := Visible[Metadata](ctx, c, kind, Query{}, otherwise...)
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
