// Package commonplan has what the plans of all collectors hold: variables, HTTP settings and relabelling rules.
// It links none of Prometheus's discovery, and so no cloud SDK.
package commonplan

import (
	"cmp"
	"regexp"
	"strings"
)

// Env looks up a variable of the collector's environment. A nil Env has none.
type Env func(name string) (value string, set bool)

var reference = regexp.MustCompile(`\$\$|\$\(([A-Za-z_]\w*)\)|\$\{([A-Za-z_]\w*)(:?[-=]([^}]*))?\}`)

// Expand replaces $(NAME), ${NAME} and ${NAME:-default}, and as the Grafana Agent did, $$ with $.
// A reference to a variable that is not set, and has no default, stays: it may be a regular
// expression's group or part of a password.
func (env Env) Expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		name, hasDefault, fallback := parts[1]+parts[2], parts[3] != "", parts[4]
		if name == "" {
			return "$"
		}
		switch value, set := env.lookup(name); {
		case hasDefault:
			return cmp.Or(value, fallback)
		case set:
			return value
		default:
			return match
		}
	})
}

func (env Env) lookup(name string) (string, bool) {
	if env == nil {
		return "", false
	}
	return env(name)
}

// With returns env with one variable added or replaced.
func (env Env) With(name, value string) Env {
	return func(wanted string) (string, bool) {
		if wanted == name {
			return value, true
		}
		return env.lookup(wanted)
	}
}

// Variables returns the names that text refers to.
func Variables(text string) []string {
	var names []string
	Env(func(name string) (string, bool) {
		names = append(names, name)
		return "", false
	}).Expand(text)
	return names
}
