package tail

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPromtailCanComeBackAndLeaveAgain(t *testing.T) {
	n := newNode(t)
	positions := n.path("positions.yml")
	n.options.HandBack, n.config.Jobs[0].PromtailPositions = true, positions
	promtailStopsAt := func(line int, saved time.Time) {
		require.NoError(t, os.WriteFile(positions, fmt.Appendf(nil, "positions: {%s: '%d'}", n.path("0.log"), len(numbered(0, line))), 0o600))
		require.NoError(t, os.Chtimes(positions, saved, saved))
	}
	handedBack := func(line int) {
		offsets, err := readPositions(positions)
		require.NoError(t, err)
		assert.Equal(t, map[string]int64{n.path("0.log"): int64(len(numbered(0, line)))}, offsets)
	}

	n.write("0.log", numbered(0, 200))
	promtailStopsAt(100, time.Now().Add(-time.Minute))
	n.start()
	n.expectOnly(numbered(100, 200))
	handedBack(200)

	n.write("0.log", numbered(200, 300))
	n.start()
	assert.Zero(t, n.counts().Imports, "a restart goes by its own offsets")
	n.expectOnly(numbered(100, 300))
	handedBack(300)

	n.write("0.log", numbered(300, 500))
	promtailStopsAt(400, time.Now().Add(-time.Second))
	n.start()
	n.expectOnly(numbered(100, 300) + numbered(400, 500))
	handedBack(500)
}
