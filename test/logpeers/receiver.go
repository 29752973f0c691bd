//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/golang/snappy"
	"github.com/klauspost/compress/zstd"
)

// receiver takes Loki's pushes and VictoriaLogs's native ones, and sees that no line comes twice.
type receiver struct {
	zstd *zstd.Decoder

	mu     sync.Mutex
	buffer []byte
	// seen is by pod and line number.
	seen [][]bool
	tally
	// since is when the lines begin whose delay counts.
	since time.Time
}

type tally struct {
	lines, wireBytes int64
	longestDelay     time.Duration
	err              error
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	packed, err := io.ReadAll(request.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	arrived := time.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	if request.Header.Get("Content-Encoding") == "zstd" {
		r.buffer, err = r.zstd.DecodeAll(packed, r.buffer[:0])
	} else {
		r.buffer, err = snappy.Decode(r.buffer[:cap(r.buffer)], packed)
	}
	err = errors.Join(err, eachTag(r.buffer, func(t tag) { r.note(t, arrived) }))
	if r.wireBytes += int64(len(packed)); r.err == nil {
		r.err = err
	}
	w.WriteHeader(http.StatusNoContent)
}

func (r *receiver) note(t tag, arrived time.Time) {
	seen := &r.seen[t.pod]
	for len(*seen) <= t.number {
		*seen = append(*seen, false)
	}
	if (*seen)[t.number] {
		r.err = fmt.Errorf("line %d of pod %d arrived twice", t.number, t.pod)
	}
	(*seen)[t.number] = true
	if r.lines++; !r.since.IsZero() && t.written.After(r.since) {
		r.longestDelay = max(r.longestDelay, arrived.Sub(t.written))
	}
}

func (r *receiver) startTiming() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.since = time.Now()
}

func (r *receiver) totals() tally {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tally
}
