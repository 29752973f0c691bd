// Package logging gives every program the same log flags and output.
package logging

import (
	"flag"
	"log/slog"

	"github.com/prometheus/common/promslog"
	"k8s.io/klog/v2"
)

// Flags are the values of -log.level and -log.format.
type Flags struct {
	config promslog.Config
}

// AddFlags registers -log.level and -log.format.
func AddFlags(flags *flag.FlagSet) *Flags {
	f := &Flags{config: promslog.Config{Level: promslog.NewLevel(), Format: promslog.NewFormat()}}
	// As a flag.Value, a Level would put a panic's message in the help.
	flags.Func("log.level", "Lowest `level` to log: debug, info (the default), warn or error.", f.config.Level.Set)
	flags.Var(f.config.Format, "log.format", "Log `format`: logfmt (the default) or json.")
	return f
}

// Install builds the logger and makes it the one that libraries use too.
func (f *Flags) Install() *slog.Logger {
	logger := promslog.New(&f.config)
	slog.SetDefault(logger)
	klog.SetSlogLogger(logger)
	return logger
}
