//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/test/internal/measure"
)

var quietOperator = quiet{cpu: 10 * time.Millisecond, length: 2 * time.Second}

// operatorResult is one operator at one size.
type operatorResult struct {
	coldStart, coldCPU time.Duration
	// delays and cpu have an element for each edit.
	delays, cpu []time.Duration
	// writes are those of the edit that caused most.
	writes  []string
	peakMiB float64
}

func compareOperators(ctx context.Context, o options) error {
	contenders, err := measure.Pick(o.contenders, []string{gleanerOperator, prometheusOperator})
	switch {
	case err != nil:
		return err
	case (o.peer == "") != (o.peerCRDs == ""):
		return errors.New("give both prometheus-operator's file and its CRDs, or neither")
	case o.peer == "":
		fmt.Println("prometheus-operator is NOT measured: give its file in PEER_OPERATOR and its CRDs' folder in PEER_CRDS.")
		contenders = []string{gleanerOperator}
	}
	ours := map[int]*operatorResult{}
	var theirs *operatorResult
	err = withCluster(o, func(c *cluster) error {
		if err := errors.Join(c.createNamespaces(ctx), c.createUnrelatedSecrets(ctx)); err != nil {
			return err
		}
		created := 0
		for _, size := range slices.Compact(slices.Sorted(slices.Values(append(o.otherSizes, o.monitors)))) {
			err := c.createMonitors(ctx, created, size)
			if created = size; err == nil && slices.Contains(contenders, gleanerOperator) {
				ours[size], err = c.tryOperator(ctx, c.gleaner(fmt.Sprint("gleaner-", size), ""), size)
			}
			if err == nil && size == o.monitors && slices.Contains(contenders, prometheusOperator) {
				theirs, err = c.tryOperator(ctx, c.prometheusOperator("peer"), size)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, reportOperators(o.monitors, ours, theirs))
}

func (c *cluster) tryOperator(ctx context.Context, o operator, monitors int) (result *operatorResult, err error) {
	progress("Running %s on %d monitors", o.program, monitors)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := c.createAgent(ctx, o); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.deleteAgent(ctx, o)) }()
	published, err := c.follow(ctx, o)
	if err != nil {
		return nil, err
	}
	p, err := c.run(ctx, o.program)
	if err != nil {
		return nil, err
	}
	defer p.stop(&err)

	ready, used, err := p.settle(published, holdsMonitors(monitors))
	if err != nil {
		return nil, fmt.Errorf("publish every monitor: %w", err)
	}
	result = &operatorResult{coldStart: ready.Sub(p.started), coldCPU: used.cpu}
	for i := range c.trials {
		if err := c.edit(p, published, app((i*1237+1)%monitors), result); err != nil {
			return nil, fmt.Errorf("publish an edit: %w", err)
		}
	}
	progress("Cold start %s; edits %s; their CPU %s", result.coldStart, result.delays, result.cpu)
	return result, nil
}

// settle waits for an operator to publish what passes the check, and then to come to rest.
func (p *process) settle(published *publication, check func([][]byte) bool) (time.Time, usage, error) {
	ctx, cancel := p.step()
	defer cancel()
	at, err := published.await(ctx, check)
	if err != nil {
		return at, usage{}, err
	}
	used, err := p.awaitQuiet(ctx, quietOperator)
	return at, used, err
}

// edit gives a monitor a path that no other has had, and adds what that cost to the result.
func (c *cluster) edit(p *process, published *publication, a app, result *operatorResult) error {
	earlier, writesErr := c.writes()
	before, usageErr := p.usage()
	start := time.Now()
	path := fmt.Sprintf("/metrics/%d", start.UnixNano())
	patch := fmt.Appendf(nil, `[{"op": "replace", "path": "/spec/endpoints/0/path", "value": %q}]`, path)
	if err := errors.Join(writesErr, usageErr, c.Patch(p.ctx, a.monitor(), client.RawPatch(types.JSONPatchType, patch))); err != nil {
		return err
	}
	at, after, err := p.settle(published, holds(path))
	if err != nil {
		return err
	}
	writes, err := c.writes()
	if err != nil {
		return err
	}
	if writes = writes[len(earlier):]; len(writes) > len(result.writes) {
		result.writes = writes
	}
	result.delays, result.cpu = append(result.delays, at.Sub(start)), append(result.cpu, after.cpu-before.cpu)
	result.peakMiB = after.peakMiB
	return nil
}

func reportOperators(monitors int, ours map[int]*operatorResult, theirs *operatorResult) error {
	type row = figure[operatorResult]
	delay := row{"One edit, until published", "ms", 1.0 / 20, func(r *operatorResult) float64 { return milliseconds(median(r.delays)) }}
	cpu := row{"CPU for that edit", "ms", 1.0 / 50, func(r *operatorResult) float64 { return milliseconds(mean(r.cpu)) }}
	coldStart := row{"Cold start", "s", 1.0 / 2, func(r *operatorResult) float64 { return r.coldStart.Seconds() }}
	memory := row{"Peak memory", "MiB", 1.0 / 5, func(r *operatorResult) float64 { return r.peakMiB }}
	coldCPU := row{"CPU for the cold start", "s", 0, func(r *operatorResult) float64 { return r.coldCPU.Seconds() }}
	writes := row{"API writes for that edit", "", 0, func(r *operatorResult) float64 { return float64(len(r.writes)) }}

	t := newTable(fmt.Sprintf("%d monitors", monitors), gleanerOperator, prometheusOperator, "Ratio", "Target")
	for _, r := range []row{delay, cpu, writes, coldStart, coldCPU, memory} {
		r.compare(t, ours[monitors], theirs, false)
	}
	if r := ours[monitors]; r != nil {
		t.check("Gleaner's writes for an edit", writes.show(r), len(r.writes) <= 2, "at most 2")
	}
	err := t.print()
	for name, r := range map[string]*operatorResult{gleanerOperator: ours[monitors], prometheusOperator: theirs} {
		if r != nil {
			fmt.Printf("%s wrote: %s\n", name, strings.Join(r.writes, ", "))
		}
	}

	t = newTable("Gleaner's monitors", delay.name, cpu.name, writes.name, coldStart.name, memory.name)
	for _, size := range slices.Sorted(maps.Keys(ours)) {
		r := ours[size]
		t.add(fmt.Sprint(size), delay.show(r), cpu.show(r), writes.show(r), coldStart.show(r), memory.show(r))
	}
	return errors.Join(err, t.print())
}
