//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/prometheus/procfs"

	"gleaner.dev/gleaner/test/internal/measure"
)

const sampleEvery = 250 * time.Millisecond

// errLimit means that a contender was stopped early, so that its figures are lower bounds.
var errLimit = errors.New("stopped at the limit")

// process is a running contender.
type process struct {
	command *exec.Cmd
	log     string
	started time.Time
	// ctx ends, with a cause, when the process does or when it passes the memory limit.
	ctx       context.Context
	timeLimit time.Duration
}

// run starts a program with an empty environment, which keeps GOGC, proxies and the like from changing its defaults.
func (c *cluster) run(ctx context.Context, program string, args ...string) (*process, error) {
	return c.runWith(ctx, nil, program, args...)
}

// runWith is run with some variables.
func (c *cluster) runWith(ctx context.Context, variables []string, program string, args ...string) (*process, error) {
	log, err := os.CreateTemp(cmp.Or(c.logs, c.dir), filepath.Base(program)+"-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &process{command: exec.CommandContext(ctx, program, args...), log: log.Name(), started: time.Now(), timeLimit: c.timeLimit}
	p.command.Stdout, p.command.Stderr = log, log
	p.command.Env = append([]string{"KUBECONFIG=" + c.kubeconfig()}, variables...)
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	var end context.CancelCauseFunc
	p.ctx, end = context.WithCancelCause(ctx)
	go func() { end(p.guardMemory(c.memoryLimitMiB)) }()
	return p, nil
}

func (p *process) guardMemory(limitMiB float64) error {
	for {
		switch used, err := p.usage(); {
		case err != nil:
			return err
		case used.peakMiB > limitMiB:
			return fmt.Errorf("%w of %.0f MiB", errLimit, limitMiB)
		}
		time.Sleep(sampleEvery)
	}
}

// step bounds one part of a trial.
func (p *process) step() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(p.ctx, p.timeLimit, fmt.Errorf("%w of %s", errLimit, p.timeLimit))
}

// stop ends the process, and adds the end of its log to an error.
func (p *process) stop(err *error) {
	_ = p.command.Process.Kill() // It may have ended already.
	_ = p.command.Wait()         // It was killed.
	if *err != nil {
		log, _ := os.ReadFile(p.log)
		*err = fmt.Errorf("%s: %w\nIts log ends:\n%s", filepath.Base(p.command.Path), *err, log[max(0, len(log)-2000):])
	}
}

// usage is what a process has used since it started.
type usage struct {
	cpu time.Duration
	// peakMiB is its highest resident memory, with the pages of its own program.
	peakMiB float64
}

func (p *process) usage() (usage, error) {
	proc, err := procfs.NewProc(p.command.Process.Pid)
	if err != nil {
		return usage{}, err
	}
	status, err := proc.NewStatus()
	if err != nil || status.VmHWM == 0 {
		return usage{}, cmp.Or(err, errors.New("it has ended"))
	}
	cpu, err := measure.CPUTime(proc.PID)
	return usage{cpu, float64(status.VmHWM) / (1 << 20)}, err
}

// quiet is the most CPU time that a process at rest uses in a length of time.
type quiet struct{ cpu, length time.Duration }

// awaitQuiet returns the latest usage even with an error.
func (p *process) awaitQuiet(ctx context.Context, q quiet) (usage, error) {
	var history []time.Duration
	for {
		used, err := p.usage()
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return used, err
		}
		history = append(history, used.cpu)
		if first := len(history) - 1 - int(q.length/sampleEvery); first >= 0 && used.cpu-history[first] <= q.cpu {
			return used, nil
		}
		measure.Pause(ctx, sampleEvery)
	}
}
