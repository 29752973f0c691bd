package tail

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"gleaner.dev/gleaner/internal/collectorapi"
)

func TestARateForgetsTheBacklogAtTheStart(t *testing.T) {
	now := time.Now()
	m := newMeter(now)
	m.lines, m.bytes = 1000, 1_000_000
	for range 150 {
		now, m.lines, m.bytes = now.Add(time.Second), m.lines+2, m.bytes+100
		m.roll(now)
	}
	assert.Equal(t, collectorapi.LogVolume{Lines: 1300, Bytes: 1_015_000, LinesPerSecond: 2, BytesPerSecond: 100}, m.volume(now))
}
