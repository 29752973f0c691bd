package manifest

import (
	"cmp"
	"slices"
)

// Severity says whether a finding makes the input invalid.
type Severity string

// The severities.
const (
	Error Severity = "error"
	Note  Severity = "note"
)

// Finding is one error or note.
type Finding struct {
	Severity Severity `json:"severity"`
	File     string   `json:"file,omitempty"`
	// Line is zero where none applies.
	Line int `json:"line,omitempty"`
	// Kind, Namespace and Name are empty for a finding about the file.
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Message   string `json:"message"`
}

// Findings is a list of them.
type Findings []Finding

// Add records messages about an object, each at the line of the field with which it starts.
func (f *Findings) Add(severity Severity, o *Object, messages ...string) {
	for _, message := range messages {
		*f = append(*f, Finding{
			Severity: severity, File: o.File, Line: o.LineOf(message),
			Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName(), Message: message,
		})
	}
}

// Errors returns those that make the input invalid.
func (f Findings) Errors() Findings {
	return slices.DeleteFunc(slices.Clone(f), func(finding Finding) bool { return finding.Severity != Error })
}

// Sorted orders them by file and line, and merges those that several agents had about one object.
func (f Findings) Sorted() Findings {
	sorted := append(Findings{}, f...)
	slices.SortFunc(sorted, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}
