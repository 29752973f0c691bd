package scrape

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"

	"github.com/klauspost/compress/s2"
	"golang.org/x/sync/semaphore"
)

// room bounds the memory of all large responses together. Room to parse is taken only once a response
// has arrived, so a stalled target can keep nothing but the turn to hold much, and only until its time-out.
type room struct {
	holding, parsing *semaphore.Weighted
}

func newRoom() *room {
	return &room{holding: semaphore.NewWeighted(1), parsing: semaphore.NewWeighted(parseBytes)}
}

// share is what one scrape has of the room. Waiting for it does not count towards scrape_timeout.
type share struct {
	room *room
	// ctx ends the wait.
	ctx              context.Context
	holding, parsing int64
}

func (s *share) release() {
	if s.holding > 0 {
		s.room.holding.Release(s.holding)
	}
	if s.parsing > 0 {
		s.room.parsing.Release(s.parsing)
	}
}

// preview reads a body to its end without parsing it, and returns it to be read again, with its size.
// A response that is past a limit thus fails at the speed of a copy, and before its series fill the memory.
func (s *share) preview(body io.Reader, linesLeft int) (io.Reader, int64, error) {
	held := &heldBytes{share: s}
	compressor := s2.NewWriter(held, s2.WriterConcurrency(1), s2.WriterBlockSize(256<<10))
	size, err := io.Copy(io.MultiWriter((*lineBudget)(&linesLeft), compressor), body)
	if err != nil {
		return nil, 0, err
	}
	if err := compressor.Close(); err != nil {
		return nil, 0, err
	}
	weight := min(size, parseBytes)
	if err := s.room.parsing.Acquire(s.ctx, weight); err != nil {
		return nil, 0, err
	}
	s.parsing = weight
	return s2.NewReader(held), size, nil
}

// heldBytes grows without copying, and shrinks as it is read.
type heldBytes struct {
	net.Buffers
	size  int
	share *share
}

func (h *heldBytes) Write(p []byte) (int, error) {
	if h.size += len(p); h.size > maxPreviewBytes {
		return 0, fmt.Errorf("the response has many new series, and takes more than %d bytes even when compressed", maxPreviewBytes)
	}
	if s := h.share; h.size > freePreviewBytes && s.holding == 0 {
		if err := s.room.holding.Acquire(s.ctx, 1); err != nil {
			return 0, err
		}
		s.holding = 1
	}
	h.Buffers = append(h.Buffers, bytes.Clone(p))
	return len(p), nil
}

// lineBudget is a writer that takes so many lines.
type lineBudget int

func (b *lineBudget) Write(p []byte) (int, error) {
	if *b -= lineBudget(bytes.Count(p, []byte{'\n'})); *b < 0 {
		return 0, errTooManyLines
	}
	return len(p), nil
}
