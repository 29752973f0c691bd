package logsplan

import (
	"fmt"
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/relabel"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/pipeline"
	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// Job is a PodLogs.
type Job struct {
	// Name also names the job's offsets, so a job under a new name reads its files again.
	Name string `json:"name"`
	// Namespaces is empty for all of them.
	Namespaces []string             `json:"namespaces,omitempty"`
	Selector   metav1.LabelSelector `json:"selector,omitzero"`
	// Rules see a container's __meta_kubernetes labels, and __path__ already set to its files.
	Rules  []commonplan.Rule        `json:"rules,omitempty"`
	Stages []v1alpha1.PipelineStage `json:"stages,omitempty"`
	// Options hold the enforced labels and the tenants that are allowed. The unit's trust replaces theirs.
	Options pipeline.Options `json:"options,omitzero"`
}

// Source is a job made ready to run. It is never changed.
type Source struct {
	Name string
	// Pods and Static give the targets.
	Pods   []PodQuery
	Static []model.LabelSet
	// PodPath sets __path__ before the rules run.
	PodPath bool
	Rules   []*relabel.Config
	// Confined keeps each target to the logs of its pod.
	Confined bool
	Pipeline *pipeline.Pipeline
}

// PodQuery selects pods of the collector's node.
type PodQuery struct {
	// Namespaces is empty for all of them.
	Namespaces []string
	Selector   kubemeta.Selector
	// Labels and Fields are Kubernetes's own selectors, or nil.
	Labels labels.Selector
	Fields fields.Selector
}

// Source returns the job, validated.
func (j *Job) Source(env commonplan.Env, trusted bool) (*Source, error) {
	if !trusted {
		env = nil
	}
	selector, err := kubemeta.CompileSelector(j.Selector)
	if err != nil {
		return nil, fmt.Errorf("spec.%w", err)
	}
	if err := kubemeta.CheckNamespaces(j.Namespaces); err != nil {
		return nil, fmt.Errorf("spec.namespaceSelector: %w", err)
	}
	source := &Source{
		Name: j.Name, PodPath: true, Confined: !trusted,
		Pods: []PodQuery{{Namespaces: slices.Clone(j.Namespaces), Selector: selector}},
	}
	if source.Rules, err = commonplan.RuleConfigs(j.Rules, env, model.LegacyValidation); err != nil {
		return nil, fmt.Errorf("spec.relabelings: %w", err)
	}
	options := j.Options
	options.Trusted = trusted
	if source.Pipeline, err = pipeline.Compile(j.Stages, field.NewPath("spec", "pipelineStages"), options); err != nil {
		return nil, err
	}
	return source, nil
}
