package metricsplan

import (
	"cmp"
	"regexp"
)

// Env looks up a variable of the collector's environment. A nil Env expands nothing.
type Env func(name string) (value string, set bool)

// Variables that a collector adds to its environment.
const (
	ShardVariable   = "SHARD"
	ShardsVariable  = "SHARDS"
	OrdinalVariable = "STATEFULSET_ORDINAL_NUMBER"
)

var reference = regexp.MustCompile(`\$\$|\$\(([A-Za-z_]\w*)\)|\$\{([A-Za-z_]\w*)(:?[-=]([^}]*))?\}`)

// Expand replaces $(NAME), ${NAME} and ${NAME:-default}. A reference to a variable that is not
// set, and has no default, stays: it may be a regular expression's group or part of a password.
func (env Env) Expand(text string) string {
	if env == nil {
		return text
	}
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		name, hasDefault, fallback := parts[1]+parts[2], parts[3] != "", parts[4]
		if name == "" { // "$$" is a replacement's way to write a dollar sign.
			return match
		}
		value, set := env(name)
		switch {
		case hasDefault:
			return cmp.Or(value, fallback)
		case set:
			return value
		default:
			return match
		}
	})
}

// With returns env with one variable added or replaced.
func (env Env) With(name, value string) Env {
	return func(wanted string) (string, bool) {
		switch {
		case wanted == name:
			return value, true
		case env == nil:
			return "", false
		default:
			return env(wanted)
		}
	}
}

// HasVariable reports whether text may change when a collector expands it.
func HasVariable(text string) bool {
	return Env(func(string) (string, bool) { return "", true }).Expand(text) != text
}
