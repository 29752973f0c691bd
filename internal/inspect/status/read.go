package status

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	v := &view{agents: agents.Items}
	for i := range v.agents {
		known = append(known, v.agents[i].Namespace)
	}

	var seen *cluster.Hierarchy
	var remotes cluster.Listing[gleanerv1alpha1.RemoteCluster]
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		seen, err = c.Hierarchy(ctx, false, known...)
		return err
	})
	group.Go(func() (err error) {
		remotes, err = cluster.Visible[gleanerv1alpha1.RemoteCluster](ctx, c, cluster.RemoteClusters, cluster.Query{Namespace: options.Namespace}, known...)
		return err
	})
	group.Go(func() (err error) {
		v.pods, v.podsRefused, err = pods.List(ctx, collectors.Scope{Fallback: known})
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	v.Objects, v.remotes = seen.Objects, remotes.Items
	ofParents := describeGaps(append(seen.InstanceGaps, agents.Gaps, seen.NamespaceGaps))
	v.gaps, v.parentsHidden = slices.Concat(ofParents, describeGaps(append(seen.MonitorGaps, remotes.Gaps))), len(ofParents) > 0
	return v, nil
}

// describeGaps has a line for each listing that lacks something. A kind that the cluster does not have lacks nothing.
func describeGaps(byListing [][]cluster.Gap) (lines []string) {
	for _, gaps := range byListing {
		if len(gaps) == 0 || gaps[0].NoCRD {
			continue
		}
		var others []string
		for _, gap := range gaps[1:] {
			others = append(others, gap.Namespace)
		}
		line := gaps[0].Error()
		if len(others) > 0 {
			line += ", nor in " + strings.Join(others, ", ")
		}
		lines = append(lines, line)
	}
	return lines
}

func (v *view) podsHidden(namespace string) bool { return slices.Contains(v.podsRefused, namespace) }
