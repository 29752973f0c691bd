package logstest

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/golang/snappy"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

var labelStart = regexp.MustCompile(`^(?:, ?)?([a-zA-Z_][a-zA-Z0-9_]*)=`)

// Decode reads a push in Loki's protobuf format. It shares no code with the sender.
func Decode(header http.Header, body []byte) (Push, error) {
	push := Push{Tenant: header.Get("X-Scope-OrgID"), Header: header}
	data, err := snappy.Decode(nil, body)
	if err != nil {
		return push, err
	}
	push.Size = len(data)
	request, err := fields(data)
	if err != nil {
		return push, err
	}
	for _, encoded := range request[1] {
		stream, err := fields(encoded)
		if err != nil {
			return push, err
		}
		common := Entry{Tenant: push.Tenant, Stream: string(last(stream[1]))}
		if common.Labels, err = parseLabels(common.Stream); err != nil {
			return push, err
		}
		for _, encoded := range stream[2] {
			entry, err := decodeEntry(common, encoded)
			if err != nil {
				return push, err
			}
			push.Entries = append(push.Entries, entry)
		}
	}
	return push, nil
}

func decodeEntry(entry Entry, encoded []byte) (Entry, error) {
	f, err := fields(encoded)
	if err != nil {
		return entry, err
	}
	var at timestamppb.Timestamp
	if err := proto.Unmarshal(last(f[1]), &at); err != nil {
		return entry, err
	}
	entry.Time, entry.Line = at.AsTime(), string(last(f[2]))
	for _, encoded := range f[3] {
		pair, err := fields(encoded)
		if err != nil {
			return entry, err
		}
		if entry.Metadata == nil {
			entry.Metadata = map[string]string{}
		}
		entry.Metadata[string(last(pair[1]))] = string(last(pair[2]))
	}
	return entry, at.CheckValid()
}

// fields returns the values of a message's first three fields, by number, if they have a length in front.
func fields(message []byte) (values [4][][]byte, err error) {
	for len(message) > 0 {
		number, kind, n := protowire.ConsumeField(message)
		if n < 0 {
			return values, protowire.ParseError(n)
		}
		if kind == protowire.BytesType && int(number) < len(values) {
			value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
			values[number] = append(values[number], value)
		}
		message = message[n:]
	}
	return values, nil
}

func last(values [][]byte) []byte {
	if len(values) == 0 {
		return nil
	}
	return values[len(values)-1]
}

func parseLabels(text string) (map[string]string, error) {
	labels := map[string]string{}
	rest, ok := strings.CutPrefix(text, "{")
	for ok && rest != "}" {
		start := labelStart.FindStringSubmatch(rest)
		if ok = start != nil; !ok {
			break
		}
		quoted, err := strconv.QuotedPrefix(rest[len(start[0]):])
		_, repeated := labels[start[1]]
		ok = err == nil && !repeated
		labels[start[1]], _ = strconv.Unquote(quoted)
		rest = rest[len(start[0])+len(quoted):]
	}
	if !ok {
		return nil, fmt.Errorf("couldn't parse labels: %s", text)
	}
	return labels, nil
}
