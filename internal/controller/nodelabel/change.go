package nodelabel

import (
	"maps"
	"slices"
	"strings"

	"gleaner.dev/gleaner/internal/cloud"
)

var roles = []string{cloud.RoleControlPlane, cloud.RoleAPIServer, cloud.RoleNode}

// change is a merge patch of labels, in which nil removes one.
type change map[string]*string

// changeFor gives what a verdict does to a Node's labels, the record of owned keys included.
func changeFor(current map[string]string, v verdict, allow allowList) change {
	if v.power == leave {
		return nil
	}
	next := map[string]string{}
	maps.Copy(next, current)
	maps.DeleteFunc(next, func(key, _ string) bool { return isRecord(key) })

	var owned []string
	for _, key := range ownedKeys(current) {
		// A key that has left the allow-list is given up, and stays.
		if value, given := v.labels[key]; given && value == current[key] {
			owned = append(owned, key)
		} else if allow.allows(key) {
			delete(next, key)
		}
	}
	gives := func(role string) bool { _, given := v.labels[role]; return given }
	if v.power >= pruneRoles && slices.ContainsFunc(roles, gives) {
		for _, role := range roles {
			if !gives(role) && allow.allows(role) {
				delete(next, role)
			}
		}
	}
	if v.power == grant {
		maps.Copy(next, v.labels)
		owned = slices.Collect(maps.Keys(v.labels))
	}
	maps.Copy(next, recordOf(owned))
	return difference(current, next)
}

func difference(current, next map[string]string) change {
	c := change{}
	for key := range current {
		if _, kept := next[key]; !kept {
			c[key] = nil
		}
	}
	for key, value := range next {
		if old, had := current[key]; !had || old != value {
			c[key] = &value
		}
	}
	return c
}

// String is in the form that `kubectl label` takes, and leaves out the record.
func (c change) String() string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(c)) {
		switch {
		case isRecord(key):
		case c[key] == nil:
			words = append(words, key+"-")
		default:
			words = append(words, key+"="+*c[key])
		}
	}
	return strings.Join(words, " ")
}
