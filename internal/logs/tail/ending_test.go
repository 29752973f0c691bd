package tail

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSendsTheLastWordsOfAContainerThatHasStopped(t *testing.T) {
	n := newNode(t, criStage)
	n.config.Jobs[0].Targets = []*Target{{Path: n.path("restarted/*.log")}, {Path: n.path("ended/*.log"), Ended: true}}
	n.write("restarted/0.log", record("stdout", "P", "first run"))
	n.write("restarted/1.log", record("stdout", "P", "still running"))
	n.write("ended/0.log", record("stdout", "P", "only run"))
	n.start()
	n.await(func() bool { return len(n.lines()) >= 2 })
	n.stop()
	assert.ElementsMatch(t, []string{"first run", "only run"}, n.lines())
}

func TestARemovedTargetIsReadUpToItsRemovalHoweverLongThatTakes(t *testing.T) {
	n := newNode(t)
	n.start()
	n.stall("0.log")
	n.write("0.log", numbered(0, 100))
	n.config.Jobs[0].Targets = nil
	n.Set(n.config)
	n.do(func(now time.Time) { n.jobs[Key{Name: "job"}].logs[n.path("0.log")].turn(now.Add(time.Hour)) })
	n.remove("0.log")
	n.full.Store(false)
	n.expect("stall\n" + numbered(0, 100))
	n.await(func() bool { return !n.Reads("") })
}

func TestCountsWhatAForgottenLogHadLeft(t *testing.T) {
	n := newNode(t)
	n.start()
	n.stall("0.log")
	n.write("0.log", "unread\n")
	n.Status()
	n.config.Jobs[0] = n.job("job", &Target{Path: n.path("other")})
	n.Set(n.config)
	n.await(func() bool { return !n.Reads("") })
	n.remove("0.log")
	n.do(func(now time.Time) { n.jobs[Key{Name: "job"}].sync(now.Add(time.Hour)) })
	assert.EqualValues(t, len("unread\n"), n.counts().LostBytes)
}

func TestBoundsWhatATenantsPipelinesHold(t *testing.T) {
	n := newNode(t, criStage)
	n.config.Jobs[0].Team = "tenant"
	const files, size = 50, 200_000
	for i := range files {
		n.write(fmt.Sprint("c", i, ".log"), record("stdout", "P", strings.Repeat("x", size)))
	}
	n.start()
	n.await(func() bool { return n.counts().Lines == files && (files-len(n.lines()))*size <= maxTeamHolding })
	assert.Positive(t, n.counts().EarlyFlushes)
	assert.Less(t, len(n.lines()), files)
}
