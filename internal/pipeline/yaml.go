package pipeline

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kubeyaml "sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/yamlhint"
)

// FromPromtail converts the YAML list under Promtail's pipeline_stages, which is at the given path.
// It refuses, by name, the stages and fields that have no counterpart. Compile checks the rest.
func FromPromtail(list []byte, at *field.Path) ([]v1alpha1.PipelineStage, error) {
	if at == nil {
		at = field.NewPath("pipeline_stages")
	}
	y := &yamlReader{faults: &faults{}, left: maxConfigBytes, promtail: true}
	stages := y.stages(at, list)
	if err := y.err(); err != nil {
		return nil, err
	}
	return stages, nil
}

// yamlReader fills the API's types strictly, and names the path of each fault. As in the Grafana Agent,
// the case of a field's name does not matter. A scalar is taken for the text that it is written as.
type yamlReader struct {
	*faults
	promtail bool
	// left is how many more bytes may be read, as aliases can multiply them.
	left  int
	depth int
}

func (y *yamlReader) stages(at *field.Path, list []byte) []v1alpha1.PipelineStage {
	var document, another yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(list))
	if len(list) > maxConfigBytes {
		y.fail(at, "takes more than %d bytes: shorten it", maxConfigBytes)
	} else if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		y.fail(at, "is not YAML: %s%s", yamlhint.Redact(err, list), yamlhint.For(list))
	} else if err == nil && !errors.Is(decoder.Decode(&another), io.EOF) {
		y.fail(at, "holds several YAML documents: make them one list")
	}
	var stages []v1alpha1.PipelineStage
	if len(document.Content) > 0 {
		y.read(at, document.Content[0], reflect.ValueOf(&stages).Elem())
	}
	return stages
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (y *yamlReader) afford(at *field.Path, size int) bool {
	if y.left >= 0 && y.left < size {
		y.fail(at, "takes the pipeline past %d bytes: shorten it", maxConfigBytes)
	}
	y.left -= size
	return y.left >= 0
}

func (y *yamlReader) read(at *field.Path, node *yaml.Node, into reflect.Value) {
	node = resolved(node)
	// To Promtail, a stage's name alone sets it.
	nullCounts := y.promtail && into.Type() == reflect.TypeFor[*v1alpha1.FormatStage]()
	if !y.afford(at, 1+len(node.Value)) || node.ShortTag() == "!!null" && !nullCounts {
		return
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		y.read(at, node, into.Elem())
	case reflect.Struct:
		y.fields(at, y.mapping(at, node), into)
	case reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		entries := y.mapping(at, node)
		for _, key := range sortedKeys(entries) {
			item := reflect.New(into.Type().Elem()).Elem()
			y.read(at.Key(key), entries[key], item)
			into.SetMapIndex(reflect.ValueOf(key), item)
		}
	case reflect.Slice:
		y.sequence(at, node, into)
	default:
		y.scalar(at, node, into)
	}
}

func (y *yamlReader) sequence(at *field.Path, node *yaml.Node, into reflect.Value) {
	if node.Kind != yaml.SequenceNode {
		y.fail(at, "must be a list: start each item with a dash")
		return
	}
	for i := 0; i < len(node.Content) && y.left >= 0; i++ {
		into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
		y.read(at.Index(i), node.Content[i], into.Index(i))
	}
}

func (y *yamlReader) scalar(at *field.Path, node *yaml.Node, into reflect.Value) {
	switch into.Kind() {
	case reflect.String:
		if node.Kind != yaml.ScalarNode {
			y.fail(at, "must be one text: put it in quotes, or after a |")
		}
		into.SetString(node.Value)
	case reflect.Bool:
		if node.Decode(into.Addr().Interface()) != nil {
			y.fail(at, "must be true or false")
		}
	default:
		var number float64
		if node.Decode(&number) != nil || number != float64(int32(number)) {
			y.fail(at, "must be a whole number")
		}
		into.SetInt(int64(int32(number)))
	}
}

func (y *yamlReader) mapping(at *field.Path, node *yaml.Node) map[string]*yaml.Node {
	entries := map[string]*yaml.Node{}
	if node.ShortTag() == "!!null" {
		return entries
	}
	var decoded map[string]yaml.Node
	if node.Kind != yaml.MappingNode || len(node.Content) > 2*maxKeys {
		y.fail(at, "must be a mapping of up to %d entries, such as {name: value}", maxKeys)
	} else if err := node.Decode(&decoded); err != nil {
		y.fail(at, "%s: correct it", yamlhint.Redact(err, nil))
	}
	for key, value := range decoded {
		if y.afford(at, len(key)) {
			entries[key] = resolved(&value)
		}
	}
	return entries
}

func (y *yamlReader) fields(at *field.Path, entries map[string]*yaml.Node, into reflect.Value) {
	if y.promtail {
		y.promtailShapes(at, entries, into.Addr().Interface())
	}
	var names []string
	for f := range into.Type().Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		names = append(names, name)
	}
	seen := map[int]bool{}
	for _, key := range sortedKeys(entries) {
		index := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, strings.ReplaceAll(key, "_", "")) })
		switch {
		case index < 0 && y.promtail:
			y.fail(at.Child(key), "is not supported: remove it, or check its spelling and indentation")
		case index < 0:
			y.fail(at.Child(key), "is unknown: check its indentation, or use one of [%s]", strings.Join(names, ", "))
		case !y.promtail && strings.Contains(key, "_"):
			y.fail(at.Child(key), "is Promtail's spelling: write %s", names[index])
		case seen[index]:
			y.fail(at.Child(key), "is given twice: remove one")
		default:
			seen[index] = true
			y.read(at.Child(key), entries[key], into.Field(index))
		}
	}
}

// promtailShapes deals with the entries that Promtail lays out differently from the API.
func (y *yamlReader) promtailShapes(at *field.Path, entries map[string]*yaml.Node, into any) {
	isEmptyText := func(key string) bool {
		return entries[key] != nil && entries[key].ShortTag() == "!!str" && entries[key].Value == ""
	}
	switch stage := into.(type) {
	case *v1alpha1.MatchStage:
		if nested := entries["stages"]; nested != nil {
			stage.Stages = y.nestedStages(at.Child("stages"), nested)
			delete(entries, "stages")
		}
	case *v1alpha1.MetricsStage:
		if config := entries["config"]; config != nil {
			delete(entries, "config")
			maps.Copy(entries, y.mapping(at.Child("config"), config))
		}
		if isEmptyText("value") {
			y.fail(at.Child("config", "value"), "is not supported when empty: remove it, or count inside a match stage")
		}
	case *v1alpha1.DropStage:
		if source := entries["source"]; source != nil && source.Kind == yaml.SequenceNode {
			if len(source.Content) != 1 {
				y.fail(at.Child("source"), "is not supported with several keys: join them in a template stage first")
				delete(entries, "source")
				return
			}
			entries["source"] = source.Content[0]
		}
		// In the API an empty value is none, which would drop every line that has the key.
		if isEmptyText("value") {
			stage.Expression = "^$"
		}
	}
}

// nestedStages returns a Promtail list as the text that the API holds.
func (y *yamlReader) nestedStages(at *field.Path, list *yaml.Node) string {
	if y.depth == maxNesting {
		y.fail(at, nestedTooDeep, maxNesting)
		return ""
	}
	var stages []v1alpha1.PipelineStage
	y.depth++
	y.read(at, list, reflect.ValueOf(&stages).Elem())
	y.depth--
	if len(stages) == 0 {
		return ""
	}
	text, err := kubeyaml.Marshal(stages)
	if err != nil {
		y.fail(at, "holds a control character: remove it")
	}
	return string(text)
}
