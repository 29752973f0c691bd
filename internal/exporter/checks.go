package exporter

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
)

// requireList fails if a list has no item, or an empty one.
func (b *builder) requireList(key string, items []string, what string) {
	if len(items) == 0 {
		b.fail(key, "is required: list %s", what)
	} else if i := slices.Index(items, ""); i >= 0 {
		b.fail(fmt.Sprintf("%s[%d]", key, i), "is empty: remove it")
	}
}

// compiles fails for a regular expression that would crash the exporter.
func (b *builder) compiles(key, expression string) {
	var fault *syntax.Error
	if _, err := syntax.Parse(expression, syntax.Perl); errors.As(err, &fault) {
		b.fail(key, "is not a regular expression (%s): use RE2's syntax", fault.Code)
	}
}

// patternsIn checks the regular expressions in a value that has no struct: the text under some keys.
func (b *builder) patternsIn(at, key string, value any, patternKey *regexp.Regexp) {
	switch value := value.(type) {
	case string:
		if patternKey.MatchString(key) {
			b.compiles(at, value)
		}
	case []any:
		for i, item := range value {
			b.patternsIn(fmt.Sprintf("%s[%d]", at, i), key, item, patternKey)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			shown := plainKey.FindString(name)
			b.patternsIn(join(at, shown), shown, value[name], patternKey)
		}
	}
}

// sentOnward is the privilege of an exporter that follows redirects, or whose protocol has the like.
const sentOnward = "dials whatever addresses its server sends it to"
