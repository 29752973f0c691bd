package gatewayplan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Kind says which endpoints of a service pass.
type Kind string

// The kinds of service.
const (
	Prometheus   Kind = "Prometheus"
	Alertmanager Kind = "Alertmanager"
	Grafana      Kind = "Grafana"
	// Other passes only the service's ReadPaths.
	Other Kind = "Other"
)

// Allow switches on calls that are not reads.
type Allow struct {
	// Silences are created and expired in Alertmanager.
	Silences bool `json:"silences,omitempty"`
	// Write sends samples or alerts, or changes dashboards and annotations. For Other it is any method on the ReadPaths.
	Write bool `json:"write,omitempty"`
	// Admin deletes series, takes snapshots, reloads, quits and profiles.
	Admin bool `json:"admin,omitempty"`
}

// Service is a Service of the remote cluster, reached through its API server's proxy.
type Service struct {
	// Name is the service's part of the gateway's URLs.
	Name      string `json:"name"`
	Kind      Kind   `json:"kind"`
	Namespace string `json:"namespace"`
	Service   string `json:"service"`
	// Port is a port's name or number. Empty means the Service's unnamed port.
	Port string `json:"port,omitempty"`
	// HTTPS is for a service that serves TLS.
	HTTPS bool `json:"https,omitempty"`
	// PathPrefix is the program's route prefix, such as /prometheus. Callers leave it out.
	PathPrefix string `json:"pathPrefix,omitempty"`
	// ReadPaths pass GET and HEAD, beside those of the Kind. A final /* covers all that is below.
	ReadPaths []string `json:"readPaths,omitempty"`
	// QueryPaths are ReadPaths that pass POST too.
	QueryPaths []string `json:"queryPaths,omitempty"`
	Allow      Allow    `json:"allow,omitzero"`
}

// ProxyName is the service's name in the API server's URL, and so in a Role's resourceNames for services/proxy.
func (s Service) ProxyName() string {
	switch {
	case s.HTTPS:
		return "https:" + s.Service + ":" + s.Port
	case s.Port != "":
		return s.Service + ":" + s.Port
	default:
		return s.Service
	}
}

// Verbs are those on services/proxy that the calls which pass need.
func (s Service) Verbs() []string {
	switch {
	case s.Allow.Write && (s.Kind == Grafana || s.Kind == Other):
		return []string{"get", "create", "update", "patch", "delete"}
	case s.Kind == Prometheus && s.Allow.Admin:
		return []string{"get", "create", "update"}
	case s.Kind == Alertmanager && s.Allow.Silences:
		return []string{"get", "create", "delete"}
	case s.Kind == Prometheus, s.Kind == Grafana, len(s.QueryPaths) > 0, s.Kind == Alertmanager && s.Allow != Allow{}:
		return []string{"get", "create"}
	default:
		return []string{"get"}
	}
}

var (
	dnsLabel = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
	// Each segment has more than dots in it.
	plainPath = regexp.MustCompile(`^(/\.*[-\w~:@][-\w~:@.]*)*$`)
)

// Validate names the field that is wrong.
func (s Service) Validate() error {
	var errs []error
	for _, field := range [][2]string{{"name", s.Name}, {"namespace", s.Namespace}, {"service", s.Service}, {"port", s.Port}} {
		if name, value := field[0], field[1]; !dnsLabel.MatchString(value) && (name != "port" || value != "") {
			errs = append(errs, fmt.Errorf("%s %q must be at most 63 lower-case letters, digits and hyphens", name, value))
		}
	}
	if !slices.Contains([]Kind{Prometheus, Alertmanager, Grafana, Other}, s.Kind) {
		errs = append(errs, fmt.Errorf("kind %q must be Prometheus, Alertmanager, Grafana or Other", s.Kind))
	}
	if !plainPath.MatchString(s.PathPrefix) {
		errs = append(errs, fmt.Errorf("pathPrefix %q must be a plain path such as /prometheus, with no final slash", s.PathPrefix))
	}
	paths := slices.Concat(s.ReadPaths, s.QueryPaths)
	for _, path := range paths {
		if stem := strings.TrimSuffix(path, "/*"); path == "" || stem == path && !plainPath.MatchString(strings.TrimSuffix(path, "/")) || stem != path && !plainPath.MatchString(stem) {
			errs = append(errs, fmt.Errorf("path %q must be a plain path such as /metrics or /api/*", path))
		}
	}
	if s.Kind == Other && len(paths) == 0 {
		errs = append(errs, errors.New("nothing of kind Other passes unless it is listed: give readPaths, or /* for all"))
	}
	return errors.Join(errs...)
}
