//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// quietCollector outlasts the two 5 s timers that Prometheus puts between a change and its targets.
var quietCollector = quiet{cpu: 600 * time.Millisecond, length: 12 * time.Second}

// awaitTargets returns a collector's usage once it is at rest and right. It checks only then, as that costs it CPU and memory.
func (p *process) awaitTargets(right func(context.Context) (bool, error)) (usage, error) {
	ctx, cancel := p.step()
	defer cancel()
	for {
		used, err := p.awaitQuiet(ctx, quietCollector)
		if err != nil {
			return used, err
		}
		if done, err := right(ctx); done || err != nil && ctx.Err() == nil {
			return used, err
		}
		progress("It is at rest, but does not have the right targets yet")
	}
}

// scrapeURLs are the targets of the first so many monitors, sorted.
func (f *fleet) scrapeURLs(monitors int) (urls []string) {
	numbers := map[string]int{"http": httpNumber, metricsPort: statsNumber}
	for a := range app(monitors) {
		for _, endpoint := range a.monitor().Spec.Endpoints {
			for _, r := range f.pods[a] {
				urls = append(urls, "http://"+net.JoinHostPort(r.ip(), strconv.Itoa(numbers[endpoint.Port]))+endpoint.Path)
			}
		}
	}
	slices.Sort(urls)
	return urls
}

func countTargets(ctx context.Context) (total int, err error) {
	page, err := request(ctx, http.MethodGet, "http://"+collectorAddress+"/metrics", nil)
	for line := range bytes.Lines(page) {
		if bytes.HasPrefix(line, []byte("prometheus_target_scrape_pool_targets{")) {
			var count int
			if _, err := fmt.Sscan(string(line[bytes.LastIndexByte(line, ' '):]), &count); err != nil {
				return 0, err
			}
			total += count
		}
	}
	return total, err
}

func listTargets(ctx context.Context) (urls []string, err error) {
	page, err := request(ctx, http.MethodGet, "http://"+collectorAddress+"/api/v1/targets?state=active", nil)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Data struct{ ActiveTargets []struct{ ScrapeURL string } }
	}
	err = json.Unmarshal(page, &answer)
	for _, target := range answer.Data.ActiveTargets {
		urls = append(urls, target.ScrapeURL)
	}
	slices.Sort(urls)
	return urls, err
}
