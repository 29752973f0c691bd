//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// table is printed in columns, and remembers the targets that were missed.
type table struct {
	out    *tabwriter.Writer
	missed []error
}

func newTable(heads ...string) *table {
	t := &table{out: tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)}
	t.add()
	t.add(heads...)
	return t
}

func (t *table) add(cells ...string) { _, _ = fmt.Fprintln(t.out, strings.Join(cells, "\t")) }

// check adds a figure of Gleaner's whose target is not a ratio.
func (t *table) check(name, figure string, met bool, target string) {
	t.add(name, figure, "", "", t.verdict(name, met, target))
}

func (t *table) verdict(name string, met bool, target string) string {
	if met {
		return target + ": met"
	}
	t.missed = append(t.missed, errors.New("missed a target: "+name))
	return target + ": MISSED"
}

func (t *table) print() error { return errors.Join(append(t.missed, t.out.Flush())...) }

// figure is one number of a result, and a row of a table.
type figure[Result any] struct {
	name, unit string
	// target is the highest ratio of Gleaner's figure to the peer's, or zero for none.
	target float64
	read   func(*Result) float64
}

func (r figure[Result]) show(result *Result) string {
	switch {
	case result == nil:
		return "not run"
	case r.read(result) >= 100:
		return fmt.Sprintf("%.0f %s", r.read(result), r.unit)
	}
	return fmt.Sprintf("%.3g %s", r.read(result), r.unit)
}

// compare adds its row. If the peer was cut short, its figure and the ratio are bounds.
func (r figure[Result]) compare(t *table, ours, theirs *Result, cutShort bool) {
	peer, ratio, verdict := r.show(theirs), "", ""
	if ours != nil && theirs != nil {
		ratio = fmt.Sprintf("1/%.1f", r.read(theirs)/r.read(ours))
		if r.target > 0 {
			verdict = t.verdict(r.name, r.read(ours) <= r.target*r.read(theirs), fmt.Sprintf("1/%.0f", 1/r.target))
		}
		if cutShort {
			ratio = "under " + ratio
		}
	}
	if theirs != nil && cutShort {
		peer = "over " + peer
	}
	t.add(r.name, r.show(ours), peer, ratio, verdict)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func median(values []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func mean(values []time.Duration) (sum time.Duration) {
	for _, v := range values {
		sum += v
	}
	return sum / time.Duration(len(values))
}
