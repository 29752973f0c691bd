package manifest

import (
	"fmt"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"
)

const (
	// maxDepth is several times that of the deepest CRD.
	maxDepth = 200
	// maxGrowth bounds what aliases add to a document, as a multiple of its size. Each value counts as
	// its text and a byte, so the cost of all that follows stays in proportion to the input.
	maxGrowth = 20
)

func tooDeep(line int) error {
	return errorAt(line, "this is nested more than %d deep, or an alias holds itself", maxDepth)
}

// converter turns parsed YAML into the JSON values that kubectl would send. kubectl's own library
// gives no line numbers, and to run both would take three times as long.
type converter struct {
	linesBefore int
	// room is the bytes that the values may still take.
	room int
	// nested is set within a block of text. Blocks within that are not looked into.
	nested bool
}

func newConverter(d *document) *converter {
	return &converter{linesBefore: d.linesBefore, room: (1 + maxGrowth) * len(d.text)}
}

// value also fills in the places below at.
func (c *converter) value(node *yaml.Node, at *place, depth int) (any, error) {
	if depth > maxDepth {
		return nil, tooDeep(node.Line)
	}
	if c.room -= 1 + len(node.Value); c.room < 0 {
		return nil, errorAt(node.Line, "aliases make this document more than %d times as large: write the values out", maxGrowth)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.value(node.Alias, at, depth+1)
	case yaml.MappingNode:
		return c.mapping(node, at, depth)
	case yaml.SequenceNode:
		return c.sequence(node, at, depth)
	default:
		if node.Style == yaml.LiteralStyle && at.key == "stages" {
			c.placeNested(node, at)
		}
		return scalar(node)
	}
}

// placeNested finds the lines within a match stage's stages, which are YAML in a block of text.
func (c *converter) placeNested(block *yaml.Node, at *place) {
	var parsed yaml.Node
	if c.nested || yaml.Unmarshal([]byte(block.Value), &parsed) != nil || len(parsed.Content) == 0 {
		return
	}
	inner := &converter{linesBefore: c.linesBefore + block.Line, room: (1 + maxGrowth) * len(block.Value), nested: true}
	_, _ = inner.value(parsed.Content[0], at, 0) // The pipeline's own reader says what is wrong with it.
}

func (c *converter) sequence(node *yaml.Node, at *place, depth int) (_ []any, err error) {
	items := make([]any, len(node.Content))
	at.children = make([]place, len(items))
	for i, item := range node.Content {
		at.children[i].line = c.linesBefore + item.Line
		if items[i], err = c.value(item, &at.children[i], depth+1); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (c *converter) mapping(node *yaml.Node, at *place, depth int) (map[string]any, error) {
	fields := make(map[string]any, len(node.Content)/2)
	at.children = make([]place, 0, len(node.Content)/2)
	var merged map[string]bool
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		child := place{key: key.Value, line: c.linesBefore + key.Line}
		value, err := c.value(node.Content[i+1], &child, depth+1)
		if err == nil && key.Tag == "!!merge" {
			if merged == nil {
				merged = map[string]bool{}
			}
			if !merge(fields, merged, at, value, &child) {
				return nil, errorAt(key.Line, "<< takes a mapping, or a list of them")
			}
			continue
		} else if err == nil {
			child.key, err = c.key(key, depth)
		}
		if err != nil {
			return nil, err
		}
		_, has := fields[child.key]
		child.repeats = has && !merged[child.key]
		delete(merged, child.key)
		fields[child.key], at.children = value, append(at.children, child)
	}
	return fields, nil
}

// merge does as kubectl's library: it overrides the keys before it, and the first of a list wins.
func merge(fields map[string]any, merged map[string]bool, into *place, value any, from *place) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			fields[key], merged[key] = field, true
		}
		into.children = append(into.children, from.children...)
		return true
	case []any:
		for i := len(value) - 1; i >= 0; i-- {
			if _, isMapping := value[i].(map[string]any); !isMapping || !merge(fields, merged, into, value[i], &from.children[i]) {
				return false
			}
		}
		return true
	}
	return false
}

func (c *converter) key(node *yaml.Node, depth int) (string, error) {
	var nowhere place
	switch key, err := c.value(node, &nowhere, depth+1); key := key.(type) {
	case string:
		return key, err
	case bool, int64, float64:
		return fmt.Sprint(key), err
	default:
		if err == nil && node.Kind == yaml.MappingNode {
			err = errorAt(node.Line, "this looks like a template: render it first, or put it in quotes")
		} else if err == nil {
			err = errorAt(node.Line, "a key must be text: put it in quotes")
		}
		return "", err
	}
}

// oldBoolean matches what may be one to kubectl, which reads YAML 1.1.
var oldBoolean = regexp.MustCompile(`^(?i:y|n|yes|no|on|off)$`)

// scalar leaves all but the commonest forms to kubectl's library.
func scalar(node *yaml.Node) (value any, err error) {
	text := []byte(node.Value)
	switch {
	case node.Tag == "!!str" && (node.Style != 0 || len(text) > len("yes") || !oldBoolean.Match(text)):
		return node.Value, nil
	case node.Style&yaml.TaggedStyle != 0:
		text, err = yaml.Marshal(node)
	case node.Value == "true" || node.Value == "false":
		return node.Value == "true", nil
	case node.Value == "" || node.Value == "null":
		return nil, nil
	default:
		if number, err := strconv.ParseInt(node.Value, 0, 64); err == nil {
			return number, nil
		}
	}
	if err == nil {
		text, err = kubeyaml.YAMLToJSON(text)
	}
	if err != nil || json.Unmarshal(text, &value) != nil {
		return nil, errorAt(node.Line, "JSON has no such value: put it in quotes")
	}
	return value, nil
}
