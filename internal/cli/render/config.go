package render

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/client-go/util/workqueue"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/cli/check"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

// configsOf returns one for each instance that runs.
func configsOf(agent *check.Agent, keepFiles bool) (configs []Config, err error) {
	units, byInstance := agent.Units(hierarchy.Metrics), map[string][]*metricsplan.Unit{}
	for _, name := range slices.Sorted(maps.Keys(units)) {
		unit, err := metricsplan.Decode(units[name])
		if err != nil {
			return nil, err
		}
		instance := commonplan.InstanceName(unit.InstanceID)
		byInstance[instance] = append(byInstance[instance], unit)
	}
	for _, instance := range slices.Sorted(maps.Keys(byInstance)) {
		if !slices.ContainsFunc(byInstance[instance], func(u *metricsplan.Unit) bool { return u.Instance != nil }) {
			continue
		}
		w := &writer{agent: agent, keepFiles: keepFiles, guessed: map[string]string{}}
		config := Config{Agent: nameOf(agent), Instance: strings.TrimPrefix(instance, "/")}
		if config.YAML, err = w.write(config, byInstance[instance]); err != nil {
			return nil, fmt.Errorf("MetricsInstance %s: %w", instance, err)
		}
		configs = append(configs, config)
	}
	return configs, nil
}

// writer makes one configuration from the units of a plan, with the code that collectors run.
type writer struct {
	agent     *check.Agent
	keepFiles bool

	global *yaml.Node
	writes []*yaml.Node
	// jobs are text at once, as the encoder holds all of a document in memory, many times over.
	jobs    []string
	remarks []string
	guessed map[string]string
}

func (w *writer) write(of Config, units []*metricsplan.Unit) (string, error) {
	parts, errs := make([]*writer, len(units)), make([]error, len(units))
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), len(units), func(i int) {
		parts[i] = &writer{agent: w.agent, keepFiles: w.keepFiles, guessed: map[string]string{}}
		errs[i] = parts[i].unit(units[i])
	})
	if err := cmp.Or(errs...); err != nil {
		return "", err
	}
	for _, part := range parts {
		w.global, w.writes = cmp.Or(part.global, w.global), append(w.writes, part.writes...)
		w.jobs, w.remarks = append(w.jobs, part.jobs...), append(w.remarks, part.remarks...)
		maps.Copy(w.guessed, part.guessed)
	}
	global, err := section("global", w.global)
	jobs, writes := "scrape_configs: []\n", ""
	if len(w.jobs) > 0 {
		jobs = "scrape_configs:\n" + strings.Join(w.jobs, "")
	}
	if err == nil && len(w.writes) > 0 {
		writes, err = section("remote_write", listOf(w.writes...))
	}
	return comment(w.header(of)...) + "\n" + global + jobs + writes, err
}

func (w *writer) unit(unit *metricsplan.Unit) (err error) {
	switch {
	case unit.Instance != nil:
		err = w.instance(unit.Instance)
	case unit.Additional != nil:
		err = w.additional(unit)
	}
	for i := range unit.Jobs {
		err = cmp.Or(err, w.job(&unit.Jobs[i], unit.Trusted))
	}
	return err
}

func (w *writer) header(of Config) []string {
	title := "Prometheus configuration for the monitors in the input"
	if of.Instance != "" {
		title = "Prometheus configuration for MetricsInstance " + of.Instance
	}
	if of.Agent != "" {
		title += " under GrafanaAgent " + of.Agent + "."
	} else {
		title += " under an agent with the default settings."
	}
	lines := []string{
		title, "Credentials are masked as " + masked + " or as redacted.",
		"To scrape as Gleaner does, Prometheus 3 also needs two settings that Prometheus 2 refuses:",
		"  metric_name_validation_scheme: legacy, in global, and fallback_scrape_protocol: PrometheusText0.0.4, in each job.",
	}
	if !w.agent.Spec.Metrics.NormalizeBounds {
		lines = append(lines, `Prometheus 3 rewrites le="1" and quantile="1" as "1.0". This agent keeps them as exposed.`)
	}
	if shards := workload.ShardCount(w.agent.GrafanaAgent); shards > 1 {
		lines = append(lines, fmt.Sprintf("This has the targets of all %d shards. Prometheus has no equivalent of the way that they are spread.", shards))
	}
	for _, name := range slices.Sorted(maps.Keys(w.guessed)) {
		lines = append(lines, fmt.Sprintf("%q stands in for the collector's variable %s.", w.guessed[name], name))
	}
	return slices.Concat(lines, w.remarks, w.exporters(of.Instance))
}

func (w *writer) exporters(instance string) (remarks []string) {
	for i, connection := range w.agent.Connections {
		for _, encoded := range connection.Units {
			unit, err := metricsplan.Decode(encoded) // The units of an event handler are of another type.
			if err == nil && unit.Exporter != nil && unit.Exporter.Autoscrape != nil && unit.Exporter.Autoscrape.Instance == instance {
				integration := w.agent.Results[hierarchy.Integrations].Instances[i].Instance
				remarks = append(remarks, fmt.Sprintf("No equivalent: %s %s is scraped within its own pod.", v1alpha1.IntegrationKind, nameOf(integration)))
			}
		}
	}
	return remarks
}

func (w *writer) withEnv(trusted bool, build func(commonplan.Env) error) error {
	guessed, err := w.agent.WithEnv(hierarchy.Metrics, trusted, build)
	maps.Copy(w.guessed, guessed)
	return err
}
