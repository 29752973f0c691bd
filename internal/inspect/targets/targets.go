// Package targets lists the targets of all collectors as one.
package targets

import (
	"cmp"
	"context"
	"slices"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/collectors"
)

// Options say which targets to list.
type Options struct {
	collectorapi.Query
	// Scope picks the collectors. Its Roles default to those that scrape; collectors.Logs lists log targets.
	Scope collectors.Scope
}

// Result is the targets by agent, instance, job, namespace, pod and URL.
type Result struct {
	Targets []Target `json:"targets"`
	// Matched counts all that match, whatever the limit.
	Matched collectorapi.Counts `json:"matched"`
	// Unlisted counts the dropped targets that collectors cannot list.
	Unlisted int `json:"unlisted,omitempty"`
	// Collectors counts those that answered. The targets of those in Failures are missing.
	Collectors int                  `json:"collectors"`
	Failures   []collectors.Failure `json:"failures,omitempty"`
}

// Target is one, with who has it. A Filter's Match takes the embedded part.
type Target struct {
	// Agent is namespace/name.
	Agent string `json:"agent"`
	// Monitor is zero for a job of additionalScrapeConfigs.
	Monitor collectorapi.Ref `json:"monitor,omitzero"`
	// Collector is the pod that answered for the shard.
	Collector string `json:"collector"`
	Shard     int    `json:"shard"`
	collectorapi.Target
}

// List fails only if the query is invalid or the API server cannot be asked.
func List(ctx context.Context, client *collectors.Client, options Options) (*Result, error) {
	if _, err := options.Filter(); err != nil {
		return nil, err
	}
	if len(options.Scope.Roles) == 0 {
		options.Scope.Roles = []collectors.Role{collectors.Metrics, collectors.Integration}
	}
	pages, failures, err := collectors.Survey(ctx, client, options.Scope, collectorapi.SearchPath, options.Values(),
		func(page *collectorapi.Search) int { return page.Shards })
	if err != nil {
		return nil, err
	}
	result := merge(pages)
	result.Failures = failures
	if options.Limit > 0 {
		result.Targets = result.Targets[:min(len(result.Targets), options.Limit)]
	}
	return result, nil
}

func merge(answers []collectors.Answer[collectorapi.Search]) *Result {
	result := &Result{Targets: []Target{}}
	// Every shard discovers and drops the same targets, so only an agent's first is asked about those.
	hasDropped := map[string]bool{}
	for _, answer := range answers {
		pod, page := answer.Pod, answer.Page
		agent := pod.AgentKey()
		if pod.Role == collectors.Metrics {
			if hasDropped[agent] {
				page.Matched.Dropped, page.Unlisted = 0, 0
				page.Targets = slices.DeleteFunc(page.Targets, func(t collectorapi.Target) bool { return t.Health == collectorapi.Dropped })
			}
			hasDropped[agent] = true
		}
		result.Collectors++
		result.Matched.Add(page.Matched)
		result.Unlisted += page.Unlisted
		result.Targets = slices.Grow(result.Targets, len(page.Targets))
		for _, t := range page.Targets {
			result.Targets = append(result.Targets, Target{agent, collectorapi.MonitorOf(t.Job), pod.Name, pod.Shard, t})
		}
	}
	slices.SortFunc(result.Targets, func(a, b Target) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), a.Compare(&b.Target), cmp.Compare(a.Collector, b.Collector), cmp.Compare(a.Health, b.Health))
	})
	return result
}
