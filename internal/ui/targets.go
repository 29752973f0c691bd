package ui

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/inspect/targets"
	"gleaner.dev/gleaner/internal/inspect/top"
)

const (
	// pageSize is also in assets/js/parts.js.
	pageSize = 50
	topRows  = 15
)

// targets answers with one page. One past the end, as after targets have gone, is the last.
func (s *server) targets(r *http.Request) (*targets.Result, error) {
	values := r.URL.Query()
	page, err := strconv.ParseUint(cmp.Or(values.Get("page"), "1"), 10, 24)
	if err != nil || page == 0 {
		return nil, badRequest{fmt.Errorf("page is %.50q: use a number from 1", values.Get("page"))}
	}
	query, scope, err := s.queryOf(values, "page")
	if err != nil {
		return nil, err
	}
	query.Limit = int(page) * pageSize
	result, err := targets.List(r.Context(), s.Collectors, targets.Options{Query: query, Scope: scope})
	if err != nil {
		return nil, err
	}
	result.Targets = result.Targets[max(0, len(result.Targets)-1)/pageSize*pageSize:]
	return result, nil
}

// target answers with the targets of a job at one address, and their labels before relabelling.
func (s *server) target(r *http.Request) (*targets.Result, error) {
	values := r.URL.Query()
	query, scope, err := s.queryOf(values, "agent", "instance", "url")
	if err != nil {
		return nil, err
	}
	// The start of the address spares the collectors a job's other targets.
	query.Text, query.Discovered = fmt.Sprintf("%.250s", values.Get("url")), true
	result, err := targets.List(r.Context(), s.Collectors, targets.Options{Query: query, Scope: scope})
	if err != nil {
		return nil, err
	}
	result.Targets = slices.DeleteFunc(result.Targets, func(t targets.Target) bool {
		return t.Agent != values.Get("agent") || t.Instance != values.Get("instance") || t.Job != query.Job || t.URL != values.Get("url")
	})
	return result, nil
}

func (s *server) top(r *http.Request) (*top.Result, error) {
	query, scope, err := s.queryOf(r.URL.Query())
	if err != nil {
		return nil, err
	}
	query.Limit = topRows
	return top.Measure(r.Context(), s.Collectors, top.Options{Query: query, Scope: scope})
}

// queryOf reads a collectors' query from all parameters but the caller's own. With logs, it is for the log shippers.
func (s *server) queryOf(values url.Values, own ...string) (collectorapi.Query, collectors.Scope, error) {
	scope := collectors.Scope{Fallback: []string{s.Namespace, s.Fallback}, Roles: []collectors.Role{collectors.Metrics, collectors.Integration}}
	if values.Has("logs") {
		scope.Roles = []collectors.Role{collectors.Logs}
	}
	rest := url.Values{}
	for name, value := range values {
		if name != "logs" && name != "fresh" && !slices.Contains(own, name) {
			rest[name] = value
		}
	}
	query, err := collectorapi.ParseQuery(rest)
	if err == nil {
		_, err = query.Filter()
	}
	if err != nil {
		return query, scope, badRequest{err}
	}
	// An agent of this namespace has monitors in others, and those can be opened.
	if query.Job == "" {
		query.Namespace = cmp.Or(query.Namespace, s.Namespace)
	}
	return query, scope, nil
}
