package exporter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"
)

var _ = register(Entry{
	Name: "cloudwatch", Job: "cloudwatch_exporter", State: Untested, Instance: hashedInstance, goFlags: true,
	Image: Image{"quay.io/prometheuscommunity/yet-another-cloudwatch-exporter", "v0.67.0"},
	Docs: cloudLogin + " The exporter always polls in the background: without `decoupled_scraping`, once every " +
		"`autoscrape.scrape_interval`, or else once in the shortest `period`. Series keep the names that the Grafana Agent gave them.",
	defaults: func() config { return &cloudwatchConfig{} },
})

// awsPeriod is the default of a metric's period and length, and of decoupled scraping's interval.
const awsPeriod = duration(5 * time.Minute)

type cloudwatchConfig struct {
	STSRegion    string `json:"sts_region"`
	FIPSDisabled bool   `json:"fips_disabled"`
	Discovery    struct {
		ExportedTags map[string][]string `json:"exported_tags"`
		Jobs         []awsDiscoveryJob   `json:"jobs"`
	} `json:"discovery"`
	Static    []awsStaticJob `json:"static"`
	Debug     bool           `json:"debug"`
	Decoupled struct {
		Enabled  bool      `json:"enabled"`
		Interval *duration `json:"scrape_interval"`
	} `json:"decoupled_scraping"`
}

// awsScope begins either kind of job, and awsMetrics ends it.
type awsScope struct {
	Regions []string `json:"regions"`
	Roles   []struct {
		ARN        string `json:"role_arn"`
		ExternalID secret `json:"external_id"`
	} `json:"roles"`
	CustomTags []awsTag `json:"custom_tags"`
}

type awsMetrics struct {
	Metrics []struct {
		Name       string   `json:"name"`
		Statistics []string `json:"statistics"`
		Period     duration `json:"period"`
		Length     duration `json:"length"`
		NilToZero  *bool    `json:"nil_to_zero"`
	} `json:"metrics"`
	NilToZero *bool `json:"nil_to_zero"`
}

type awsDiscoveryJob struct {
	awsScope
	SearchTags []awsTag `json:"search_tags"`
	Type       string   `json:"type"`
	Dimensions []string `json:"dimension_name_requirements"`
	awsMetrics
}

type awsStaticJob struct {
	awsScope
	Name       string         `json:"name"`
	Namespace  string         `json:"namespace"`
	Dimensions []awsDimension `json:"dimensions"`
	awsMetrics
}

type awsTag struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type awsDimension struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// yaceFile is the exporter's configuration.
type yaceFile struct {
	APIVersion string `json:"apiVersion"`
	STSRegion  string `json:"sts-region,omitempty"`
	Discovery  struct {
		ExportedTags map[string][]string `json:"exportedTagsOnMetrics,omitempty"`
		Jobs         []yaceJob           `json:"jobs,omitempty"`
	} `json:"discovery,omitzero"`
	Static []yaceJob `json:"static,omitempty"`
}

type yaceJob struct {
	Regions    []string     `json:"regions"`
	Roles      []yaceRole   `json:"roles,omitempty"`
	CustomTags []awsTag     `json:"customTags,omitempty"`
	Metrics    []yaceMetric `json:"metrics"`

	Type           string   `json:"type,omitempty"`
	SearchTags     []awsTag `json:"searchTags,omitempty"`
	DimensionNames []string `json:"dimensionNameRequirements,omitempty"`

	Name       string         `json:"name,omitempty"`
	Namespace  string         `json:"namespace,omitempty"`
	Dimensions []awsDimension `json:"dimensions,omitempty"`
}

type yaceRole struct {
	ARN        string `json:"roleArn"`
	ExternalID secret `json:"externalId,omitempty"`
}

type yaceMetric struct {
	Name       string   `json:"name"`
	Statistics []string `json:"statistics"`
	Period     int64    `json:"period"`
	Length     int64    `json:"length"`
	NilToZero  bool     `json:"nilToZero"`
}

// yaceBuilder makes the exporter's jobs, and gathers what depends on all of them.
type yaceBuilder struct {
	*builder
	// names maps each series' name to the Grafana Agent's, which may be the same.
	names          map[string]string
	shortestPeriod duration
}

func (c *cloudwatchConfig) build(b *builder) {
	b.cloudIdentity()
	b.hashInstance(c, yamlV2)
	y := &yaceBuilder{builder: b, names: map[string]string{}}
	b.flag("config.file", b.yamlFile("yace.yaml", y.settings(c)))
	b.flag("listen-address", b.address())
	b.flag("scraping-interval", strconv.FormatInt(max(1, wholeSeconds(y.interval(c))), 10))
	b.toggle("fips", !c.FIPSDisabled)
	if c.Debug {
		b.flag("log.level", "debug")
	}
	maps.DeleteFunc(y.names, func(today, before string) bool { return today == before })
	b.run.Renames = y.names
}

func wholeSeconds(d duration) int64 { return int64(time.Duration(d) / time.Second) }

// interval is how often to poll. Requests are billed, so it is not shorter than it has to be.
func (y *yaceBuilder) interval(c *cloudwatchConfig) duration {
	if c.Decoupled.Enabled {
		return *cmp.Or(c.Decoupled.Interval, new(awsPeriod))
	}
	if c.Decoupled.Interval != nil {
		y.note("decoupled_scraping.scrape_interval", "has no effect: set enabled to true")
	}
	return cmp.Or(duration(y.common.Autoscrape.Interval), max(y.shortestPeriod, duration(time.Minute)))
}

func (y *yaceBuilder) settings(c *cloudwatchConfig) yaceFile {
	if len(c.Discovery.Jobs)+len(c.Static) == 0 {
		y.fail("", "has no job: add one to discovery.jobs or static")
	}
	settings := yaceFile{APIVersion: "v1alpha1", STSRegion: c.STSRegion}
	settings.Discovery.ExportedTags = map[string][]string{}
	types := map[string]bool{}
	for i, job := range c.Discovery.Jobs {
		types[job.Type] = true
		settings.Discovery.Jobs = append(settings.Discovery.Jobs, y.discoveryJob(fmt.Sprintf("discovery.jobs[%d]", i), job))
	}
	for _, kind := range slices.Sorted(maps.Keys(c.Discovery.ExportedTags)) {
		if types[kind] {
			settings.Discovery.ExportedTags[awsNamespace(kind)] = c.Discovery.ExportedTags[kind]
		} else {
			y.note("discovery.exported_tags", fmt.Sprintf("has %.64q, which is no job's type and has no effect", kind))
		}
	}
	for i, job := range c.Static {
		settings.Static = append(settings.Static, y.staticJob(fmt.Sprintf("static[%d]", i), job))
	}
	return settings
}

func (y *yaceBuilder) discoveryJob(at string, from awsDiscoveryJob) yaceJob {
	y.require(at+".type", from.Type, "a namespace such as AWS/EC2")
	for i, tag := range from.SearchTags {
		y.compiles(fmt.Sprintf("%s.search_tags[%d].value", at, i), tag.Value)
	}
	job := y.job(at, from.awsScope, from.awsMetrics)
	job.Type, job.SearchTags, job.DimensionNames = awsNamespace(from.Type), from.SearchTags, from.Dimensions
	y.keepNames(at, from.Type, job.Type, job.Metrics)
	today, before := awsNames(from.Type, job.Type, "info")
	y.keepName(at, today, before)
	return job
}

func (y *yaceBuilder) staticJob(at string, from awsStaticJob) yaceJob {
	y.require(at+".name", from.Name, "the value of the label name")
	y.require(at+".namespace", from.Namespace, "a namespace such as AWS/EC2")
	job := y.job(at, from.awsScope, from.awsMetrics)
	job.Name, job.Namespace, job.Dimensions = from.Name, from.Namespace, from.Dimensions
	y.keepNames(at, from.Namespace, from.Namespace, job.Metrics)
	return job
}

func (y *yaceBuilder) job(at string, scope awsScope, wanted awsMetrics) yaceJob {
	y.requireList(at+".regions", scope.Regions, "the regions")
	job := yaceJob{Regions: scope.Regions, CustomTags: scope.CustomTags, Metrics: y.metrics(at+".metrics", wanted)}
	for i, role := range scope.Roles {
		if role.ExternalID != "" {
			y.require(fmt.Sprintf("%s.roles[%d].role_arn", at, i), role.ARN, "the role that external_id is for")
		}
		job.Roles = append(job.Roles, yaceRole(role))
	}
	return job
}

func (y *yaceBuilder) metrics(key string, wanted awsMetrics) []yaceMetric {
	if len(wanted.Metrics) == 0 {
		y.fail(key, "is required: list the metrics")
	}
	var metrics []yaceMetric
	for i, metric := range wanted.Metrics {
		at := fmt.Sprintf("%s[%d]", key, i)
		y.require(at+".name", metric.Name, "the metric's name in CloudWatch")
		y.requireList(at+".statistics", metric.Statistics, "some such as Average or Sum")
		period := cmp.Or(metric.Period, awsPeriod)
		length := cmp.Or(metric.Length, period)
		if length < period {
			y.fail(at+".length", "is shorter than period: lengthen or remove it")
		}
		y.shortestPeriod = min(period, cmp.Or(y.shortestPeriod, period))
		metrics = append(metrics, yaceMetric{
			Name: metric.Name, Statistics: metric.Statistics, Period: wholeSeconds(period), Length: wholeSeconds(length),
			NilToZero: *cmp.Or(metric.NilToZero, wanted.NilToZero, new(true)),
		})
	}
	return metrics
}

func (y *yaceBuilder) keepNames(at, written, namespace string, metrics []yaceMetric) {
	for _, metric := range metrics {
		today, before := awsNames(written, namespace, metric.Name)
		for _, statistic := range metric.Statistics {
			y.keepName(at, today+"_"+awsWords(statistic), before+"_"+awsWords(statistic))
		}
	}
}

func (y *yaceBuilder) keepName(at, today, before string) {
	if other, taken := y.names[today]; taken && other != before {
		y.fail(at, "gives %.200s, which the exporter cannot tell from %.200s: write the service's type or namespace alike in every job", before, other)
	}
	y.names[today] = before
}
