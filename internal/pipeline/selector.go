package pipeline

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/grafana/regexp"
	"github.com/prometheus/prometheus/model/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// term is a label matcher, or a line filter if it has no label.
type term struct {
	label string
	kind  labels.MatchType
	text  string
}

func (t term) isRegexp() bool { return t.kind == labels.MatchRegexp || t.kind == labels.MatchNotRegexp }

func (c *compiler) selector(at *field.Path, source string) []condition {
	terms, err := parseSelector(source)
	if err != nil {
		c.fail(at, `%v: write label matchers and then any line filters, as in {app="web"} |= "error"`, err)
		return nil
	}
	var matchers []*labels.Matcher
	var filters []condition
	for _, t := range terms {
		matches := func(line string) bool { return strings.Contains(line, t.text) }
		if t.isRegexp() {
			if matches = searcher(c.regexp(at, t.text)); matches == nil {
				return nil
			}
		}
		if t.label == "" {
			wanted := t.kind == labels.MatchEqual || t.kind == labels.MatchRegexp
			filters = append(filters, func(_ *Run, e *entry) bool { return matches(e.line) == wanted })
		} else if matcher, err := labels.NewMatcher(t.kind, t.label, t.text); err != nil {
			c.fail(at, "%v: write it in RE2 syntax", err)
		} else {
			matchers = append(matchers, matcher)
		}
	}
	return append([]condition{labelsMatch(matchers, c.memo())}, filters...)
}

func labelsMatch(matchers []*labels.Matcher, index int) condition {
	return func(_ *Run, e *entry) bool {
		memo := &e.labels.memos[index]
		if !memo.known {
			memo.known, memo.matches = true, true
			for _, matcher := range matchers {
				value, _ := e.labels.get(matcher.Name)
				memo.matches = memo.matches && matcher.Matches(value)
			}
		}
		return memo.matches
	}
}

var (
	leadingName      = regexp.MustCompile(`^[A-Za-z_]\w*`)
	matcherOperators = map[string]labels.MatchType{"=": labels.MatchEqual, "!=": labels.MatchNotEqual, "=~": labels.MatchRegexp, "!~": labels.MatchNotRegexp}
	filterOperators  = map[string]labels.MatchType{"|=": labels.MatchEqual, "!=": labels.MatchNotEqual, "|~": labels.MatchRegexp, "!~": labels.MatchNotRegexp}
)

// selectorParser reads the part of LogQL that selects lines. The rest never starts with a space.
type selectorParser struct{ source, rest string }

func parseSelector(source string) ([]term, error) {
	p := &selectorParser{source, source}
	p.advance(0)
	if !p.take("{") {
		return nil, p.expected("{")
	}
	var terms []term
	for !p.take("}") {
		if len(terms) > 0 && !p.take(",") {
			return nil, p.expected("a comma or }")
		}
		name := leadingName.FindString(p.rest)
		if name == "" {
			return nil, p.expected("a label name")
		}
		p.advance(len(name))
		matcher, err := p.term(name, matcherOperators)
		if err != nil {
			return nil, err
		}
		terms = append(terms, matcher)
	}
	for p.rest != "" {
		filter, err := p.term("", filterOperators)
		if err != nil {
			return nil, err
		}
		terms = append(terms, filter)
	}
	return terms, nil
}

func (p *selectorParser) term(label string, operators map[string]labels.MatchType) (term, error) {
	operator := p.rest[:min(2, len(p.rest))]
	if _, known := operators[operator]; !known {
		operator = p.rest[:min(1, len(p.rest))]
	}
	kind, known := operators[operator]
	if !known {
		return term{}, p.expected("one of " + strings.Join(sortedKeys(operators), " "))
	}
	p.advance(len(operator))
	quoted, err := strconv.QuotedPrefix(p.rest)
	if err != nil || quoted[0] == '\'' {
		return term{}, p.expected("a text in backquotes, or in double quotes with its backslashes doubled,")
	}
	p.advance(len(quoted))
	text, err := strconv.Unquote(quoted)
	return term{label, kind, text}, err
}

func (p *selectorParser) advance(bytes int) {
	p.rest = strings.TrimLeftFunc(p.rest[bytes:], unicode.IsSpace)
}

func (p *selectorParser) take(token string) bool {
	found := strings.HasPrefix(p.rest, token)
	if found {
		p.advance(len(token))
	}
	return found
}

func (p *selectorParser) expected(what string) error {
	return fmt.Errorf("expected %s at character %d", what, len(p.source)-len(p.rest)+1)
}
