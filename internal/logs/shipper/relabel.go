package shipper

import (
	"errors"
	"regexp/syntax"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
)

const (
	// maxLabelBytes stops rules that double a value again and again. A pod's annotations may have 256 KiB.
	maxLabelBytes = 1 << 20
	// podSteps bounds what a tenant's rules may cost for one pod, in bytes matched times instructions, since all
	// jobs wait for them. The usual rules take a thousandth of it.
	podSteps = 20_000_000
	// teamSteps is what all of a tenant's jobs get each second. They can save up to podSteps.
	teamSteps = 5_000_000
	// ruleSteps is what a rule costs besides its matching.
	ruleSteps = 100
)

var (
	errDropped   = errors.New("dropped by the relabelling rules")
	errTooLarge  = errors.New("the relabelling rules make more than 1 MiB of labels")
	errTooCostly = errors.New("the relabelling rules cost too much: match shorter values, or with shorter expressions")
)

// allowance is what a team's relabelling may still cost.
type allowance struct {
	steps int
	at    time.Time
}

// renewed returns a full allowance for nil.
func (a *allowance) renewed(now time.Time) *allowance {
	if a == nil {
		return &allowance{podSteps, now}
	}
	return &allowance{int(min(podSteps, float64(a.steps)+teamSteps*now.Sub(a.at).Seconds())), now}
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
			return errDropped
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
