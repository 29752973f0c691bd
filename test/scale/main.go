//go:build linux

// Command scale measures Gleaner with thousands of objects, on a real API server and beside its peers.
// It runs on Linux, from the root of the repository. docs/benchmarks.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

type options struct {
	bin, contenders, logs string
	monitors, trials      int

	peer, peerCRDs   string
	otherSizes       []int
	unrelatedSecrets int

	churn, timeLimit time.Duration
	memoryLimitMiB   float64
}

func main() {
	o := options{otherSizes: []int{500, 20_000}}
	flag.StringVar(&o.bin, "bin", ".tools/peers", "`Directory` that has Gleaner's programs and prometheus.")
	flag.StringVar(&o.contenders, "contenders", "", "Comma-separated `names` of the programs to measure. The default is all.")
	flag.StringVar(&o.logs, "logs", "", "`Directory` in which to keep the programs' logs.")
	flag.IntVar(&o.monitors, "monitors", 5000, "`Number` of monitors at which the contenders are compared.")
	flag.IntVar(&o.trials, "trials", 5, "`Number` of monitors that are edited, or added, one after the other.")
	flag.DurationVar(&o.timeLimit, "time-limit", 5*time.Minute, "`Time` that a contender has for each step.")
	flag.Float64Var(&o.memoryLimitMiB, "memory-limit", 8192, "Resident `MiB` at which a contender is stopped.")
	flag.StringVar(&o.peer, "peer", "", "operator: the `file` of prometheus-operator.")
	flag.StringVar(&o.peerCRDs, "peer-crds", "", "operator: the `directory` of its CRDs.")
	flag.Func("other-sizes", "operator: `numbers` of monitors at which Gleaner runs alone. (default 500,20000)", o.setOtherSizes)
	flag.IntVar(&o.unrelatedSecrets, "unrelated-secrets", 5000, "operator: `number` of Secrets that no monitor names.")
	flag.DurationVar(&o.churn, "churn", 30*time.Second, "discovery: `time` for which pods are replaced.")
	flag.Parse()
	log.SetLogger(logr.Discard())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (o *options) setOtherSizes(list string) error {
	o.otherSizes = nil
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		size, err := strconv.Atoi(text)
		if err != nil {
			return err
		}
		o.otherSizes = append(o.otherSizes, size)
	}
	return nil
}

var benchmarks = map[string]func(context.Context, options) error{"operator": compareOperators, "discovery": compareDiscovery}

func run(ctx context.Context, o options) error {
	benchmark := benchmarks[flag.Arg(0)]
	switch {
	case benchmark == nil || flag.NArg() > 1:
		return fmt.Errorf("after the flags, name one benchmark of %v", slices.Sorted(maps.Keys(benchmarks)))
	case slices.Min(append([]int{o.monitors, o.trials}, o.otherSizes...)) < 1:
		return errors.New("-monitors, -trials and -other-sizes must be at least 1")
	}
	return sealed(ctx, func() error { return benchmark(ctx, o) })
}

// progress goes to standard error, which leaves standard output to the results.
func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, time.Now().Format(time.TimeOnly)+" "+format+"\n", args...)
}
