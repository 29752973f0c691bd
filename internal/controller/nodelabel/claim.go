package nodelabel

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/internal/cloud"
)

// maxAsks is how often a doubtful claim is asked about before it is left to the regular listings.
const maxAsks = 8

// claim is a Node's word that it is some instance, with what the provider has said of that.
type claim struct {
	node *corev1.Node
	// id is empty if the claim is malformed, or if there is no provider yet to read it.
	id        string
	malformed error

	// Only an answer that is newer than the Node counts: an older one may tell of an earlier
	// instance with the same ID.
	answered bool
	instance *cloud.Instance
	usable   map[string]string
	skipped  []string
	// denied means that the provider, asked for this very instance, said that there is none.
	denied bool
	failed bool

	asks            int
	askAt, singleAt time.Time
	// recheck is set when the machine has booted again, and so may be another.
	recheck bool

	verdict verdict
	write   writeState
	streak  streak
	// logged and told are the last messages that went to the log and into an Event.
	logged, told string
}

// follow moves the claim on to a newer version of its Node.
func (c *claim) follow(node *corev1.Node) {
	if c.node.Status.NodeInfo.BootID != node.Status.NodeInfo.BootID {
		c.recheck = true
	}
	c.node = node
}

// wantsAnswer reports whether the provider should be asked, at askAt, ahead of the next listing.
func (c *claim) wantsAnswer() bool {
	return c.id != "" && (!c.answered || c.asks < maxAsks && (c.recheck || c.verdict.doubt))
}

// asked backs the claim off. A listing that it did not wait for costs it nothing.
func (c *claim) asked(now time.Time, p pace) {
	if c.wantsAnswer() && !now.Before(c.askAt) {
		c.asks++
		c.askAt = now.Add(p.backOff(c.asks))
	}
	c.recheck = false
}

func (c *claim) accept(instance *cloud.Instance, allow allowList) {
	c.answered, c.instance, c.denied, c.failed = true, instance, instance == nil, false
	if instance != nil {
		c.usable, c.skipped = allow.sift(instance.Labels)
	}
}
