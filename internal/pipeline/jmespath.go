package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/grafana/regexp"
	"github.com/jmespath/go-jmespath"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A search cannot be interrupted, so an untrusted expression is judged by how it is written.
const (
	maxQueryBytes  = 512
	maxQueryGrowth = 32
)

var (
	quotedInQuery = regexp.MustCompile("(?s)\"(?:[^\"\\\\]|\\\\.)*\"|'(?:\\\\'|[^'])*'|`(?:[^`\\\\]|\\\\.)*`")
	// computedJoint finds a join whose separator is not a constant, once constants have been emptied.
	computedJoint = regexp.MustCompile(`\bjoin\s*\(\s*(?:[^'\s]|''\s*[^,\s])`)
)

// query is a JMESPath expression that needs decoded values.
type query struct {
	path       *jmespath.JMESPath
	slot       int
	expression string
	// anyMember is set if it can reach a member of the document without spelling out its name.
	anyMember bool
}

func (q query) mayRead(member string) bool {
	return q.anyMember || strings.Contains(q.expression, member)
}

func (c *compiler) query(at *field.Path, expression string, slot int) query {
	if !c.options.Trusted && (len(expression) > maxQueryBytes || growsTooMuch(expression)) {
		c.fail(at, "could build too large a result for an untrusted pipeline: keep it to %d bytes, a few lists and "+
			"calls, and constant separators in join", maxQueryBytes)
		return query{}
	}
	path, err := recovering(func() (*jmespath.JMESPath, error) { return jmespath.Compile(expression) })
	if err != nil {
		c.fail(at, `is not JMESPath (%v): put a name that has other characters than letters, digits and _ in double quotes`, err)
	}
	return query{path, slot, expression, strings.ContainsAny(strings.ReplaceAll(expression, "[*]", ""), `@*\`)}
}

// growsTooMuch bounds a result's size relative to the document's: a list of n items can copy its input n
// times, and to_string can double it by escaping.
func growsTooMuch(expression string) bool {
	bare := quotedInQuery.ReplaceAllStringFunc(expression, func(quoted string) string {
		if quoted[0] == '"' {
			return "name"
		}
		return "''"
	})
	growth := 1 << min(strings.Count(bare, "to_string"), 8)
	var open []rune
	var items []int
	for _, char := range bare {
		last := len(open) - 1
		switch {
		case strings.ContainsRune("[{(", char):
			open, items = append(open, char), append(items, 1)
		case char == ',' && last >= 0:
			items[last]++
		case strings.ContainsRune("]})", char) && last >= 0:
			// Of the functions, only merge returns more than one of its arguments.
			if open[last] != '(' || strings.Contains(bare, "merge") {
				growth = min(growth*items[last], maxQueryGrowth+1)
			}
			open, items = open[:last], items[:last]
		}
	}
	return growth > maxQueryGrowth || computedJoint.MatchString(bare) || strings.Count(bare, "join") > 2
}

func (r *Run) runQueries(e *entry, queries []query, document string) {
	if !r.budget.charge(len(document) * len(queries)) {
		return
	}
	decoded := map[string]any{}
	eachMember(document, func(name, raw string) bool {
		if slices.ContainsFunc(queries, func(q query) bool { return q.mayRead(name) }) {
			decoded[name] = decodeJSON(raw)
		}
		return true
	})
	for _, q := range queries {
		found, err := recovering(func() (any, error) { return q.path.Search(decoded) })
		if err == nil {
			e.values[q.slot] = r.decodedValue(found)
		}
		if r.budget.spent() {
			return
		}
	}
}

// recovering is for the JMESPath library, which panics on some operands of the wrong type.
func recovering[T any](call func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return call()
}
