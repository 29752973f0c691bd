//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"net/http"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/snappy"
	"github.com/prometheus/prometheus/model/value"
	"google.golang.org/protobuf/encoding/protowire"
)

// tally sums up samples, in any order.
type tally struct{ samples, checksum uint64 }

// count takes a value to the nearest whole number, as parsers may differ in its last bit.
func (t *tally) count(nameHash uint64, v float64) {
	t.add(tally{1, nameHash * (uint64(math.Round(v)) + 1)})
}

func (t *tally) add(other tally) {
	t.samples += other.samples
	t.checksum += other.checksum
}

// receiver tallies remote write 1.0, without stale markers and the series that describe scrapes.
type receiver struct {
	mu       sync.Mutex
	received tally
	err      error
}

var decodeBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	buffer := decodeBuffers.Get().(*[]byte)
	defer decodeBuffers.Put(buffer)
	body, err := io.ReadAll(request.Body)
	if err == nil {
		*buffer, err = snappy.Decode((*buffer)[:cap(*buffer)], body)
	}
	var got tally
	if err == nil {
		err = eachField(*buffer, func(number protowire.Number, series []byte) error {
			if number != 1 {
				return nil
			}
			return got.countSeries(series)
		})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.received.add(got)
	r.err = cmp.Or(r.err, err)
	w.WriteHeader(http.StatusNoContent)
}

func (r *receiver) total() (tally, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.received, r.err
}

// countSeries reads the wire format itself, as the generated types would cost more than a contender.
func (t *tally) countSeries(series []byte) error {
	const labelField, sampleField, nameLabel = 1, 2, "\x0a\x08__name__\x12"
	var name []byte
	return eachField(series, func(number protowire.Number, field []byte) error {
		if number == labelField && name == nil && bytes.HasPrefix(field, []byte(nameLabel)) {
			name, _ = protowire.ConsumeBytes(field[len(nameLabel):])
		}
		if number != sampleField || string(name) == "up" || bytes.HasPrefix(name, []byte("scrape_")) {
			return nil
		}
		var bits uint64 // An encoder may leave a zero out.
		if _, kind, n := protowire.ConsumeTag(field); n > 0 && kind == protowire.Fixed64Type {
			bits, _ = protowire.ConsumeFixed64(field[n:])
		}
		if bits != value.StaleNaN {
			t.count(xxhash.Sum64(name), math.Float64frombits(bits))
		}
		return nil
	})
}

// eachField visits a message whose fields are all length-delimited, with numbers below 16.
func eachField(message []byte, visit func(protowire.Number, []byte) error) error {
	for len(message) > 0 {
		number, kind := protowire.DecodeTag(uint64(message[0]))
		field, n := protowire.ConsumeBytes(message[1:])
		if n < 0 || kind != protowire.BytesType {
			return errors.New("a request is not remote write 1.0")
		}
		if err := visit(number, field); err != nil {
			return err
		}
		message = message[1+n:]
	}
	return nil
}
