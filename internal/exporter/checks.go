package exporter

import (
	"fmt"
	"regexp"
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
	if _, err := regexp.Compile(expression); err != nil {
		b.fail(key, "is not a regular expression: %v", err)
	}
}

// sentOnward is the privilege of an exporter that follows redirects, or whose protocol has the like.
const sentOnward = "dials whatever addresses its server sends it to"
