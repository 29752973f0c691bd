package commonplan

import "strings"

// ConfinedSuffix ends the ID of a tenant's instance that has destinations of its own.
const ConfinedSuffix = " (confined)"

// InstanceName returns the namespace/name in an instance's ID. Unlike the ID, it outlasts a change of trust.
func InstanceName(id string) string { return strings.TrimSuffix(id, ConfinedSuffix) }
