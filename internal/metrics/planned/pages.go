package planned

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	common "github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	"go.yaml.in/yaml/v2"

	"gleaner.dev/gleaner/internal/dial"
)

const masked = "<secret>"

// Problems are the units that cannot run and the resources that cannot be watched.
func (s *Source) Problems() []string {
	current := s.current.Load()
	problems := append([]string{}, current.failures...)
	if current.hub != nil {
		for _, p := range current.hub.Problems() {
			problems = append(problems, p.String())
		}
	}
	return problems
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
	destination.Headers = maskValues(destination.Headers, masked)
	destination.URL = &common.URL{URL: maskURL(destination.URL.URL)}
	destination.HTTPClientConfig = maskHTTP(destination.HTTPClientConfig)
	return &destination
}

func maskJob(job config.ScrapeConfig) *config.ScrapeConfig {
	job.Params, job.ServiceDiscoveryConfigs = maskValues(job.Params, []string{masked}), nil
	job.HTTPClientConfig = maskHTTP(job.HTTPClientConfig)
	job.RelabelConfigs = slices.Clone(job.RelabelConfigs)
	for i, rule := range job.RelabelConfigs {
		// These labels reach no series, and can carry a token into the URL.
		hidden := strings.HasPrefix(rule.TargetLabel, model.ParamLabelPrefix) || strings.HasPrefix(rule.TargetLabel, "__tmp")
		if hidden && rule.Replacement != relabel.DefaultRelabelConfig.Replacement {
			job.RelabelConfigs[i] = new(*rule)
			job.RelabelConfigs[i].Replacement = masked
		}
	}
	return &job
}

func maskHTTP(client common.HTTPClientConfig) common.HTTPClientConfig {
	client.ProxyURL.URL = maskURL(client.ProxyURL.URL)
	if client.HTTPHeaders != nil {
		client.HTTPHeaders = &common.Headers{Headers: maskValues(client.HTTPHeaders.Headers, common.Header{Values: []string{masked}})}
	}
	if client.OAuth2 != nil {
		oauth := *client.OAuth2
		oauth.TokenURL, oauth.ProxyURL.URL = dial.RedactText(oauth.TokenURL), maskURL(oauth.ProxyURL.URL)
		oauth.EndpointParams, oauth.Claims = maskValues(oauth.EndpointParams, masked), maskValues(oauth.Claims, any(masked))
		client.OAuth2 = &oauth
	}
	return client
}

func maskURL(u *url.URL) *url.URL {
	if u == nil {
		return nil
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
}

// maskValues returns a copy, as the running configuration shares the map.
func maskValues[Map ~map[string]Value, Value any](from Map, mask Value) Map {
	to := make(Map, len(from))
	for name := range from {
		to[name] = mask
	}
	return to
}
