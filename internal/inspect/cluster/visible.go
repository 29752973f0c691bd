package cluster

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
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
