package planned

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	common "github.com/prometheus/common/config"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/model/labels"
	"go.yaml.in/yaml/v2"
)

const masked = "<secret>"

func (s *Source) problems() []string {
	current := s.current.Load()
	problems := append([]string{}, current.failures...)
	if current.hub != nil {
		for _, p := range current.hub.Problems() {
			problems = append(problems, fmt.Sprintf("cannot watch %s in %s: %s", p.Resource, cmp.Or(p.Namespace, "all namespaces"), p.Cause))
		}
	}
	return problems
}

// ServeProblems lists, as JSON, the units that cannot run and the resources that cannot be watched.
func (s *Source) ServeProblems(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(s.problems()) // Fails only if the client has gone.
}

type instancePage struct {
	Name           string                      `yaml:"name"`
	ExternalLabels labels.Labels               `yaml:"external_labels"`
	RemoteWrite    []*config.RemoteWriteConfig `yaml:"remote_write"`
	ScrapeConfigs  []*config.ScrapeConfig      `yaml:"scrape_configs"`
}

// ServeConfig shows each instance in Prometheus's terms, without its discovery settings.
func (s *Source) ServeConfig(w http.ResponseWriter, _ *http.Request) {
	var page []instancePage
	for _, instance := range s.current.Load().config.Instances {
		shown := instancePage{Name: instance.ID, ExternalLabels: instance.ExternalLabels}
		for _, destination := range instance.RemoteWrite {
			shown.RemoteWrite = append(shown.RemoteWrite, maskDestination(*destination))
		}
		for _, job := range instance.Jobs {
			shown.ScrapeConfigs = append(shown.ScrapeConfigs, maskJob(*job.Scrape))
		}
		page = append(page, shown)
	}
	text, err := yaml.Marshal(page)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = w.Write(text)
}

// The library masks what it knows for secret. Users also put credentials in headers and URLs.

func maskDestination(destination config.RemoteWriteConfig) *config.RemoteWriteConfig {
	headers := map[string]string{}
	for name := range destination.Headers {
		headers[name] = masked
	}
	destination.Headers = headers
	destination.URL = &common.URL{URL: &url.URL{Scheme: destination.URL.Scheme, Host: destination.URL.Host, Path: destination.URL.Path}}
	return &destination
}

func maskJob(job config.ScrapeConfig) *config.ScrapeConfig {
	params := url.Values{}
	for name := range job.Params {
		params.Set(name, masked)
	}
	job.Params, job.ServiceDiscoveryConfigs = params, nil
	return &job
}
