package logsplan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/relabel"
	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/pipeline"
)

// The labels that say what a target reads.
const (
	PathLabel    = "__path__"
	ExcludeLabel = "__path_exclude__"
	HostLabel    = "__host__"
)

// ScrapeConfig is one of Promtail's jobs.
type ScrapeConfig struct {
	JobName    string            `yaml:"job_name"`
	Static     []staticConfig    `yaml:"static_configs"`
	Kubernetes []podDiscovery    `yaml:"kubernetes_sd_configs"`
	Rules      []*relabel.Config `yaml:"relabel_configs"`
	Stages     []yaml.MapSlice   `yaml:"pipeline_stages"`
	Encoding   string            `yaml:"encoding"`
	// Others are refused by name.
	Others map[string]any `yaml:",inline"`
}

type staticConfig struct {
	Targets []string          `yaml:"targets"`
	Labels  map[string]string `yaml:"labels"`
}

type podDiscovery struct {
	Role       string `yaml:"role"`
	Namespaces struct {
		Names []string `yaml:"names"`
	} `yaml:"namespaces"`
	Selectors []podSelector  `yaml:"selectors"`
	Others    map[string]any `yaml:",inline"`
}

type podSelector struct{ Role, Label, Field string }

// refuse names a field that is set and that we do not have.
func refuse(others map[string]any, remedy string) error {
	for _, name := range slices.Sorted(maps.Keys(others)) {
		if others[name] != nil {
			return fmt.Errorf("%s is not supported: %s", name, remedy)
		}
	}
	return nil
}

func (c *ScrapeConfig) source(options pipeline.Options) (*Source, error) {
	err := refuse(c.Others, "a job may have static_configs or kubernetes_sd_configs, with relabel_configs and pipeline_stages")
	switch {
	case err != nil:
		return nil, err
	case c.Encoding != "" && !strings.EqualFold(c.Encoding, "UTF-8"):
		return nil, errors.New("encoding is not supported: lines are sent as the bytes that they are")
	case len(c.Static)+len(c.Kubernetes) == 0:
		return nil, errors.New("it has no targets: add static_configs or kubernetes_sd_configs")
	}
	source := &Source{Name: c.JobName, Rules: c.Rules}
	for _, rule := range c.Rules {
		if rule == nil {
			return nil, errors.New("relabel_configs: a rule is empty")
		}
		if err := rule.Validate(model.LegacyValidation); err != nil {
			return nil, fmt.Errorf("relabel_configs: %w", err)
		}
	}
	for _, static := range c.Static {
		targets, err := static.targets(len(c.Rules) > 0)
		if err != nil {
			return nil, fmt.Errorf("static_configs: %w", err)
		}
		source.Static = append(source.Static, targets...)
	}
	for _, discovery := range c.Kubernetes {
		query, err := discovery.query()
		if err != nil {
			return nil, fmt.Errorf("kubernetes_sd_configs: %w", err)
		}
		source.Pods = append(source.Pods, query)
	}
	source.Pipeline, err = c.pipeline(options)
	return source, err
}

func (c *ScrapeConfig) pipeline(options pipeline.Options) (*pipeline.Pipeline, error) {
	text, err := yaml.Marshal(c.Stages)
	if err != nil {
		return nil, err
	}
	at := field.NewPath("pipeline_stages")
	stages, err := pipeline.FromPromtail(text, at)
	if err != nil {
		return nil, err
	}
	return pipeline.Compile(stages, at, options)
}

func (s staticConfig) targets(hasRules bool) ([]model.LabelSet, error) {
	if s.Labels[PathLabel] == "" && !hasRules {
		return nil, errors.New("an entry has no __path__ among its labels")
	}
	shared := model.LabelSet{model.AddressLabel: "localhost"}
	for name, value := range s.Labels {
		if !model.LegacyValidation.IsValidLabelName(name) {
			return nil, fmt.Errorf("%q is not a label's name: use letters, digits and underscores", name)
		}
		shared[model.LabelName(name)] = model.LabelValue(value)
	}
	if len(s.Targets) == 0 {
		return []model.LabelSet{shared}, nil
	}
	targets := make([]model.LabelSet, len(s.Targets))
	for i, address := range s.Targets {
		targets[i] = shared.Merge(model.LabelSet{model.AddressLabel: model.LabelValue(address)})
	}
	return targets, nil
}

func (d podDiscovery) query() (PodQuery, error) {
	query := PodQuery{Namespaces: d.Namespaces.Names}
	if d.Role != "pod" {
		return query, fmt.Errorf("role %q is not supported: use pod", d.Role)
	}
	err := errors.Join(refuse(d.Others, "an entry may have role, namespaces and selectors"), kubemeta.CheckNamespaces(query.Namespaces))
	if err != nil || len(d.Selectors) == 0 {
		return query, err
	}
	selector := d.Selectors[0]
	if len(d.Selectors) > 1 || selector.Role != "pod" {
		return query, errors.New("selectors: give one, with the role pod")
	}
	if query.Labels, err = labels.Parse(selector.Label); err != nil {
		return query, fmt.Errorf("selectors: label: %w", err)
	}
	if query.Fields, err = fields.ParseSelector(selector.Field); err != nil {
		return query, fmt.Errorf("selectors: field: %w", err)
	}
	known := PodFields("", "", &kubemeta.Pod{})
	for _, requirement := range query.Fields.Requirements() {
		if !known.Has(requirement.Field) {
			return query, fmt.Errorf("selectors: field %q is not supported: use %s", requirement.Field, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
	}
	return query, nil
}

// PodFields are what a PodQuery's Fields select on.
func PodFields(namespace, name string, pod *kubemeta.Pod) fields.Set {
	return fields.Set{
		"metadata.namespace": namespace, "metadata.name": name,
		"spec.nodeName": pod.Node, "status.phase": pod.Phase, "status.podIP": pod.IP,
	}
}
