//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/test/internal/measure"
)

const (
	gleanerMetrics = "gleaner-metrics"
	prometheus     = "prometheus"

	collectorAddress = "127.0.0.1:9090"
	// rareScrapes keeps the cost of scraping out of the figures, as far as it can be.
	rareScrapes      = "1h"
	replacementEvery = 100 * time.Millisecond
	firstSampleLimit = 3 * time.Second
)

// discoveryResult is one collector's cold start and spell of churn.
type discoveryResult struct {
	coldCPU, churnCPU time.Duration
	peakMiB           float64
	// firstSamples and addCPU have an element for each new monitor. Only Gleaner has them.
	firstSamples, addCPU []time.Duration
	// stopped is set if the collector reached a limit, in the churn if churnCPU is set and else before it.
	stopped error
}

// discovery is the benchmark's state. The fleet has an application more for each monitor that is to be added.
type discovery struct {
	*cluster
	fleet *fleet
	store *store
}

func compareDiscovery(ctx context.Context, o options) error {
	contenders, err := measure.Pick(o.contenders, []string{gleanerMetrics, prometheus})
	if err != nil {
		return err
	}
	var ours, theirs *discoveryResult
	err = withCluster(o, func(c *cluster) (err error) {
		d := discovery{cluster: c, fleet: newFleet(o.monitors + o.trials)}
		d.store, err = listen(ctx)
		if err = errors.Join(err, c.createNamespaces(ctx), c.restore(ctx, d.fleet)); err != nil {
			return err
		}
		if slices.Contains(contenders, gleanerMetrics) {
			if ours, err = d.tryGleaner(ctx); err != nil {
				return err
			}
		}
		if slices.Contains(contenders, prometheus) {
			theirs, err = d.tryPrometheus(ctx)
		}
		return err
	})
	return errors.Join(err, reportDiscovery(o.monitors, ours, theirs))
}

func (d discovery) tryGleaner(ctx context.Context) (result *discoveryResult, err error) {
	const namespace = "monitoring"
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // An open watch would keep the API server from stopping.
	o, name := d.gleaner(namespace, rareScrapes), plan.NameFor(agentName)
	if err := errors.Join(d.createMonitors(ctx, 0, d.monitors), d.createAgent(ctx, o)); err != nil {
		return nil, err
	}
	published, err := d.follow(ctx, o)
	if err != nil {
		return nil, err
	}
	operator, err := d.run(ctx, o.program)
	if err != nil {
		return nil, err
	}
	defer operator.stop(&err)
	if _, _, err := operator.settle(published, holdsMonitors(d.monitors)); err != nil {
		return nil, err
	}
	if err := os.WriteFile(d.file("key"), published.secrets[name.KeySecret()][plan.KeyFile], 0o600); err != nil {
		return nil, err
	}
	p, err := d.run(ctx, filepath.Join(d.bin, gleanerMetrics), "--plan.secret", namespace+"/"+name.Index(), "--plan.key-file", d.file("key"),
		"--storage.path", d.file("gleaner"), "--web.listen-address", collectorAddress)
	if err != nil {
		return nil, err
	}
	defer p.stop(&err)
	if result, err = d.startAndChurn(p); err != nil {
		return nil, err
	}
	for i := range d.trials {
		if err := d.addMonitor(p, app(d.monitors+i), result); err != nil {
			return nil, fmt.Errorf("send a new monitor's sample: %w", err)
		}
	}
	progress("First samples %s; their CPU %s", result.firstSamples, result.addCPU)
	return result, nil
}

func (d discovery) tryPrometheus(ctx context.Context) (result *discoveryResult, err error) {
	config, err := d.prometheusConfig()
	if err = errors.Join(err, os.WriteFile(d.file("prometheus.yaml"), config, 0o600)); err != nil {
		return nil, err
	}
	p, err := d.run(ctx, filepath.Join(d.bin, prometheus), "--agent", "--config.file", d.file("prometheus.yaml"),
		"--storage.agent.path", d.file("prometheus"), "--web.listen-address", collectorAddress)
	if err != nil {
		return nil, err
	}
	defer p.stop(&err)
	switch result, err = d.startAndChurn(p); {
	case errors.Is(err, errLimit):
		result.stopped = err
	case err != nil:
		return nil, err
	}
	return result, nil
}

// startAndChurn returns what it has measured even with an error.
func (d discovery) startAndChurn(p *process) (*discoveryResult, error) {
	progress("Starting %s", p.command.Path)
	want := d.fleet.scrapeURLs(d.monitors)
	cold, err := p.awaitTargets(func(ctx context.Context) (bool, error) {
		count, err := countTargets(ctx)
		return count == len(want), err
	})
	result := &discoveryResult{coldCPU: cold.cpu, peakMiB: cold.peakMiB}
	if err != nil {
		return result, fmt.Errorf("discover %d targets: %w", len(want), err)
	}

	progress("It has %d targets, for %s of CPU and %.0f MiB. Replacing pods", len(want), cold.cpu, cold.peakMiB)
	before, err := p.usage()
	if err != nil {
		return result, err
	}
	if err := d.replacePods(p.ctx); err != nil && p.ctx.Err() == nil {
		return result, err
	}
	want = d.fleet.scrapeURLs(d.monitors)
	after, err := p.awaitTargets(func(ctx context.Context) (bool, error) {
		urls, err := listTargets(ctx)
		return slices.Equal(urls, want), err
	})
	result.churnCPU, result.peakMiB = after.cpu-before.cpu, after.peakMiB
	if err != nil {
		return result, fmt.Errorf("follow the new pods: %w", err)
	}
	return result, nil
}

// replacePods makes the same number of changes however slow the machine is.
func (d discovery) replacePods(ctx context.Context) error {
	start := time.Now()
	for i := range int(d.churn / replacementEvery) {
		measure.Pause(ctx, time.Until(start.Add(time.Duration(i)*replacementEvery)))
		if err := d.replacePod(ctx, d.fleet, app(i*1237%d.monitors)); err != nil {
			return fmt.Errorf("replace a pod: %w", err)
		}
	}
	return nil
}

func (d discovery) addMonitor(p *process, a app, result *discoveryResult) error {
	ctx, cancel := p.step()
	defer cancel()
	if a.hasCredentials() {
		if err := d.create(ctx, a.credentials()); err != nil {
			return err
		}
	}
	before, err := p.awaitQuiet(ctx, quietOperator)
	if err != nil {
		return err
	}
	arrived, start := d.store.expect(a), time.Now()
	if err := d.create(ctx, a.monitor()); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case at := <-arrived:
		after, err := p.awaitQuiet(ctx, quietOperator)
		result.firstSamples, result.addCPU = append(result.firstSamples, at.Sub(start)), append(result.addCPU, after.cpu-before.cpu)
		return err
	}
}

func reportDiscovery(monitors int, ours, theirs *discoveryResult) error {
	type row = figure[discoveryResult]
	const target = 1.0 / 5
	t := newTable(fmt.Sprintf("%d monitors, %d endpoints", monitors, monitors*podsPerApp), gleanerMetrics, prometheus, "Ratio", "Target")
	stopped, churned := theirs != nil && theirs.stopped != nil, theirs
	if stopped && theirs.churnCPU == 0 {
		churned = nil
	}
	row{"CPU for a cold start", "s", target, func(r *discoveryResult) float64 { return r.coldCPU.Seconds() }}.compare(t, ours, theirs, churned == nil)
	row{"CPU for the churn", "s", target, func(r *discoveryResult) float64 { return r.churnCPU.Seconds() }}.compare(t, ours, churned, stopped)
	row{"Peak memory", "MiB", target, func(r *discoveryResult) float64 { return r.peakMiB }}.compare(t, ours, theirs, stopped)
	if ours != nil {
		slowest := slices.Max(ours.firstSamples)
		t.add("A new monitor's first sample, median", fmt.Sprintf("%.2f s", median(ours.firstSamples).Seconds()), "", "", "")
		t.check("A new monitor's first sample, slowest", fmt.Sprintf("%.2f s", slowest.Seconds()), slowest <= firstSampleLimit, firstSampleLimit.String())
		t.add("The collector's CPU for it, median", fmt.Sprintf("%.1f ms", milliseconds(median(ours.addCPU))), "", "", "")
	}
	if stopped {
		t.add(prometheus + " did not " + theirs.stopped.Error())
	}
	return t.print()
}
