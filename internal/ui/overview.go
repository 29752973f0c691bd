package ui

import (
	"context"
	"net/http"
	"time"

	"gleaner.dev/gleaner/internal/inspect/explain"
	"gleaner.dev/gleaner/internal/inspect/status"
	"gleaner.dev/gleaner/internal/version"
)

// session is what stays the same while the page is served.
type session struct {
	Context   string `json:"context"`
	Namespace string `json:"namespace,omitempty"`
	Version   string `json:"version"`
	// Kinds are those that can be explained.
	Kinds []string `json:"kinds"`
}

func (s *server) session(*http.Request) (session, error) {
	result := session{Context: s.Context, Namespace: s.Namespace, Version: version.Version}
	for _, kind := range explain.Kinds {
		result.Kinds = append(result.Kinds, kind.Name)
	}
	return result, nil
}

// overview is what gleaner status says, with the backlog that earlier ones showed.
type overview struct {
	*status.Report
	Backlog backlog `json:"backlog"`
}

func (s *server) overview(r *http.Request) (*overview, error) { return s.overviews.get(r) }

func (s *server) readOverview(ctx context.Context) (*overview, error) {
	report, err := status.Build(ctx, s.Cluster, s.Collectors, status.Options{Namespace: s.Namespace, Fallback: s.Fallback})
	if err != nil {
		return nil, err
	}
	s.backlog.record(time.Now(), report)
	return &overview{Report: report, Backlog: s.backlog.chart()}, nil
}
