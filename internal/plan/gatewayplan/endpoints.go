package gatewayplan

import (
	"net/http"
	"slices"
	"strings"
)

// Endpoints are paths, and the methods that pass on them.
type Endpoints struct {
	// Needs is the field of Allow that lets them pass, or empty for reads.
	Needs   string
	Methods []string
	// Paths are patterns, in which * is any one segment.
	Paths []string
	// Below makes a final * stand for all that is below.
	Below bool
}

// The names of Allow's fields.
const (
	silences = "silences"
	write    = "write"
	admin    = "admin"
)

var (
	get       = []string{http.MethodGet, http.MethodHead}
	post      = []string{http.MethodPost}
	getOrPost = slices.Concat(get, post)
	changes   = []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
)

// Reads are named one by one, so that nothing which a later release adds passes unseen. Those that show
// credentials are left out: Prometheus's configuration, whose headers and params are not masked, and
// what is below a Grafana dashboard, such as the token of its public link.
var endpointsOfKind = map[Kind][]Endpoints{
	Prometheus: {
		{Methods: getOrPost, Paths: under("/api/v1/",
			"query", "query_range", "query_exemplars", "query_cost", "query_range_cost", "format_query", "parse_query",
			"series", "labels", "search/metric_names", "search/label_names", "search/label_values")},
		{Methods: get, Paths: under("/api/v1/",
			"label/*/values", "metadata", "rules", "alerts", "alertmanagers", "notifications", "features", "openapi.yaml",
			"targets", "targets/metadata", "targets/relabel_steps", "scrape_pools",
			"status/buildinfo", "status/flags", "status/runtimeinfo", "status/self_metrics",
			"status/tsdb", "status/tsdb/blocks", "status/walreplay")},
		{Methods: post, Paths: []string{"/api/v1/read"}},
		{Methods: get, Paths: []string{"/federate", "/metrics", "/version", "/-/healthy", "/-/ready"}},
		{Needs: write, Methods: post, Paths: []string{"/api/v1/write", "/api/v1/otlp/v1/metrics"}},
		{Needs: admin, Methods: []string{http.MethodPost, http.MethodPut}, Paths: append(
			under("/api/v1/admin/tsdb/", "snapshot", "delete_series", "clean_tombstones"), "/-/reload", "/-/quit")},
		{Needs: admin, Methods: getOrPost, Paths: []string{"/debug/pprof/*"}, Below: true},
	},
	Alertmanager: {
		{Methods: get, Paths: under("/api/v2/", "status", "receivers", "alerts", "alerts/groups", "silences", "silence/*")},
		{Methods: get, Paths: []string{"/metrics", "/-/healthy", "/-/ready"}},
		{Needs: silences, Methods: post, Paths: []string{"/api/v2/silences"}},
		{Needs: silences, Methods: []string{http.MethodDelete}, Paths: []string{"/api/v2/silence/*"}},
		{Needs: write, Methods: post, Paths: []string{"/api/v2/alerts"}},
		{Needs: admin, Methods: post, Paths: []string{"/-/reload"}},
		{Needs: admin, Methods: getOrPost, Paths: []string{"/debug/pprof/*"}, Below: true},
	},
	Grafana: {
		{Methods: get, Paths: under("/api/",
			"health", "search", "dashboards/home", "dashboards/tags", "dashboards/uid/*", "folders", "folders/*", "annotations", "annotations/*")},
		{Methods: get, Paths: []string{"/metrics"}},
		// A query to an SQL data source can be any statement.
		{Needs: write, Methods: post, Paths: under("/api/", "ds/query", "dashboards/db", "folders", "annotations")},
		{Needs: write, Methods: []string{http.MethodDelete}, Paths: []string{"/api/dashboards/uid/*"}},
		{Needs: write, Methods: []string{http.MethodPut, http.MethodPatch, http.MethodDelete}, Paths: under("/api/", "folders/*", "annotations/*")},
	},
}

func under(prefix string, paths ...string) []string {
	for i := range paths {
		paths[i] = prefix + paths[i]
	}
	return paths
}

// Endpoints lists all that can pass, whether switched on or not. The first that matches a call decides.
// The Kind's come first, so that a queryPath such as /api/* opens nothing that needs a switch.
func (s Service) Endpoints() []Endpoints {
	own := []Endpoints{{Methods: get, Paths: s.ReadPaths, Below: true}, {Methods: getOrPost, Paths: s.QueryPaths, Below: true}}
	if s.Kind == Other {
		own = append(own, Endpoints{Needs: write, Methods: changes, Paths: slices.Concat(s.ReadPaths, s.QueryPaths), Below: true})
	}
	return slices.Concat(endpointsOfKind[s.Kind], own)
}

// Passes reports whether the endpoints are switched on.
func (a Allow) Passes(e Endpoints) bool {
	return e.Needs == "" || e.Needs == silences && a.Silences || e.Needs == write && a.Write || e.Needs == admin && a.Admin
}

// Match reports whether a call is among the endpoints. The path is decoded, and has no dot segment.
func (e Endpoints) Match(method, path string) bool {
	return slices.Contains(e.Methods, method) && slices.ContainsFunc(e.Paths, func(pattern string) bool { return e.matches(pattern, path) })
}

func (e Endpoints) matches(pattern, path string) bool {
	for {
		before, after, wild := strings.Cut(pattern, "*")
		if !wild {
			return pattern == path
		}
		rest, ok := strings.CutPrefix(path, before)
		if !ok || after == "" && e.Below {
			return ok
		}
		segment, _, _ := strings.Cut(rest, "/")
		if segment == "" {
			return false
		}
		pattern, path = after, rest[len(segment):]
	}
}

// Verbs are those on services/proxy that the calls which pass need.
func (s Service) Verbs() []string {
	var methods, verbs []string
	for _, e := range s.Endpoints() {
		if len(e.Paths) > 0 && s.Allow.Passes(e) {
			methods = append(methods, e.Methods...)
		}
	}
	for _, pair := range [][2]string{
		{http.MethodGet, "get"}, {http.MethodPost, "create"}, {http.MethodPut, "update"}, {http.MethodPatch, "patch"}, {http.MethodDelete, "delete"},
	} {
		if slices.Contains(methods, pair[0]) {
			verbs = append(verbs, pair[1])
		}
	}
	return verbs
}
