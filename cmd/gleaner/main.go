// Command gleaner is Gleaner's command-line tool.
package main

import (
	"context"
	"os"
	"runtime/debug"

	_ "github.com/prometheus/prometheus/discovery/install" // To validate additionalScrapeConfigs.

	"gleaner.dev/gleaner/internal/cli"
)

func main() {
	// Validating manifests makes much garbage and keeps little. This takes a third off its time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
