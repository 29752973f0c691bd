//go:build e2e && soak

package e2e

// What the stores have, set against what was served and written.

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	soakJob, soakTargets, soakSeries = "steady", 12, 40
	// soakPause is the longest that a target may go unscraped. It allows for the kubelet's backoff after a SIGKILL.
	soakPause = time.Minute
)

// soakTarget remembers when it served each scrape. A quarter of its series are replaced at every tenth.
type soakTarget struct {
	target
	address string

	timing sync.Mutex
	times  []time.Time
}

func (e *soakTarget) serve(w http.ResponseWriter, r *http.Request) {
	e.timing.Lock()
	defer e.timing.Unlock()
	e.times = append(e.times, time.Now())
	e.scrape(w, r)
	for i := range soakSeries {
		generation := 0
		if i%4 == 0 {
			generation = len(e.times) / 10
		}
		fmt.Fprintf(w, "filler{n=\"%d\",generation=\"%d\"} 1\n", i, generation)
	}
}

func (e *soakTarget) served() []time.Time {
	e.timing.Lock()
	defer e.timing.Unlock()
	return slices.Clone(e.times)
}

func (m *soakTeam) startTargets() {
	var servers []*httptest.Server
	for range soakTargets {
		e := &soakTarget{}
		server := serve(m.t, e.serve)
		e.address = server.Listener.Addr().String()
		m.targets, servers = append(m.targets, e), append(servers, server)
	}
	create(m.t, m.expose(soakJob, servers...))
}

func (m *soakTeam) awaitTargetsDelivered() {
	awaitSamples(m.t, fmt.Sprintf("count(timestamp(%s) > %d) == %d", m.series(soakJob), time.Now().Unix()+1, soakTargets))
}

func (m *soakTeam) history(t *testing.T, metric string, e *soakTarget) []model.SamplePair {
	series := strings.Replace(m.series(soakJob), "scrape_number{", fmt.Sprintf("%s{instance=%q, ", metric, e.address), 1)
	return only(t, query[model.Matrix](t, fmt.Sprintf("%s[%s]", series, model.Duration(*soakDuration+time.Hour)))).Values
}

// scrapeTally sorts the scrapes that targets served by what became of them.
type scrapeTally struct {
	served, failed, killed, stopped int
	lost                            []string
	// oldestKilled is the longest from a scrape to the SIGKILL that cost it.
	oldestKilled, longestPause time.Duration
}

func (m *soakTeam) tally(t *testing.T, tally *scrapeTally, e *soakTarget, before time.Time) {
	stored := map[int]bool{}
	for _, point := range m.history(t, "scrape_number", e) {
		stored[int(point.Value)] = true
	}
	failures := slices.DeleteFunc(m.history(t, "up", e), func(point model.SamplePair) bool { return point.Value == 1 })
	times := e.served()
	scrapers := e.scrapes()
	for i, at := range times {
		if at.After(before) {
			break
		}
		tally.served++
		tally.longestPause = max(tally.longestPause, at.Sub(times[max(i-1, 0)]))
		if stored[i+1] {
			continue
		}
		failure := slices.IndexFunc(failures, func(point model.SamplePair) bool { return at.Sub(point.Timestamp.Time()).Abs() < 2*time.Second })
		end, ended := m.soak.witness.endOf(scrapers[i], at)
		switch {
		case ended && end.abrupt:
			tally.killed++
			tally.oldestKilled = max(tally.oldestKilled, end.at.Sub(at))
		case failure >= 0:
			tally.failed++
			failures = slices.Delete(failures, failure, failure+1)
		case ended && !slices.Contains(scrapers[i+1:], scrapers[i]):
			tally.stopped++
		default:
			tally.lost = append(tally.lost, fmt.Sprintf("%s: scrape %d of %s by %s", at.Format(soakClock), i+1, e.address, scrapers[i]))
		}
	}
}

// numberTally compares numbered things with the store's copies of them.
type numberTally struct{ made, lost, repeats int }

func (n *numberTally) add(t *testing.T, what string, last int, copies map[int]int) {
	var missing []int
	for number := 1; number <= last; number++ {
		if n.repeats += max(copies[number]-1, 0); copies[number] == 0 {
			missing = append(missing, number)
		}
	}
	n.made, n.lost = n.made+last, n.lost+len(missing)
	assert.Zero(t, len(missing), "%s lacks %v", what, missing[:min(len(missing), 10)])
}

func (m *soakTeam) assertNothingLost(t *testing.T) {
	// The loops have ended, so once newer things are in the stores, nothing older is on its way.
	before, lastLine := time.Now(), m.lines.written()
	eventStream := fmt.Sprintf(`{cluster="%s/agent", job="integrations/kubernetes/eventhandler"} "reason=Numbered"`, m.name)
	m.recordEvent(m.events)
	m.awaitTargetsDelivered()
	awaitLines(t, fmt.Sprintf(`%s "line %d "`, m.lines.stream(), m.lines.written()))
	awaitLines(t, fmt.Sprintf(`%s | unpack_logfmt fields (msg) | filter msg:=%d`, eventStream, m.events))

	var scrapes scrapeTally
	for _, e := range m.targets {
		m.tally(t, &scrapes, e, before)
	}
	slices.Sort(scrapes.lost)
	assert.Zero(t, len(scrapes.lost), "scrapes of %s are lost:\n%s", m.name, strings.Join(scrapes.lost[:min(len(scrapes.lost), 100)], "\n"))
	assert.Less(t, scrapes.longestPause, soakPause, "a target of %s went unscraped", m.name)

	var lines, events numberTally
	lines.add(t, m.lines.stream(), lastLine, m.lines.stored(t))
	for round := range m.briefPods {
		brief := numberedLines{team: m.logTeam, pod: m.writer(fmt.Sprint("brief-", round))}
		lines.add(t, brief.stream(), briefPodsLines, brief.stored(t))
	}
	copies := map[int]int{}
	for _, row := range queryLogs(t, eventStream+" | unpack_logfmt fields (msg)") {
		number, err := strconv.Atoi(row["msg"])
		require.NoError(t, err)
		copies[number]++
	}
	events.add(t, eventStream, m.events, copies)

	printTable(m.name+"\tMade\tLost\t",
		fmt.Sprintf("Lines\t%d\t%d\t%d repeats", lines.made, lines.lost, lines.repeats),
		fmt.Sprintf("Events\t%d\t%d\t%d repeats", events.made, events.lost, events.repeats),
		fmt.Sprintf("Scrapes\t%d\t%d\tbesides %d to SIGKILL (at most %s old), %d under way at SIGTERM, %d that have up=0; longest pause %s",
			scrapes.served, len(scrapes.lost), scrapes.killed, scrapes.oldestKilled.Round(time.Millisecond),
			scrapes.stopped, scrapes.failed, scrapes.longestPause.Round(time.Millisecond)))
}
