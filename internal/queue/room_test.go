package queue

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// failsOnce is a file whose second sync reports success, as Linux's does.
type failsOnce struct {
	file
	failed *bool
}

func (f failsOnce) Sync() error {
	if *f.failed {
		return nil
	}
	*f.failed = true
	return syscall.EIO
}

func TestBarrierFailsUntilUnsafeBlocksAreDelivered(t *testing.T) {
	failed := false
	for name, create := range map[string]func(string) (file, error){
		"no writes": func(string) (file, error) { return nil, syscall.EROFS },
		"a failed sync": func(path string) (file, error) {
			f, err := openShared(path)
			return failsOnce{f, &failed}, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, t.TempDir(), 0)
			s.create = create
			q := s.Queue("q")
			require.NoError(t, s.Barrier())
			fill(t, q, 0, 3)
			require.Error(t, s.Barrier())
			require.Error(t, s.Barrier())
			require.Equal(t, numbers(0, 3), drain(t, q))
			require.NoError(t, s.Barrier())
		})
	}
}

func TestUsageAndDropOldest(t *testing.T) {
	s := open(t, t.TempDir(), 100_000)
	mine, other := s.Queue("mine"), s.Queue("other")
	fill(t, other, 0, 10)
	fill(t, mine, 0, 40)
	held, room := mine.Usage()
	require.InDelta(t, 42_000, held, 1000)
	require.Equal(t, 90_000-s.Stats().Bytes, room)

	require.True(t, mine.DropOldest())
	lost := s.Stats().Lost[ReasonCap]
	require.Positive(t, lost)
	require.Equal(t, numbers(lost, 40), drain(t, mine))
	require.Equal(t, numbers(0, 10), drain(t, other))
	require.False(t, mine.DropOldest())
	held, _ = mine.Usage()
	require.Zero(t, held)
}

func TestUnclaimedQueuesGiveWay(t *testing.T) {
	s := open(t, t.TempDir(), 100_000)
	mine, orphan := s.Queue("mine"), s.Queue("orphan")
	fill(t, mine, 0, 10)
	fill(t, orphan, 0, 80)
	mine.OnLoss(func(int, Reason) { t.Error("a claimed queue has lost data") })
	for n := 10; n < 80; n++ {
		held, room := mine.Usage()
		require.EqualValues(t, 90_000, held+room)
		fill(t, mine, n, n+1)
	}
	require.Less(t, orphan.Pending(), 20)
}

func TestAQueueThatKeepsUpTakesLittleRoom(t *testing.T) {
	s := open(t, t.TempDir(), 32<<20)
	q := s.Queue("q")
	for n := range 500 {
		fill(t, q, n, n+1)
		require.Equal(t, []int{n}, drain(t, q))
		require.Less(t, s.Stats().Bytes, int64(2*minSegmentBytes))
	}
}
