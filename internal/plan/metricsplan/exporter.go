package metricsplan

import (
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"github.com/prometheus/common/model"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// Exporter is the program in the collector's own pod that an Integration is about.
type Exporter struct {
	// Name is the Integration's spec.name.
	Name string `json:"name"`
	// Port is on loopback.
	Port    int32            `json:"port"`
	Targets []ExporterTarget `json:"targets"`
	// Drop and Renames leave the series that the Grafana Agent had, by name, whoever scrapes them.
	Drop    string            `json:"drop,omitempty"`
	Renames map[string]string `json:"renames,omitempty"`
	// Served offers the targets to other scrapers, on the collector's port.
	Served bool `json:"served,omitempty"`
	// DialsForTenant is set if a tenant chose the servers that it reports on.
	DialsForTenant bool    `json:"dialsForTenant,omitempty"`
	Relays         []Relay `json:"relays,omitempty"`
	// Autoscrape is nil if the collector does not scrape the targets itself.
	Autoscrape *Autoscrape `json:"autoscrape,omitempty"`
}

// ExporterTarget is one page of an exporter's metrics.
type ExporterTarget struct {
	Path   string     `json:"path"`
	Params url.Values `json:"params,omitempty"`
	// Labels may name the pod's variables, also in an untrusted unit: a tenant's own text is escaped.
	Labels map[string]string `json:"labels"`
}

// Relay carries the connections of a tenant's exporter to a host whose name could resolve anywhere.
type Relay struct {
	// Listen is the loopback address that the exporter takes the name for.
	Listen string `json:"listen"`
	To     string `json:"to"`
}

// Autoscrape is how an exporter is scraped.
type Autoscrape struct {
	// Instance is the namespace/name of the MetricsInstance that gets the samples.
	Instance string `json:"instance"`
	// Job has no targets.
	Job Job `json:"job"`
}

// InstanceMetaLabel holds a target's instance before extra_labels or rules could change it.
const InstanceMetaLabel = "__meta_agent_integration_instance"

// Address is where the exporter listens.
func (e *Exporter) Address() string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(int(e.Port))) }

// Expanded returns a copy whose labels have the values of the pod's variables.
func (e Exporter) Expanded(env commonplan.Env) *Exporter {
	e.Targets = slices.Clone(e.Targets)
	for i, target := range e.Targets {
		e.Targets[i].Labels = make(map[string]string, len(target.Labels))
		for name, value := range target.Labels {
			e.Targets[i].Labels[name] = env.Expand(value)
		}
	}
	return &e
}

// Jobs returns what scrapes the targets. They may dial loopback, so those of a tenant are held to
// the exporter's own pages.
func (e *Exporter) Jobs(trusted bool) (jobs []Job) {
	if e.Autoscrape == nil {
		return nil
	}
	// A label holds one value of a parameter, and a tenant's rules could change it.
	perJob := max(1, len(e.Targets))
	if !trusted || slices.ContainsFunc(e.Targets, ExporterTarget.repeatsAParam) {
		perJob = 1
	}
	metricRules := append(e.NameRules(), e.Autoscrape.Job.MetricRules...)
	for targets := range slices.Chunk(e.Targets, perJob) {
		job := e.Autoscrape.Job
		job.HTTP.FollowRedirects, job.MetricRules = new(false), slices.Clip(metricRules)
		if perJob < len(e.Targets) {
			job.Name = fmt.Sprintf("%s/%d", job.Name, len(jobs))
		}
		if perJob == 1 {
			job.Path, job.Params = targets[0].Path, targets[0].Params
		}
		for _, target := range targets {
			job.Sources.Static = append(job.Sources.Static, Static{Targets: []string{e.Address()}, Labels: target.staticLabels()})
		}
		if !trusted {
			job.TargetRules = slices.Concat(job.TargetRules, e.pins(&job))
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// NameRules are Drop and Renames as rules.
func (e *Exporter) NameRules() (rules []commonplan.Rule) {
	name := []string{model.MetricNameLabel}
	if e.Drop != "" {
		rules = append(rules, commonplan.Rule{Action: "drop", Source: name, Regex: e.Drop})
	}
	for _, from := range slices.Sorted(maps.Keys(e.Renames)) {
		rules = append(rules, commonplan.Rule{Source: name, Regex: regexp.QuoteMeta(from), Target: model.MetricNameLabel, Text: e.Renames[from]})
	}
	return rules
}

func (t ExporterTarget) repeatsAParam() bool {
	for _, values := range t.Params {
		if len(values) > 1 {
			return true
		}
	}
	return false
}

func (t ExporterTarget) staticLabels() map[string]string {
	labels := map[string]string{model.MetricsPathLabel: t.Path}
	for name := range t.Params {
		labels[model.ParamLabelPrefix+name] = t.Params.Get(name)
	}
	maps.Copy(labels, t.Labels)
	return labels
}

// pins undo whatever rules did to the labels that say what is fetched, and how often.
func (e *Exporter) pins(job *Job) []commonplan.Rule {
	return []commonplan.Rule{
		{Action: "labeldrop", Regex: "__.*"},
		{Target: model.AddressLabel, Text: e.Address()},
		{Target: model.SchemeLabel, Text: "http"},
		{Target: model.MetricsPathLabel, Text: job.Path},
		{Target: model.ScrapeIntervalLabel, Text: model.Duration(job.Interval).String()},
		{Target: model.ScrapeTimeoutLabel, Text: model.Duration(job.Timeout).String()},
	}
}
