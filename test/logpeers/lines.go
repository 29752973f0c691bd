//go:build linux

package main

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"time"
)

// A line's message starts with a tag, which a receiver finds in a request of any protocol: a marker, and in hex
// the pod, the line's number, when it was written, and the length and CRC-32 of the text that follows.
const (
	lineBytes = 200
	marker    = "@@@"
	tagBytes  = 2 + 4 + 6 + 1 + 4
)

var (
	levels = []string{"info", "info", "info", "debug", "warn", "error"}
	words  = strings.Fields(`request order cart payment user session cache miss hit retry upstream timeout accepted completed
		failed queue worker shard replica lookup token refresh checkout inventory reserved price total client closed connection`)
)

// lineMaker makes lines in the CRI format, each of lineBytes as the container wrote it.
type lineMaker struct {
	json    bool
	random  *rand.Rand
	numbers []uint32
	buffer  []byte
}

func newLineMaker(r row) *lineMaker {
	return &lineMaker{json: r.json, random: rand.New(rand.NewPCG(1, 2)), numbers: make([]uint32, r.pods)}
}

// next is valid until the next call.
func (m *lineMaker) next(pod, count int) []byte {
	m.buffer = m.buffer[:0]
	for range count {
		now := time.Now().UTC()
		m.buffer = append(now.AppendFormat(m.buffer, "2006-01-02T15:04:05.000000000Z"), " stdout F "...)
		format, end := "level=%s status=%d took=%d msg=", ""
		if m.json {
			format, end = `{"level":"%s","status":%d,"took":%d,"msg":"`, `"}`
		}
		start := len(m.buffer)
		m.buffer = fmt.Appendf(m.buffer, format, levels[m.random.IntN(len(levels))], 200+100*m.random.IntN(4), m.random.IntN(1000))
		m.appendMessage(pod, now, lineBytes-(len(m.buffer)-start)-len(end))
		m.buffer = append(append(m.buffer, end...), '\n')
	}
	return m.buffer
}

func (m *lineMaker) appendMessage(pod int, now time.Time, length int) {
	var storage [2 * lineBytes]byte
	text := storage[:0]
	for length -= len(marker) + 2*tagBytes; len(text) < length; {
		text = append(append(text, ' '), words[m.random.IntN(len(words))]...)
	}
	text = text[:length]
	tag := binary.BigEndian.AppendUint16(make([]byte, 0, tagBytes+2), uint16(pod))
	tag = binary.BigEndian.AppendUint32(tag, m.numbers[pod])
	tag = binary.BigEndian.AppendUint64(tag, uint64(now.UnixMilli())<<16|uint64(length)<<8)[:tagBytes-4]
	tag = binary.BigEndian.AppendUint32(tag, crc32.ChecksumIEEE(text))
	m.buffer = append(hex.AppendEncode(append(m.buffer, marker...), tag), text...)
	m.numbers[pod]++
}

// tag is what a line says of itself.
type tag struct {
	pod, number int
	written     time.Time
}

var errDamaged = errors.New("a line arrived damaged")

// eachTag visits the lines in a request, and checks their text.
func eachTag(body []byte, visit func(tag)) error {
	for {
		_, rest, found := bytes.Cut(body, []byte(marker))
		if !found {
			return nil
		}
		// The bytes before a message, which may be its length, can look like the marker.
		rest = bytes.TrimLeft(rest, marker[:1])
		var raw [tagBytes]byte
		if _, err := hex.Decode(raw[:], rest[:min(len(rest), 2*tagBytes)]); err != nil || len(rest) < 2*tagBytes {
			body = rest // A time in binary may hold the marker. A damaged tag leaves its line missing.
			continue
		}
		body = rest[2*tagBytes:]
		if length := int(raw[12]); len(body) < length || crc32.ChecksumIEEE(body[:length]) != binary.BigEndian.Uint32(raw[13:]) {
			return errDamaged
		}
		visit(tag{
			pod: int(binary.BigEndian.Uint16(raw[:])), number: int(binary.BigEndian.Uint32(raw[2:])),
			written: time.UnixMilli(int64(binary.BigEndian.Uint64(raw[6:]) >> 16)),
		})
	}
}
