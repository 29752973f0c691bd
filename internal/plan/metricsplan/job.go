package metricsplan

import (
	"cmp"
	"net/url"
	"time"

	"github.com/alecthomas/units"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/discovery/targetgroup"
)

// Job is one endpoint of a monitor.
type Job struct {
	Name string `json:"name"`
	Timing

	Discovery *Discovery `json:"discovery,omitempty"`
	Static    *Static    `json:"static,omitempty"`

	Scheme string     `json:"scheme,omitempty"`
	Path   string     `json:"path,omitempty"`
	Params url.Values `json:"params,omitempty"`
	HTTP   HTTP       `json:"http,omitzero"`

	HonorLabels              bool `json:"honorLabels,omitempty"`
	IgnoreTimestamps         bool `json:"ignoreTimestamps,omitempty"`
	TrackTimestampsStaleness bool `json:"trackTimestampsStaleness,omitempty"`

	TargetRules []Rule `json:"targetRules,omitempty"`
	MetricRules []Rule `json:"metricRules,omitempty"`

	Limits Limits `json:"limits,omitzero"`
	Format Format `json:"format,omitzero"`
}

// Timing is how often, and for how long at most, a target is scraped.
type Timing struct {
	Interval time.Duration `json:"interval"`
	Timeout  time.Duration `json:"timeout"`
}

// Static is a fixed list of targets.
type Static struct {
	Targets []string          `json:"targets"`
	Labels  map[string]string `json:"labels,omitempty"`
}

// Limits bound a job. Zero is no limit.
type Limits struct {
	Samples          uint  `json:"samples,omitempty"`
	Targets          uint  `json:"targets,omitempty"`
	Labels           uint  `json:"labels,omitempty"`
	LabelNameLength  uint  `json:"labelNameLength,omitempty"`
	LabelValueLength uint  `json:"labelValueLength,omitempty"`
	DroppedTargets   uint  `json:"droppedTargets,omitempty"`
	HistogramBuckets uint  `json:"histogramBuckets,omitempty"`
	BodyBytes        int64 `json:"bodyBytes,omitempty"`
}

// Format says what a job asks of its targets and how it reads their answers.
type Format struct {
	Protocols          []config.ScrapeProtocol `json:"protocols,omitempty"`
	Fallback           config.ScrapeProtocol   `json:"fallback,omitempty"`
	NativeHistograms   *bool                   `json:"nativeHistograms,omitempty"`
	ClassicHistograms  *bool                   `json:"classicHistograms,omitempty"`
	ConvertHistograms  *bool                   `json:"convertHistograms,omitempty"`
	MinBucketFactor    float64                 `json:"minBucketFactor,omitempty"`
	ExtraScrapeMetrics *bool                   `json:"extraScrapeMetrics,omitempty"`
}

// Config returns the job, validated. The caller adds the discoverer for Discovery.
func (j *Job) Config(env Env) (*config.ScrapeConfig, error) {
	scrape := config.DefaultScrapeConfig
	scrape.JobName = j.Name
	scrape.Scheme = cmp.Or(j.Scheme, scrape.Scheme)
	scrape.MetricsPath = cmp.Or(j.Path, scrape.MetricsPath)
	scrape.Params = j.Params
	scrape.HonorLabels = j.HonorLabels
	scrape.HonorTimestamps = !j.IgnoreTimestamps
	scrape.TrackTimestampsStaleness = j.TrackTimestampsStaleness
	j.Limits.applyTo(&scrape)
	j.Format.applyTo(&scrape)
	if j.Static != nil {
		scrape.ServiceDiscoveryConfigs = discovery.Configs{discovery.StaticConfig{j.Static.group()}}
	}

	var err error
	if scrape.HTTPClientConfig, err = j.HTTP.Config(scrape.HTTPClientConfig, env); err != nil {
		return nil, err
	}
	if scrape.RelabelConfigs, err = ruleConfigs(j.TargetRules, env); err != nil {
		return nil, err
	}
	if scrape.MetricRelabelConfigs, err = ruleConfigs(j.MetricRules, env); err != nil {
		return nil, err
	}
	return &scrape, scrape.Validate(j.global())
}

func (t Timing) global() config.GlobalConfig {
	global := config.DefaultGlobalConfig
	global.ScrapeInterval = model.Duration(t.Interval)
	global.ScrapeTimeout = model.Duration(t.Timeout)
	global.MetricNameValidationScheme = names
	global.MetricNameEscapingScheme = model.EscapeUnderscores
	return global
}

func (l Limits) applyTo(scrape *config.ScrapeConfig) {
	scrape.SampleLimit = l.Samples
	scrape.TargetLimit = l.Targets
	scrape.LabelLimit = l.Labels
	scrape.LabelNameLengthLimit = l.LabelNameLength
	scrape.LabelValueLengthLimit = l.LabelValueLength
	scrape.KeepDroppedTargets = l.DroppedTargets
	scrape.NativeHistogramBucketLimit = l.HistogramBuckets
	scrape.BodySizeLimit = units.Base2Bytes(l.BodyBytes)
}

func (f Format) applyTo(scrape *config.ScrapeConfig) {
	scrape.ScrapeProtocols = f.Protocols
	scrape.ScrapeFallbackProtocol = f.Fallback
	scrape.ScrapeNativeHistograms = f.NativeHistograms
	scrape.AlwaysScrapeClassicHistograms = f.ClassicHistograms
	scrape.ConvertClassicHistogramsToNHCB = f.ConvertHistograms
	scrape.NativeHistogramMinBucketFactor = f.MinBucketFactor
	scrape.ExtraScrapeMetrics = f.ExtraScrapeMetrics
}

func (s *Static) group() *targetgroup.Group {
	group := &targetgroup.Group{Source: "0", Labels: model.LabelSet{}}
	for name, value := range s.Labels {
		group.Labels[model.LabelName(name)] = model.LabelValue(value)
	}
	for _, target := range s.Targets {
		group.Targets = append(group.Targets, model.LabelSet{model.AddressLabel: model.LabelValue(target)})
	}
	return group
}
