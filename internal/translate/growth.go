package translate

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// Each rule can double a label, or their number, so a few dozen would fill a shared collector's
// memory. These bounds on a tenant's list are far above real use.
const (
	maxGrowth    = 64
	maxLabelMaps = 8
)

// growth bounds the length of each label after some rules, in multiples of the longest before them.
type growth struct {
	named map[string]int
	// any holds for every value, and names for every name.
	any, names int
	labelMaps  int
}

// checkGrowth refuses a tenant's rules that could multiply what they are given.
func (r *reader) checkGrowth(at *field.Path, rules []commonplan.Rule) {
	if r.trust.trusted {
		return
	}
	g := growth{named: map[string]int{}, any: 1, names: 1}
	for i, rule := range rules {
		switch size := g.apply(rule); {
		case size > maxGrowth:
			r.fail(at.Index(i), "with the rules before it, could make a label over %d times as long as any that it is given: repeat fewer labels and groups, or %s", maxGrowth, trustRemedy)
		case g.labelMaps > maxLabelMaps:
			r.fail(at.Index(i), "is one of over %d labelmap rules: join their regular expressions, or %s", maxLabelMaps, trustRemedy)
		default:
			continue
		}
		return
	}
}

// apply returns the bound on what the rule writes.
func (g *growth) apply(rule commonplan.Rule) int {
	rule.Replacement = commonplan.Env(nil).Expand(rule.Replacement) // As the collector reads a tenant's.
	joined := 0
	for _, name := range rule.Source {
		joined += max(g.any, g.named[name])
	}
	switch rule.Action {
	case "labelmap":
		g.labelMaps++
		for _, size := range g.named {
			g.any = max(g.any, size)
		}
		g.names *= max(1, repeats(rule.Regex, rule.Replacement))
		return g.names
	case "lowercase", "uppercase":
		g.named[rule.Target] = max(g.named[rule.Target], joined)
		return joined
	case "", "replace":
		size := joined * repeats(rule.Regex, rule.Replacement)
		if !strings.Contains(rule.Target, "$") {
			g.named[rule.Target] = max(g.named[rule.Target], size)
			return size
		}
		g.any, g.names = max(g.any, size), max(g.names, joined*repeats(rule.Regex, rule.Target))
		return max(size, g.names)
	default:
		return 0
	}
}

var groupReference = regexp.MustCompile(`\$\{?(\w+)`)

// repeats bounds how often a template holds any one byte of what the expression matched.
func repeats(expression, template string) int {
	if count := strings.Count(cmp.Or(template, "$1"), "$"); count <= 1 {
		return count
	}
	var groups []string
	numbered := 0
	for _, reference := range groupReference.FindAllStringSubmatch(template, -1) {
		if groups = append(groups, reference[1]); strings.Trim(reference[1], "0123456789") == "" {
			numbered++
		}
	}
	// Groups side by side share no byte. A group may have both a name and a number.
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err == nil && !nests(parsed, false) && (numbered == 0 || numbered == len(groups)) && !slices.Contains(groups, "0") &&
		len(slices.Compact(slices.Sorted(slices.Values(groups)))) == len(groups) {
		return 1
	}
	return len(groups)
}

func nests(expression *syntax.Regexp, inGroup bool) bool {
	isGroup := expression.Op == syntax.OpCapture
	return isGroup && inGroup || slices.ContainsFunc(expression.Sub, func(sub *syntax.Regexp) bool { return nests(sub, inGroup || isGroup) })
}
