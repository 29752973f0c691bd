// Package cloud says what the node labeller needs to know of a machine, whoever runs it.
// It imports no SDK: those are in the package providers.
package cloud

import (
	"context"
	"errors"
	"net/netip"
	"strings"
)

// The labels that mean the same on every provider.
const (
	RoleControlPlane = "node-role.kubernetes.io/control-plane"
	RoleAPIServer    = "node-role.kubernetes.io/api-server"
	RoleNode         = "node-role.kubernetes.io/node"
	GroupLabel       = "kops.k8s.io/instancegroup"
)

var (
	// ErrNotFound is a provider's own word that it has no such instance.
	ErrNotFound = errors.New("no such instance")
	// ErrNoProviderID means that a Node has not yet said which instance it is.
	ErrNoProviderID = errors.New("spec.providerID is not set")
)

// Provider knows the instances of one cluster. One goroutine calls it at a time.
type Provider interface {
	// ID gives, without I/O, the ID of the instance that a Node claims to be. A kubelet chose the
	// provider ID, so whatever does not have the provider's exact form is refused.
	ID(nodeName, providerID string) (string, error)
	// List returns the cluster's instances, and perhaps others. It may lag or miss some.
	List(ctx context.Context) ([]Instance, error)
	// Get returns one instance, of any cluster, or ErrNotFound.
	Get(ctx context.Context, id string) (Instance, error)
}

// Local is a Provider that answers from memory, and so has no rate limit.
type Local interface {
	Provider
	// Watch calls changed when List would give a new answer, until ctx ends.
	Watch(ctx context.Context, changed func())
}

// State says whether an instance may lend its labels to a Node.
type State int

// Only an Alive instance does.
const (
	// Stopped is any state but starting or running.
	Stopped State = iota
	// Alive is starting or running, in this cluster.
	Alive
	// Foreign lacks this cluster's tag.
	Foreign
	// Unproven is contradicted by the provider's other records.
	Unproven
	// Unlisted is absent from a list that is known to be whole, so that it has no labels.
	Unlisted
)

// StateOf is the one rule for every cloud.
func StateOf(inCluster, alive bool) State {
	switch {
	case !inCluster:
		return Foreign
	case alive:
		return Alive
	}
	return Stopped
}

// Instance is a machine as its provider describes it.
type Instance struct {
	ID    string
	State State
	// Names are those that its Node may have, in lower case.
	Names []string
	// Addresses is empty if the provider does not tell them.
	Addresses []netip.Addr
	// Labels have not been validated.
	Labels map[string]string
}

// AddNames leaves out the empty ones.
func (i *Instance) AddNames(names ...string) {
	for _, name := range names {
		if name != "" {
			i.Names = append(i.Names, strings.ToLower(name))
		}
	}
}

// AddAddresses leaves out what is not an IP address.
func (i *Instance) AddAddresses(addresses ...string) {
	for _, text := range addresses {
		if address, err := netip.ParseAddr(text); err == nil {
			i.Addresses = append(i.Addresses, address.Unmap())
		}
	}
}

// SetLabel adds or replaces a label.
func (i *Instance) SetLabel(key, value string) {
	if i.Labels == nil {
		i.Labels = map[string]string{}
	}
	i.Labels[key] = value
}

// SetGroup names the instance group, unless a label already does.
func (i *Instance) SetGroup(name string) {
	if _, named := i.Labels[GroupLabel]; !named && name != "" {
		i.SetLabel(GroupLabel, name)
	}
}

var roleLabels = map[string]string{
	"controlplane": RoleControlPlane, "master": RoleControlPlane, "apiserver": RoleAPIServer, "node": RoleNode,
}

// AddRole takes a role in any of kOps's spellings, and reports whether it is one that has a label.
func (i *Instance) AddRole(role string) bool {
	label, known := roleLabels[strings.ReplaceAll(strings.ToLower(role), "-", "")]
	if _, set := i.Labels[label]; known && !set {
		i.SetLabel(label, "")
	}
	return known
}
