// Package wire encodes series as remote write 1.0 has them, and is what scraping hands to delivery.
//
// A WriteRequest is only a run of its series, so encoded series can be joined and cut without decoding.
// Remote write 2.0 is made from that form as a request is sent.
package wire

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field tags of WriteRequest and TimeSeries. All are length-delimited.
const (
	tagSeries    = 1<<3 | byte(protowire.BytesType)
	tagMetadata  = 3<<3 | byte(protowire.BytesType)
	tagLabel     = 1<<3 | byte(protowire.BytesType)
	tagSample    = 2<<3 | byte(protowire.BytesType)
	tagExemplar  = 3<<3 | byte(protowire.BytesType)
	tagHistogram = 4<<3 | byte(protowire.BytesType)
)

// Field tags of Label and Sample.
const (
	tagName      = 1<<3 | byte(protowire.BytesType)
	tagValue     = 2<<3 | byte(protowire.BytesType)
	tagFloat     = 1<<3 | byte(protowire.Fixed64Type)
	tagTimestamp = 2<<3 | byte(protowire.VarintType)
)

// Message is one of Prometheus's generated wire types.
type Message interface {
	Size() int
	MarshalToSizedBuffer([]byte) (int, error)
}

// BeginSeries opens a series, which takes labels in order of name and then its data. It leaves two
// bytes for the length, which suits nearly every series.
func BeginSeries(b []byte) []byte {
	return append(b, tagSeries, 0, 0)
}

// EndSeries closes the series that began when b had the length start.
func EndSeries(b []byte, start int) []byte {
	size := len(b) - start - 3
	if size >= 1<<7 && size < 1<<14 {
		b[start+1], b[start+2] = byte(size)|0x80, byte(size>>7)
		return b
	}
	var length [binary.MaxVarintLen64]byte
	return slices.Replace(b, start+1, start+3, binary.AppendUvarint(length[:0], uint64(size))...)
}

// AppendLabel adds a label to a series.
func AppendLabel(b []byte, name, value string) []byte {
	size := 2 + protowire.SizeBytes(len(name)) + protowire.SizeBytes(len(value))
	b = binary.AppendUvarint(append(b, tagLabel), uint64(size))
	b = protowire.AppendString(append(b, tagName), name)
	return protowire.AppendString(append(b, tagValue), value)
}

// MetricName returns the value of a label that AppendLabel made, if it is __name__.
func MetricName(label string) (string, bool) {
	const head = string(rune(tagName)) + "\x08__name__"
	value, found := strings.CutPrefix(afterLength(label), head)
	return afterLength(value), found
}

// afterLength skips a field's tag and length.
func afterLength(field string) string {
	for i := 1; i < len(field); i++ {
		if field[i] < 0x80 {
			return field[i+1:]
		}
	}
	return ""
}

// AppendSample adds a float sample to a series.
func AppendSample(b []byte, value float64, timestamp int64) []byte {
	b = append(b, tagSample, byte(10+protowire.SizeVarint(uint64(timestamp))), tagFloat)
	b = binary.LittleEndian.AppendUint64(b, math.Float64bits(value))
	return protowire.AppendVarint(append(b, tagTimestamp), uint64(timestamp))
}

// AppendExemplar adds a prompb.Exemplar to a series.
func AppendExemplar(b []byte, m Message) []byte { return appendMessage(b, tagExemplar, m) }

// AppendHistogram adds a prompb.Histogram to a series.
func AppendHistogram(b []byte, m Message) []byte { return appendMessage(b, tagHistogram, m) }

// AppendMetadata adds a prompb.MetricMetadata to a request.
func AppendMetadata(b []byte, m Message) []byte { return appendMessage(b, tagMetadata, m) }

func appendMessage(b []byte, tag byte, m Message) []byte {
	size := m.Size()
	b = binary.AppendUvarint(append(b, tag), uint64(size))
	b = slices.Grow(b, size)[:len(b)+size]
	_, _ = m.MarshalToSizedBuffer(b[len(b)-size:]) // These types cannot fail in a buffer of their size.
	return b
}
