package render

import (
	"iter"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"

	"gleaner.dev/gleaner/internal/cli/term"
)

// treeOf writes a value with the library that Prometheus's types are made for, and reads it back
// with the one that can add comments.
func treeOf(value any) (*yaml.Node, error) {
	text, err := yamlv2.Marshal(value)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	return document.Content[0], nil
}

// YAML writes an object as kubectl does, with all that a terminal would act on escaped.
func YAML(object any) (string, error) {
	tree, err := treeOf(object)
	if err != nil {
		return "", err
	}
	return textOf(tree)
}

func textOf(tree *yaml.Node) (string, error) {
	quoteUnprintable(tree)
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := encoder.Encode(tree)
	return term.CleanJSON(text.String()), err // YAML has the same escapes within double quotes.
}

// section writes one key of a document.
func section(key string, value *yaml.Node) (string, error) {
	root := &yaml.Node{Kind: yaml.MappingNode}
	add(root, key, value)
	return textOf(root)
}

func listOf(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

func quoteUnprintable(node *yaml.Node) {
	if term.Clean(node.Value) != node.Value {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteUnprintable(child)
	}
}

// comment gives each remark a line, which no text in it can leave.
func comment(remarks ...string) string {
	lines := make([]string, len(remarks))
	for i, remark := range remarks {
		lines[i] = "# " + term.Clean(remark)
	}
	return strings.Join(lines, "\n")
}

func fields(mapping *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i].Value, mapping.Content[i+1]) {
				return
			}
		}
	}
}

// field returns nil if the mapping has no such key.
func field(mapping *yaml.Node, key string) *yaml.Node {
	for name, value := range fields(mapping) {
		if name == key {
			return value
		}
	}
	return nil
}

func add(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
}

func replace(mapping *yaml.Node, key, text string) {
	if value := field(mapping, key); value != nil {
		value.SetString(text)
		value.Style = 0
	}
}

func rename(mapping *yaml.Node, key, to string) bool {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			mapping.Content[i].Value = to
			return true
		}
	}
	return false
}

func remove(mapping *yaml.Node, keys ...string) {
	removeFunc(mapping, func(key string, _ *yaml.Node) bool { return slices.Contains(keys, key) })
}

func removeFunc(mapping *yaml.Node, unwanted func(key string, value *yaml.Node) bool) {
	var kept []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if !unwanted(pair[0].Value, pair[1]) {
			kept = append(kept, pair...)
		}
	}
	mapping.Content = kept
}

func equal(a, b *yaml.Node) bool {
	return a != nil && b != nil && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, equal)
}

// removeDefaults takes out the settings that say no more than a default's do. The result is shorter,
// and older versions of Prometheus, which lack some of those settings, accept it.
func removeDefaults(node, defaults *yaml.Node) {
	removeFunc(node, func(key string, value *yaml.Node) bool {
		usual := field(defaults, key)
		if usual != nil && value.Kind == yaml.MappingNode {
			removeDefaults(value, usual)
			return len(value.Content) == 0
		}
		return equal(value, usual)
	})
}

// usualValues are defaults wherever they stand.
var usualValues = map[string]string{
	"follow_redirects": "true", "enable_http2": "true", "insecure_skip_verify": "false", "separator": ";", "replacement": "$1",
}

// userMaps have keys that are not settings.
var userMaps = append([]string{"labels", "external_labels", "params", "parameters", "node_meta"}, secretMaps...)

// tidy takes out usualValues and, below a kind of discovery, the empty settings that the text which it
// came from does not name.
func tidy(node *yaml.Node, inDiscovery bool, source string) {
	if node.Kind != yaml.MappingNode {
		for _, item := range node.Content {
			tidy(item, inDiscovery, source)
		}
		return
	}
	removeFunc(node, func(key string, value *yaml.Node) bool {
		if slices.Contains(userMaps, key) && len(value.Content) > 0 {
			return false
		}
		if usual, known := usualValues[key]; known {
			return value.Value == usual
		}
		tidy(value, inDiscovery || strings.HasSuffix(key, "_sd_configs"), source)
		empty := len(value.Content) == 0 && slices.Contains([]string{"", "false", "0", "0s"}, value.Value)
		return value.Tag == "!!null" || inDiscovery && empty && !strings.Contains(source, key)
	})
}
