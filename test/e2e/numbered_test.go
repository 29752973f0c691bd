//go:build e2e

package e2e

// Steady loads in which every scrape and every line has a number, so that a loss can be named.

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

const numberedJob = "numbered"

// numberedSamples is a target that a team scrapes every second.
type numberedSamples struct {
	team *team
	*target
	// width is how many series it has beside scrape_number.
	width int
}

func (m *team) numberedSamples(width int) *numberedSamples {
	m.t.Helper()
	s := &numberedSamples{team: m, target: &target{}, width: width}
	create(m.t, m.expose(numberedJob, serve(m.t, func(w http.ResponseWriter, r *http.Request) {
		s.scrape(w, r)
		for i := range width {
			fmt.Fprintf(w, "filler{n=\"%d\"} 1\n", i)
		}
	})))
	return s
}

// history selects all samples of one of the target's metrics.
func (s *numberedSamples) history(metric string) string {
	return strings.Replace(s.team.series(numberedJob), "scrape_number", metric, 1) + "[2h]"
}

// stored returns the numbers of the scrapes that are in the store.
func (s *numberedSamples) stored(t require.TestingT) map[int]bool {
	numbers := map[int]bool{}
	for _, series := range query[model.Matrix](t, s.history("scrape_number")) {
		for _, point := range series.Values {
			numbers[int(point.Value)] = true
		}
	}
	return numbers
}

// missing lists the scrapes up to last that are not in the store, and counts those that the collector reported as
// failed. It leaves out a pod's very last one, whose answer a stopping collector does not wait for.
func (s *numberedSamples) missing(t require.TestingT, last int) (numbers []int, failed int) {
	stored, scrapers, lastOf := s.stored(t), s.scrapes(), map[string]int{}
	for i, scraper := range scrapers {
		lastOf[scraper] = i + 1
	}
	for number := 1; number <= last; number++ {
		if !stored[number] && lastOf[scrapers[number-1]] != number {
			numbers = append(numbers, number)
		}
	}
	for _, series := range query[model.Matrix](t, s.history("up")) {
		for _, attempt := range series.Values {
			failed += 1 - int(attempt.Value)
		}
	}
	return numbers, failed
}

// requireAll waits until the store has each scrape so far that succeeded, with all its series. It returns their number.
func (s *numberedSamples) requireAll() (last int) {
	t := s.team.t
	t.Helper()
	last = len(s.scrapes())
	s.team.awaitDelivery(numberedJob, s.target)
	eventually(t, "the store has every scrape of "+s.team.name, func(c *assert.CollectT) {
		missing, failed := s.missing(c, last)
		require.LessOrEqual(c, len(missing), failed, "scrapes are missing: %v", missing)
		whole := fmt.Sprintf("count(count_over_time(%s) == scalar(count_over_time(%s)))", s.history("filler"), s.history("scrape_number"))
		require.EqualValues(c, s.width, only(c, query[model.Vector](c, whole)).Value, "series lack samples")
	})
	return last
}

// numberedLines is a pod that writes for an hour, or until its namespace goes. The team needs podLogs("app").
type numberedLines struct {
	team *logTeam
	pod  *corev1.Pod
}

func (m *logTeam) numberedLines(name string, perSecond int) *numberedLines {
	m.t.Helper()
	l := &numberedLines{team: m, pod: m.writer(name, fmt.Sprint("-count=", 3600*perSecond), fmt.Sprint("-rate=", perSecond))}
	l.pod.Spec.TerminationGracePeriodSeconds = new(int64(1))
	create(m.t, l.pod)
	return l
}

func (l *numberedLines) stream() string { return l.team.stream(l.pod.Name, "main") }

func lineNumber(t require.TestingT, line string) int {
	number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(line), "line "), " ."))
	require.NoError(t, err, "a line is not as written")
	return number
}

// written is the number of the newest line, as the kubelet has it.
func (l *numberedLines) written() (last int) {
	l.team.t.Helper()
	eventually(l.team.t, l.pod.Name+" has written", func(c *assert.CollectT) {
		last = lineNumber(c, run(c, "kubectl", "logs", l.pod.Name, "--tail=1", "--namespace", l.pod.Namespace))
	})
	return last
}

// stored counts how often the store has each line.
func (l *numberedLines) stored(t require.TestingT) map[int]int {
	counts := map[int]int{}
	for _, row := range queryLogs(t, l.stream()+" | fields _msg") {
		counts[lineNumber(t, row["_msg"])]++
	}
	return counts
}

// requireAll waits until the store has each line so far. It returns their number, and how many came again.
func (l *numberedLines) requireAll() (last, repeats int) {
	t := l.team.t
	t.Helper()
	last = l.written()
	awaitLines(t, fmt.Sprintf(`%s "line %d "`, l.stream(), last))
	eventually(t, "the store has every line of "+l.stream(), func(c *assert.CollectT) {
		stored := l.stored(c)
		var missing []int
		repeats = 0
		for number := 1; number <= last; number++ {
			if repeats += max(stored[number]-1, 0); stored[number] == 0 {
				missing = append(missing, number)
			}
		}
		require.Zero(c, len(missing), "lines are missing, first %v", missing[:min(len(missing), 10)])
	})
	return last, repeats
}

// awaitBacklog waits until a collector's gauge of queued items has passed least.
func awaitBacklog(t testing.TB, pod corev1.Pod, gauge string, least float64) {
	t.Helper()
	eventually(t, pod.Name+" has a backlog", func(c *assert.CollectT) {
		queued := 0.0
		for line := range strings.Lines(pageOf(c, pod, "8080", "/metrics")) {
			if fields := strings.Fields(line); strings.HasPrefix(line, gauge+"{") {
				value, err := strconv.ParseFloat(fields[len(fields)-1], 64)
				require.NoError(c, err)
				queued += value
			}
		}
		require.Greater(c, queued, least)
	})
}
