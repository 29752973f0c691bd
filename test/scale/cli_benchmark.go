//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

var (
	cliSmallSize = flag.Int("small", 50, "cli: `number` of monitors of the smaller cluster; 0 leaves it out.")
	cliShippers  = flag.Int("shippers", 1000, "cli: `number` of log shippers in the larger cluster.")
)

func init() { benchmarks["cli"] = benchmarkCLI }

// cliRow is a command, with what its output must hold for its time to count.
type cliRow struct {
	name string
	args []string
	want string
	goal time.Duration
}

// cliTiming has the medians of a row's trials.
type cliTiming struct {
	cliRow
	wall, cpu, collectorCPU time.Duration
}

func (r *cliRig) rows() []cliRow {
	a := app(r.monitors - 1)
	pod, url := r.fleet.pods[a][0], fmt.Sprintf("%s:%d", r.fleet.pods[a][0].ip(), statsNumber)
	explain := func(object string) []string { return []string{"explain", object, "-n", a.namespace()} }
	return []cliRow{
		{"explain servicemonitor/NAME", explain("servicemonitor/" + a.name()), a.name(), time.Second},
		{"explain service/NAME", explain("service/" + a.name()), a.name(), time.Second},
		{"explain pod/NAME", explain("pod/" + pod.podName()), pod.podName(), time.Second},
		{"status -A", []string{"status", "-A"}, "nothing queued", 2 * time.Second},
		{"status -A --all-nodes", []string{"status", "-A", "--all-nodes"}, "All is well", 2 * time.Second},
		{"status -n NAMESPACE", []string{"status", "-n", a.namespace()}, "nothing queued", 2 * time.Second},
		{"check -f", []string{"check", "-f", r.file("manifests.yaml")}, "", 2 * time.Second},
		{"render -f", []string{"render", "-f", r.file("manifests.yaml")}, a.name(), 0},
		{"migrate", []string{"migrate"}, "Gleaner", 0},
		{"targets -n NAMESPACE", []string{"targets", "-n", a.namespace()}, url, 0},
		{"targets -A", []string{"targets", "-A"}, url, 0},
		{"top namespaces monitors metrics -A", []string{"top", "namespaces", "monitors", "metrics", "-A"}, exposedMetric, 0},
		{"top pods -A", []string{"top", "pods", "-A"}, "(total)", 0},
	}
}

func benchmarkCLI(ctx context.Context, o options) error {
	if _, err := listen(ctx); err != nil {
		return err
	}
	var errs []error
	for _, size := range [][2]int{{*cliSmallSize, 3}, {o.monitors, max(*cliShippers, 1)}} {
		if o.monitors = size[0]; o.monitors > 0 {
			errs = append(errs, withCluster(o, func(c *cluster) error { return timeCLI(ctx, c, size[1]) }))
		}
	}
	return errors.Join(errs...)
}

func timeCLI(ctx context.Context, c *cluster, shippers int) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // An open watch would keep the API server from stopping.
	r := &cliRig{cluster: c, fleet: newFleet(c.monitors), shippers: shippers}
	defer r.stop()
	if err := r.start(ctx); err != nil {
		return err
	}
	t := newTable(fmt.Sprintf("%d monitors, %d targets, %d log shippers", c.monitors, r.targets(), shippers), "Time", "Its CPU", "Collectors' CPU", "Target")
	var errs []error
	add := func(timing cliTiming, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", timing.name, err))
			return
		}
		verdict := ""
		if timing.goal > 0 {
			verdict = t.verdict(timing.name, timing.wall <= timing.goal, timing.goal.String())
		}
		seconds := func(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }
		t.add(timing.name, seconds(timing.wall), seconds(timing.cpu), seconds(timing.collectorCPU), verdict)
	}
	for _, row := range r.rows() {
		add(r.time(row, func() (time.Duration, error) { return r.command(ctx, row) }))
	}
	errs = append(errs, r.timePages(ctx, add))
	return errors.Join(append(errs, t.print())...)
}

// time runs a trial, which returns the CPU time of the gleaner program, several times.
func (r *cliRig) time(row cliRow, trial func() (time.Duration, error)) (cliTiming, error) {
	progress("Timing %s", row.name)
	timing := cliTiming{cliRow: row}
	var walls, cpus, others []time.Duration
	for range r.trials {
		before, beforeErr := r.collectorCPU()
		start := time.Now()
		cpu, err := trial()
		wall := time.Since(start)
		after, afterErr := r.collectorCPU()
		if err := errors.Join(err, beforeErr, afterErr); err != nil {
			return timing, err
		}
		walls, cpus, others = append(walls, wall), append(cpus, cpu), append(others, after-before)
	}
	timing.wall, timing.cpu, timing.collectorCPU = median(walls), median(cpus), median(others)
	return timing, nil
}

func (r *cliRig) command(ctx context.Context, row cliRow) (time.Duration, error) {
	command := exec.CommandContext(ctx, filepath.Join(r.bin, "gleaner"), row.args...)
	command.Env = []string{"KUBECONFIG=" + r.kubeconfig()}
	output, err := command.CombinedOutput()
	if err == nil && !bytes.Contains(output, []byte(row.want)) {
		err = fmt.Errorf("its output lacks %q", row.want)
	}
	if err != nil {
		return 0, fmt.Errorf("%w:\n%.3000s", err, output)
	}
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime(), nil
}
