package manifest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/workqueue"

	"gleaner.dev/gleaner/internal/yamlhint"
)

// document is a part of a file that is parsed by itself, so a fault in one hides no other.
type document struct {
	file string
	// linesBefore counts those of the file that come before the text.
	linesBefore int
	text        []byte
	isJSON      bool

	objects []*Object
	fault   *Finding
}

// inParallel calls do with each index below count, on all cores.
func inParallel(count int, do func(int)) {
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), count, do)
}

// read returns the objects in files, in order, and what is wrong with the files' syntax.
func read(files []string, stdin io.Reader) (objects []*Object, findings Findings, err error) {
	byFile := make([][]*document, len(files))
	for i, file := range files {
		text, err := ReadText(file, stdin)
		if err != nil {
			return nil, nil, err
		}
		if byFile[i] = splitJSON(file, text); byFile[i] == nil {
			byFile[i] = splitYAML(file, text)
		}
	}
	all := slices.Concat(byFile...)
	inParallel(len(all), func(i int) { all[i].parse() })
	for i, documents := range byFile {
		before := len(objects) + len(findings)
		for _, d := range documents {
			if objects = append(objects, d.objects...); d.fault != nil {
				findings = append(findings, *d.fault)
			}
		}
		if len(objects)+len(findings) == before {
			findings = append(findings, Finding{Severity: Note, File: files[i], Message: "it holds no object"})
		}
	}
	return objects, findings, nil
}

// splitYAML cuts before each line that starts a document, as kubectl does.
func splitYAML(file string, text []byte) []*document {
	documents := []*document{{file: file}}
	start, offset, lines := 0, 0, 0
	for line := range bytes.Lines(text) {
		rest, separates := bytes.CutPrefix(line, []byte("---"))
		// A directive, such as %YAML, belongs to the document that follows it.
		if separates && (len(rest) == 0 || rest[0] <= ' ') && offset > start && text[start] != '%' {
			documents[len(documents)-1].text = text[start:offset]
			documents, start = append(documents, &document{file: file, linesBefore: lines}), offset
		}
		offset, lines = offset+len(line), lines+1
	}
	documents[len(documents)-1].text = text[start:]
	return documents
}

func (d *document) parse() {
	err := d.eachRoot(d.unpackRoot)
	if err == nil {
		return
	}
	var at *lineError
	if !errors.As(err, &at) {
		at = d.syntaxError(err)
	}
	d.fault = &Finding{Severity: Error, File: d.file, Line: d.linesBefore + at.line, Message: at.message}
}

func (d *document) eachRoot(use func(*yaml.Node) error) error {
	if d.isJSON {
		root, err := nodeOfJSON(d.text)
		if err != nil {
			return err
		}
		return use(root)
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(d.text)); ; {
		var parsed yaml.Node
		err := decoder.Decode(&parsed)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = use(parsed.Content[0])
		}
		if err != nil {
			return err
		}
	}
}

// lineError is a fault at a line of a document.
type lineError struct {
	line    int
	message string
}

func (e *lineError) Error() string { return e.message }

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Sprintf(format, args...)}
}

var (
	libraryPrefix = regexp.MustCompile(`^(?:line (\d+): )?`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

func (d *document) syntaxError(err error) *lineError {
	cause := yamlhint.Redact(err, d.text)
	prefix := libraryPrefix.FindStringSubmatch(cause)
	line, _ := strconv.Atoi(prefix[1])
	if anchor := unknownAnchor.FindStringSubmatch(err.Error()); anchor != nil { // The library gives it no line.
		before, _, _ := bytes.Cut(d.text, []byte("*"+anchor[1]))
		line = 1 + bytes.Count(before, []byte("\n"))
	}
	message := "this is not YAML or JSON: " + strings.TrimPrefix(cause, prefix[0])
	if at, cause := yamlhint.Cause(d.text); at > 0 {
		message += fmt.Sprintf("; line %d %s", d.linesBefore+at, cause)
	}
	return &lineError{max(line, 1), message}
}

func (d *document) unpackRoot(root *yaml.Node) error {
	if root.Tag == "!!null" {
		return nil
	}
	if root.Kind == yaml.ScalarNode {
		return errorAt(root.Line, "this is plain text, not an object")
	}
	at := &place{line: d.linesBefore + root.Line}
	value, err := newConverter(d).value(root, at, 0)
	if err == nil {
		d.unpack(value, at, nil)
	}
	return err
}

// unpack opens Lists. The items of one that is of a single kind need not name it.
func (d *document) unpack(value any, at *place, list *Object) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			d.unpack(item, &at.children[i], list)
		}
	case map[string]any:
		o := &Object{Unstructured: unstructured.Unstructured{Object: value}, File: d.file, place: at}
		if list != nil && o.GetKind() == "" && o.GetAPIVersion() == "" && list.GetKind() != "List" {
			o.SetGroupVersionKind(list.GroupVersionKind().GroupVersion().WithKind(strings.TrimSuffix(list.GetKind(), "List")))
		}
		if !o.IsList() {
			d.objects = append(d.objects, o)
			return
		}
		items, _ := at.step("items")
		d.unpack(value["items"], items, o)
	}
}
