package nodelabel

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	fieldManager   = "gleaner-node-labels"
	parallelWrites = 8
	writeTimeout   = 30 * time.Second
	// freeRepeats is how often a change may be undone before the labeller stops racing whoever undoes it.
	freeRepeats = 3
)

// writeState is how the last write to a Node went.
type writeState struct {
	version  string
	err      error
	failures int
	retryAt  time.Time
}

// streak counts the times in a row that a Node has needed the same change.
type streak struct {
	change  string
	repeats int
	nextAt  time.Time
}

func (s *streak) extend(change string, p pace) {
	now := time.Now()
	if change != s.change || now.Sub(s.nextAt) > p.resync {
		*s = streak{change: change}
	}
	s.repeats, s.nextAt = s.repeats+1, now
	if s.repeats > freeRepeats {
		s.nextAt = now.Add(p.backOff(s.repeats - freeRepeats))
	}
}

// holdsBack is false for any other change, so that a contest delays no removal.
func (s *streak) holdsBack(wanted change) bool {
	return time.Now().Before(s.nextAt) && wanted.String() == s.change
}

// writeAll carries out the verdicts, and amends those that it could not or may not.
func (l *labeller) writeAll(ctx context.Context, claims []*claim) {
	var writers errgroup.Group
	writers.SetLimit(parallelWrites)
	for _, c := range claims {
		// A change that is worked out from a Node older than our last write would lose keys from the record.
		if order, err := resourceversion.CompareResourceVersion(c.node.ResourceVersion, c.write.version); err == nil && order < 0 {
			continue
		}
		switch wanted := changeFor(c.node.Labels, c.verdict, l.options.allow); {
		case len(wanted) == 0:
			c.write = writeState{}
		case l.options.dryRun:
			if words := wanted.String(); words != "" {
				c.verdict.amend(stateWouldChange, "Dry run; would label: "+words)
			}
		case c.streak.holdsBack(wanted):
			c.verdict.amend(stateContested, "Something keeps undoing "+c.streak.change+": turn off the other labeller, or narrow -node-labels-allow")
		default:
			writers.Go(func() error { l.write(ctx, c, wanted); return nil })
		}
	}
	_ = writers.Wait() // Each failure is in its claim.
}

func (l *labeller) write(ctx context.Context, c *claim, wanted change) {
	if !time.Now().Before(c.write.retryAt) {
		version, err := l.patch(ctx, c.node, wanted)
		switch {
		case err == nil:
			c.write = writeState{version: version}
			c.streak.extend(wanted.String(), l.options.pace)
			nodeWrites.Inc()
			log.FromContext(ctx).Info("Labelled a Node", "node", c.node.Name, "labels", wanted.String())
		case apierrors.IsNotFound(err):
			c.write = writeState{}
		default:
			c.write.err = err
			c.write.failures++
			c.write.retryAt = time.Now().Add(l.options.pace.backOff(c.write.failures))
		}
	}
	if c.write.err != nil {
		c.verdict.amend(stateWriteFailed, fmt.Sprintf("Cannot write the labels: %v", c.write.err))
	}
}

// patch names the Node's UID, so that it cannot land on a later Node of the same name. It names no
// resource version, with which a kubelet could fend it off by writing without pause.
func (l *labeller) patch(ctx context.Context, node *corev1.Node, wanted change) (version string, err error) {
	var body struct {
		Metadata struct {
			UID    types.UID `json:"uid"`
			Labels change    `json:"labels"`
		} `json:"metadata"`
	}
	body.Metadata.UID, body.Metadata.Labels = node.UID, wanted
	encoded, err := json.Marshal(body)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	target := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}, ObjectMeta: metav1.ObjectMeta{Name: node.Name}}
	err = l.writer.Patch(ctx, target, client.RawPatch(types.MergePatchType, encoded), client.FieldOwner(fieldManager))
	return target.ResourceVersion, err
}

func (v *verdict) amend(state, message string) {
	if v.message != "" {
		message += ". " + v.message
	}
	v.state, v.message = state, message
}
