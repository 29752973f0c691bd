// Package metricsplan defines the units of a metrics collector's plan and turns them into
// Prometheus's configuration types. The operator validates with the same code that collectors run.
package metricsplan

import (
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/internal/plan"
)

// SettingsUnit is the name of the one unit that holds Settings.
const SettingsUnit = "settings"

// Unit is the translation of one object. Exactly one of its last five fields is set.
type Unit struct {
	// UID and Policy say which object, under which rules, the unit came from. It may stand in for
	// a later, rejected version of the object only while both hold.
	UID    types.UID `json:"uid,omitempty"`
	Policy string    `json:"policy,omitempty"`
	// Trusted units may use the collector's environment and dial its own host.
	Trusted bool `json:"trusted,omitempty"`
	// InstanceID is the instance that the unit describes or belongs to.
	InstanceID string `json:"instanceID,omitempty"`
	// Pod goes with Exporter. It is the operator's own note of what it built the pod from.
	Pod json.RawMessage `json:"pod,omitempty"`

	Settings   *Settings   `json:"settings,omitempty"`
	Instance   *Instance   `json:"instance,omitempty"`
	Jobs       []Job       `json:"jobs,omitempty"`
	Additional *Additional `json:"additional,omitempty"`
	Exporter   *Exporter   `json:"exporter,omitempty"`
}

// Decode refuses a unit with fields that this version does not know, rather than run part of it.
func Decode(encoded []byte) (*Unit, error) { return plan.Decode[Unit](encoded) }

// Instance is a set of destinations that jobs send to.
type Instance struct {
	ExternalLabels       map[string]string `json:"externalLabels,omitempty"`
	Destinations         []Destination     `json:"destinations,omitempty"`
	MaxAge               time.Duration     `json:"maxAge,omitempty"`
	FlushDeadline        time.Duration     `json:"flushDeadline,omitempty"`
	WriteStaleOnShutdown bool              `json:"writeStaleOnShutdown,omitempty"`
	// Untrusted is set when a tenant chose the destinations, and not when they are the agent's.
	Untrusted bool `json:"untrusted,omitempty"`
}

// Role is a kind of Kubernetes discovery.
type Role string

// The roles that monitors use.
const (
	RoleEndpoints Role = "endpoints"
	RolePod       Role = "pod"
	RoleIngress   Role = "ingress"
)

// Discovery selects Kubernetes objects as targets.
type Discovery struct {
	Role Role `json:"role"`
	// Namespaces is empty for all of them.
	Namespaces   []string             `json:"namespaces,omitempty"`
	Selector     metav1.LabelSelector `json:"selector,omitzero"`
	NodeMetadata bool                 `json:"nodeMetadata,omitempty"`
}

// Scopes returns the namespaces to watch, with "" standing for all.
func (d *Discovery) Scopes() []string {
	if len(d.Namespaces) == 0 {
		return []string{metav1.NamespaceAll}
	}
	return d.Namespaces
}
