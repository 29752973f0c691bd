package exporter

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

var _ = register(Entry{
	Name: "gcp", Job: "gcp_exporter", State: Untested, Instance: hashedInstance,
	Image: Image{"quay.io/prometheuscommunity/stackdriver-exporter", "v0.20.0"},
	Docs:  cloudLogin,
	defaults: func() config {
		return &gcpConfig{Interval: duration(5 * time.Minute), Timeout: duration(15 * time.Second)}
	},
})

type gcpConfig struct {
	Projects      []string `json:"project_ids" flag:"google.project-ids"`
	Prefixes      []string `json:"metrics_prefixes" flag:"monitoring.metrics-prefixes"`
	Filters       []string `json:"extra_filters" flag:"monitoring.filters"`
	Interval      duration `json:"request_interval" flag:"monitoring.metrics-interval"`
	Offset        duration `json:"request_offset" flag:"monitoring.metrics-offset"`
	IngestDelay   bool     `json:"ingest_delay" flag:"monitoring.metrics-ingest-delay"`
	DropDelegated bool     `json:"drop_delegated_projects" flag:"monitoring.drop-delegated-projects"`
	Timeout       duration `json:"gcp_client_timeout" flag:"stackdriver.http-timeout"`
}

func (c *gcpConfig) build(b *builder) {
	b.listen()
	b.cloudIdentity()
	b.hashInstance(c, yamlV2)
	b.toggle("monitoring.aggregate-deltas", true)
	b.flag("stackdriver.max-retries", "4")
	b.requireList("project_ids", c.Projects, "the projects")
	b.requireList("metrics_prefixes", c.Prefixes, "the beginnings of metric types")

	// In order, the prefixes that begin with a text directly follow it.
	prefixes := slices.Sorted(slices.Values(c.Prefixes))
	for i, filter := range c.Filters {
		start, _, found := strings.Cut(filter, ":")
		next, _ := slices.BinarySearch(prefixes, start)
		if !found || start == "" || next == len(prefixes) || !strings.HasPrefix(prefixes[next], start) {
			b.fail(fmt.Sprintf("extra_filters[%d]", i), "would filter nothing: write the beginning of one of metrics_prefixes, a colon, and the filter")
		}
	}
}
