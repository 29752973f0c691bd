package wire

import (
	"iter"

	"github.com/prometheus/prometheus/model/histogram"
	"google.golang.org/protobuf/encoding/protowire"
)

// Numbers of the fields of Sample and Histogram that are read in place.
const (
	fieldSampleTime    = 2
	fieldSchema        = 4
	fieldHistogramTime = 15
)

// Series is an encoded TimeSeries, without its own tag and length.
type Series []byte

// Series yields the part's series, each with the offset in Data at which it ends.
func (p Part) Series() iter.Seq2[Series, int] {
	return func(yield func(Series, int) bool) {
		for rest := p.Data; len(rest) > 0; {
			tag, body, after := nextField(rest)
			if rest = after; tag == tagSeries && !yield(body, len(p.Data)-len(rest)) {
				return
			}
		}
	}
}

// Empty returns a part of the same scrape with no series.
func (p Part) Empty() Part {
	return Part{Target: p.Target, Scrape: p.Scrape, Newest: p.Newest}
}

// AppendSeries copies a series into the part.
func (p *Part) AppendSeries(s Series) {
	p.Data = appendField(p.Data, tagSeries, s)
	p.Count(s)
}

// Without returns the part less the series that match, and what those held. It copies only if some do.
func (p Part) Without(match func(Series) bool) (kept Part, dropped Counts) {
	for s := range p.Series() {
		if match(s) {
			dropped.Count(s)
		}
	}
	if dropped == (Counts{}) {
		return p, dropped
	}
	kept = p.Empty()
	for s := range p.Series() {
		if !match(s) {
			kept.AppendSeries(s)
		}
	}
	return kept, dropped
}

// Count adds what the series holds.
func (c *Counts) Count(s Series) { c.count(tagSeries, s) }

// Label returns the value of a label, or nil.
func (s Series) Label(name string) []byte {
	for len(s) > 0 && s[0] == tagLabel {
		_, label, rest := nextField(s)
		if found, value := splitLabel(label); string(found) == name {
			return value
		}
		s = rest
	}
	return nil
}

func splitLabel(label []byte) (name, value []byte) {
	for len(label) > 0 {
		tag, text, rest := nextField(label)
		if label = rest; tag == tagName {
			name = text
		} else {
			value = text
		}
	}
	return name, value
}

// Labels returns the encoded labels, which identify the series.
func (s Series) Labels() []byte {
	rest := s
	for len(rest) > 0 && rest[0] == tagLabel {
		_, _, rest = nextField(rest)
	}
	return s[:len(s)-len(rest)]
}

// point returns the series' first sample or histogram.
func (s Series) point() (tag byte, body []byte) {
	for len(s) > 0 {
		if tag, body, s = nextField(s); tag == tagSample || tag == tagHistogram {
			return tag, body
		}
	}
	return 0, nil
}

// Timestamp returns the time of the series' sample or histogram.
func (s Series) Timestamp() int64 {
	tag, body := s.point()
	if tag == tagHistogram {
		return int64(varintField(body, fieldHistogramTime))
	}
	return int64(varintField(body, fieldSampleTime))
}

// HasCustomBuckets reports whether the series is a native histogram with custom buckets (NHCB).
func (s Series) HasCustomBuckets() bool {
	tag, body := s.point()
	return tag == tagHistogram && protowire.DecodeZigZag(varintField(body, fieldSchema)) == int64(histogram.CustomBucketsSchema)
}

// IsHistogram reports whether the series is a native histogram of either kind.
func (s Series) IsHistogram() bool {
	tag, _ := s.point()
	return tag == tagHistogram
}

// varintField returns zero if the message lacks the field.
func varintField(message []byte, want protowire.Number) uint64 {
	for len(message) > 0 {
		number, _, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		}
		if number == want {
			v, _ := protowire.ConsumeVarint(message[protowire.SizeTag(number):])
			return v
		}
		message = message[size:]
	}
	return 0
}
