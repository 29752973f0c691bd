package pipeline

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// snapshotVersion is a snapshot's first byte. The rest is a JSON list of savedBlock.
const snapshotVersion = 1

// savedBlock has []byte for texts that need not be UTF-8.
type savedBlock struct {
	// Lineage identifies the stage that held the block.
	Lineage   uint64                `json:"lineage,string"`
	Key       []byte                `json:"key"`
	Text      []byte                `json:"text,omitempty"`
	Lines     int                   `json:"lines,omitempty"`
	Time      int64                 `json:"time,string"`
	Labels    map[string]string     `json:"labels"`
	Extracted map[string]savedValue `json:"extracted,omitempty"`
	Metadata  []Label               `json:"metadata,omitempty"`
}

type savedValue struct {
	Text []byte    `json:"text,omitempty"`
	Kind valueKind `json:"kind"`
}

// Snapshot appends what the Run holds. It appends nothing if there is no partial line and no multiline
// stage has met a first line.
func (r *Run) Snapshot(to []byte) []byte {
	var saved []savedBlock
	for _, b := range r.blocks {
		saved = append(saved, r.save(b))
	}
	if saved == nil {
		return to
	}
	return append(append(to, snapshotVersion), encode(saved)...)
}

func (r *Run) save(b *block) savedBlock {
	extracted := map[string]savedValue{}
	for slot, v := range b.head.values {
		if v.kind != absent {
			extracted[r.job.keys[slot]] = savedValue{[]byte(v.text), v.kind}
		}
	}
	return savedBlock{
		Lineage: r.steps[b.step].lineage, Key: []byte(b.key), Text: b.text, Lines: b.lines,
		Time: b.head.time, Labels: LabelMap(b.head.labels.labels), Extracted: extracted, Metadata: b.head.metadata,
	}
}

// Restore gives a new Run what a snapshot held. A block goes back to its stage if neither that nor any
// before it has changed. Otherwise it goes through all the stages now, as one line, so that it misses none.
// After an error the Run is unchanged.
func (r *Run) Restore(snapshot []byte, now time.Time) error {
	if len(snapshot) == 0 {
		return nil
	}
	if snapshot[0] != snapshotVersion {
		return fmt.Errorf("held lines are stored in format %d, and this program reads %d", snapshot[0], snapshotVersion)
	}
	var saved []savedBlock
	// The library's error could quote a line.
	if json.Unmarshal(snapshot[1:], &saved) != nil {
		return errors.New("the stored held lines are damaged")
	}
	r.now = now
	var homeless []*savedBlock
	for i := range saved {
		s := &saved[i]
		index := slices.IndexFunc(r.steps, func(at step) bool { return at.lineage == s.Lineage && at.holder != nil })
		if index >= 0 {
			b := r.newBlock(index, string(s.Key))
			b.head, b.text, b.lines = *r.restoredEntry(s), s.Text, max(s.Lines, 0)
		} else if s.Lines > 0 {
			homeless = append(homeless, s)
		}
	}
	for _, s := range homeless {
		e := r.restoredEntry(s)
		e.line = view(s.Text)
		r.process(0, e)
		r.resetScratch()
	}
	r.boundBlocks()
	return nil
}

func (r *Run) restoredEntry(s *savedBlock) *entry {
	e := &entry{time: s.Time, labels: r.base, origin: r.base, values: make([]value, len(r.job.keys))}
	e.extractLabels()
	for key, v := range s.Extracted {
		if slot, named := r.job.slots[key]; named {
			e.values[slot] = value{string(v.Text), v.Kind}
		}
	}
	e.labels = r.internMap(s.Labels, func(string) bool { return true })
	for _, label := range s.Metadata {
		if _, enforced := r.job.options.EnforcedLabels[label.Name]; !enforced {
			e.setMetadata(label.Name, label.Value)
		}
	}
	return e
}
