package check

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/internal/yamlhint"
)

// maxFileBytes is above a dump of 20,000 monitors.
const maxFileBytes = 128 << 20

// manifest is one object of the input.
type manifest struct {
	file   string
	node   *yaml.Node
	object unstructured.Unstructured
}

func (m *manifest) String() string {
	return m.object.GetKind() + " " + m.object.GetNamespace() + "/" + m.object.GetName()
}

// filesIn returns a path itself, or the manifests below it. Hidden folders, such as .git, are skipped.
func filesIn(root string) ([]string, error) {
	if root == "-" {
		return []string{root}, nil
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, err
	}
	var files []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			files = append(files, filepath.Join(root, path))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no .yaml, .yml or .json file", root)
	}
	return files, err
}

// readFile decodes text as kubectl does: UTF-8, unless a byte order mark says otherwise.
func readFile(name string, stdin io.Reader) ([]byte, error) {
	input := stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB: split it", name, maxFileBytes>>20)
	}
	return text, err
}

// parse returns the objects up to the first fault in the file's syntax.
func parse(file string, text []byte) ([]*manifest, error) {
	var manifests []*manifest
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return manifests, nil
		} else if err != nil {
			return manifests, fmt.Errorf("%w%s", err, yamlhint.For(text))
		}
		root := document.Content[0]
		if root.Tag == "!!null" {
			continue
		}
		if root.Kind == yaml.ScalarNode {
			return manifests, fmt.Errorf("line %d: this is plain text, not an object", root.Line)
		}
		value, err := asKubectlReads(root)
		if err != nil {
			return manifests, fmt.Errorf("in the document at line %d: %w", root.Line, err)
		}
		manifests = append(manifests, objectsIn(file, root, value)...)
	}
}

// asKubectlReads goes through kubectl's own YAML library, to which `yes` and `on` are booleans.
// The first library serves for line numbers, which that one does not give.
func asKubectlReads(node *yaml.Node) (value any, err error) {
	text, err := yaml.Marshal(node)
	if err == nil {
		text, err = kubeyaml.YAMLToJSON(text)
	}
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}

// objectsIn unpacks Lists.
func objectsIn(file string, node *yaml.Node, value any) []*manifest {
	fields, isObject := value.(map[string]any)
	items, _ := value.([]any)
	if isObject {
		m := &manifest{file: file, node: node, object: unstructured.Unstructured{Object: fields}}
		if !m.object.IsList() {
			return []*manifest{m}
		}
		items, _ = fields["items"].([]any)
		node, _ = child(node, "items")
	}
	var manifests []*manifest
	for i, item := range items {
		itemNode, _ := child(node, strconv.Itoa(i))
		manifests = append(manifests, objectsIn(file, itemNode, item)...)
	}
	return manifests
}

// child returns the value under a key or index and the line that it starts on, or node and zero.
func child(node *yaml.Node, step string) (*yaml.Node, int) {
	if index, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && index >= 0 && index < len(node.Content) {
		return node.Content[index], node.Content[index].Line
	}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i+1], node.Content[i].Line
		}
	}
	return node, 0
}

var pathStep = regexp.MustCompile(`[^.\[\]:]+`)

// lineOf follows the field path with which a message starts, as far as the manifest has it.
func (m *manifest) lineOf(message string) int {
	path, _, _ := strings.Cut(message, " ")
	node, line := m.node, m.node.Line
	for _, step := range pathStep.FindAllString(path, -1) {
		next, nextLine := child(node, step)
		if nextLine == 0 {
			break
		}
		node, line = next, nextLine
	}
	return line
}

// repeatedKeys returns the paths of keys that a mapping has twice, of which only the last would count.
func repeatedKeys(node *yaml.Node, path string) []string {
	var repeated []string
	seen := map[string]bool{}
	for i, item := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			repeated = append(repeated, repeatedKeys(item, fmt.Sprintf("%s[%d]", path, i))...)
		case i%2 == 1:
			key := node.Content[i-1].Value
			at := strings.TrimPrefix(path+"."+key, ".")
			if seen[key] {
				repeated = append(repeated, at)
			}
			seen[key] = true
			repeated = append(repeated, repeatedKeys(item, at)...)
		}
	}
	return repeated
}
