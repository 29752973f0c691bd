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
	// listCost and objectCost are about what a small one takes in memory.
	listCost, objectCost = 48, 384
)

var (
	quotedInQuery = regexp.MustCompile("(?s)\"(?:[^\"\\\\]|\\\\.)*\"|'(?:\\\\'|[^'])*'|`(?:[^`\\\\]|\\\\.)*`")
	// computedJoint finds a join whose separator is not a constant, once constants have been emptied.
	computedJoint = regexp.MustCompile(`\bjoin\s*\(\s*(?:[^'\s]|''\s*[^,\s])`)
	// repetition finds what works on each item of a list.
	repetition = regexp.MustCompile(`[*?&]|\[[-\d\s]*:|\[\s*\]|join`)
)

// query is a JMESPath expression that needs decoded values.
type query struct {
	path       *jmespath.JMESPath
	slot       int
	expression string
	// anyMember is set if it can reach a member of the document without spelling out its name.
	anyMember bool
	// An untrusted query builds at most so many copies of what it reads, with perValue more bytes for each value in it.
	copies, perValue int
}

func (q query) mayRead(member string) bool {
	return q.anyMember || strings.Contains(q.expression, member)
}

func (c *compiler) query(at *field.Path, expression string, slot int) query {
	q := query{slot: slot, expression: expression, anyMember: strings.ContainsAny(strings.ReplaceAll(expression, "[*]", ""), `@*\`)}
	if !c.options.Trusted && !q.forecast() {
		c.fail(at, "could build too large a result for an untrusted pipeline: keep it to %d bytes, a few short lists and "+
			"calls, and constant separators in join", maxQueryBytes)
		return query{}
	}
	var err error
	if q.path, err = recovering(func() (*jmespath.JMESPath, error) { return jmespath.Compile(expression) }); err != nil {
		c.fail(at, `is not JMESPath (%v): put a name that has other characters than letters, digits and _ in double quotes`, err)
	}
	return q
}

// forecast sets copies and perValue, and reports whether they are within bounds.
func (q *query) forecast() bool {
	if len(q.expression) > maxQueryBytes {
		return false
	}
	constantItems := 1
	bare := quotedInQuery.ReplaceAllStringFunc(q.expression, func(quoted string) string {
		if quoted[0] == '"' {
			return "name"
		}
		if quoted[0] == '`' { // What is worked out for each item of a constant list is copied as often.
			constantItems = min(constantItems*(strings.Count(quoted, ",")+1), maxQueryGrowth+1)
		}
		return "''"
	})
	q.copies, q.perValue = growthOf(bare), itemCost
	if repetition.MatchString(bare) {
		// Each value can be given any constant, key or separator, and be wrapped in every list and object.
		q.perValue += len(q.expression) + objectCost*strings.Count(bare, "{") + listCost*(strings.Count(bare, "[")+strings.Count(bare, "("))
		q.copies *= constantItems
	}
	if q.copies > maxQueryGrowth || computedJoint.MatchString(bare) || strings.Count(bare, "join") > 2 {
		return false
	}
	// The one writes a character in up to six bytes, and the other holds it in four.
	if strings.Contains(bare, "to_string") || strings.Contains(bare, "reverse") {
		q.copies *= 4
	}
	return true
}

// growthOf bounds a result's size relative to the document's: a list of n items can copy its input n
// times, and to_string can double it by escaping.
func growthOf(bare string) int {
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
	return growth
}

func (r *Run) runQueries(e *entry, queries []query, document string) {
	if !r.budget.charge(len(document) * len(queries)) {
		return
	}
	decoded, bytes := map[string]any{}, 0
	eachMember(document, func(name, raw string) bool {
		if slices.ContainsFunc(queries, func(q query) bool { return q.mayRead(name) }) {
			decoded[name], bytes = decodeJSON(raw), bytes+len(raw)
		}
		return true
	})
	values := countValues(decoded)
	for _, q := range queries {
		if !r.budget.charge(q.copies * (bytes + values*q.perValue)) {
			return
		}
		found, err := recovering(func() (any, error) { return q.path.Search(decoded) })
		if err == nil {
			e.values[q.slot] = r.decodedValue(found)
		}
	}
}

func countValues(decoded any) int {
	count := 1
	switch v := decoded.(type) {
	case []any:
		for _, item := range v {
			count += countValues(item)
		}
	case map[string]any:
		for _, member := range v {
			count += countValues(member)
		}
	}
	return count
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
