//go:build e2e && soak

package e2e

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/assert"
)

var soakDuration = flag.Duration("soak.duration", 20*time.Minute, "How long TestSoak churns.")

// soak runs steps side by side, each over and over, and counts what they did.
type soak struct {
	*testing.T
	start   time.Time
	witness *soakWitness
	loops   sync.WaitGroup

	mu     sync.Mutex
	counts map[string]int
}

// at returns the time at which that share of the run has passed.
func (s *soak) at(share float64) time.Time {
	return s.start.Add(time.Duration(share * float64(*soakDuration)))
}

// repeat takes a step at most once a period, until the end. A step that fails ends only its own loop.
func (s *soak) repeat(end time.Time, period time.Duration, step func(round int)) {
	s.loops.Go(func() {
		ctx, cancel := context.WithDeadline(s.Context(), end)
		defer cancel()
		repeatUntilDone(ctx, period, step)
	})
}

func repeatUntilDone(ctx context.Context, period time.Duration, step func(round int)) {
	for round := 0; ctx.Err() == nil; round++ {
		next := time.After(period)
		step(round)
		select {
		case <-next:
		case <-ctx.Done():
		}
	}
}

func (s *soak) count(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what]++
}

// note counts a disturbance, and logs it so that a failure can be set against its time.
func (s *soak) note(what, whom string) {
	s.count(what)
	s.Logf("%s %s: %s", time.Now().Format(soakClock), what, whom)
}

const soakClock = "15:04:05.000"

// printTable takes rows whose cells end in tabs.
func printTable(rows ...string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, strings.Join(rows, "\n"))
	table.Flush()
	fmt.Print("\n", text.String())
}

// TestSoak is what `make soak` runs: see CONTRIBUTING.md.
func TestSoak(t *testing.T) {
	s := &soak{T: t, witness: startSoakWitness(t), counts: map[string]int{}}
	s.completeTheInstall()
	spared, killed := s.newTeam("spared"), s.newTeam("killed")
	gateway := s.startGateway()
	teams := []*soakTeam{spared, killed}
	for _, m := range teams {
		m.awaitFlowing()
	}

	s.start = time.Now()
	settled, end := s.at(0.2), s.at(1)
	for _, m := range teams {
		s.repeat(end, 8*time.Second, func(int) { m.replaceMonitors() })
		s.repeat(end, 25*time.Second, func(round int) { m.runBriefPod(round, m == killed) })
		s.repeat(end, 2*time.Second, m.recordEvent)
		s.repeat(end, 67*time.Second, m.reshard)
		s.repeat(end, 53*time.Second, func(int) { m.cutOffStores(15 * time.Second) })
	}
	s.repeat(end, 19*time.Second, killed.killCollector)
	s.repeat(end, 20*time.Second, s.replaceNode)
	s.repeat(end, 15*time.Second, func(round int) { s.askCLI(round, teams[round%2]) })
	s.repeat(end, 250*time.Millisecond, gateway.query)
	s.repeat(end, 41*time.Second, gateway.disturb)

	// A leak shows only in a process that lives long, so after a while the leader is left alone.
	early, stop := context.WithDeadline(t.Context(), settled)
	defer stop()
	repeatUntilDone(early, 45*time.Second, s.killLeader)
	survivors := s.survivors(spared, gateway.spared)
	s.repeat(end, 5*time.Second, func(int) { survivors.measure() })
	s.repeat(end, 83*time.Second, s.killStandby)
	s.loops.Wait()

	t.Run("flat", func(t *testing.T) { survivors.requireFlat(t, s.at(0.3), s.at(0.5), s.at(0.8), end) })
	t.Run("whole", func(t *testing.T) {
		for _, m := range teams {
			m.assertNothingLost(t)
		}
	})
	defer s.finish()
	s.killLeader(0)
	for _, m := range teams {
		m.replaceMonitors()
		m.awaitReady()
	}
	eventually(t, "gleaner status finds nothing wrong", func(c *assert.CollectT) {
		run(c, soakCLI, "status", "--namespace", spared.name)
	})
}

// finish gives the verdicts that cover the test's last steps too.
func (s *soak) finish() {
	s.Run("quiet", s.witness.assertQuiet)
	rows := []string{"Done\tTimes"}
	for _, what := range slices.Sorted(maps.Keys(s.counts)) {
		rows = append(rows, fmt.Sprintf("%s\t%d", what, s.counts[what]))
	}
	printTable(rows...)
}
