package scrape

import (
	"bytes"
	"context"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestUnaskedProtobufHasALowLimit(t *testing.T) {
	bomb := gzipped(t, bytes.Repeat([]byte{0xff}, maxUnaskedBytes))
	bomb.contentType = protobufType
	r := newRig(t, "")
	r.scrapeTarget(0, 1, bomb)
	require.ErrorIs(t, r.lastError(), errBodySizeLimit)
	r.configure("scrape_protocols: [PrometheusProto]")
	r.scrapeTarget(0, 2, bomb)
	require.NotErrorIs(t, r.lastError(), errBodySizeLimit)
}

func TestALargeResponseWaitsForRoomAndGivesItBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "convert_classic_histograms_to_nhcb: true")
		parsing := r.group.engine.room.parsing
		require.True(t, parsing.TryAcquire(parseBytes))
		require.Len(t, r.scrape(1, "m 1\n"), 1, "a small response does not wait")

		done := make(chan []string, 1)
		go func() { done <- r.scrape(2, "# "+strings.Repeat("x", previewWholeAfter)+"\nm 2\n") }()
		synctest.Wait()
		require.Empty(t, done)
		parsing.Release(parseBytes)
		require.Equal(t, []string{line("m", "2 @2")}, <-done)
		require.True(t, parsing.TryAcquire(parseBytes))
	})
}

func TestAStalledResponseHoldsUpOnlyThoseThatHoldMuch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := newRoom()
		start := func(body io.Reader) chan error {
			done := make(chan error, 1)
			go func() {
				s := share{room: shared, ctx: t.Context()}
				_, _, err := s.preview(body, math.MaxInt)
				s.release()
				done <- err
			}()
			synctest.Wait()
			return done
		}
		noise := func() io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{}), 2*freePreviewBytes) }
		stall, timeOut := io.Pipe()
		stalled := start(io.MultiReader(noise(), stall))
		waiting := start(noise())
		require.NoError(t, <-start(bytes.NewReader(make([]byte, 2*freePreviewBytes))))
		require.Empty(t, waiting)

		timeOut.CloseWithError(context.DeadlineExceeded)
		require.ErrorIs(t, <-stalled, context.DeadlineExceeded)
		require.NoError(t, <-waiting)
	})
}
