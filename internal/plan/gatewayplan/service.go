package gatewayplan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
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
	// Write sends samples or alerts, or changes dashboards and annotations. For Other it is any method on the listed paths.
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
	// ReadPaths pass GET and HEAD, beside those of the Kind. A * is any one segment, and at the end all that is below.
	ReadPaths []string `json:"readPaths,omitempty"`
	// QueryPaths are ReadPaths that pass POST too. Neither opens a call for which the Kind needs a switch.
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

// plainSegment has more than dots in it.
const plainSegment = `/\.*[-\w~:@][-\w~:@.]*`

var (
	dnsLabel    = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
	plainPath   = regexp.MustCompile(`^(` + plainSegment + `)*$`)
	pathPattern = regexp.MustCompile(`^(` + plainSegment + `|/\*)*/?$`)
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
		if path == "" || !pathPattern.MatchString(path) {
			errs = append(errs, fmt.Errorf("path %q must be like /metrics, /label/*/values or /api/*", path))
		}
	}
	if s.Kind == Other && len(paths) == 0 {
		errs = append(errs, errors.New("nothing of kind Other passes unless it is listed: give readPaths, or /* for all"))
	}
	return errors.Join(errs...)
}
