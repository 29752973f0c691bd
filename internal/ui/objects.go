package ui

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/explain"
)

const (
	maxFound = 10
	maxWords = 8
)

func (s *server) explain(r *http.Request) (*explain.Result, error) {
	query := r.URL.Query()
	object := explain.Object{Kind: query.Get("kind"), Namespace: query.Get("namespace"), Name: query.Get("name")}
	if _, err := explain.KindNamed(object.Kind); err != nil {
		return nil, badRequest{err}
	}
	return explain.Explain(r.Context(), s.Cluster, object)
}

// names are objects that can be explained.
type names struct {
	Objects []explain.Object `json:"objects"`
	// Total counts those that Objects has no room for, too.
	Total int `json:"total"`
	// Partial is set if the user may not list some kind.
	Partial bool `json:"partial,omitempty"`
}

func (s *server) objects(r *http.Request) (*names, error) {
	all, err := s.names.get(r)
	if err != nil {
		return nil, err
	}
	return all.find(r.URL.Query().Get("q")), nil
}

func (s *server) readNames(ctx context.Context) (*names, error) {
	listings := make([]cluster.Listing[cluster.Metadata], len(explain.Kinds))
	group, ctx := errgroup.WithContext(ctx)
	for i, kind := range explain.Kinds {
		group.Go(func() (err error) {
			listings[i], err = cluster.Visible[cluster.Metadata](ctx, s.Cluster, kind, cluster.Query{Namespace: s.Namespace}, s.Fallback)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	all := &names{}
	for i, listing := range listings {
		all.Partial = all.Partial || !listing.Whole()
		for _, item := range listing.Items {
			all.Objects = append(all.Objects, explain.Object{Kind: explain.Kinds[i].Name, Namespace: item.Namespace, Name: item.Name})
		}
	}
	return all, nil
}

// find takes words of the kind, namespace or name, and so kubectl's KIND/NAME. What matches in full comes first.
func (n *names) find(text string) *names {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(text, "/", " ")))
	words = words[:min(len(words), maxWords)]
	kinds := make([]string, len(words))
	for i, word := range words {
		kind, _ := cluster.KindNamed(word)
		kinds[i] = kind.Name
	}
	found, byScore := &names{Objects: []explain.Object{}, Partial: n.Partial}, make([][]explain.Object, 2*len(words)+1)
	for _, object := range n.Objects {
		if score, matches := scoreOf(object, words, kinds); matches {
			byScore[score] = append(byScore[score], object)
			found.Total++
		}
	}
	for _, objects := range slices.Backward(byScore) {
		found.Objects = append(found.Objects, objects[:min(len(objects), maxFound-len(found.Objects))]...)
	}
	return found
}

func scoreOf(object explain.Object, words, kinds []string) (score int, matches bool) {
	for i, word := range words {
		switch {
		case word == object.Name || kinds[i] == object.Kind:
			score += 2
		case word == object.Namespace:
			score++
		case !strings.Contains(object.Name, word) && !strings.Contains(object.Namespace, word) && !strings.Contains(strings.ToLower(object.Kind), word):
			return 0, false
		}
	}
	return score, true
}
