package pipeline

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/grafana/regexp"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

const memberName = `[A-Za-z_]\w*|"[^"\\\x00-\x1f]+"`

var (
	// memberPath matches the JMESPath expressions that only descend through objects.
	memberPath = regexp.MustCompile(`^(?:` + memberName + `)(?:\.(?:` + memberName + `)){0,15}$`)
	pathMember = regexp.MustCompile(memberName)
)

// member is a tree of the paths that a stage wants, so that one scan finds them all.
type member struct {
	name     string
	children []*member
	// slots take this member's value. below has those of its descendants.
	slots, below []int
}

func (m *member) child(name string) *member {
	for _, child := range m.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

func (m *member) want(path string, slot int) {
	for _, name := range pathMember.FindAllString(path, -1) {
		name = strings.Trim(name, `"`)
		if m.child(name) == nil {
			m.children = append(m.children, &member{name: name})
		}
		m.below = append(m.below, slot)
		m = m.child(name)
	}
	m.slots = append(m.slots, slot)
}

func (c *compiler) json(at *field.Path, s *v1alpha1.JSONStage) action {
	if len(s.Expressions) == 0 {
		c.fail(at.Child("expressions"), `is required: map each key to a JMESPath expression, as in {level: level}`)
	}
	source, root := c.source(s.Source), &member{}
	var queries []query
	for _, key := range sortedKeys(s.Expressions) {
		expression := s.Expressions[key]
		if expression == "" {
			expression = key
		}
		if memberPath.MatchString(expression) {
			root.want(expression, c.slot(key))
		} else {
			queries = append(queries, c.query(at.Child("expressions").Key(key), expression, c.slot(key)))
		}
	}
	return func(r *Run, e *entry) Outcome {
		document, ok := e.read(source)
		if !ok || !isJSONObject(document) {
			return Passed
		}
		if len(root.children) > 0 {
			r.extractMembers(e, root, document)
		}
		if len(queries) > 0 {
			r.runQueries(e, queries, document)
		}
		return Passed
	}
}

func isJSONObject(document string) bool {
	if !strings.HasPrefix(document, "{") && !strings.HasPrefix(strings.TrimLeft(document, " \t\r\n"), "{") {
		return false
	}
	// The fast validator recurses without a limit.
	const deepest = 10_000
	if len(document) > deepest && strings.Count(document, "[")+strings.Count(document, "{") > deepest {
		return json.Valid([]byte(document))
	}
	return gjson.Valid(document)
}

// extractMembers reads a valid object. Of members that share a name the last counts.
func (r *Run) extractMembers(e *entry, parent *member, object string) {
	e.setNull(parent.below)
	eachMember(object, func(name, raw string) bool {
		m := parent.child(name)
		if m == nil {
			return true
		}
		for _, slot := range m.slots {
			e.values[slot] = r.rawValue(raw)
		}
		if raw[0] == '{' && len(m.children) > 0 {
			r.extractMembers(e, m, raw)
		} else {
			e.setNull(m.below)
		}
		return !r.budget.spent()
	})
}

func eachMember(object string, visit func(name, raw string) bool) {
	gjson.Result{Type: gjson.JSON, Raw: object}.ForEachRaw(visit)
}

// decodeJSON reads valid JSON.
func decodeJSON(raw string) any {
	if raw[0] != '{' && raw[0] != '[' {
		return gjson.Parse(raw).Value()
	}
	var decoded any
	_ = json.Unmarshal([]byte(raw), &decoded) // It can only leave out a number that is beyond a float64.
	return decoded
}

func (e *entry) setNull(slots []int) {
	for _, slot := range slots {
		e.values[slot] = value{kind: null}
	}
}

// rawValue converts valid JSON.
func (r *Run) rawValue(raw string) value {
	if !r.budget.charge(len(raw)) {
		return value{}
	}
	switch raw[0] {
	case '"':
		if strings.IndexByte(raw, '\\') < 0 {
			return value{raw[1 : len(raw)-1], text}
		}
		return value{gjson.Parse(raw).Str, text}
	case 'n':
		return value{kind: null}
	case 't', 'f':
		return value{raw, boolean}
	case '{', '[':
		return r.decodedValue(decodeJSON(raw))
	default:
		if isSmallInteger(raw) {
			break
		}
		if number, err := strconv.ParseFloat(raw, 64); err == nil {
			return r.numberValue(number)
		}
	}
	return value{raw, text}
}

// isSmallInteger reports whether a number would come out of a float64 as it is written.
func isSmallInteger(number string) bool {
	for i := 1; i < len(number); i++ {
		if number[i]-'0' > 9 {
			return false
		}
	}
	return len(number) <= 15
}

func (r *Run) numberValue(number float64) value {
	start := len(r.scratch)
	r.scratch = strconv.AppendFloat(r.scratch, number, 'f', -1, 64)
	return value{r.made(start), text}
}

func (r *Run) decodedValue(decoded any) value {
	switch v := decoded.(type) {
	case nil:
		return value{kind: null}
	case string:
		r.budget.chargeText(len(v))
		return value{v, text}
	case bool:
		return value{strconv.FormatBool(v), boolean}
	case float64:
		return r.numberValue(v)
	}
	if !r.budget.chargeValue(reflect.ValueOf(decoded)) {
		return value{}
	}
	encoded, err := json.Marshal(decoded)
	if err != nil {
		return value{kind: null}
	}
	r.budget.chargeText(len(encoded))
	return value{view(encoded), text}
}
