package wire

import (
	"encoding/binary"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/prompb"
	"google.golang.org/protobuf/encoding/protowire"
)

// Field tags of remote write 2.0. Samples, histograms and the rest of an exemplar are encoded as in 1.0.
const (
	tagV2Symbol    = 4<<3 | byte(protowire.BytesType)
	tagV2Series    = 5<<3 | byte(protowire.BytesType)
	tagV2Labels    = 1<<3 | byte(protowire.BytesType)
	tagV2Histogram = 3<<3 | byte(protowire.BytesType)
	tagV2Exemplar  = 4<<3 | byte(protowire.BytesType)
	tagV2Metadata  = 5<<3 | byte(protowire.BytesType)
	tagV2Type      = 1<<3 | byte(protowire.VarintType)
	tagV2Help      = 3<<3 | byte(protowire.VarintType)
	tagV2Unit      = 4<<3 | byte(protowire.VarintType)
)

// V2Encoder rewrites 1.0 requests as io.prometheus.write.v2.Request. Its zero value is ready, and it
// keeps its buffers from one request to the next.
type V2Encoder struct {
	numbers map[string]uint64
	// symbols and series are the two runs of fields that make a request.
	symbols, series []byte
	refs, exemplar  []byte
	// recent has the last label seen in each position. Neighbours share most of theirs.
	recent [32]labelRefs
}

type labelRefs struct {
	label       []byte
	name, value uint64
}

// Encode returns the series of the part, each with the metadata that describe gives for its name, if
// any. The result is valid until the next call.
func (e *V2Encoder) Encode(p Part, describe func(name []byte) *prompb.MetricMetadata) []byte {
	if e.numbers == nil {
		e.numbers = map[string]uint64{}
	}
	clear(e.numbers)
	clear(e.recent[:])
	e.symbols, e.series = e.symbols[:0], e.series[:0]
	e.symbol(nil) // The specification makes the first symbol the empty string.
	var lastName, metadata []byte
	for s := range p.Series() {
		if name := s.Label(model.MetricNameLabel); string(name) != string(lastName) {
			lastName, metadata = name, e.appendMetadata(metadata[:0], describe(name))
		}
		e.addSeries(s, metadata)
	}
	e.symbols = append(e.symbols, e.series...)
	return e.symbols
}

func (e *V2Encoder) symbol(text []byte) uint64 {
	number, known := e.numbers[string(text)]
	if !known {
		number = uint64(len(e.numbers))
		e.numbers[string(text)] = number
		e.symbols = appendField(e.symbols, tagV2Symbol, text)
	}
	return number
}

func (e *V2Encoder) addSeries(s Series, metadata []byte) {
	start := len(e.series)
	b, rest := e.appendLabels(append(e.series, tagV2Series, 0, 0), s)
	for len(rest) > 0 {
		tag, body, after := nextField(rest)
		switch rest = after; tag {
		case tagSample:
			b = appendField(b, tagSample, body)
		case tagHistogram:
			b = appendField(b, tagV2Histogram, body)
		case tagExemplar:
			e.exemplar, body = e.appendLabels(e.exemplar[:0], body)
			e.exemplar = append(e.exemplar, body...)
			b = appendField(b, tagV2Exemplar, e.exemplar)
		}
	}
	e.series = EndSeries(appendField(b, tagV2Metadata, metadata), start)
}

// appendLabels turns the labels that open a series or an exemplar into references, and returns what follows them.
func (e *V2Encoder) appendLabels(b, message []byte) (extended, rest []byte) {
	e.refs = e.refs[:0]
	for i := 0; len(message) > 0 && message[0] == tagLabel; i++ {
		var label []byte
		_, label, message = nextField(message)
		known := &e.recent[i%len(e.recent)]
		if string(known.label) != string(label) {
			name, value := splitLabel(label)
			*known = labelRefs{label, e.symbol(name), e.symbol(value)}
		}
		e.refs = binary.AppendUvarint(binary.AppendUvarint(e.refs, known.name), known.value)
	}
	return appendField(b, tagV2Labels, e.refs), message
}

func (e *V2Encoder) appendMetadata(b []byte, m *prompb.MetricMetadata) []byte {
	if m == nil {
		return b
	}
	b = binary.AppendUvarint(append(b, tagV2Type), uint64(m.Type)) // Both versions number the types alike.
	b = binary.AppendUvarint(append(b, tagV2Help), e.symbol([]byte(m.Help)))
	return binary.AppendUvarint(append(b, tagV2Unit), e.symbol([]byte(m.Unit)))
}

func appendField(b []byte, tag byte, body []byte) []byte {
	return protowire.AppendBytes(append(b, tag), body)
}
