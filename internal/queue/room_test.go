package queue

import (
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// failsToSync is a file whose syncs fail while the disk is broken. Later ones report success, as Linux's do.
type failsToSync struct {
	file
	broken *atomic.Bool
}

func (f failsToSync) Sync() error {
	if f.broken.Load() {
		return syscall.EIO
	}
	return f.file.Sync()
}

// onBrokenDisks gives the test a claimed queue of three blocks that the disk has not taken.
func onBrokenDisks(t *testing.T, test func(t *testing.T, q *Queue, mend func())) {
	for _, fault := range []string{"no writes", "no syncs"} {
		t.Run(fault, func(t *testing.T) {
			s, broken := open(t, t.TempDir(), 0), new(atomic.Bool)
			broken.Store(true)
			s.create = func(path string) (file, error) {
				if fault == "no writes" && broken.Load() {
					return nil, syscall.EROFS
				}
				f, err := openShared(path)
				return failsToSync{f, broken}, err
			}
			q := s.Queue("q")
			q.OnLoss(func(int, Reason) { t.Error("a claimed queue has lost data") })
			require.NoError(t, s.Barrier())
			fill(t, q, 0, 3)
			require.Error(t, s.Barrier())
			require.Error(t, s.Barrier())
			test(t, q, func() { broken.Store(false) })
		})
	}
}

func TestBarrierPassesOnceUnsafeBlocksAreDelivered(t *testing.T) {
	onBrokenDisks(t, func(t *testing.T, q *Queue, _ func()) {
		require.Equal(t, numbers(0, 3), drain(t, q))
		require.NoError(t, q.store.Barrier())
	})
}

func TestUnsafeBlocksAreWrittenOnceTheDiskIsBack(t *testing.T) {
	onBrokenDisks(t, func(t *testing.T, q *Queue, mend func()) {
		inFlight, err := q.Poll()
		require.NoError(t, err)
		mend()
		fill(t, q, 3, 5)
		require.NoError(t, q.store.Barrier())
		require.Greater(t, q.Usage().Room, int64(maxMemoryBytes/2))
		require.Equal(t, q.Usage().Held, q.store.Stats().Bytes)
		require.Equal(t, numbers(0, 5), drain(t, open(t, crash(t, q.store), 0).Queue("q")))
		q.Ack(inFlight)
		require.Equal(t, numbers(1, 5), drain(t, q))
	})
}

func TestBarrierDoesNotWaitForAnUnclaimedQueue(t *testing.T) {
	s := open(t, t.TempDir(), 0)
	s.create = func(string) (file, error) { return nil, syscall.EROFS }
	q := s.Queue("q")
	fill(t, q, 0, 3)
	_, err := q.Poll()
	require.NoError(t, err)
	require.NoError(t, s.Barrier())
	require.Equal(t, 3, s.Stats().Lost[ReasonDiskFull])
	require.Zero(t, q.Pending())
}

func TestUsageAndDropOldest(t *testing.T) {
	s := open(t, t.TempDir(), 100_000)
	mine, other := s.Queue("mine"), s.Queue("other")
	fill(t, other, 0, 10)
	fill(t, mine, 0, 40)
	usage := mine.Usage()
	require.InDelta(t, 42_000, usage.Held, 1000)
	require.Equal(t, 90_000-s.Stats().Bytes, usage.Room)
	require.Equal(t, 100_000-s.Stats().Bytes, usage.Spare)

	require.True(t, mine.DropOldest())
	lost := s.Stats().Lost[ReasonCap]
	require.Positive(t, lost)
	require.Equal(t, numbers(lost, 40), drain(t, mine))
	require.Equal(t, numbers(0, 10), drain(t, other))
	require.False(t, mine.DropOldest())
	require.Zero(t, mine.Usage().Held)
}

func TestUnclaimedQueuesGiveWay(t *testing.T) {
	s := open(t, t.TempDir(), 100_000)
	mine, orphan := s.Queue("mine"), s.Queue("orphan")
	fill(t, mine, 0, 10)
	fill(t, orphan, 0, 80)
	mine.OnLoss(func(int, Reason) { t.Error("a claimed queue has lost data") })
	for n := 10; n < 80; n++ {
		usage := mine.Usage()
		require.EqualValues(t, 90_000, usage.Held+usage.Room)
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
