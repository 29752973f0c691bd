package status

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	gleanerv1alpha1 "gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/collectors"
)

// view is as much of the cluster as the user may see.
type view struct {
	hierarchy.Objects
	agents  []v1alpha1.GrafanaAgent
	remotes []gleanerv1alpha1.RemoteCluster
	pods    []collectors.Pod
	// podsRefused is as collectors.Client.List gives it.
	podsRefused []string

	mu   sync.Mutex
	gaps []string
	// parentsHidden is set if something that the user cannot see may select what they can.
	parentsHidden bool
}

func read(ctx context.Context, c *cluster.Client, pods *collectors.Client, options Options) (*view, error) {
	known := []string{options.Namespace, options.Fallback}
	agents, err := cluster.Visible[v1alpha1.GrafanaAgent](ctx, c, cluster.Agents, cluster.Query{}, known...)
	if err != nil {
		return nil, err
	}
	if len(agents.Gaps) > 0 && agents.Gaps[0].NoCRD {
		return nil, fmt.Errorf("%w: install Gleaner, or choose another --context", agents.Gaps[0])
	}
	v := &view{agents: agents.Items, Objects: hierarchy.Objects{Monitors: map[string][]*hierarchy.Monitor{}}}
	v.keep(agents.Gaps, true, func() {})
	for i := range v.agents {
		known = append(known, v.agents[i].Namespace)
	}

	group, ctx := errgroup.WithContext(ctx)
	for _, side := range hierarchy.Sides {
		group.Go(func() error {
			found, err := c.Instances(ctx, side, cluster.Query{}, known...)
			v.keep(found.Gaps, true, func() { v.Instances = append(v.Instances, found.Items...) })
			return err
		})
	}
	for _, kind := range hierarchy.MonitorKinds {
		group.Go(func() error {
			found, err := c.Monitors(ctx, kind.Name, false, cluster.Query{}, known...)
			v.keep(found.Gaps, false, func() { v.Monitors[kind.Name] = found.Items })
			return err
		})
	}
	group.Go(func() error {
		labels, gaps, err := c.NamespaceLabels(ctx, slices.DeleteFunc(slices.Clone(known), func(name string) bool { return name == "" })...)
		v.keep(gaps, true, func() { v.NamespaceLabels = labels })
		return err
	})
	group.Go(func() error {
		found, err := cluster.Visible[gleanerv1alpha1.RemoteCluster](ctx, c, cluster.RemoteClusters, cluster.Query{Namespace: options.Namespace}, known...)
		v.keep(found.Gaps, false, func() { v.remotes = found.Items })
		return err
	})
	group.Go(func() (err error) {
		v.pods, v.podsRefused, err = pods.List(ctx, collectors.Scope{Fallback: known})
		return err
	})
	return v, group.Wait()
}

// keep stores a listing under the lock, and notes what it lacks. A kind that the cluster does not have lacks nothing.
func (v *view) keep(gaps []cluster.Gap, ofParents bool, store func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	store()
	if len(gaps) == 0 || gaps[0].NoCRD {
		return
	}
	var others []string
	for _, gap := range gaps[1:] {
		others = append(others, gap.Namespace)
	}
	text := gaps[0].Error()
	if len(others) > 0 {
		text += ", nor in " + strings.Join(others, ", ")
	}
	v.gaps, v.parentsHidden = append(v.gaps, text), v.parentsHidden || ofParents
}

func (v *view) podsHidden(namespace string) bool { return slices.Contains(v.podsRefused, namespace) }
