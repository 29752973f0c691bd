package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/prometheus/config"
	"go.yaml.in/yaml/v3"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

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

	global       *yaml.Node
	jobs, writes []*yaml.Node
	remarks      []string
	guessed      map[string]string
}

func (w *writer) write(of Config, units []*metricsplan.Unit) (string, error) {
	for _, unit := range units {
		var err error
		switch {
		case unit.Instance != nil:
			err = w.instance(unit.Instance)
		case unit.Additional != nil:
			err = w.additional(unit)
		}
		for i := range unit.Jobs {
			err = cmp.Or(err, w.job(&unit.Jobs[i], unit.Trusted))
		}
		if err != nil {
			return "", err
		}
	}
	root := &yaml.Node{Kind: yaml.MappingNode}
	add(root, "global", w.global)
	add(root, "scrape_configs", &yaml.Node{Kind: yaml.SequenceNode, Content: w.jobs})
	if len(w.writes) > 0 {
		add(root, "remote_write", &yaml.Node{Kind: yaml.SequenceNode, Content: w.writes})
	}
	text, err := textOf(root)
	return comment(w.header(of)...) + "\n" + text, err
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

// finish masks an entry of a list, and puts remarks above it.
func (w *writer) finish(node *yaml.Node, source string, remarks ...string) *yaml.Node {
	tidy(node, false, source)
	m := &masker{keepFiles: w.keepFiles, remarks: remarks}
	m.mask("", node)
	node.HeadComment = comment(m.remarks...)
	return node
}

func (w *writer) instance(from *metricsplan.Instance) error {
	global := struct {
		ExternalLabels map[string]string `yaml:"external_labels,omitempty"`
	}{map[string]string{}}
	err := w.withEnv(true, func(env commonplan.Env) (err error) {
		for name, value := range from.ExternalLabels {
			global.ExternalLabels[name] = strings.ReplaceAll(env.Expand(value), "$", "$$") // Prometheus expands variables here.
		}
		w.global, err = treeOf(global)
		return err
	})
	if err != nil {
		return err
	}
	w.finish(w.global, "")
	for i := range from.Destinations {
		if err := w.destination(&from.Destinations[i], !from.Untrusted); err != nil {
			return err
		}
	}
	return nil
}

var writeDefaults = sync.OnceValue(func() *yaml.Node {
	tree, err := treeOf(config.DefaultRemoteWriteConfig)
	utilruntime.Must(err)
	return tree
})

func (w *writer) destination(from *metricsplan.Destination, trusted bool) error {
	var write *config.RemoteWriteConfig
	if err := w.withEnv(trusted, func(env commonplan.Env) (err error) {
		write, err = from.Config(env)
		return err
	}); err != nil {
		return err
	}
	node, err := treeOf(write)
	if err != nil {
		return err
	}
	removeDefaults(node, writeDefaults())
	var remarks []string
	if from.TenantLabel != "" {
		remarks = append(remarks, "No equivalent: Gleaner sends each series to the tenant that its label "+from.TenantLabel+" names.")
	}
	w.writes = append(w.writes, w.finish(node, "", remarks...))
	return nil
}

var jobDefaults = sync.OnceValue(func() *yaml.Node {
	scrape, err := (&metricsplan.Job{Name: "defaults", Timing: metricsplan.Timing{Interval: time.Minute, Timeout: time.Second}}).Config(nil)
	utilruntime.Must(err)
	tree, err := treeOf(scrape)
	utilruntime.Must(err)
	remove(tree, "job_name", "scrape_interval", "scrape_timeout")
	return tree
})

func jobTree(scrape *config.ScrapeConfig) (*yaml.Node, error) {
	node, err := treeOf(scrape)
	if err == nil {
		removeDefaults(node, jobDefaults())
	}
	return node, err
}

func (w *writer) job(from *metricsplan.Job, trusted bool) error {
	selecting, err := selectorRules(from.Discovery)
	if err != nil {
		return err
	}
	from.TargetRules = append(selecting, from.TargetRules...)
	var scrape *config.ScrapeConfig
	var shared []kubernetesSD
	err = cmp.Or(w.withEnv(trusted, func(env commonplan.Env) (err error) {
		scrape, err = from.Config(env)
		return err
	}), w.withEnv(true, func(env commonplan.Env) (err error) {
		shared, err = discoverers(from, w.agent.Results[hierarchy.Metrics].APIServer, env)
		return err
	}))
	if err != nil {
		return err
	}
	node, err := jobTree(scrape)
	if err == nil && len(shared) > 0 {
		err = addDiscoverers(node, shared)
	}
	if err != nil {
		return err
	}

	var source strings.Builder
	for _, mechanism := range from.Sources.Mechanisms {
		source.WriteString(mechanism.YAML)
	}
	var remarks []string
	if !trusted || from.Guarded {
		remarks = append(remarks, "No equivalent: Gleaner keeps this job from loopback and link-local addresses.")
	}
	if from.OwnPodsOnly {
		remarks = append(remarks, "No equivalent: Gleaner refuses a target whose address is not that of the pod that it was discovered for.")
	}
	w.jobs = append(w.jobs, w.finish(node, source.String(), remarks...))
	return nil
}

// addDiscoverers puts them before the rules, where readers look for them.
func addDiscoverers(job *yaml.Node, entries []kubernetesSD) error {
	const key = "kubernetes_sd_configs"
	list, err := treeOf(entries)
	if err != nil {
		return err
	}
	if own := field(job, key); own != nil {
		own.Content = append(own.Content, list.Content...)
		return nil
	}
	add(job, key, list)
	for _, name := range []string{"relabel_configs", "metric_relabel_configs"} {
		if rules := field(job, name); rules != nil {
			remove(job, name)
			add(job, name, rules)
		}
	}
	return nil
}

func (w *writer) additional(unit *metricsplan.Unit) error {
	if unit.Additional.YAML == "" {
		w.remarks = append(w.remarks, "Left out: additionalScrapeConfigs, whose Secret is empty or not in the input.")
		return nil
	}
	var jobs []metricsplan.AdditionalJob
	if err := w.withEnv(unit.Trusted, func(env commonplan.Env) (err error) {
		jobs, err = unit.Additional.Jobs(env)
		return err
	}); err != nil {
		return err
	}
	for _, job := range jobs {
		node, err := jobTree(job.Config)
		if err != nil {
			return err
		}
		w.jobs = append(w.jobs, w.finish(node, job.Text, "From additionalScrapeConfigs."))
	}
	return nil
}
