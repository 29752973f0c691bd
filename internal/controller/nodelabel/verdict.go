package nodelabel

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/internal/cloud"
	"gleaner.dev/gleaner/internal/kube"
)

// The states of a Node: values of a metric's label, and reasons of Events.
const (
	stateLabelled        = "Labelled"
	stateLabelsSkipped   = "LabelsSkipped"
	stateWouldChange     = "LabelsWouldChange"
	stateWriteFailed     = "LabelWriteFailed"
	stateContested       = "LabelsContested"
	statePending         = "Pending"
	stateNoProviderID    = "NoProviderID"
	stateUnlisted        = "Unlisted"
	stateBadProviderID   = "UnknownProviderID"
	stateLookupFailed    = "InstanceLookupFailed"
	stateNotFound        = "InstanceNotFound"
	stateReplaced        = "InstanceReplaced"
	stateStopped         = "InstanceNotRunning"
	stateForeign         = "InstanceNotInCluster"
	stateUnproven        = "InstanceUnproven"
	stateNameMismatch    = "InstanceNameMismatch"
	stateAddressMismatch = "InstanceAddressMismatch"
	stateDuplicate       = "InstanceAlreadyClaimed"
)

const skippedPerEvent = 5

// power is how far the labeller may go with a Node. Each includes the ones before it.
//
// A failed check still prunes, or a kubelet could keep a label by failing one on purpose. It prunes only
// what the instance has stopped giving, so that a check that fails by accident takes nothing away.
type power int

const (
	leave power = iota
	pruneOwned
	pruneRoles
	grant
)

// verdict is what follows from a claim.
type verdict struct {
	state string
	// message is empty if there is nothing to warn of.
	message string
	power   power
	labels  map[string]string
	// doubt means that a newer answer from the provider might well be different.
	doubt bool
}

// judge decides on every claim.
func (d *directory) judge(claims []*claim) {
	holders := map[string]*claim{}
	for _, c := range claims {
		c.verdict = d.verdictOn(c)
		if held := holders[c.id]; c.verdict.power >= pruneRoles && (held == nil || precedence(c.node, held.node) < 0) {
			holders[c.id] = c
		}
	}
	for _, c := range claims {
		if holder := holders[c.id]; c.verdict.power == grant && holder != c {
			c.verdict.state, c.verdict.power = stateDuplicate, pruneRoles
			c.verdict.message = fmt.Sprintf("Node %s is already instance %s: delete the Node that is out of date", holder.node.Name, c.id)
		}
	}
}

// precedence orders the Nodes that bear names of one instance, by facts that no kubelet can set.
func precedence(a, b *corev1.Node) int {
	switch {
	case hasRecord(a) == hasRecord(b):
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
	case hasRecord(a):
		return -1
	}
	return 1
}

func (d *directory) verdictOn(c *claim) verdict {
	doubted := func(state, format string, args ...any) verdict {
		return verdict{state: state, message: fmt.Sprintf(format, args...), doubt: true}
	}
	switch {
	case errors.Is(c.malformed, cloud.ErrNoProviderID):
		return verdict{state: stateNoProviderID}
	case c.malformed != nil:
		return verdict{state: stateBadProviderID, message: fmt.Sprintf("spec.providerID %.200q: %v", c.node.Spec.ProviderID, c.malformed)}
	case !c.answered && (c.failed || d.failures > 0):
		return doubted(stateLookupFailed, "Cannot ask %s about this Node: the operator's log says why", d.options.source.Provider)
	case !c.answered:
		return verdict{state: statePending, doubt: true}
	case c.instance == nil:
		if other := d.bearerOf(c.node.Name); c.denied && other != "" && other != c.id {
			return verdict{state: stateReplaced, power: pruneOwned, message: fmt.Sprintf(
				"There is no instance %s, and %s has this Node's name: delete the Node, so that its kubelet registers again", c.id, other)}
		}
		return doubted(stateNotFound, "Found no instance %s in cluster %s", c.id, d.options.source.Cluster)
	}
	switch c.instance.State {
	case cloud.Alive:
		return d.checkIdentity(c)
	case cloud.Unlisted:
		return verdict{state: stateUnlisted, power: pruneOwned}
	case cloud.Foreign:
		return doubted(stateForeign, "Instance %s lacks the tag of cluster %s: check its tags and -node-labels-cluster", c.id, d.options.source.Cluster)
	case cloud.Unproven:
		return doubted(stateUnproven, "Instance %s is not in the group that it names, its template is gone, or two Machines claim it", c.id)
	}
	return doubted(stateStopped, "Instance %s is neither starting nor running", c.id)
}

// checkIdentity rests on the Node's name, the one thing that a kubelet's credential fixes. Addresses prove
// nothing, as a kubelet reports what it likes, but they do show up an honest mix-up.
func (d *directory) checkIdentity(c *claim) verdict {
	v := verdict{state: stateLabelled, power: grant, labels: c.usable}
	named := func(name string) bool { return slices.Contains(c.instance.Names, name) }
	switch {
	case !slices.ContainsFunc(d.spellings(c.node.Name), named):
		v.state, v.power, v.doubt = stateNameMismatch, pruneOwned, true
		v.message = fmt.Sprintf("Instance %s is named %s, so this Node may be another machine; if only a domain differs, add it to -node-labels-domains",
			c.id, strings.Join(c.instance.Names, " or "))
	case addressesDiffer(c.node, c.instance):
		v.state, v.power, v.doubt = stateAddressMismatch, pruneRoles, true
		v.message = fmt.Sprintf("This Node reports none of the addresses of instance %s, %v: check the kubelet's --node-ip", c.id, c.instance.Addresses)
	case len(c.skipped) > 0:
		v.state = stateLabelsSkipped
		v.message = fmt.Sprintf("Skipped labels of instance %s: %s", c.id, strings.Join(kube.FirstLines(c.skipped, skippedPerEvent), "; "))
	}
	return v
}

// spellings gives a Node's name with and without the domains that the administrator listed.
func (d *directory) spellings(name string) []string {
	spellings := []string{name}
	for _, domain := range d.options.domains {
		if short, ok := strings.CutSuffix(name, "."+domain); ok {
			spellings = append(spellings, short)
		}
	}
	return spellings
}

// bearerOf gives the ID of a live instance that has a Node's name, or "".
func (d *directory) bearerOf(name string) (id string) {
	for _, spelling := range d.spellings(name) {
		id = cmp.Or(id, d.byName[spelling])
	}
	return id
}

// addressesDiffer reports whether both sides tell IP addresses of one family, and have none in common.
func addressesDiffer(node *corev1.Node, instance *cloud.Instance) (differ bool) {
	for _, reported := range node.Status.Addresses {
		if address, err := netip.ParseAddr(reported.Address); err == nil {
			if address = address.Unmap(); slices.Contains(instance.Addresses, address) {
				return false
			}
			differ = differ || slices.ContainsFunc(instance.Addresses, func(own netip.Addr) bool { return own.Is4() == address.Is4() })
		}
	}
	return differ
}
