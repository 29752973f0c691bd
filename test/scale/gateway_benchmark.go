//go:build linux

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/prometheus/procfs"
)

var remoteClusters = flag.Int("clusters", 100, "gateway: `number` of clusters, and of proxies, whose memory is compared.")

func init() { benchmarks["gateway"] = compareGateway }

// answerSize is a row of the benchmark.
type answerSize struct {
	name, query string
	bytes       int64
	// rounds are for each of -trials.
	rounds int
}

var answerSizes = []answerSize{{"1 kB", "small", 1000, 600}, {"50 MB", "large", 50_000_000, 6}}

// wayResult is what one way costs for one size of answer.
type wayResult struct{ took, cpu time.Duration }

func compareGateway(ctx context.Context, o options) error {
	return withCluster(o, func(c *cluster) (err error) {
		remote, err := c.newRemote(ctx)
		if err != nil {
			return err
		}
		ours, err := remote.startGateway(ctx, *remoteClusters)
		if err != nil {
			return err
		}
		defer ours[0].process.stop(&err)
		if err := remote.checkGateway(ctx, ours[0]); err != nil {
			return err
		}
		t := newTable("", "gleaner-gateway", "kubectl proxy", "Ratio", "Target")
		theirs, err := remote.startProxies(ctx, *remoteClusters)
		for _, proxy := range theirs {
			defer proxy.process.stop(new(error))
		}
		if err != nil {
			return err
		}
		if err := compareMemory(ctx, t, ours, theirs); err != nil {
			return err
		}
		for _, size := range answerSizes {
			progress("Timing answers of %s", size.name)
			results, err := timeWays(ctx, size, size.rounds*o.trials, remote.direct, ours[0], theirs[0])
			if err != nil {
				return err
			}
			reportWays(t, size, results[0], &results[1], &results[2])
		}
		return t.print()
	})
}

func reportWays(t *table, size answerSize, direct wayResult, ours, theirs *wayResult) {
	show := func(d time.Duration) string { return fmt.Sprintf("%.3f ms", milliseconds(d)) }
	name := "Added to " + size.name + ", which takes " + show(direct.took) + " directly"
	t.add(name, show(ours.took-direct.took), show(theirs.took-direct.took), "", t.verdict(name, ours.took <= theirs.took, "no more"))
	figure[wayResult]{name: "CPU for " + size.name, unit: "ms", read: func(r *wayResult) float64 { return milliseconds(r.cpu) }}.compare(t, ours, theirs, false)
}

// timeWays asks through each way in turn, in an order that is shuffled for each round.
func timeWays(ctx context.Context, size answerSize, rounds int, ways ...*way) ([]wayResult, error) {
	results, times := make([]wayResult, len(ways)), make([][]time.Duration, len(ways))
	addCPU := func(sign int) error {
		for i, w := range ways {
			if w.process != nil {
				used, err := w.process.usage()
				if err != nil {
					return err
				}
				results[i].cpu += used.cpu / time.Duration(sign*rounds)
			}
		}
		return nil
	}
	if err := addCPU(-1); err != nil {
		return nil, err
	}
	order := rand.New(rand.NewPCG(1, 1))
	for range rounds {
		for _, i := range order.Perm(len(ways)) {
			began := time.Now()
			if err := ways[i].query(ctx, size); err != nil {
				return nil, err
			}
			times[i] = append(times[i], time.Since(began))
		}
	}
	for i := range ways {
		results[i].took = median(times[i])
	}
	return results, addCPU(1)
}

// compareMemory counts a page that processes share once among them all, which favours the proxies.
func compareMemory(ctx context.Context, t *table, ours, theirs []*way) error {
	var mib [2]float64
	for side, ways := range [][]*way{ours, theirs} {
		processes := map[int]bool{}
		for _, w := range ways {
			processes[w.process.command.Process.Pid] = true
			for range 20 {
				if err := w.query(ctx, answerSizes[0]); err != nil {
					return err
				}
			}
		}
		for pid := range processes {
			proc, err := procfs.NewProc(pid)
			memory, readErr := proc.ProcSMapsRollup()
			if err := errors.Join(err, readErr); err != nil {
				return err
			}
			mib[side] += float64(memory.Pss) / (1 << 20)
		}
	}
	name := fmt.Sprintf("Memory for %d clusters", len(ours))
	figure[float64]{name: name, unit: "MiB", target: 1.0 / 20, read: func(m *float64) float64 { return *m }}.compare(t, &mib[0], &mib[1], false)
	return nil
}
