package render

import (
	"cmp"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/prometheus/config"
	"go.yaml.in/yaml/v3"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// finish masks an entry of a list, and puts remarks above it.
func (w *writer) finish(node *yaml.Node, source string, remarks ...string) *yaml.Node {
	tidy(node, false, source)
	m := &masker{keepFiles: w.keepFiles, remarks: remarks}
	m.mask("", node)
	node.HeadComment = comment(m.remarks...)
	return node
}

func (w *writer) addJob(node *yaml.Node, source string, remarks ...string) error {
	text, err := textOf(listOf(w.finish(node, source, remarks...)))
	w.jobs = append(w.jobs, text)
	return err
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
	return w.addJob(node, source.String(), remarks...)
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
		if err == nil {
			err = w.addJob(node, job.Text, "From additionalScrapeConfigs.")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
