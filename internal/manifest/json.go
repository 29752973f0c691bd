package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

// splitJSON returns nil unless the text is JSON values, one after another as jq prints them.
// Those are not YAML, and nor are some of JSON's escapes.
func splitJSON(file string, text []byte) (documents []*document) {
	if start := bytes.TrimSpace(text); len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for start, lines := int64(0), 0; ; start = decoder.InputOffset() {
		if err := decoder.Decode(new(json.RawMessage)); errors.Is(err, io.EOF) {
			return documents
		} else if err != nil {
			return nil
		}
		value := text[start:decoder.InputOffset()]
		documents = append(documents, &document{file: file, linesBefore: lines, text: value, isJSON: true})
		lines += bytes.Count(value, []byte("\n"))
	}
}

// nodeOfJSON gives valid JSON the shape in which YAML is parsed.
func nodeOfJSON(text []byte) (*yaml.Node, error) {
	w := &jsonWalk{text: string(text), line: 1}
	return w.node(gjson.Parse(w.text), 0)
}

// jsonWalk counts lines as it goes.
type jsonWalk struct {
	text         string
	offset, line int
}

func (w *jsonWalk) node(value gjson.Result, depth int) (node *yaml.Node, err error) {
	if value.Index > w.offset {
		w.line, w.offset = w.line+strings.Count(w.text[w.offset:value.Index], "\n"), value.Index
	}
	node = &yaml.Node{Kind: yaml.ScalarNode, Line: w.line}
	switch {
	case depth > maxDepth:
		return nil, tooDeep(w.line)
	case value.Type == gjson.String:
		node.Tag, node.Style, node.Value = "!!str", yaml.DoubleQuotedStyle, value.Str
		return node, nil
	case value.Type != gjson.JSON:
		node.Value = value.Raw
		return node, nil
	}
	if node.Kind = yaml.SequenceNode; value.IsObject() {
		node.Kind = yaml.MappingNode
	}
	add := func(child gjson.Result) bool {
		var converted *yaml.Node
		converted, err = w.node(child, depth+1)
		node.Content = append(node.Content, converted)
		return err == nil
	}
	value.ForEach(func(key, item gjson.Result) bool { return (node.Kind == yaml.SequenceNode || add(key)) && add(item) })
	return node, err
}
