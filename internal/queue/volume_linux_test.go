package queue

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	volumeBytes    = 24 << 20
	volumeVariable = "GLEANER_TEST_VOLUME"
)

// onSmallVolume runs the test again in a mount namespace of its own, with a small tmpfs.
func onSmallVolume(t *testing.T, test func(dir string)) {
	if dir := os.Getenv(volumeVariable); dir != "" {
		require.NoError(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=24m"))
		test(dir)
		return
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), volumeVariable+"="+t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	output, err := cmd.CombinedOutput()
	if errors.Is(err, syscall.EPERM) {
		t.Skip("mounting needs root")
	}
	require.NoError(t, err, string(output))
	require.Contains(t, string(output), "--- PASS: "+t.Name())
}

// hog takes all of the volume's free space, and returns a function that gives it back.
func hog(t *testing.T, dir string) (release func()) {
	path := filepath.Join(dir, "hog")
	require.ErrorIs(t, os.WriteFile(path, make([]byte, volumeBytes+1), 0o600), syscall.ENOSPC)
	return func() { require.NoError(t, os.Remove(path)) }
}

func TestACapAboveTheVolumeIsLowered(t *testing.T) {
	onSmallVolume(t, func(dir string) {
		s := open(t, filepath.Join(dir, "queues"), 1<<40)
		const blocks = 30_000
		fill(t, s.Queue("q"), 0, blocks)
		require.Zero(t, s.Stats().WriteErrors)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "plan"), make([]byte, 2<<20), 0o600), "others still have room")
		lost := s.Stats().Lost[ReasonCap]
		require.Greater(t, blocks-lost, 18_000)
		require.Equal(t, numbers(lost, blocks), drain(t, s.Queue("q")))
	})
}

func TestAVolumeThatAnotherWriterFills(t *testing.T) {
	onSmallVolume(t, func(dir string) {
		s := open(t, filepath.Join(dir, "queues"), 0)
		fill(t, s.Queue("q"), 0, 5000)
		hog(t, dir)
		fill(t, s.Queue("q"), 5000, 8000)
		lost := s.Stats().Lost[ReasonDiskFull]
		require.InDelta(t, 3300, lost, 700, "the oldest data makes room for the newest")
		_ = s.Close() // There may be no room for the cursor.

		s = open(t, s.dir, 0)
		require.Equal(t, numbers(lost, 8000), drain(t, s.Queue("q")))
	})
}

func TestAVolumeThatIsFullFromTheStart(t *testing.T) {
	onSmallVolume(t, func(dir string) {
		release := hog(t, dir)
		s := open(t, filepath.Join(dir, "queues"), 0)
		fill(t, s.Queue("q"), 0, 100)
		require.Positive(t, s.Stats().WriteErrors)
		require.Equal(t, numbers(0, 100), drain(t, s.Queue("q")))

		release()
		require.NoError(t, s.Sync())
		fill(t, s.Queue("q"), 100, 110)
		require.Equal(t, numbers(100, 110), drain(t, open(t, crash(t, s), 0).Queue("q")), "the disk is used again at once")
	})
}
