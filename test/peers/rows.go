//go:build linux

package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// row is a load and what Gleaner must achieve under it.
type row struct {
	name, title string
	load        load
	// tenth, if it has targets, is the load with a tenth of the series.
	tenth load
	// cpu and memory are the highest ratios to vmagent. Without them, Gleaner runs alone.
	cpu, memory float64
	// growth, if set, is the highest ratio of memory late in the measurement to that early in it.
	growth  float64
	measure time.Duration
}

const (
	interval       = 5 * time.Second
	defaultMeasure = 20 * time.Second
)

var rows = []row{
	{
		name: "like", title: "500 like targets of about 800 series", cpu: 0.5, memory: 0.5,
		load:  load{targets: 500, interval: interval, expose: application},
		tenth: load{targets: 50, interval: interval, expose: application},
	},
	{
		name: "drop", title: "The same with drop rules", cpu: 0.5, memory: 0.5,
		load: load{targets: 500, interval: interval, expose: application, drop: dropRules},
	},
	{
		name: "openmetrics", title: "The same as OpenMetrics", cpu: 0.5, memory: 0.5,
		load: load{targets: 500, interval: interval, expose: application, openMetrics: true},
	},
	{
		name: "distinct", title: "100 cAdvisor-like targets of 4,000 series, 5% churn a minute", cpu: 0.75, memory: 1,
		load:  load{targets: 100, interval: 2 * interval, distinct: true, expose: cadvisor(100, 20*time.Minute)},
		tenth: load{targets: 10, interval: 2 * interval, distinct: true, expose: cadvisor(100, 20*time.Minute)},
	},
	{
		name: "huge", title: "One target of 500,000 series", cpu: 0.75, memory: 1,
		load:  load{targets: 1, interval: interval, expose: kubeState(20_000)},
		tenth: load{targets: 1, interval: interval, expose: kubeState(2_000)},
	},
	{
		name: "many", title: "10,000 targets of 20 series", cpu: 0.75, memory: 1,
		// Garbage collections are half a minute apart here, and costly.
		measure: time.Minute,
		load:    load{targets: 10_000, interval: 2 * interval, expose: sidecar},
		tenth:   load{targets: 1_000, interval: 2 * interval, expose: sidecar},
	},
	{
		name: "churn", title: "40,000 series, all replaced every 4 s", growth: 1.1, measure: time.Minute,
		load: load{targets: 10, interval: time.Second, distinct: true, expose: cadvisor(100, 4*time.Second)},
	},
}

func rowNamed(name string) row {
	return rows[slices.IndexFunc(rows, func(r row) bool { return r.name == name })]
}

// warmUp covers a late start, the first scrapes and their settling on a phase.
func (r row) warmUp() time.Duration { return max(20*time.Second, 3*r.load.interval) }

func (r row) measureFor() time.Duration { return cmp.Or(r.measure, defaultMeasure) }

func (r row) trials(bin string, contenders []string) (list []trial) {
	for _, contender := range contenders {
		if contender == gleaner || r.cpu > 0 {
			list = append(list, trial{Bin: bin, Row: r.name, Contender: contender})
		}
		if contender == gleaner && r.tenth.targets > 0 {
			list = append(list, trial{Bin: bin, Row: r.name, Contender: contender, Tenth: true})
		}
	}
	return list
}

// report prints the results, and returns whether they meet the targets that they allow to be checked.
func (r row) report(results []result) bool {
	fmt.Printf("%s: %s\n", r.name, r.title)
	byLabel := map[string]result{}
	for _, m := range results {
		byLabel[m.Label] = m
		fmt.Printf("  %-20s %8.0f samples/s %6.2f µs/sample %6.0f MiB, peak %4.0f\n", m.Label, m.Rate, m.MicrosPerSample, m.MiB, m.PeakMiB)
	}
	met := true
	check := func(what string, ratio, limit float64) {
		verdict := "met"
		if !(ratio <= limit) {
			verdict, met = "MISSED", false
		}
		fmt.Printf("  %-32s %5.2f, at most %5.2f: %s\n", what, ratio, limit, verdict)
	}
	ours, ran := byLabel[gleaner]
	if peer, ok := byLabel[vmagent]; ran && ok {
		check("CPU against vmagent", ours.MicrosPerSample/peer.MicrosPerSample, r.cpu)
		check("Memory against vmagent", ours.MiB/peer.MiB, r.memory)
	}
	if tenth, ok := byLabel[gleaner+tenthSuffix]; ran && ok {
		check("CPU of ten times the series", 10*ours.MicrosPerSample/tenth.MicrosPerSample, 10)
		check("Memory of ten times the series", ours.MiB/tenth.MiB, 10)
	}
	if ran && r.growth > 0 {
		check("Memory, last third against first", ours.Growth, r.growth)
	}
	return met
}
