// Package yamlhint words errors in YAML for users: with their usual causes, and without credentials.
package yamlhint

import (
	"bytes"
	"fmt"
	"regexp"
)

// likelyCauses are slips that cannot be seen, or that the YAML library's message does not name.
var likelyCauses = []struct {
	pattern *regexp.Regexp
	text    string
}{
	{regexp.MustCompile("(?m)^```"), "is a Markdown fence: remove it"},
	{regexp.MustCompile(`(?m)^ *\t`), "is indented with a tab: use spaces"},
	{regexp.MustCompile(`\x{A0}`), "has a no-break space: use a plain one"},
	{regexp.MustCompile(`(?m)^\s*(//|/\*)`), "is a comment that neither YAML nor JSON has: remove it"},
	{regexp.MustCompile(`\{\{`), "looks like a template: render it first"},
}

// For returns words to append to the syntax error that text gave, or "".
func For(text []byte) string {
	if line, cause := Cause(text); line > 0 {
		return fmt.Sprintf("; line %d %s", line, cause)
	}
	return ""
}

// Cause returns the line of a likely cause of a syntax error and what is wrong with it, or zero.
func Cause(text []byte) (line int, cause string) {
	for _, cause := range likelyCauses {
		if at := cause.pattern.FindIndex(text); at != nil {
			return 1 + bytes.Count(text[:at[0]], []byte("\n")), cause.text
		}
	}
	return 0, ""
}
