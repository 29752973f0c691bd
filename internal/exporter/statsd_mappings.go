package exporter

import (
	"cmp"
	"fmt"
)

// statsdMappings is both the key mapping_config and the exporter's file.
type statsdMappings struct {
	Defaults struct {
		statsdOptions
		Unordered bool `json:"glob_disable_ordering,omitempty"`
	} `json:"defaults"`
	Mappings []statsdMapping `json:"mappings,omitempty"`
}

type statsdMapping struct {
	Match      string            `json:"match"`
	Name       string            `json:"name,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
	Honor      bool              `json:"honor_labels,omitempty"`
	Help       string            `json:"help,omitempty"`
	Action     string            `json:"action,omitempty"`
	MetricType string            `json:"match_metric_type,omitempty"`
	Scale      *float64          `json:"scale,omitempty"`
	statsdOptions
}

type statsdOptions struct {
	Observer  string   `json:"observer_type,omitempty"`
	MatchType string   `json:"match_type,omitempty"`
	TTL       duration `json:"ttl,omitempty"`
	Summary   struct {
		Quantiles  []statsdQuantile `json:"quantiles,omitempty"`
		MaxAge     duration         `json:"max_age,omitempty"`
		AgeBuckets uint32           `json:"age_buckets,omitempty"`
		Buffer     uint32           `json:"buf_cap,omitempty"`
	} `json:"summary_options,omitzero"`
	Histogram struct {
		Buckets       []float64 `json:"buckets,omitempty"`
		NativeFactor  float64   `json:"native_histogram_bucket_factor,omitempty"`
		NativeBuckets uint32    `json:"native_histogram_max_buckets,omitempty"`
	} `json:"histogram_options,omitzero"`

	// The exporter has dropped these.
	Timer     string           `json:"timer_type,omitempty"`
	Buckets   []float64        `json:"buckets,omitempty"`
	Quantiles []statsdQuantile `json:"quantiles,omitempty"`
}

type statsdQuantile struct {
	Quantile float64 `json:"quantile"`
	Error    float64 `json:"error"`
}

// modernise checks the mappings, and moves what the exporter has dropped to its successor.
func (c *statsdMappings) modernise(b *builder) {
	c.Defaults.modernise(b, "mapping_config.defaults")
	// The notes are about the first of each kind, since there may be thousands.
	unused := map[string]string{}
	for i := range c.Mappings {
		mapping, at := &c.Mappings[i], fmt.Sprintf("mapping_config.mappings[%d]", i)
		observer := cmp.Or(mapping.Observer, mapping.Timer, c.Defaults.Observer)
		if observer != "histogram" && len(mapping.Buckets) > 0 {
			mapping.Buckets, unused["buckets"] = nil, cmp.Or(unused["buckets"], at)
		}
		if observer != "summary" && len(mapping.Quantiles) > 0 {
			mapping.Quantiles, unused["quantiles"] = nil, cmp.Or(unused["quantiles"], at)
		}
		mapping.modernise(b, at)
		mapping.check(b, at, c.Defaults.MatchType)
	}
	for _, option := range [][2]string{{"buckets", "histogram"}, {"quantiles", "summary"}} {
		if at := unused[option[0]]; at != "" {
			b.note(at+"."+option[0], "has no effect, as in the Grafana Agent, unless observer_type is "+option[1])
		}
	}
}

func (o *statsdOptions) modernise(b *builder, at string) {
	if len(o.Histogram.Buckets) == 0 {
		o.Histogram.Buckets = o.Buckets
	}
	if len(o.Summary.Quantiles) == 0 {
		o.Summary.Quantiles = o.Quantiles
	}
	o.Observer, o.Timer, o.Buckets, o.Quantiles = cmp.Or(o.Observer, o.Timer), "", nil, nil
	b.oneOf(at+".observer_type", cmp.Or(o.Observer, "summary"), "summary", "histogram")
	b.oneOf(at+".match_type", cmp.Or(o.MatchType, "glob"), "glob", "regex")
}

func (m *statsdMapping) check(b *builder, at, defaultMatchType string) {
	if m.MetricType == "timer" {
		m.MetricType = "observer"
	}
	b.oneOf(at+".match_metric_type", cmp.Or(m.MetricType, "counter"), "counter", "gauge", "observer")
	b.oneOf(at+".action", cmp.Or(m.Action, "map"), "map", "drop")
	b.require(at+".name", m.Name, "the series' name, or to any name if the action is drop")
	if cmp.Or(m.MatchType, defaultMatchType) == "regex" {
		b.compiles(at+".match", m.Match)
	}
}
