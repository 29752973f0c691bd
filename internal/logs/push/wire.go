package push

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"google.golang.org/protobuf/encoding/protowire"

	"gleaner.dev/gleaner/internal/pipeline"
)

// The push API's messages, by field number. Each of these fields has its length in front.
//
//	request: 1 stream, repeated
//	stream:  1 labels, as text; 2 entry, repeated
//	entry:   1 google.protobuf.Timestamp; 2 line; 3 pair of structured metadata, repeated
//	pair:    1 name; 2 value
const (
	tagStream    = 1<<3 | byte(protowire.BytesType)
	tagLabels    = 1<<3 | byte(protowire.BytesType)
	tagEntry     = 2<<3 | byte(protowire.BytesType)
	tagTimestamp = 1<<3 | byte(protowire.BytesType)
	tagLine      = 2<<3 | byte(protowire.BytesType)
	tagPair      = 3<<3 | byte(protowire.BytesType)
	tagName      = 1<<3 | byte(protowire.BytesType)
	tagValue     = 2<<3 | byte(protowire.BytesType)
	tagSeconds   = 1<<3 | byte(protowire.VarintType)
	tagNanos     = 2<<3 | byte(protowire.VarintType)

	metaVersion = 1
)

var errUnreadable = errors.New("a queued block is in a format that this version cannot read")

func appendEntry(b []byte, unixNanos int64, line []byte, metadata []pipeline.Label) []byte {
	seconds, nanos := unixNanos/1e9, unixNanos%1e9
	if nanos < 0 {
		seconds, nanos = seconds-1, nanos+1e9
	}
	timeSize := 2 + protowire.SizeVarint(uint64(seconds)) + protowire.SizeVarint(uint64(nanos))
	size := 2 + timeSize + fieldSize(len(line))
	for _, pair := range metadata {
		if sendable(pair) {
			size += fieldSize(pairSize(pair))
		}
	}
	b = appendHeader(b, tagEntry, size)
	b = binary.AppendUvarint(append(b, tagTimestamp, byte(timeSize), tagSeconds), uint64(seconds))
	b = binary.AppendUvarint(append(b, tagNanos), uint64(nanos))
	b = append(appendHeader(b, tagLine, len(line)), line...)
	for _, pair := range metadata {
		if sendable(pair) {
			b = appendHeader(b, tagPair, pairSize(pair))
			b = protowire.AppendString(append(b, tagName), pair.Name)
			b = protowire.AppendString(append(b, tagValue), pair.Value)
		}
	}
	return b
}

// sendable is false for a name that makes Loki answer the whole request with 500: one without a letter or digit.
func sendable(pair pipeline.Label) bool {
	return strings.ContainsFunc(pair.Name, func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' })
}

func pairSize(pair pipeline.Label) int { return fieldSize(len(pair.Name)) + fieldSize(len(pair.Value)) }

func fieldSize(length int) int { return 1 + protowire.SizeBytes(length) }

func appendHeader(b []byte, tag byte, length int) []byte {
	return binary.AppendUvarint(append(b, tag), uint64(length))
}

// appendStreamStart is to be followed by that many bytes of entries.
func appendStreamStart(b []byte, labels string, entryBytes int) []byte {
	b = appendHeader(b, tagStream, fieldSize(len(labels))+entryBytes)
	return protowire.AppendString(append(b, tagLabels), labels)
}

// cutField takes the first field off a message. It reports false if that has another tag or is cut short.
func cutField(b []byte, tag byte) (value, rest []byte, ok bool) {
	if len(b) == 0 || b[0] != tag {
		return nil, nil, false
	}
	value, n := protowire.ConsumeBytes(b[1:])
	if n < 0 {
		return nil, nil, false
	}
	return value, b[1+n:], true
}

// labelText renders a stream's labels over the external ones. A store refuses the whole request if
// it cannot parse the text of one stream, so names are made valid and values are escaped to ASCII.
func labelText(labels []pipeline.Label, external map[string]string) string {
	merged := make(map[string]string, len(labels)+len(external))
	set := func(name, value string) {
		if name != "" && value != "" {
			merged[strings.ReplaceAll(model.EscapeName(name, model.UnderscoreEscaping), ":", "_")] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(external)) {
		set(name, external[name])
	}
	for _, label := range labels {
		set(label.Name, label.Value)
	}
	text := append(make([]byte, 0, 512), '{')
	for i, name := range slices.Sorted(maps.Keys(merged)) {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = strconv.AppendQuoteToASCII(append(append(text, name...), '='), merged[name])
	}
	return string(append(text, '}'))
}

// encodeMeta describes a block: a version, when its first line came, and its tenant.
func encodeMeta(opened time.Time, tenant string) []byte {
	return append(binary.AppendVarint([]byte{metaVersion}, opened.UnixMilli()), tenant...)
}

func decodeMeta(meta []byte) (opened time.Time, tenant string, err error) {
	if len(meta) == 0 || meta[0] != metaVersion {
		return opened, "", errUnreadable
	}
	millis, n := binary.Varint(meta[1:])
	if n <= 0 {
		return opened, "", errUnreadable
	}
	return time.UnixMilli(millis), string(meta[1+n:]), nil
}
