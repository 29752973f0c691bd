//go:build linux

// Command logpeers measures gleaner-logs beside vlagent. It runs on Linux.
// docs/benchmarks.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/test/internal/measure"
)

func main() {
	bin := flag.String("bin", "bin", "`Directory` that has the contenders' programs.")
	rowList := flag.String("rows", "", "Comma-separated `names` of the rows to run. The default is all.")
	contenderList := flag.String("contenders", "", "Comma-separated `names` of the contenders. The default is all.")
	flag.Parse()
	log.SetLogger(logr.Discard()) // envtest complains without one.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := compare(ctx, *bin, *rowList, *contenderList)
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
	contenders, contenderErr := measure.Pick(contenderList, []string{gleaner, vlagent})
	if err := errors.Join(rowErr, contenderErr); err != nil {
		return err
	}
	var failures []error
	for _, r := range rows {
		if !slices.Contains(rowNames, r.name) {
			continue
		}
		results, err := r.run(ctx, bin, contenders)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
		case !r.report(results):
			failures = append(failures, fmt.Errorf("%s: Gleaner missed a target", r.name))
		}
	}
	return errors.Join(failures...)
}
