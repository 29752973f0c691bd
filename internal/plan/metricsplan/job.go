package metricsplan

import (
	"cmp"
	"net/url"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/config"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// legacyNames is the default rule for metric and label names: the one that the Grafana Agent applied,
// so that series keep their names and stores that predate UTF-8 names accept them.
const legacyNames = model.LegacyValidation

// Job is one endpoint of a monitor, or a whole ScrapeConfig.
type Job struct {
	Name string `json:"name"`
	Timing

	Discovery *Discovery `json:"discovery,omitempty"`
	Static    *Static    `json:"static,omitempty"`
	Sources   Sources    `json:"sources,omitzero"`

	Scheme string          `json:"scheme,omitempty"`
	Path   string          `json:"path,omitempty"`
	Params url.Values      `json:"params,omitempty"`
	HTTP   commonplan.HTTP `json:"http,omitzero"`

	HonorLabels              bool `json:"honorLabels,omitempty"`
	IgnoreTimestamps         bool `json:"ignoreTimestamps,omitempty"`
	TrackTimestampsStaleness bool `json:"trackTimestampsStaleness,omitempty"`

	TargetRules []commonplan.Rule `json:"targetRules,omitempty"`
	MetricRules []commonplan.Rule `json:"metricRules,omitempty"`

	Limits Limits `json:"limits,omitzero"`
	Format Format `json:"format,omitzero"`

	Enforced Enforced `json:"enforced,omitzero"`
	// Guarded is set if tenants choose the targets, although the unit may be trusted.
	Guarded bool `json:"guarded,omitempty"`
	// OwnPodsOnly refuses a target whose address is not that of the pod that it was discovered for.
	OwnPodsOnly bool `json:"ownPodsOnly,omitempty"`
}

// Timing is how often, and for how long at most, a target is scraped.
type Timing struct {
	Interval time.Duration `json:"interval"`
	Timeout  time.Duration `json:"timeout"`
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
	Uncompressed       bool                    `json:"uncompressed,omitempty"`
	UTF8Names          bool                    `json:"utf8Names,omitempty"`
	Escaping           string                  `json:"escaping,omitempty"`
}

// Config returns the job, validated. The caller adds the discoverers for its Queries.
func (j *Job) Config(env commonplan.Env) (*config.ScrapeConfig, error) {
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

	var err error
	if scrape.ServiceDiscoveryConfigs, err = j.discoverers(env); err != nil {
		return nil, err
	}
	if scrape.HTTPClientConfig, err = j.HTTP.Config(scrape.HTTPClientConfig, env); err != nil {
		return nil, err
	}
	if err := scrape.Validate(j.global()); err != nil {
		return nil, err
	}
	// The rules come last, as they are valid already.
	if scrape.RelabelConfigs, err = commonplan.RuleConfigs(j.TargetRules, env, j.Format.Names()); err != nil {
		return nil, err
	}
	if scrape.MetricRelabelConfigs, err = commonplan.RuleConfigs(j.MetricRules, env, j.Format.Names()); err != nil {
		return nil, err
	}
	return &scrape, j.Enforced.applyTo(&scrape)
}

func (t Timing) global() config.GlobalConfig {
	global := config.DefaultGlobalConfig
	global.ScrapeInterval = model.Duration(t.Interval)
	global.ScrapeTimeout = model.Duration(t.Timeout)
	global.MetricNameValidationScheme = legacyNames
	global.MetricNameEscapingScheme = model.EscapeUnderscores
	return global
}

func (f Format) applyTo(scrape *config.ScrapeConfig) {
	scrape.ScrapeProtocols = f.Protocols
	scrape.ScrapeFallbackProtocol = f.Fallback
	scrape.ScrapeNativeHistograms = f.NativeHistograms
	scrape.AlwaysScrapeClassicHistograms = f.ClassicHistograms
	scrape.ConvertClassicHistogramsToNHCB = f.ConvertHistograms
	scrape.NativeHistogramMinBucketFactor = f.MinBucketFactor
	scrape.ExtraScrapeMetrics = f.ExtraScrapeMetrics
	scrape.EnableCompression = !f.Uncompressed
	scrape.MetricNameValidationScheme = f.Names()
	scrape.MetricNameEscapingScheme = f.Escaping
}

// Names is the rule for the job's metric and label names.
func (f Format) Names() model.ValidationScheme {
	if f.UTF8Names {
		return model.UTF8Validation
	}
	return legacyNames
}
