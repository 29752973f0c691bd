package queue

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var quiet = slog.New(slog.DiscardHandler)

func open(t testing.TB, dir string, maxBytes int64) *Store {
	t.Helper()
	s, err := Open(dir, Options{MaxBytes: maxBytes, Logger: quiet})
	require.NoError(t, err)
	t.Cleanup(func() {
		if !s.closed {
			require.NoError(t, s.Close())
		}
	})
	return s
}

// payload is a kilobyte that does not compress.
func payload(n int) []byte {
	data := make([]byte, 1000)
	_, _ = rand.NewChaCha8([32]byte{byte(n), byte(n >> 8)}).Read(data)
	return data
}

func fill(t testing.TB, q *Queue, from, to int) {
	t.Helper()
	for n := from; n < to; n++ {
		require.NoError(t, q.Append([]byte(strconv.Itoa(n)), payload(n), 1))
	}
}

func numbers(from, to int) (list []int) {
	for n := from; n < to; n++ {
		list = append(list, n)
	}
	return list
}

// drain acknowledges every block, checks its data and returns its number.
func drain(t testing.TB, q *Queue) (list []int) {
	t.Helper()
	for {
		block, err := q.Poll()
		require.NoError(t, err)
		if block == nil {
			require.Zero(t, q.Pending())
			return list
		}
		n, err := strconv.Atoi(string(block.Meta))
		require.NoError(t, err)
		data, err := block.Data()
		require.NoError(t, err)
		require.Equal(t, payload(n), data)
		list = append(list, n)
		q.Ack(block)
		block.Recycle()
	}
}

// crash returns a copy of the files as they are now.
func crash(t *testing.T, s *Store) string {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(s.dir)))
	return dir
}

func TestCursorStopsAtTheOldestUnacknowledgedBlock(t *testing.T) {
	s := open(t, t.TempDir(), 100_000)
	q := s.Queue("q")
	fill(t, q, 0, 20)
	for n := range 10 {
		block, err := q.Next(t.Context())
		require.NoError(t, err)
		if n != 7 {
			q.Ack(block)
		}
	}
	require.Len(t, q.Unacked(), 1)
	require.Equal(t, 11, q.Pending())
	require.NoError(t, s.Sync())

	q = open(t, crash(t, s), 100_000).Queue("q")
	fill(t, q, 20, 22)
	require.Equal(t, numbers(7, 22), drain(t, q))
}

func TestNothingIsLostOverRandomRestarts(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	written, acked := 0, map[int]bool{}
	for range 30 {
		s := open(t, dir, 400_000)
		q := s.Queue("q")
		more := random.IntN(20)
		fill(t, q, written, written+more)
		written += more
		for range random.IntN(q.Pending() + 1) {
			block, err := q.Next(t.Context())
			require.NoError(t, err)
			if n, _ := strconv.Atoi(string(block.Meta)); random.IntN(10) > 0 {
				acked[n] = true
				q.Ack(block)
			}
		}
		if random.IntN(2) == 0 {
			dir = crash(t, s)
		}
		require.NoError(t, s.Close())
	}
	for _, n := range drain(t, open(t, dir, 400_000).Queue("q")) {
		acked[n] = true
	}
	require.Len(t, acked, written)
}

func TestSyncsByItself(t *testing.T) {
	s := open(t, t.TempDir(), 0)
	fill(t, s.Queue("q"), 0, 3)
	drain(t, s.Queue("q"))
	require.Eventually(t, func() bool { return readCursor(filepath.Join(s.dir, "q")).offset > 3000 }, time.Minute, 10*time.Millisecond)
}

func TestCapDropsTheOldestOfAllQueues(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, 100_000)
	fill(t, s.Queue("unclaimed"), 0, 50)
	require.NoError(t, s.Close())
	time.Sleep(2 * time.Millisecond) // Stored times are in milliseconds.

	s = open(t, dir, 100_000)
	q, lost := s.Queue("busy"), 0
	q.OnLoss(func(items int, _ Reason) { lost += items })
	fill(t, q, 0, 60)
	require.Zero(t, lost)
	require.Positive(t, s.Stats().Lost[ReasonCap])

	fill(t, q, 60, 200)
	require.LessOrEqual(t, s.Stats().Bytes, int64(100_000))
	require.Equal(t, 50+lost, s.Stats().Lost[ReasonCap])
	require.Less(t, lost, 115)
	require.Equal(t, numbers(lost, 200), drain(t, q))
}

func TestDamageCostsOnlyTheBlocksItTouches(t *testing.T) {
	const blockSize = headerSize + 1 + 1005
	for name, c := range map[string]struct {
		damage func([]byte) []byte
		gone   int
	}{
		"torn tail": {func(b []byte) []byte { return b[:len(b)-10] }, 4},
		"header":    {func(b []byte) []byte { b[2*blockSize+9]++; return b }, 2},
		"body":      {func(b []byte) []byte { b[blockSize+500]++; return b }, 1},
		"zeros":     {func(b []byte) []byte { clear(b[:100]); return append(b, make([]byte, 100_000)...) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, t.TempDir(), 0)
			fill(t, s.Queue("q"), 0, 5)
			require.NoError(t, s.Close())
			path := segmentPath(filepath.Join(s.dir, "q"), 1)
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(path, c.damage(content), 0o600))
			require.NoError(t, os.WriteFile(filepath.Join(s.dir, "q", cursorName), payload(0), 0o600))

			s = open(t, s.dir, 0)
			fill(t, s.Queue("q"), 5, 7)
			require.Equal(t, slices.Delete(numbers(0, 7), c.gone, c.gone+1), drain(t, s.Queue("q")))
			require.Positive(t, s.Stats().DamagedBytes)
		})
	}
}

// smallDisk is a file on a disk with room for only so many bytes of queue.
type smallDisk struct {
	file
	store *Store
	room  *int64
}

func (d smallDisk) WriteAt(p []byte, offset int64) (int, error) {
	if d.store.diskBytes+int64(len(p)) > *d.room {
		n, _ := d.file.WriteAt(p[:len(p)/2], offset)
		return n, syscall.ENOSPC
	}
	return d.file.WriteAt(p, offset)
}

func TestFullDisk(t *testing.T) {
	s, room := open(t, t.TempDir(), 100_000), int64(20_000)
	s.create = func(path string) (file, error) {
		f, err := openShared(path)
		return smallDisk{f, s, &room}, err
	}
	q := s.Queue("q")
	fill(t, q, 0, 50)
	lost := s.Stats().Lost[ReasonDiskFull]
	require.InDelta(t, 33, lost, 3)
	require.Equal(t, numbers(lost, 50), drain(t, q), "the newest data stays")

	room = 0
	fill(t, q, 50, 100)
	require.Equal(t, numbers(50, 100), drain(t, q), "a reader that keeps up needs no disk")

	room = 100_000
	fill(t, q, 100, 1100)
	require.Positive(t, s.Stats().Bytes, "the disk is used again")
	require.True(t, slices.IsSorted(drain(t, q)))
}

func TestMemoryIsBoundedWithoutADisk(t *testing.T) {
	s := open(t, t.TempDir(), 0)
	s.create = func(string) (file, error) { return nil, syscall.EROFS }
	const blocks = maxMemoryBytes/1000 + 2000
	fill(t, s.Queue("q"), 0, blocks)
	require.LessOrEqual(t, s.memoryBytes, int64(maxMemoryBytes))
	require.Equal(t, blocks, s.Stats().Lost[ReasonDiskFull]+s.Queue("q").Pending())
}

func TestRenameAndRemove(t *testing.T) {
	s := open(t, t.TempDir(), 0)
	q := s.Queue("old")
	fill(t, q, 0, 2)
	s.Queue("taken")
	require.ErrorIs(t, q.Rename("taken"), os.ErrExist)
	require.NoError(t, q.Rename("new"))
	require.False(t, q.RemoveIfEmpty())
	require.NoError(t, s.Close())

	s = open(t, s.dir, 0)
	require.Equal(t, []string{"new", "taken"}, s.Names())
	q = s.Queue("new")
	require.Equal(t, numbers(0, 2), drain(t, q))
	require.NoError(t, q.WaitEmpty(t.Context()))
	require.True(t, q.RemoveIfEmpty())
	require.NoDirExists(t, filepath.Join(s.dir, "new"))
	require.ErrorIs(t, q.Append(nil, nil, 0), ErrClosed)
}

func TestNextWaits(t *testing.T) {
	q := open(t, t.TempDir(), 0).Queue("q")
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := q.Next(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	time.AfterFunc(10*time.Millisecond, func() { _ = q.Append(nil, []byte("late"), 3) })
	block, err := q.Next(t.Context())
	require.NoError(t, err)
	require.Equal(t, 3, block.Items)
}

func TestOpenRefuses(t *testing.T) {
	s := open(t, t.TempDir(), 0)
	fill(t, s.Queue("q"), 0, 1)
	_, err := Open(s.dir, Options{Logger: quiet})
	require.ErrorContains(t, err, "only one process")

	require.NoError(t, s.Close())
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, "q", fmt.Sprintf("%016x.v2", 9)), nil, 0o600))
	_, err = Open(s.dir, Options{Logger: quiet})
	require.ErrorContains(t, err, "newer version")
}

func TestFilesAreWritableByTheGroup(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	root := filepath.Join(t.TempDir(), "new")
	s := open(t, filepath.Join(root, "queues"), 0)
	fill(t, s.Queue("q"), 0, 1)
	require.NoError(t, s.Close())
	files := 0
	require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o060), info.Mode()&0o067, path)
		files++
		return nil
	}))
	require.Equal(t, 5, files)
}

// FuzzReader overwrites and cuts a segment and its cursor. What is read must be what was written, in
// order, and must include every block that was not touched.
func FuzzReader(f *testing.F) {
	var segment []byte
	var ends []int
	for n := range 4 {
		block := encodeBlock(nil, []byte(strconv.Itoa(n)), payload(n), 1, time.Unix(1, 0))
		sealHeader(block, int64(len(segment)))
		segment = append(segment, block...)
		ends = append(ends, len(segment))
	}
	f.Add(uint16(0), []byte(magic), uint16(9999), []byte(nil))
	f.Add(uint16(1040), segment[:ends[0]], uint16(3500), []byte(magic+"01234567890123456789"))
	f.Fuzz(func(t *testing.T, at uint16, junk []byte, length uint16, cursor []byte) {
		damaged := slices.Clone(segment)
		copy(damaged[min(int(at), len(damaged)):], junk)
		damaged = damaged[:min(int(length), len(damaged))]
		dir := filepath.Join(t.TempDir(), "q")
		require.NoError(t, MakeDir(dir))
		require.NoError(t, os.WriteFile(segmentPath(dir, 1), damaged, 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, cursorName), cursor, 0o600))

		var intact []int
		for n, end := range ends {
			if start := end - ends[0]; end <= len(damaged) && slices.Equal(damaged[start:end], segment[start:end]) {
				intact = append(intact, n)
			}
		}
		require.Equal(t, intact, drain(t, open(t, filepath.Dir(dir), 1<<20).Queue("q")))
	})
}

func BenchmarkAppendAndDeliver(b *testing.B) {
	q := open(b, b.TempDir(), 1<<28).Queue("q")
	var data []byte
	for n := range 2000 {
		data = fmt.Appendf(data, `http_requests_total cluster=prod job=api namespace=shop pod=api-7d9f8-x2x4z path=/items/%d %d`, n%50, n*7919)
	}
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		require.NoError(b, q.Append(nil, data, 2000))
		block, err := q.Next(b.Context())
		require.NoError(b, err)
		q.Ack(block)
	}
}

func TestAFullDiskThatFreesSpaceLateKeepsTheBacklog(t *testing.T) {
	s := open(t, t.TempDir(), 100_000)
	q := s.Queue("q")
	fill(t, q, 0, 48)
	s.create = func(string) (file, error) { return nil, syscall.ENOSPC }
	fill(t, q, 48, 60)
	require.Greater(t, len(drain(t, q)), 50)
}

// BenchmarkOpenWithABacklog opens a gibibyte of blocks of the size that 2,000 samples have.
func BenchmarkOpenWithABacklog(b *testing.B) {
	s, data := open(b, b.TempDir(), 2<<30), make([]byte, 32<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for range 1 << 15 {
		require.NoError(b, s.Queue("q").Append(nil, data, 2000))
	}
	require.NoError(b, s.Close())
	b.ReportAllocs()
	for b.Loop() {
		s := open(b, s.dir, 2<<30)
		require.Equal(b, 2000<<15, s.Queue("q").Pending())
		require.NoError(b, s.Close())
	}
}

func TestTheCapSparesAQueueThatKeepsUp(t *testing.T) {
	s := open(t, t.TempDir(), 100_000)
	healthy, stuck := s.Queue("healthy"), s.Queue("stuck")
	fill(t, healthy, 0, 1)
	drain(t, healthy)
	fill(t, stuck, 0, 90)
	fill(t, healthy, 1, 2) // Its segment is the oldest, but what waits in it is not.
	fill(t, stuck, 90, 110)
	require.Positive(t, s.Stats().Lost[ReasonCap])
	require.Equal(t, []int{1}, drain(t, healthy))
}
