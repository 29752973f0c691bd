package tail

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/sets"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/pipeline"
)

func TestFindsFilesByPattern(t *testing.T) {
	n := newNode(t)
	n.config.Jobs[0].Targets = []*Target{
		{Name: "deep", Path: n.path("later/**/*.{log,txt}"), Exclude: n.path("**/skip.*")},
		{Name: "list", Path: "{" + n.path("later/a/b/c.txt") + "," + n.path("plain") + "}"},
		{Name: "malformed", Path: n.path("[")},
	}
	n.start()
	n.write("later/a/skip.log", "excluded\n")
	n.write("later/a/b/c.txt", "once\n")
	require.NoError(t, unix.Mkfifo(n.path("later/pipe.log"), 0o644))
	n.expect("once\n")
	n.write("plain", "listed\n")
	n.expect("once\nlisted\n")
	targets := n.Status().Jobs[0].Targets
	assert.Contains(t, targets[0].Files, FileStatus{Path: n.path("later/pipe.log"), Error: errNotRegular.Error()})
	assert.Equal(t, errPattern.Error(), targets[2].Error)
	n.expectOnly("once\nlisted\n")
}

func TestSearchesWhenNotificationsAreLost(t *testing.T) {
	n := newNode(t)
	n.config.Jobs[0].SyncPeriod = time.Second
	n.write("0.log", "one\n")
	n.start()
	n.expect("one\n")
	n.do(func(time.Time) {
		n.notify.close()
		n.notify.kernel = nil
	})
	n.rotate("0.log", 1)
	n.write("0.log", "two\n")
	n.expect("one\ntwo\n")
	n.write("1.log", "three\n")
	n.expectOnly("one\ntwo\nthree\n")
}

func TestCutsLongLines(t *testing.T) {
	n := newNode(t)
	fits, head := strings.Repeat("a", MaxLineBytes), strings.Repeat("b", MaxLineBytes-1)
	n.write("0.log", fits+"\n"+head+"é and more\n\nend\r\n")
	n.start()
	n.expect(fits + "\n" + head + "\né and more\n\nend\r\n")
	assert.EqualValues(t, 1, n.counts().CutLines)
}

func TestChangesNeitherResendNorSkip(t *testing.T) {
	n := newNode(t, criStage)
	n.write("0.log", record("stdout", "F", "one")+record("stdout", "P", "t"))
	n.start()
	n.expect("one\n")

	n.config.Jobs[0].Targets = []*Target{{Name: "logs", Path: n.path("*.log"), Labels: map[string]string{"new": "label"}}}
	n.Set(n.config)
	n.write("0.log", record("stdout", "P", "w"))
	n.await(func() bool { return n.counts().Lines == 3 })
	n.config.Jobs[0] = n.job("job", n.config.Jobs[0].Targets[0], criStage, v1alpha1.PipelineStage{LabelDrop: []string{"filename"}})
	n.Set(n.config)
	n.write("0.log", record("stdout", "F", "o"))
	n.expect("one\ntwo\n")
	assert.Equal(t, map[string]string{"new": "label", "stream": "stdout"}, n.received()[1].labels)

	n.Set(Config{})
	n.await(func() bool { return n.Status().OpenFiles == 0 })
	n.write("0.log", record("stdout", "F", "three"))
	n.rotate("0.log", 1)
	n.Set(n.config)
	n.expectOnly("one\ntwo\nthree\n")
}

func TestEachJobHasItsOwnOffsets(t *testing.T) {
	n := newNode(t)
	n.write("0.log", "one\n")
	n.start()
	n.expectOnly("one\n")
	n.config.Jobs = append(n.config.Jobs, n.job("other", n.config.Jobs[0].Targets[0]))
	n.start()
	n.expectOnly("one\none\n")
}

func TestOffsetsWaitForTheBarrier(t *testing.T) {
	n := newNode(t)
	var failing atomic.Bool
	failing.Store(true)
	n.options.Sync = func() error {
		if failing.Load() {
			return errors.New("the disk is full")
		}
		return nil
	}
	n.write("0.log", "one\n")
	n.start()
	n.await(func() bool { return slices.Contains(n.Status().Problems, "cannot store the offsets: the disk is full") })
	assert.NoFileExists(t, n.statePath(offsetsFile))
	failing.Store(false)
	n.await(func() bool { return exists(n.statePath(offsetsFile)) && len(n.Status().Problems) == 0 })
}

func TestStoredOffsetsOfAnotherKind(t *testing.T) {
	n := newNode(t)
	n.write("0.log", "one\n")
	n.start()
	n.expectOnly("one\n")
	content, err := os.ReadFile(n.statePath(offsetsFile))
	require.NoError(t, err)
	content[0]++
	require.NoError(t, os.WriteFile(n.statePath(offsetsFile), content, 0o600))
	_, err = New(n.options)
	require.ErrorContains(t, err, "has format 2 and this program reads format 1")

	require.NoError(t, os.WriteFile(n.statePath(offsetsFile), content[:len(content)/2], 0o600))
	n.start()
	n.expectOnly("one\none\n")
}

func TestImportsPromtailsPositions(t *testing.T) {
	for rotations := range 3 {
		t.Run(fmt.Sprint(rotations, " rotations since"), func(t *testing.T) {
			n := newNode(t)
			n.write("0.log", "an older generation, sent long ago\n")
			n.rotate("0.log", 1)
			n.write("0.log", numbered(0, 500))
			n.await(func() bool { n.write("clock", "."); return n.tick("0.log") })
			n.write("positions.yml", fmt.Sprintf("positions:\n  %s: \"%d\"\n  cursor-journal: s=1;i=2\n", n.path("0.log"), len(numbered(0, 300))))
			for i := range rotations {
				n.rotate("0.log", 2+i)
				n.write("0.log", numbered(500*(i+1), 500*(i+2)))
			}
			n.config.Jobs[0].PromtailPositions = n.path("positions.yml")
			n.config.Jobs[0].Targets = []*Target{{Path: n.path("*.log"), Labels: map[string]string{"app": "shop"}}}
			n.start()
			assert.EqualValues(t, 1, n.counts().Imports)
			n.expectOnly(numbered(300, 500*(rotations+1)))
			n.start()
			n.expectOnly(numbered(300, 500*(rotations+1)))
		})
	}
}

// With lines of one length, the offset fits the generation that the cutover's rotation has only just compressed.
func TestImportsPastAGenerationCompressedSince(t *testing.T) {
	n := newNode(t)
	n.write("0.log", numbered(1000, 1200))
	n.rename("0.log", "0.log.20240102-030000")
	n.write("0.log", numbered(1200, 1300))
	n.write("positions.yml", fmt.Sprintf("positions: {%s: '%d'}", n.path("0.log"), len(numbered(1200, 1300))))
	n.write("0.log", numbered(1300, 1310))
	n.compress("0.log.20240102-030000")
	n.rename("0.log", "0.log.20240102-040000")
	n.write("0.log", numbered(1310, 1320))
	n.config.Jobs[0].PromtailPositions = n.path("positions.yml")
	n.start()
	n.expectOnly(numbered(1300, 1320))
}

func TestReadsAPodThatWasGoneBeforeItWasKnown(t *testing.T) {
	n := newNode(t)
	require.NoError(t, os.Mkdir(n.path("pods"), 0o755))
	n.config.KnownPods = sets.Set[string]{}
	n.start()
	n.write("pods/ns_brief_1/app/0.log", "only line\n")
	n.write("pods/ns_unwanted_2/app/0.log", "unwanted\n")
	n.await(func() bool { return n.Status().OpenFiles == 2 })
	n.remove("pods/ns_brief_1")
	n.remove("pods/ns_unwanted_2")

	folder := n.path("pods/ns_brief_1")
	n.config.KnownPods = sets.New("ns_brief_1", "ns_unwanted_2")
	n.config.Jobs[0].Targets = []*Target{{Path: folder + "/app/*.log", Confine: &Confinement{Folder: folder, Real: folder}}}
	n.Set(n.config)
	n.expect("only line\n")
	n.await(func() bool { return n.Status().OpenFiles == 0 })
	n.expectOnly("only line\n")
}

func TestDrainsAndClosesADeletedFile(t *testing.T) {
	n := newNode(t)
	n.start()
	n.stall("0.log")
	n.write("0.log", "one\nno newline")
	n.remove("0.log")
	assert.EqualValues(t, len("stall\none\nno newline"), n.Status().HeldBytes)
	n.full.Store(false)
	n.expect("stall\none\nno newline\n")
	n.await(func() bool { return n.Status().OpenFiles == 0 })
	n.write("0.log", "stall\n")
	n.expectOnly("stall\none\nno newline\nstall\n")
}

func TestBoundsDeletedFilesDuringAnOutage(t *testing.T) {
	n := newNode(t)
	n.options.MaxHeldBytes = 1000
	n.start()
	for _, name := range []string{"packed.log", "large.log", "small.log"} {
		n.stall(name)
	}
	n.write("packed.log", numbered(0, 100))
	n.rotate("packed.log", 1)
	n.compress(rotated("packed.log", 1))
	n.write("large.log", numbered(100, 200))
	n.write("small.log", "small\n")
	n.remove("large.log")
	n.remove("small.log")
	n.await(func() bool { return n.counts().LostFiles == 1 })
	assert.EqualValues(t, len("stall\nsmall\n"), n.Status().HeldBytes)
	assert.EqualValues(t, len(numbered(100, 200)), n.counts().LostBytes)
	n.full.Store(false)
	n.await(func() bool { return len(n.lines()) >= 104 })
	assert.ElementsMatch(t, strings.Split("stall\nstall\nstall\n"+numbered(0, 100)+"small", "\n"), n.lines())
}

func TestFirstClosesADeletedFileThatHasACopy(t *testing.T) {
	n := newNode(t)
	n.options.MaxHeldBytes = int64(len(numbered(0, 350)))
	n.start()
	n.stall("packed.log")
	n.stall("only.log")
	n.write("packed.log", numbered(0, 100))
	n.rotate("packed.log", 1)
	n.compress(rotated("packed.log", 1))
	n.write("only.log", numbered(100, 400))
	n.remove("only.log")
	n.await(func() bool {
		n.do(func(now time.Time) {
			n.noticeChanges(now)
			n.jobs[Key{Name: "job"}].logs[n.path("packed.log")].resync(now)
			n.boundHeldFiles(now.Add(time.Minute))
		})
		return n.Status().HeldBytes <= n.options.MaxHeldBytes
	})
	n.full.Store(false)
	n.await(func() bool { return len(n.lines()) == 402 })
}

func TestReadsMoreFilesThanMayBeOpen(t *testing.T) {
	n := newNode(t)
	n.options.MaxOpenFiles = 3
	n.start()
	for round := range 2 {
		for i := range 20 {
			n.write(fmt.Sprint(i, ".log"), fmt.Sprintln(round, i))
		}
		n.await(func() bool { return len(sets.New(n.lines()...)) == 20*(round+1) })
		assert.LessOrEqual(t, n.Status().OpenFiles, 3)
	}
	assert.Positive(t, n.counts().Parkings)
	n.stop()
	assert.Len(t, n.lines(), 40)
}

func TestANoisyLogStarvesNoOther(t *testing.T) {
	n := newNode(t)
	n.write("a.log", numbered(0, 200_000))
	n.write("b.log", "quiet\n")
	n.write("c.log", numbered(0, 200_000))
	n.start()
	n.await(func() bool { return n.counts().Lines > 50_000 })
	assert.Contains(t, n.lines()[:50_000], "quiet")
}

func TestALimitHoldsUpOnlyItsJob(t *testing.T) {
	n := newNode(t, v1alpha1.PipelineStage{Limit: &v1alpha1.LimitStage{Rate: 1, Burst: 1}})
	n.config.Jobs = append(n.config.Jobs, n.job("other", &Target{Path: n.path("free")}))
	n.write("0.log", numbered(0, 1000))
	n.start()
	n.await(func() bool { return len(n.lines()) >= 3 })
	n.write("free", "free\n")
	n.await(func() bool { return slices.Contains(n.lines(), "free") })
	assert.Less(t, len(n.lines()), 500)
}

func TestAStuckPipelineHoldsUpOnlyItsTeam(t *testing.T) {
	n := newNode(t)
	stuck, release := make(chan struct{}), make(chan struct{})
	for i := range 2 * runtime.GOMAXPROCS(0) {
		slow := n.job(fmt.Sprint("slow", i), &Target{Path: n.path("slow")})
		slow.Team, slow.Flush = slow.Name, func() func() bool { return nil }
		slow.Emit = func(*pipeline.Entry) { stuck <- struct{}{}; <-release }
		n.config.Jobs = append(n.config.Jobs, slow)
	}
	n.write("slow", "costly\n")
	n.start()
	for range n.config.Jobs[1:] {
		<-stuck
	}
	n.rotate("slow", 1)
	n.write("0.log", "one\n")
	n.expect("one\n")
	n.await(func() bool {
		stored, _ := os.ReadFile(n.statePath(offsetsFile))
		return strings.Contains(string(stored), "0.log")
	})
	n.Set(Config{Jobs: n.config.Jobs[:1]})
	close(release)
	n.await(func() bool { return n.Status().OpenFiles == 1 })
}

func TestEmitsABlockOnceItsLogIsIdle(t *testing.T) {
	n := newNode(t, v1alpha1.PipelineStage{Multiline: &v1alpha1.MultilineStage{FirstLine: "^start", MaxWaitTime: "100ms"}})
	n.write("0.log", "start\nmore\n")
	n.start()
	n.await(func() bool { return slices.Equal(n.lines(), []string{"start\nmore"}) })
}

func TestAConfinedTargetReadsOnlyItsPod(t *testing.T) {
	n := newNode(t)
	folder := n.path("pods/red_web_1")
	n.options.Private = n.path("state")
	n.write("pods/red_web_1/app/0.log", "own\n")
	n.write("docker/own/own-json.log", "own\n")
	for _, secret := range []string{"pods/blue_web_2/app/0.log", "pods/red_web_12/app/0.log", "docker/other/other-json.log", "docker/own/config.v2.json", "state/queue"} {
		n.write(secret, "secret\n")
	}
	for link, to := range map[string]string{
		"app/1.log": "docker/own/own-json.log", "app/2.log": "docker/other/other-json.log", "app/3.log": "docker/own/config.v2.json",
		"app/4.log": "pods/red_web_12/app/0.log", "app/0.log.1": "state/queue", "linked": "pods/blue_web_2/app",
	} {
		require.NoError(t, os.Symlink(n.path(to), folder+"/"+link))
	}
	confine := &Confinement{Folder: folder, Real: folder, Linked: []string{n.path("docker/own/own-json.log")}}
	n.config.Jobs[0].Targets = []*Target{
		{Name: "a", Path: "/**", Confine: confine},
		{Name: "b", Path: folder + "/../blue_web_2/app/0.log", Confine: confine},
		{Name: "c", Path: strings.Repeat("{*,*}", 50), Confine: confine},
		{Name: "trusted", Path: n.path("state/*")},
	}
	n.start()
	targets := n.Status().Jobs[0].Targets
	assert.Contains(t, targets[0].Files, FileStatus{Path: folder + "/linked/0.log", Error: errOutside.Error()})
	assert.Equal(t, errIntricate.Error(), targets[2].Error)
	assert.Equal(t, errPrivate.Error(), targets[3].Files[0].Error)
	n.expectOnly("own\nown\n")
}
