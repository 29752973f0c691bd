//go:build linux

// Command peers measures gleaner-metrics beside vmagent and Prometheus's agent. It runs on Linux.
// docs/benchmarks.md has the method.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"gleaner.dev/gleaner/test/internal/measure"
)

// trialCommand makes the program run one trial. Each needs a process, for its thousands of connections.
const trialCommand = "trial"

func main() {
	bin := flag.String("bin", "bin", "`Directory` that has the contenders' programs.")
	rowList := flag.String("rows", "", "Comma-separated `names` of the rows to run. The default is all.")
	contenderList := flag.String("contenders", "", "Comma-separated `names` of the contenders. The default is all.")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if flag.Arg(0) == trialCommand {
		err = answerTrial(ctx, flag.Arg(1))
	} else {
		err = compare(ctx, *bin, *rowList, *contenderList)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func compare(ctx context.Context, bin, rowList, contenderList string) error {
	var allRows []string
	for _, r := range rows {
		allRows = append(allRows, r.name)
	}
	rowNames, rowErr := measure.Pick(rowList, allRows)
	contenders, contenderErr := measure.Pick(contenderList, []string{gleaner, vmagent, prometheus})
	if err := errors.Join(rowErr, contenderErr); err != nil {
		return err
	}
	var failures []error
	for _, name := range rowNames {
		r := rowNamed(name)
		results, err := runTogether(ctx, r.trials(bin, contenders))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
		if !r.report(slices.DeleteFunc(results, func(m result) bool { return m == result{} })) {
			failures = append(failures, fmt.Errorf("%s: Gleaner missed a target", name))
		}
	}
	return errors.Join(failures...)
}

// runTogether runs the trials at once, so that any noise on the machine falls on all of them.
func runTogether(ctx context.Context, trials []trial) ([]result, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	results := make([]result, len(trials))
	var group errgroup.Group
	for i, t := range trials {
		group.Go(func() error {
			request, _ := json.Marshal(t) // A trial is plain data.
			command := exec.CommandContext(ctx, self, trialCommand, string(request))
			command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
			command.Stderr = os.Stderr
			answer, err := command.Output()
			if err != nil {
				return fmt.Errorf("%s: %w", t.label(), err)
			}
			return json.Unmarshal(answer, &results[i])
		})
	}
	return results, group.Wait()
}

func answerTrial(ctx context.Context, request string) error {
	var t trial
	if err := json.Unmarshal([]byte(request), &t); err != nil {
		return err
	}
	measured, err := t.run(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", t.label(), err)
	}
	return json.NewEncoder(os.Stdout).Encode(measured)
}
