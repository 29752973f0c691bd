package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Finding is one error or note.
type Finding struct {
	File string
	// Line is zero where the text names it, or none applies.
	Line int
	// Object is empty for a finding about the file.
	Object string
	Text   string
	Error  bool
}

// Report is all that was found.
type Report struct {
	Findings []Finding
	// Objects counts those of Gleaner's kinds.
	Objects int
}

// Errors counts the findings that make the input invalid.
func (r *Report) Errors() int {
	count := 0
	for _, finding := range r.Findings {
		if finding.Error {
			count++
		}
	}
	return count
}

func (r *Report) fail(m *manifest, text string) {
	r.Findings = append(r.Findings, Finding{File: m.file, Line: m.lineOf(text), Object: m.String(), Text: text, Error: true})
}

func (r *Report) note(m *manifest, texts ...string) {
	for _, text := range texts {
		r.Findings = append(r.Findings, Finding{File: m.file, Line: m.lineOf(text), Object: m.String(), Text: text})
	}
}

// tidy orders the findings, and merges those that several agents had about one object.
func (r *Report) tidy() {
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Object, b.Object), cmp.Compare(a.Text, b.Text))
	})
	r.Findings = slices.Compact(r.Findings)
}

// String gives one line for each finding, as compilers do, and a summary.
func (r *Report) String() string {
	var text strings.Builder
	for _, finding := range r.Findings {
		parts := []string{finding.File, "note", finding.Object, finding.Text}
		if finding.Line > 0 {
			parts[0] = fmt.Sprintf("%s:%d", finding.File, finding.Line)
		}
		if finding.Error {
			parts[1] = "error"
		}
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		text.WriteString(strings.Map(printable, strings.Join(parts, ": ")) + "\n")
	}
	fmt.Fprintf(&text, "objects: %d, errors: %d, notes: %d\n", r.Objects, r.Errors(), len(r.Findings)-r.Errors())
	return text.String()
}

// printable keeps a manifest's text from steering the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
