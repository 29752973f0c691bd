package yamlhint

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

var hasLine = regexp.MustCompile(`^yaml: (unmarshal errors:\s+)?line \d+:`)

// Explain says where a mistake is and what it is, without credentials. Validation names no
// lines, so the file is cut down until only what causes the same error is left.
func Explain(content []byte, mistake error, check func([]byte) error) string {
	if hasLine.MatchString(mistake.Error()) {
		return Redact(mistake, content) + syntaxHint(content)
	}
	s := &search{mistake: mistake, check: check, line: 1}
	if yaml.Unmarshal(content, &s.document) != nil || len(s.document.Content) == 0 || !s.same(s.try()) {
		lines := bytes.SplitAfter(content, []byte("\n"))
		line := sort.Search(len(lines), func(n int) bool { return s.same(check(bytes.Join(lines[:n], nil))) })
		return fmt.Sprintf("line %d: %s%s", line, Redact(mistake, content), syntaxHint(content))
	}
	for node := s.document.Content[0]; node != nil; {
		node = s.narrow(node)
	}
	return fmt.Sprintf("line %d: %s: %s", s.line, strings.TrimPrefix(s.path, "."), Redact(mistake, content))
}

func syntaxHint(content []byte) string {
	// A no-break space after a key makes valid YAML, of another shape.
	if yaml.Unmarshal(content, new(yaml.Node)) == nil && !bytes.Contains(content, []byte(":\u00a0")) {
		return ""
	}
	return For(content)
}

// search goes down a document towards a mistake, and removes what has no part in it.
type search struct {
	mistake  error
	check    func([]byte) error
	document yaml.Node
	line     int
	path     string
}

func (s *search) same(err error) bool { return err != nil && err.Error() == s.mistake.Error() }

func (s *search) try() error {
	content, err := yaml.Marshal(&s.document)
	if err != nil {
		return err
	}
	return s.check(content)
}

// tryWith checks the document as it would be if a node had other children.
func (s *search) tryWith(node *yaml.Node, children []*yaml.Node) error {
	defer func(own []*yaml.Node) { node.Content = own }(node.Content)
	node.Content = children
	return s.try()
}

// narrow returns the child that has the mistake, or nil if the node itself is wrong or lacks something.
func (s *search) narrow(node *yaml.Node) *yaml.Node {
	switch node.Kind {
	case yaml.SequenceNode:
		return s.narrowList(node)
	case yaml.MappingNode:
		return s.narrowFields(node)
	}
	return nil
}

func (s *search) narrowList(list *yaml.Node) *yaml.Node {
	items := list.Content
	needed := sort.Search(len(items), func(n int) bool { return s.same(s.tryWith(list, items[:n])) })
	if needed == 0 {
		return nil
	}
	list.Content = items[:needed]
	if alone := items[needed-1 : needed]; s.same(s.tryWith(list, alone)) {
		list.Content = alone
	}
	s.line, s.path = items[needed-1].Line, fmt.Sprintf("%s[%d]", s.path, needed-1)
	return items[needed-1]
}

func (s *search) narrowFields(mapping *yaml.Node) *yaml.Node {
	without := func(i int) []*yaml.Node { return slices.Concat(mapping.Content[:i], mapping.Content[i+2:]) }
	// Each try costs a parse of the file, so a long list of labels is left whole.
	const maxFields = 100
	if len(mapping.Content) > 2*maxFields {
		return nil
	}
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if s.same(s.tryWith(mapping, without(i))) {
			mapping.Content = without(i)
		}
	}
	// What is left is the mistake, and required fields such as job_name. Only the mistake can go.
	culprit := len(mapping.Content) - 2
	for len(mapping.Content) > 2 && culprit >= 0 && s.tryWith(mapping, without(culprit)) != nil {
		culprit -= 2
	}
	if culprit < 0 {
		return nil
	}
	key := mapping.Content[culprit]
	s.line, s.path = key.Line, s.path+"."+key.Value
	return mapping.Content[culprit+1]
}
