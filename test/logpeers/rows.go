//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"gleaner.dev/gleaner/test/internal/measure"
)

const (
	warmUp     = 5 * time.Second
	measureFor = 30 * time.Second
	// longestDelay is the default batchWait and half a second.
	longestDelay = 1500 * time.Millisecond
)

// row is a load: either a backlog, or a steady rate.
type row struct {
	name string
	pods int
	// backlog is the lines in each file at the start; rate, the lines a second over all files.
	backlog, rate int
	json          bool
	// speed is the least multiple of the peer's lines per CPU-second.
	speed float64
}

var rows = []row{
	{name: "backlog", pods: 20, backlog: 100_000, speed: 2},
	{name: "steady", pods: 100, rate: 10_000, speed: 2},
	{name: "json", pods: 20, backlog: 100_000, json: true, speed: 1},
	{name: "json-steady", pods: 100, rate: 10_000, json: true, speed: 1},
	{name: "backlog-x10", pods: 200, backlog: 100_000, speed: 2},
	{name: "steady-x10", pods: 1000, rate: 100_000, speed: 2},
}

// run has the contenders read the same files at once, so that any noise on the machine falls on both.
func (r row) run(ctx context.Context, bin string, names []string) ([]result, error) {
	n, err := startNode(ctx, r)
	if n != nil {
		defer n.stop()
	}
	if err == nil {
		err = n.writeBacklog(r.backlog)
	}
	if err != nil {
		return nil, err
	}
	var contenders []*contender
	defer func() {
		for _, c := range contenders {
			c.stop()
		}
	}()
	for _, name := range names {
		c, err := startContender(ctx, bin, name, n)
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, c)
	}

	results := make([]result, len(contenders))
	group, ctx := errgroup.WithContext(ctx)
	written := make(chan struct{})
	group.Go(func() error {
		defer close(written)
		return n.writeSteadily(ctx, r.rate, warmUp+measureFor+time.Second)
	})
	for i, c := range contenders {
		group.Go(func() (err error) {
			if r.rate > 0 {
				measure.Pause(ctx, warmUp)
				results[i], err = c.observeFor(ctx, measureFor)
			} else {
				results[i], err = c.observeBacklog(ctx)
			}
			if err == nil {
				<-written
				err = c.awaitDelivery(ctx, func() {})
			}
			return c.explain(err)
		})
	}
	return results, group.Wait()
}

// report prints the results, and returns whether Gleaner met its targets.
func (r row) report(results []result) (met bool) {
	load := fmt.Sprintf("%d lines a second over %d pods", r.rate, r.pods)
	if r.backlog > 0 {
		load = fmt.Sprintf("%d files of %d lines", r.pods, r.backlog)
	}
	fmt.Printf("\n%s: %s\n", r.name, load)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintln(table, "\tlines/CPU-s\tpeak anonymous MiB\tpeak resident MiB\tbytes sent/line\tlongest delay\t")
	byName := map[string]result{}
	for _, m := range results {
		delay := "-"
		if r.rate > 0 {
			delay = m.delay.Round(time.Millisecond).String()
		}
		_, _ = fmt.Fprintf(table, "%s\t%.0f\t%.1f\t%.1f\t%.0f\t%s\t\n", m.name, m.speed, m.anonymousMiB, m.residentMiB, m.wireBytes, delay)
		byName[m.name] = m
	}
	_ = table.Flush() // Nothing is left to report to.

	met = true
	judge := func(holds bool, format string, values ...any) {
		verdict := "met"
		if !holds {
			verdict, met = "MISSED", false
		}
		fmt.Printf("  %s: %s\n", fmt.Sprintf(format, values...), verdict)
	}
	ours, ran := byName[gleaner]
	if peer, compared := byName[vlagent]; ran && compared {
		judge(ours.speed >= r.speed*peer.speed, "%.2f times vlagent's lines per CPU-second, at least %g", ours.speed/peer.speed, r.speed)
		judge(ours.anonymousMiB <= peer.anonymousMiB, "%.2f times its memory, at most 1", ours.anonymousMiB/peer.anonymousMiB)
	}
	if ran && r.rate > 0 {
		judge(ours.delay <= longestDelay, "every line within %s", longestDelay)
	}
	return met
}
