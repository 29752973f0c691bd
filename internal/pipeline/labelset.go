package pipeline

import (
	"slices"
	"strings"

	"github.com/prometheus/common/model"
)

const (
	// separator is in no valid UTF-8.
	separator = "\xff"
	maxEdges  = 16
	// These are rough sizes, in bytes, beyond those of the texts.
	setOverhead   = 256
	labelOverhead = 64
	memoOverhead  = 24
)

// labelSet is an interned set of labels. It remembers where each edit led, so that the usual line
// finds its stream by a few comparisons.
type labelSet struct {
	// key is the sorted names and values, each followed by the separator. The labels are parts of it.
	key     string
	labels  []Label
	slotted []slottedLabel
	edges   []edge
	memos   []memo
	stream  *Stream
	// forgotten is set once the interner has let go of it.
	forgotten bool
}

type slottedLabel struct {
	slot  int
	value string
}

type edge struct {
	edit  *labelEdit
	value string
	to    *labelSet
}

// memo is what one stage remembers about one label set.
type memo struct {
	known   bool
	matches bool
	time    int64
	series  *series
}

// labelEdit either sets the label of its name, or removes some.
type labelEdit struct {
	name    string
	removes func(Label) bool
}

func removal(name string) *labelEdit {
	return &labelEdit{removes: func(l Label) bool { return l.Name == name }}
}

func findLabel(labels []Label, name string) (int, bool) {
	return slices.BinarySearchFunc(labels, name, func(l Label, name string) int { return strings.Compare(l.Name, name) })
}

func withLabel(labels []Label, name, value string) []Label {
	at, found := findLabel(labels, name)
	if found {
		labels[at].Value = value
		return labels
	}
	return slices.Insert(labels, at, Label{name, value})
}

func appendKey(key []byte, labels []Label) []byte {
	for _, label := range labels {
		key = append(append(key, label.Name...), separator...)
		key = append(append(key, label.Value...), separator...)
	}
	return key
}

func (s *labelSet) get(name string) (string, bool) {
	if at, found := findLabel(s.labels, name); found {
		return s.labels[at].Value, true
	}
	return "", false
}

// interner holds the label sets of one Run.
type interner struct {
	sets  map[string]*labelSet
	bytes int
	// labels and key are buffers.
	labels []Label
	key    []byte
}

func (r *Run) edit(e *entry, edit *labelEdit, value string) {
	from := e.labels
	for i := range from.edges {
		if edge := &from.edges[i]; edge.edit == edit && edge.value == value {
			e.labels = edge.to
			return
		}
	}
	labels := r.interned.labels[:0]
	labels = append(labels, from.labels...)
	if edit.removes != nil {
		labels = slices.DeleteFunc(labels, edit.removes)
	} else {
		labels = withLabel(labels, edit.name, r.labelValue(value))
	}
	r.interned.labels = labels
	if !r.budget.charge(len(from.key) + len(value)) {
		return
	}
	e.labels = r.intern(labels)
	if !from.forgotten && len(from.edges) < maxEdges && len(value) <= maxLabelBytes {
		from.edges = append(from.edges, edge{edit, strings.Clone(value), e.labels})
		r.interned.bytes += len(value) + labelOverhead
	}
}

func (r *Run) labelValue(value string) string {
	if len(value) > maxLabelBytes {
		r.job.ranInto(limitLabel)
	}
	return validText(value, maxLabelBytes)
}

func (r *Run) internMap(labels map[string]string, wanted func(name string) bool) *labelSet {
	var sorted []Label
	for _, name := range sortedKeys(labels) {
		if model.LegacyValidation.IsValidLabelName(name) && wanted(name) {
			sorted = append(sorted, Label{name, r.labelValue(labels[name])})
		}
	}
	return r.intern(sorted)
}

func (r *Run) intern(labels []Label) *labelSet {
	in := &r.interned
	in.key = appendKey(in.key[:0], labels)
	if set, known := in.sets[string(in.key)]; known {
		return set
	}
	if in.bytes > maxInternBytes {
		r.forgetLabelSets()
	}
	return r.remember(string(in.key))
}

func (r *Run) remember(key string) *labelSet {
	set := &labelSet{key: key, labels: make([]Label, strings.Count(key, separator)/2), memos: make([]memo, r.job.memos)}
	for i := range set.labels {
		label := &set.labels[i]
		label.Name, key, _ = strings.Cut(key, separator)
		label.Value, key, _ = strings.Cut(key, separator)
		if slot, named := r.job.slots[label.Name]; named {
			set.slotted = append(set.slotted, slottedLabel{slot, label.Value})
		}
	}
	in := &r.interned
	if in.sets == nil {
		in.sets = map[string]*labelSet{}
	}
	in.sets[set.key] = set
	in.bytes += setOverhead + len(set.key) + labelOverhead*len(set.labels) + memoOverhead*len(set.memos)
	return set
}

// forgetLabelSets starts anew. Sets in use stay valid, so no line is affected.
func (r *Run) forgetLabelSets() {
	r.job.ranInto(limitStreams)
	for _, set := range r.interned.sets {
		set.edges, set.forgotten = nil, true
	}
	clear(r.interned.sets)
	r.interned.bytes = 0
	r.base = r.remember(r.base.key)
}

// publicLabels returns the labels that leave the pipeline: enforced, and without empty or internal ones.
func (p *Pipeline) publicLabels(set *labelSet) []Label {
	labels := slices.Clone(set.labels)
	for name, value := range p.options.EnforcedLabels {
		labels = withLabel(labels, name, validText(value, maxLabelBytes))
	}
	return slices.DeleteFunc(labels, func(l Label) bool { return l.Value == "" || isInternal(l.Name) })
}

func (j *Job) streamOf(set *labelSet) *Stream {
	tenant, enforced := j.options.EnforcedLabels[TenantLabel]
	if chosen, _ := set.get(TenantLabel); !enforced && chosen != "" {
		if j.options.allowsTenant(chosen) {
			tenant = chosen
		} else {
			j.ranInto(limitTenant)
		}
	}
	return &Stream{Labels: j.publicLabels(set), Tenant: tenant}
}
