// Package manifest reads manifests as kubectl does, and gathers them into what the operator would
// find in a cluster. Each object keeps its file and the line of each field.
package manifest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Object is one object of the input, of any kind.
type Object struct {
	unstructured.Unstructured
	File string

	place *place
}

// String is the kind, namespace and name.
func (o *Object) String() string { return o.GetKind() + " " + o.GetNamespace() + "/" + o.GetName() }

// Line is the one that the object starts on.
func (o *Object) Line() int { return o.place.line }

// Decode fills in a Go type of the object's kind.
func (o *Object) Decode(into any) error {
	encoded, err := json.Marshal(o.Object)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

// LineOf follows the field path with which a message starts, as far as the manifest has it.
func (o *Object) LineOf(message string) int {
	path, _, _ := strings.Cut(message, " ")
	at := o.place
	for rest := strings.TrimRight(path, ":,"); rest != ""; {
		next, after := at.step(rest)
		if next == nil {
			break
		}
		at, rest = next, after
	}
	return at.line
}

// hidesObjects names a slip, in an object of any kind, behind which one of ours could go unchecked.
func (o *Object) hidesObjects() string {
	items, hasItems := o.Object["items"]
	of, isList := strings.CutSuffix(o.GetKind(), "List")
	switch kind := o.GetKind(); {
	case slices.ContainsFunc(o.place.children, func(field place) bool { return field.key == "kind" && field.repeats }):
		return "kind: is given twice: put a line with --- between two objects"
	case kind == "List" && !hasItems, isList && items != nil && (of == "" || crds()[stem(of)] != nil):
		return "items: must be a list: check its spelling, and start each item with a dash"
	}
	return ""
}

// place is where a value stands in its file. It takes far less memory than the parser's own tree.
type place struct {
	// key is empty for an item of a list.
	key      string
	line     int
	children []place
	// repeats is set if the mapping has had this key before.
	repeats bool
}

var index = regexp.MustCompile(`^\[(\d+)\]`)

// step takes the first step of a path. It tries the keys that there are, as a label's may hold dots.
func (p *place) step(path string) (next *place, rest string) {
	if match := index.FindStringSubmatch(path); match != nil {
		if i, err := strconv.Atoi(match[1]); err == nil && i < len(p.children) && p.children[i].key == "" {
			return &p.children[i], path[len(match[0]):]
		}
	}
	path = strings.TrimLeft(path, ".[")
	for i := range p.children {
		child := &p.children[i]
		after, ok := strings.CutPrefix(path, child.key)
		if ok && child.key != "" && (after == "" || strings.ContainsAny(after[:1], ".[]")) && (next == nil || len(child.key) >= len(next.key)) {
			next, rest = child, strings.TrimPrefix(after, "]")
		}
	}
	return next, rest
}

// repeatedKeys returns the paths of keys that a mapping has twice, of which only the last would count.
func (p *place) repeatedKeys() (paths []string) {
	for i := range p.children {
		child := &p.children[i]
		below := child.repeatedKeys()
		if child.repeats {
			below = append(below, "")
		}
		for _, path := range below {
			if child.key == "" {
				paths = append(paths, "["+strconv.Itoa(i)+"]"+path)
			} else {
				paths = append(paths, "."+child.key+path)
			}
		}
	}
	return paths
}
