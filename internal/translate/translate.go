// Package translate turns an agent's tree of custom resources into the units of its plan.
//
// Each object is translated alone, so that a bad one costs nobody else, and the result is kept
// until something that it was made from changes. The package does no I/O of its own.
package translate

import (
	"encoding/json"
	"errors"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// Options are the administrator's settings, which hold for every agent.
type Options struct {
	// TrustedNamespaces are trusted by every agent.
	TrustedNamespaces []string
	// TenantFilePaths are the collector's files and folders that untrusted objects may name.
	TenantFilePaths []string
}

// Inputs is what a translation needs to know besides the tree. It is asked from several goroutines.
type Inputs interface {
	// Lookup returns a Secret or ConfigMap. Compile calls it for all that the tree uses.
	Lookup(Ref) Source
	// MaySelectFrom reports whether the agent's ServiceAccount may list pods in a namespace, or
	// with "" in all.
	MaySelectFrom(namespace string) bool
	// Published returns the running plan.
	Published() Published
}

// Published is the units that collectors have been given.
type Published interface {
	// Unit returns nil if there is none of that name.
	Unit(name string) json.RawMessage
	Units() plan.Units
}

// The kinds of Ref.
const (
	SecretKind    = "Secret"
	ConfigMapKind = "ConfigMap"
)

// Ref names a Secret or ConfigMap.
type Ref struct {
	Kind, Namespace, Name string
}

// ErrAbsent is the error of a Source that does not exist.
var ErrAbsent = errors.New("does not exist")

// Source is the content of a Secret or ConfigMap.
type Source struct {
	// Version changes whenever the other fields do.
	Version string
	Data    map[string][]byte
	Err     error
	// Unknown is set where there is no cluster to ask. Any key is then taken to be sound.
	Unknown bool
}

// Result is the translation of a tree.
type Result struct {
	// Units is the plan, but for its settings.
	Units plan.Units
	// Changed is set by Amend alone. It holds the units that may differ, with nil for a removed one.
	Changed   plan.Units
	APIServer *commonplan.APIServer
	// Notes are about the agent itself.
	Notes []string
	// DestinationsErr is a fault in the agent's own remoteWrite or clients. It stops only the instances that inherit them.
	DestinationsErr error
	Instances       []InstanceResult

	// integrations is set for that side.
	integrations *integrationRules
}

// InstanceResult says what became of an instance and the monitors that it selects.
type InstanceResult struct {
	Instance v1alpha1.Selectable
	// Unreachable is set when the agent may not select from the instance's namespace.
	Unreachable bool
	// Running is set when this version of the instance, or an earlier one, is in the plan.
	Running bool
	// Monitors counts those in the plan.
	Monitors int
	// Rejected may begin with the instance itself.
	Rejected []Rejection
	Notes    []Note
	// Needs is what the instance's jobs discover.
	Needs map[Need]bool
}

// Rejection is an object that was not taken as it stands.
type Rejection struct {
	v1alpha1.Rejection
	UID types.UID
}

// Verdict is what one instance made of one version of a monitor.
type Verdict struct {
	UID        types.UID
	Generation int64
	Instance   v1alpha1.Selectable
	// Running is set when this version, or with Err an earlier one, is in the plan. That has no
	// effect without InstanceRunning.
	Running, InstanceRunning bool
	Err                      error
	Notes                    []string
}

// Note names a field that was set aside or has no effect.
type Note struct {
	// UID and Subject are those of the object that has the field.
	UID     types.UID
	Subject string
	Text    string
}

// RoleEvents is the Need of what watches Kubernetes Events.
const RoleEvents metricsplan.Role = "events"

// Need is a kind of discovery in one namespace, or in all when that is empty.
type Need struct {
	Role         metricsplan.Role
	Namespace    string
	NodeMetadata bool
	// Trusted tells the administrator's needs from those of tenants.
	Trusted bool
}

// FromSecret returns a Secret as a Source.
func FromSecret(secret *corev1.Secret) Source {
	return newSource(secret.ResourceVersion, secret.Data, secret.StringData)
}

// FromConfigMap returns a ConfigMap as a Source.
func FromConfigMap(configMap *corev1.ConfigMap) Source {
	return newSource(configMap.ResourceVersion, configMap.BinaryData, configMap.Data)
}

func newSource(version string, binary map[string][]byte, text map[string]string) Source {
	source := Source{Version: version, Data: make(map[string][]byte, len(binary)+len(text))}
	maps.Copy(source.Data, binary)
	for key, value := range text {
		source.Data[key] = []byte(value)
	}
	return source
}

// Unpublished is units that stand in for a plan.
type Unpublished plan.Units

// Unit returns one of them, or nil.
func (u Unpublished) Unit(name string) json.RawMessage { return u[name] }

// Units returns them all.
func (u Unpublished) Units() plan.Units { return plan.Units(u) }
