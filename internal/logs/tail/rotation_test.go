package tail

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadsEveryGenerationInOrderAfterAStall(t *testing.T) {
	n := newNode(t)
	n.start()
	n.stall("0.log")
	for i := range 3 {
		n.write("0.log", numbered(i*20_000, (i+1)*20_000))
		n.rotate("0.log", i+1)
	}
	n.write("0.log", "last\n")
	n.await(func() bool {
		return n.Status().Jobs[0].Targets[0].Files[0].UnreadBytes == int64(len(numbered(0, 60_000)+"last\n"))
	})
	n.full.Store(false)
	n.expect("stall\n" + numbered(0, 60_000) + "last\n")
	n.await(func() bool { return n.Status().OpenFiles == 1 })
	assert.Zero(t, n.counts().LostFiles)
}

func TestResumesInACompressedGeneration(t *testing.T) {
	for _, read := range []int{0, 3, 10_000} {
		t.Run(fmt.Sprint(read), func(t *testing.T) {
			n := newNode(t)
			n.write(rotated("0.log", 0), "from before the job\n")
			n.write("0.log", numbered(0, read))
			n.await(func() bool { n.write("clock", "."); return n.tick(rotated("0.log", 0)) })
			n.start()
			n.stop()
			for i := range 3 {
				n.write("0.log", numbered(read+i*9000, read+(i+1)*9000))
				n.rotate("0.log", i+1)
			}
			n.write("0.log", "last\n")
			n.start()
			n.expectOnly(numbered(0, read+27_000) + "last\n")
			n.start()
			n.expectOnly(numbered(0, read+27_000) + "last\n")
		})
	}
}

// tick reports whether the file system's clock, which is coarse, has moved on since a file was written.
func (n *node) tick(name string) bool {
	then, err := os.Stat(n.path(name))
	require.NoError(n, err)
	now, err := os.Stat(n.path("clock"))
	require.NoError(n, err)
	return now.ModTime().After(then.ModTime())
}

func TestCountsAGenerationThatIsGone(t *testing.T) {
	n := newNode(t)
	n.write("0.log", "read\n")
	n.start()
	n.expectOnly("read\n")
	n.write("0.log", "lost\n")
	n.rotate("0.log", 1)
	n.write("0.log", "kept\n")
	n.rotate("0.log", 2)
	n.remove(rotated("0.log", 1) + ".gz")
	n.start()
	n.expect("read\nkept\n")
	n.await(func() bool { return n.counts().LostFiles == 1 })
}

func TestJoinsARecordAcrossRotationAndRestart(t *testing.T) {
	n := newNode(t, criStage)
	piece := strings.Repeat("x", 16<<10)
	n.write("0.log", record("stdout", "F", "first")+record("stdout", "P", piece))
	n.start()
	n.expect("first\n")
	n.rotate("0.log", 1)
	n.write("0.log", record("stderr", "F", "between")+record("stdout", "P", "y"))
	n.expectOnly("first\nbetween\n")
	n.rotate("0.log", 2)
	n.write("0.log", record("stdout", "F", "z"))
	n.start()
	n.expectOnly("first\nbetween\n" + piece + "yz\n")
}

func TestKeepsContainersPartialsApart(t *testing.T) {
	n := newNode(t, criStage)
	n.write("a.log", record("stdout", "P", "a1")+record("stderr", "P", "e1"))
	n.write("b.log", record("stdout", "P", "b1"))
	n.start()
	n.await(func() bool { return n.counts().Lines == 3 })
	n.write("b.log", record("stdout", "F", "b2"))
	n.expect("b1b2\n")
	n.write("a.log", record("stderr", "F", "e2")+record("stdout", "F", "a2"))
	n.expect("b1b2\ne1e2\na1a2\n")
	assert.Equal(t, map[string]string{"filename": n.path("a.log"), "stream": "stderr"}, n.received()[1].labels)
}

func TestReadsLateWritesToARotatedFile(t *testing.T) {
	n := newNode(t)
	n.write("app.log", "one\n")
	n.start()
	n.expect("one\n")
	n.rename("app.log", "app.log.1")
	n.write("app.log", "")
	n.await(func() bool { return n.Status().OpenFiles == 2 })
	n.write("app.log.1", "two\nunfinished")
	n.write("app.log", "three\n")
	n.expectOnly("one\ntwo\nunfinished\nthree\n")
}

func TestFollowsDockersLinks(t *testing.T) {
	n := newNode(t)
	const log = "docker/id/id-json.log"
	n.write(log, numbered(0, 10))
	require.NoError(t, os.Symlink(n.path(log), n.path("0.log")))
	n.start()
	n.expect(numbered(0, 10))
	n.write(log, numbered(10, 20))
	n.rename(log, log+".1")
	n.write(log, numbered(20, 30))
	n.expectOnly(numbered(0, 30))
	for i := 1; i <= 11; i++ {
		n.write(log, numbered(20+10*i, 30+10*i))
		for older := i; older > 0; older-- {
			n.rename(fmt.Sprint(log, ".", older), fmt.Sprint(log, ".", older+1))
		}
		n.rename(log, log+".1")
	}
	n.write(log, "last\n")
	n.compress(log + ".3")
	n.start()
	n.expectOnly(numbered(0, 140) + "last\n")
	assert.Equal(t, n.path("0.log"), n.received()[140].labels["filename"])
}

func TestTruncation(t *testing.T) {
	for name, after := range map[string]string{"shorter": "new\n", "longer": numbered(5000, 9000)} {
		t.Run(name, func(t *testing.T) {
			n := newNode(t)
			n.write("app.log", numbered(0, 1000))
			n.start()
			n.expect(numbered(0, 1000))
			n.stall("app.log")
			n.write("app.log", "only in the copy\n")
			n.write("app.log.1", n.read("app.log"))
			require.NoError(t, os.Truncate(n.path("app.log"), 0))
			n.write("app.log", after)
			n.full.Store(false)
			want := numbered(0, 1000) + "stall\nonly in the copy\n" + after
			n.expect(want)

			require.NoError(t, os.WriteFile(n.path("app.log"), []byte("no copy\n"), 0o644))
			n.expect(want + "no copy\n")
			assert.EqualValues(t, 2, n.counts().Truncations)
			n.expectOnly(want + "no copy\n")
		})
	}
}

func TestSkipsTheHoleThatTruncationLeaves(t *testing.T) {
	n := newNode(t)
	n.write("app.log", strings.Repeat("\x00", 3*MaxLineBytes+100)+"after\n\x00\xff\n")
	n.start()
	n.expectOnly("after\n\x00\xff\n")
}

func TestTellsAReusedInodeByItsContent(t *testing.T) {
	n := newNode(t)
	n.write("app.log", numbered(0, 100))
	n.start()
	n.expectOnly(numbered(0, 100))
	require.NoError(t, os.WriteFile(n.path("app.log"), []byte(numbered(100, 400)), 0o644))
	n.start()
	n.expectOnly(numbered(0, 400))
}

func TestDoesNotResendAFileThatLostItsEndWithTheNode(t *testing.T) {
	n := newNode(t)
	n.write("0.log", numbered(0, 200))
	n.start()
	n.expectOnly(numbered(0, 200))
	require.NoError(t, os.Truncate(n.path("0.log"), int64(len(numbered(0, 150)))))
	n.start()
	n.write("0.log", "after\n")
	n.expectOnly(numbered(0, 200) + "after\n")
}

func TestARenamedFileThatStillMatchesIsNotResent(t *testing.T) {
	for _, name := range []string{"app.log.1", "app-2024-01-02.log"} {
		for _, restart := range []bool{false, true} {
			t.Run(fmt.Sprint(name, restart), func(t *testing.T) {
				n := newNode(t)
				n.config.Jobs[0].Targets = []*Target{{Path: n.path("app*")}}
				n.write("app.log", "one\n")
				n.start()
				n.expect("one\n")
				if restart {
					n.stop()
				}
				n.write("app.log", "two\n")
				n.rename("app.log", name)
				n.write("app.log", "")
				if restart {
					n.start()
				}
				n.expect("one\ntwo\n")
				n.write("app.log", "three\n")
				n.expectOnly("one\ntwo\nthree\n")
			})
		}
	}
}

// Writes, rotations, restarts and stalls come in any order, with few files allowed open or many.
func TestEveryLineArrivesOnceAndInOrder(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			n := newNode(t)
			random := rand.New(rand.NewPCG(seed, 0))
			n.options.MaxOpenFiles = int(seed % 2)
			n.write("0.log", "")
			n.start()
			written, rotations, running := 0, 0, true
			for range 40 {
				switch step := random.IntN(10); {
				case step < 4:
					count := 1 << random.IntN(13)
					text := numbered(written, written+count)
					cut := random.IntN(len(text))
					n.write("0.log", text[:cut])
					n.Status()
					n.write("0.log", text[cut:])
					written += count
				case step < 7:
					rotations++
					n.rotate("0.log", rotations)
				case step == 7:
					n.full.Store(!n.full.Load())
				case running:
					n.stop()
					running = false
				default:
					n.start()
					running = true
				}
			}
			if n.full.Store(false); !running {
				n.start()
			}
			n.expectOnly(numbered(0, written))
		})
	}
}

func FuzzSplitRotated(f *testing.F) {
	for _, path := range []string{"/a/0.log.20240102-030405.gz", "/a/x.log.12", "/a/messages-20240102", "/a/.1"} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if base, _ := splitRotated(path); base != "" {
			require.True(t, strings.HasPrefix(path, base))
			require.NotContains(t, path[len(base):], "/")
		}
	})
}

func TestDoesNotResendAFileWhoseEndACrashFilledWithZeros(t *testing.T) {
	n := newNode(t)
	n.write("0.log", numbered(0, 200))
	n.start()
	n.expectOnly(numbered(0, 200))
	require.NoError(t, os.Truncate(n.path("0.log"), int64(len(numbered(0, 190)))))
	require.NoError(t, os.Truncate(n.path("0.log"), int64(len(numbered(0, 200)))))
	n.write("0.log", "after\n")
	n.start()
	n.expectOnly(numbered(0, 200) + "after\n")
}

func TestKeepsTheOrderOfTwoCopiesMadeDuringAStall(t *testing.T) {
	n := newNode(t)
	n.start()
	n.stall("app.log")
	for i := range 2 {
		n.write("app.log", numbered(200*i, 200*(i+1)))
		if i > 0 {
			n.rename("app.log.1", "app.log.2")
		}
		n.write("app.log.1", n.read("app.log"))
		require.NoError(t, os.Truncate(n.path("app.log"), 0))
		n.do(n.jobs[Key{Name: "job"}].logs[n.path("app.log")].resync)
	}
	n.write("app.log", "last\n")
	n.full.Store(false)
	n.expectOnly("stall\n" + numbered(0, 400) + "last\n")
}

func TestARotatedFileThatWasFoundFirstJoinsItsLog(t *testing.T) {
	for _, restart := range []bool{false, true} {
		t.Run(fmt.Sprint(restart), func(t *testing.T) {
			n := newNode(t)
			n.config.Jobs[0].Targets = []*Target{{Path: n.path("app.log*")}}
			n.write("app.log.1", numbered(0, 200))
			n.start()
			n.expect(numbered(0, 200))
			if restart {
				n.stop()
			}
			n.write("app.log", numbered(200, 400))
			if restart {
				n.start()
			}
			n.expect(numbered(0, 400))
			n.rename("app.log.1", "app.log.2")
			n.rename("app.log", "app.log.1")
			n.write("app.log", numbered(400, 410))
			n.expectOnly(numbered(0, 410))
		})
	}
}

func TestAnswersWhileItSkipsAHugeHole(t *testing.T) {
	n := newNode(t)
	n.write("app.log", "")
	require.NoError(t, os.Truncate(n.path("app.log"), 1<<40))
	n.start()
	n.await(func() bool { return n.counts().Bytes > 0 })
	require.NoError(t, os.WriteFile(n.path("app.log"), []byte("after\n"), 0o644))
	n.expectOnly("after\n")
}
