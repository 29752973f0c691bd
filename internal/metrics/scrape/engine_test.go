package scrape

import (
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// stepped moves only the wall reading, which package time has no way to do.
func stepped(t *testing.T, now time.Time, step time.Duration) time.Time {
	type readings struct {
		wall      uint64
		monotonic int64
	}
	moved := now.Add(step)
	(*readings)(unsafe.Pointer(&moved)).monotonic -= int64(step)
	require.Zero(t, moved.Sub(now))
	require.Equal(t, int64(step), moved.UnixNano()-now.UnixNano())
	return moved
}

func TestTimestampsFollowTheWallClock(t *testing.T) {
	slot := scheduleSlot{due: time.Now()}
	late := slot.due.Add(time.Millisecond)
	require.Equal(t, slot.due, slot.sampleTime(late, time.Minute))
	for _, step := range []time.Duration{time.Hour, -time.Hour} {
		now := stepped(t, late, step)
		require.Equal(t, now.UnixNano(), slot.sampleTime(now, time.Minute).UnixNano())
	}
}
