package logsplan

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"

	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/pipeline"
)

const (
	// maxLabelBytes stops rules that double a value again and again. A pod's annotations may have 256 KiB.
	maxLabelBytes = 1 << 20
	// PodSteps bounds what a tenant's rules may cost for one pod, in bytes matched times instructions, since all
	// jobs wait for them. The usual rules take a thousandth of it.
	PodSteps = 20_000_000
	// ruleSteps is what a rule costs besides its matching.
	ruleSteps = 100
)

var (
	errNoPath    = errors.New("it has no __path__")
	errHost      = errors.New("its __host__ is another node")
	errDropped   = errors.New("dropped by the relabelling rules")
	errTooLarge  = errors.New("the relabelling rules make more than 1 MiB of labels")
	errTooCostly = errors.New("the relabelling rules cost too much: match shorter values, or with shorter expressions")
)

// Target is what a source's rules make of a container or a static entry.
type Target struct {
	// Path and Exclude are patterns of files.
	Path, Exclude string
	Labels        map[string]string
}

// PodLabels returns those that the targets of a pod share before relabelling.
func PodLabels(names kubemeta.NameCache, namespace, name string, pod *kubemeta.Pod, labels, annotations kubemeta.Pairs) kubemeta.LabelSet {
	shared := kubemeta.LabelSet{}
	shared.Set(kubemeta.Prefix+"namespace", namespace)
	shared.SetPod(name, pod)
	names.SetMetadata(shared, "pod", labels, annotations)
	return shared
}

// ContainerFiles is the __path__ that the rules of a PodLogs start from.
func ContainerFiles(root, podUID, container string) string {
	return root + "/*" + podUID + "/" + container + "/*.log"
}

// Relabeler applies a source's rules.
type Relabeler struct{ rules []rule }

// Relabeler works out what the rules cost, so it is worth keeping.
func (s *Source) Relabeler() Relabeler { return Relabeler{rulesOf(s.Rules, s.Confined)} }

// Target says why if the labels give none on this node. It takes what the rules cost from steps.
func (r Relabeler) Target(discovered model.LabelSet, node string, steps *int) (Target, error) {
	builder := labels.NewBuilder(labels.EmptyLabels())
	for label, value := range discovered {
		builder.Set(string(label), string(value))
	}
	if err := applyRules(r.rules, builder, steps); err != nil {
		return Target{}, err
	}
	if host := builder.Get(HostLabel); host != "" && host != node {
		return Target{}, errHost
	}
	target := Target{Path: builder.Get(PathLabel), Exclude: builder.Get(ExcludeLabel), Labels: map[string]string{}}
	if target.Path == "" {
		return Target{}, errNoPath
	}
	builder.Range(func(l labels.Label) {
		if !strings.HasPrefix(l.Name, model.ReservedLabelPrefix) || l.Name == pipeline.TenantLabel {
			target.Labels[l.Name] = l.Value
		}
	})
	return target, nil
}

// rule is a relabelling rule, with what it may cost for each byte that it matches.
type rule struct {
	*relabel.Config
	instructions int
}

// rulesOf makes a trusted job's rules free.
func rulesOf(configs []*relabel.Config, confined bool) []rule {
	rules := make([]rule, len(configs))
	for i, config := range configs {
		if rules[i].Config = config; confined {
			rules[i].instructions = instructionsOf(config.Regex.String())
		}
	}
	return rules
}

// instructionsOf takes an expression that has compiled before.
func instructionsOf(expression string) int {
	if parsed, err := syntax.Parse(expression, syntax.Perl); err == nil {
		if program, err := syntax.Compile(parsed.Simplify()); err == nil {
			return len(program.Inst)
		}
	}
	return len(expression)
}

// applyRules takes what the rules cost from steps.
func applyRules(rules []rule, builder *labels.Builder, steps *int) error {
	names, _ := sizeOf(builder)
	for _, r := range rules {
		matched := 0
		for _, name := range r.SourceLabels {
			matched += len(builder.Get(string(name))) + len(r.Separator)
		}
		if r.Action == relabel.LabelMap || r.Action == relabel.LabelDrop || r.Action == relabel.LabelKeep {
			matched = names
		}
		cost := matched*r.instructions + min(r.instructions, 1)*ruleSteps
		switch {
		case r.instructions > 0 && matched*strings.Count(r.Replacement+r.TargetLabel, "$") > maxLabelBytes:
			return errTooLarge
		case cost > *steps:
			return errTooCostly
		}
		*steps -= cost
		if !relabel.ProcessBuilder(builder, r.Config) {
			return fmt.Errorf("%w: %s, on %s", errDropped, r.Action, r.SourceLabels)
		}
		var values int
		if names, values = sizeOf(builder); names+values > maxLabelBytes {
			return errTooLarge
		}
	}
	return nil
}

func sizeOf(builder *labels.Builder) (names, values int) {
	builder.Range(func(l labels.Label) { names, values = names+len(l.Name), values+len(l.Value) })
	return names, values
}
