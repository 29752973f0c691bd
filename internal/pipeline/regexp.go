package pipeline

import (
	"time"

	"github.com/grafana/regexp"
	"github.com/grafana/regexp/syntax"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// regexp returns nil after a fault.
func (c *compiler) regexp(at *field.Path, expression string) *regexp.Regexp {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err == nil && !c.options.Trusted {
		if c.regexpSize += regexpSize(parsed); c.regexpSize > maxRegexpSize {
			c.fail(at, "takes an untrusted pipeline's regular expressions past %d instructions: use fewer or smaller repeats", maxRegexpSize)
			return nil
		}
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		c.fail(at, "%v: write it in RE2 syntax", err)
	}
	return compiled
}

// regexpSize estimates a program's length without building it.
func regexpSize(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += regexpSize(sub)
	}
	return size * max(1, re.Min, re.Max)
}

func (c *compiler) requiredRegexp(at *field.Path, expression string) *regexp.Regexp {
	if expression == "" {
		c.fail(at, "is required: give a regular expression")
		return nil
	}
	return c.regexp(at, expression)
}

// searcher returns a test of whether an expression matches anywhere. A repeat such as .* at either end
// cannot change the answer, but people write them, and they hide a literal that could be searched for quickly.
func searcher(re *regexp.Regexp) func(string) bool {
	if re == nil {
		return nil
	}
	parsed, err := syntax.Parse(re.String(), syntax.Perl)
	if err != nil || parsed.Op != syntax.OpConcat {
		return re.MatchString
	}
	for len(parsed.Sub) > 1 && parsed.Sub[0].Op == syntax.OpStar {
		parsed.Sub = parsed.Sub[1:]
	}
	for len(parsed.Sub) > 1 && parsed.Sub[len(parsed.Sub)-1].Op == syntax.OpStar {
		parsed.Sub = parsed.Sub[:len(parsed.Sub)-1]
	}
	if shorter, err := regexp.Compile(parsed.String()); err == nil {
		return shorter.MatchString
	}
	return re.MatchString
}

// shortText is the size up to which finding all matches is quick, even where each is found by reading to the end.
const shortText = 2 << 10

// findAllWithin returns up to limit matches, or false if that takes too long. The search can be quadratic
// and cannot be interrupted, so it asks for ever more matches and looks at the clock in between.
func findAllWithin(patience time.Duration, re *regexp.Regexp, text string, limit int) ([][]int, bool) {
	start := time.Now()
	for wanted := 64; ; wanted *= 4 {
		matches := re.FindAllStringSubmatchIndex(text, min(wanted, limit))
		if len(matches) < wanted {
			return matches, true
		}
		if time.Since(start) >= patience {
			return nil, false
		}
	}
}

// findAll returns nil once the line's budget is spent.
func (r *Run) findAll(re *regexp.Regexp, text string) [][]int {
	matchCost := itemCost * (re.NumSubexp() + 2)
	limit, inTime := r.budget.left/matchCost+1, true
	var matches [][]int
	if r.job.options.Trusted || len(text) <= shortText {
		matches = re.FindAllStringSubmatchIndex(text, limit)
	} else {
		matches, inTime = findAllWithin(maxRunTime, re, text, limit)
	}
	if !inTime || !r.budget.charge(len(matches)*matchCost) {
		r.budget.exhaust()
		return nil
	}
	return matches
}
