// Package conformance checks that the collector gives Prometheus's results. Only tests import it.
package conformance

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/stretchr/testify/require"
)

// Answer is a target's response.
type Answer struct {
	// Status defaults to 200.
	Status                int
	ContentType, Encoding string
	Body                  []byte
	// Missing is how many more bytes the response promises than it has.
	Missing int
}

// Script gives the answer to each scrape of one target. It is called with 0, 1, 2 and so on.
type Script func(scrape int, now time.Time) Answer

// Replay returns a case whose targets give the answers in turn.
func Replay(job string, answers ...Answer) Case {
	return Case{Job: job, Scrapes: len(answers), NewScript: func() Script {
		return func(scrape int, _ time.Time) Answer { return answers[scrape] }
	}}
}

// Case is a sequence of scrapes.
type Case struct {
	// Job has the fields of a scrape configuration, in YAML's flow style.
	Job string
	// PrometheusOnly has more fields, which Prometheus 3 needs to do what is our default.
	PrometheusOnly string
	// Targets defaults to one target. Each follows its own copy of the script.
	Targets   []model.LabelSet
	Scrapes   int
	NewScript func() Script
	// NormalizeBounds turns on our option of that name, and then compares le and quantile to the letter.
	NormalizeBounds bool
	// Metadata also compares the metadata at the end. Prometheus keeps that of lost families for longer.
	Metadata bool
}

// Result says how a scrape went, for both alike.
type Result struct {
	Up bool
	// Lines counts the samples, histograms, exemplars and stale markers that were compared.
	Lines int
}

// Compare gives a case to our scrape loop and to Prometheus's, on a fake clock, and requires the same
// requests and samples. It returns the first target's results. Calls must not run in parallel.
func Compare(t *testing.T, c Case) (results []Result) {
	t.Helper()
	DisableDNS(t)
	if len(c.Targets) == 0 {
		c.Targets = []model.LabelSet{{"pod": "only"}}
	}
	ours, theirs := play(t, c, runGleaner), play(t, c, runPrometheus)
	// Where docs/reference/collector.md lists a difference, Prometheus still decides, on an equivalent input.
	// A response that fails half way counts as one that failed at once.
	cleanFailures := sync.OnceValue(func() *run { return play(t, c.failingAtOnce(theirs), runPrometheus) })
	// A new line counts as added even if its sample is refused for its timestamp.
	noTimestamps := sync.OnceValue(func() *run {
		untimed := c.failingAtOnce(theirs)
		untimed.ignoreTimestamps()
		return play(t, untimed, runPrometheus)
	})
	for target := range c.Targets {
		var last *Answer
		for i, got := range ours.scrapes(target) {
			want, where := theirs.scrapes(target)[i], fmt.Sprintf("target %d, scrape %d", target, i)
			require.Equal(t, want.request, got.request, where)
			requireBoundsAsExposed(t, got, where)
			requireSame(t, want.only(ordinary), got.only(ordinary), where)
			if !slices.Equal(want.only(stale), got.only(stale)) {
				requireSame(t, cleanFailures().scrapes(target)[i].only(stale), got.only(stale), where)
			}
			// The same text in another format is another line.
			sameFormat := last == nil || last.ContentType == got.answer.ContentType
			if sameFormat && !slices.Equal(want.only(added), got.only(added)) {
				requireSame(t, noTimestamps().scrapes(target)[i].only(added), got.only(added), where)
			}
			if got.up && len(got.answer.Body) > 0 {
				last = &got.answer
			}
			if target == 0 {
				results = append(results, Result{Up: got.up, Lines: len(got.lines)})
			}
		}
	}
	if c.Metadata {
		require.NotEmpty(t, theirs.metadata)
		requireSame(t, theirs.metadata, ours.metadata, "metadata")
	}
	return results
}

// failingAtOnce answers 503 to each scrape that failed for the first target of the run.
func (c Case) failingAtOnce(r *run) Case {
	newScript, scrapes := c.NewScript, r.scrapes(0)
	c.NewScript = func() Script {
		script := newScript()
		return func(i int, now time.Time) Answer {
			if answer := script(i, now); scrapes[i].up {
				return answer
			}
			return unavailable
		}
	}
	return c
}

func (c *Case) ignoreTimestamps() {
	if !strings.Contains(c.Job, "honor_timestamps: false") {
		c.PrometheusOnly = joinFields(c.PrometheusOnly, "honor_timestamps: false")
	}
}

var unavailable = Answer{Status: http.StatusServiceUnavailable}

// requireSame reports only the first differences, as a scrape may have tens of thousands of lines.
func requireSame(t *testing.T, want, got []string, where string) {
	t.Helper()
	if slices.Equal(want, got) {
		return
	}
	lacking := func(from, in []string) string {
		rest := slices.DeleteFunc(slices.Clone(from), func(line string) bool {
			_, found := slices.BinarySearch(in, line)
			return found
		})
		return strings.Join(rest[:min(len(rest), 8)], "\n")
	}
	t.Fatalf("%s: Prometheus has %d lines, and we %d.\nOnly Prometheus:\n%s\nOnly ours:\n%s",
		where, len(want), len(got), lacking(want, got), lacking(got, want))
}

var boundNames = []string{model.BucketLabel, model.QuantileLabel}

// requireBoundsAsExposed checks what respellBounds hides.
func requireBoundsAsExposed(t *testing.T, s *scraped, where string) {
	t.Helper()
	if s.answer.Encoding != "" {
		return
	}
	for bound := range s.bounds {
		require.True(t, bytes.Contains(s.answer.Body, []byte(bound)), "%s: %s was not exposed", where, bound)
	}
}

// respellBounds hides that Prometheus 3 writes le="1" as le="1.0".
func respellBounds(set labels.Labels) labels.Labels {
	for _, name := range boundNames {
		if bound, err := strconv.ParseFloat(set.Get(name), 64); err == nil {
			set = labels.NewBuilder(set).Set(name, labels.FormatOpenMetricsFloat(bound)).Labels()
		}
	}
	return set
}

func (a Answer) isProtobuf() bool { return strings.Contains(a.ContentType, "protobuf") }

func joinFields(fields ...string) string {
	return strings.Join(slices.DeleteFunc(fields, func(f string) bool { return f == "" }), ", ")
}
