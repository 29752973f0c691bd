// Command gleaner is Gleaner's command-line tool.
package main

import (
	"context"
	"os"

	_ "github.com/prometheus/prometheus/discovery/install" // To validate additionalScrapeConfigs.

	"gleaner.dev/gleaner/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
