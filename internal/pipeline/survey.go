package pipeline

import (
	"slices"
	"text/template"
	"text/template/parse"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// survey goes over a parsed template. It finds the keys and functions used, refuses what an untrusted
// one may not do, and makes loops pay for their turns.
type survey struct {
	*compiler
	at        *field.Path
	into      *textTemplate
	functions template.FuncMap
	patterns  patterns
}

func newSurvey(c *compiler, at *field.Path, into *textTemplate) *survey {
	return &survey{c, at, into, template.FuncMap{}, patterns{}}
}

func (s *survey) walk(node parse.Node) {
	switch n := node.(type) {
	case *parse.ListNode:
		if n != nil {
			for _, child := range n.Nodes {
				s.walk(child)
			}
		}
	case *parse.PipeNode:
		if n != nil {
			for i, command := range n.Cmds {
				s.command(command, i > 0)
			}
		}
	case *parse.ActionNode:
		s.walk(n.Pipe)
	case *parse.IfNode:
		s.branch(&n.BranchNode)
	case *parse.WithNode:
		s.branch(&n.BranchNode)
	case *parse.RangeNode:
		s.branch(&n.BranchNode)
		n.List.Nodes = slices.Insert(n.List.Nodes, 0, turnNode)
	case *parse.TemplateNode:
		s.refuse("call another template: write its text in place")
		s.walk(n.Pipe)
	case *parse.ChainNode:
		s.walk(n.Node)
	case *parse.IdentifierNode:
		s.function(n.Ident)
	case *parse.DotNode:
		s.into.wholeData = true
	case *parse.FieldNode:
		s.into.slots[n.Ident[0]] = s.slot(n.Ident[0])
	case *parse.VariableNode:
		s.into.wholeData = s.into.wholeData || n.Ident[0] == "$"
	}
}

func (s *survey) branch(n *parse.BranchNode) {
	s.walk(n.Pipe)
	s.walk(n.List)
	s.walk(n.ElseList)
}

func (s *survey) refuse(what string) {
	if !s.options.Trusted {
		s.fail(s.at, "an untrusted pipeline cannot %s", what)
	}
}

func (s *survey) command(n *parse.CommandNode, piped bool) {
	for _, argument := range n.Args {
		s.walk(argument)
	}
	if function, ok := n.Args[0].(*parse.IdentifierNode); ok {
		if _, takesPattern := s.patterns.functions()[function.Ident]; takesPattern {
			s.pattern(function.Ident, n.Args[1:])
		}
	} else if piped || slices.ContainsFunc(n.Args[1:], isComputed) {
		// Methods, such as a time's Format, are not charged for.
		s.refuse("give a method anything but constants: use a function, such as date")
	}
}

func isComputed(n parse.Node) bool {
	return n.Type() != parse.NodeString && n.Type() != parse.NodeNumber && n.Type() != parse.NodeBool
}

// pattern compiles a function's regular expression ahead of the lines.
func (s *survey) pattern(function string, arguments []parse.Node) {
	if len(arguments) > 0 {
		if constant, ok := arguments[0].(*parse.StringNode); ok {
			s.patterns[constant.Text] = s.regexp(s.at, constant.Text)
			return
		}
	}
	s.refuse("compute the regular expression of " + function + ": write it as a quoted constant")
}

func (s *survey) function(name string) {
	if slices.Contains(harmlessBuiltins, name) {
		return
	}
	function, known := s.patterns.functions()[name]
	if !known {
		function, known = allFunctions()[name]
		if !known {
			s.fail(s.at, "calls %s, which is not a function: use one of Go's or Sprig's", name)
			return
		}
		if !slices.Contains(untrustedFunctions, name) {
			s.refuse("call " + name + ", which reads the host or can cost without bound: do without, or have the namespace trusted")
		}
	}
	s.functions[name] = function
}

// turnFunction is called at each turn of a loop. No template can name it, as survey does not know it.
const turnFunction = "_turn"

var turnNode parse.Node = &parse.ActionNode{NodeType: parse.NodeAction, Pipe: &parse.PipeNode{
	NodeType: parse.NodePipe,
	Cmds:     []*parse.CommandNode{{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(turnFunction)}}},
}}
