// Package top sums up what all collectors scrape and read, to show what costs most.
package top

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/collectors"
)

// Options say what to count.
type Options struct {
	// Query picks the targets. Its Limit is the most rows of each table.
	collectorapi.Query
	// Scope picks the collectors. Without collectors.Logs among its Roles, no log shipper is asked.
	Scope collectors.Scope
}

// Result has each table with its largest row first. The totals count all, whatever the limit.
type Result struct {
	Total      Row   `json:"total"`
	Namespaces []Row `json:"namespaces"`
	Monitors   []Row `json:"monitors"`
	Metrics    []Row `json:"metrics"`

	LogTotal collectorapi.LogVolume `json:"logTotal"`
	Pods     []PodRow               `json:"pods"`

	// Collectors counts those that answered. The figures of those in Failures are missing.
	Collectors int                  `json:"collectors"`
	Failures   []collectors.Failure `json:"failures,omitempty"`
}

// Row is a namespace, a monitor or a metric name.
type Row struct {
	// Kind and Namespace are set for a monitor. A job of additionalScrapeConfigs has only a Name.
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	// Targets is not counted for metric names.
	Targets int `json:"targets,omitempty"`
	collectorapi.Volume
}

// PodRow is what has been read of a pod's logs. For files of no pod, Name is the job's and Namespace empty.
type PodRow struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	collectorapi.LogVolume
}

// Measure fails only if the query is invalid or the API server cannot be asked.
func Measure(ctx context.Context, client *collectors.Client, options Options) (*Result, error) {
	if _, err := options.Filter(); err != nil {
		return nil, err
	}
	limit := options.Limit
	options.Limit = 0 // A row that is small on each shard may be the largest of all.
	pages, failures, err := collectors.Survey(ctx, client, options.Scope, collectorapi.UsagePath, options.Values(),
		func(page *collectorapi.Usage) int { return page.Shards })
	if err != nil {
		return nil, err
	}
	result := sum(pages, limit)
	result.Failures = failures
	return result, nil
}

func sum(answers []collectors.Answer[collectorapi.Usage], limit int) *Result {
	result := &Result{}
	namespaces, monitors, metrics, pods := table{}, table{}, table{}, map[collectorapi.Ref]PodRow{}
	for _, answer := range answers {
		result.Collectors++
		for _, job := range answer.Page.Jobs {
			result.Total.Targets += job.Targets
			result.Total.Add(job.Volume)
			namespaces.add(collectorapi.Ref{Name: job.Namespace}, job.Targets, job.Volume)
			monitors.add(cmp.Or(collectorapi.MonitorOf(job.Job), collectorapi.Ref{Name: job.Job}), job.Targets, job.Volume)
		}
		for _, metric := range answer.Page.Metrics {
			metrics.add(collectorapi.Ref{Name: metric.Name}, 0, metric.Volume)
		}
		for _, pod := range answer.Page.Pods {
			key := collectorapi.Ref{Namespace: pod.Namespace, Name: cmp.Or(pod.Pod, pod.Job)}
			row := PodRow{key.Namespace, key.Name, pods[key].LogVolume}
			row.Add(pod.LogVolume)
			pods[key] = row
			result.LogTotal.Add(pod.LogVolume)
		}
	}
	result.Namespaces, result.Monitors, result.Metrics = namespaces.largest(limit), monitors.largest(limit), metrics.largest(limit)
	result.Pods = first(pods, limit, func(a, b PodRow) int {
		return cmp.Or(cmp.Compare(b.BytesPerSecond, a.BytesPerSecond), cmp.Compare(b.Bytes, a.Bytes),
			strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
	return result
}

type table map[collectorapi.Ref]Row

func (t table) add(key collectorapi.Ref, targets int, volume collectorapi.Volume) {
	volume.Add(t[key].Volume)
	t[key] = Row{key.Kind, key.Namespace, key.Name, t[key].Targets + targets, volume}
}

func (t table) largest(limit int) []Row {
	return first(t, limit, func(a, b Row) int {
		return cmp.Or(b.Series-a.Series, strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name), strings.Compare(a.Kind, b.Kind))
	})
}

func first[T any](rows map[collectorapi.Ref]T, limit int, order func(a, b T) int) []T {
	sorted := slices.AppendSeq([]T{}, maps.Values(rows))
	slices.SortFunc(sorted, order)
	return sorted[:min(len(sorted), cmp.Or(limit, len(sorted)))]
}
