package sidecar

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

const (
	prefix = "/integrations/"
	// indexParam picks a target by its place in the list, as its own parameters may hold a credential.
	indexParam = "index"
)

// AddRoutes adds the Grafana Agent's pages for integrations.
func (s *Sidecar) AddRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET "+prefix, s.serveMetrics)
	mux.HandleFunc("GET /agent/api/v1/metrics/integrations/sd", s.serveDiscovery)
}

// served returns an exporter without targets if there is none to serve.
func (s *Sidecar) served() *metricsplan.Exporter {
	if exporter := s.exporter.Load(); exporter != nil && exporter.Served {
		return exporter
	}
	return &metricsplan.Exporter{}
}

// find returns the target that a request asks for. Its query only ever picks among them.
func find(exporter *metricsplan.Exporter, asked *url.URL) (metricsplan.ExporterTarget, bool) {
	query := withoutEmpty(asked.Query())
	for i, target := range exporter.Targets {
		// The Grafana Agent added the instance where it ran several integrations of one name.
		paths := []string{path.Join(prefix, exporter.Name, "metrics"), path.Join(prefix, exporter.Name, target.Labels[metricsplan.InstanceMetaLabel], "metrics")}
		picked := query == "" && len(exporter.Targets) == 1 || query == withoutEmpty(target.Params) || query == indexParam+"="+strconv.Itoa(i)
		if picked && slices.Contains(paths, asked.Path) {
			return target, true
		}
	}
	return metricsplan.ExporterTarget{}, false
}

func withoutEmpty(params url.Values) string {
	params = maps.Clone(params)
	maps.DeleteFunc(params, func(_ string, values []string) bool { return strings.Join(values, "") == "" })
	return params.Encode()
}

func (s *Sidecar) serveMetrics(w http.ResponseWriter, r *http.Request) {
	exporter := s.served()
	target, found := find(exporter, r.URL)
	if !found {
		http.Error(w, "This pod serves no such target: /agent/api/v1/metrics/integrations/sd lists those that it does.", http.StatusNotFound)
		return
	}
	if err := s.passOn(w, r, exporter, target); err != nil {
		http.Error(w, "The exporter gave no metrics: "+err.Error(), http.StatusBadGateway)
	}
}

// serveDiscovery answers Prometheus's HTTP discovery.
func (s *Sidecar) serveDiscovery(w http.ResponseWriter, r *http.Request) {
	exporter, groups := s.served(), []metricsplan.Static{}
	names, instance := r.URL.Query().Get("integrations"), r.URL.Query().Get("instance")
	for i, target := range exporter.Targets {
		if names != "" && !slices.Contains(strings.Split(names, ","), exporter.Name) || instance != "" && instance != target.Labels[metricsplan.InstanceMetaLabel] {
			continue
		}
		labels := map[string]string{model.MetricsPathLabel: path.Join(prefix, exporter.Name, "metrics")}
		maps.Copy(labels, target.Labels)
		if len(exporter.Targets) > 1 {
			labels[model.ParamLabelPrefix+indexParam] = strconv.Itoa(i)
		}
		groups = append(groups, metricsplan.Static{Targets: []string{r.Host}, Labels: labels})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(groups) // Fails only if the client has gone.
}
