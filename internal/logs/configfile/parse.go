package configfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/common/config"

	"gleaner.dev/gleaner/internal/logs/shipper"
	"gleaner.dev/gleaner/internal/pipeline"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// defaultPositions is where Promtail keeps its offsets unless told otherwise.
const defaultPositions = "/var/log/positions.yaml"

// file is Promtail's configuration.
type file struct {
	Clients       []client                `yaml:"clients"`
	Client        *client                 `yaml:"client"`
	Positions     positions               `yaml:"positions"`
	ScrapeConfigs []logsplan.ScrapeConfig `yaml:"scrape_configs"`
	TargetConfig  targetConfig            `yaml:"target_config"`

	Server  any `yaml:"server"`
	Tracing any `yaml:"tracing"`
	Global  any `yaml:"global"`
	Options any `yaml:"options"`
	// Limits would change what is sent, so they are refused unless empty.
	Limits map[string]any `yaml:"limits_config"`
}

type client struct {
	URL             string                  `yaml:"url"`
	TenantID        string                  `yaml:"tenant_id"`
	ExternalLabels  map[string]string       `yaml:"external_labels"`
	Headers         map[string]string       `yaml:"headers"`
	BatchWait       duration                `yaml:"batchwait"`
	BatchSize       int                     `yaml:"batchsize"`
	Timeout         duration                `yaml:"timeout"`
	Backoff         backoff                 `yaml:"backoff_config"`
	DropRateLimited any                     `yaml:"drop_rate_limited_batches"`
	HTTP            config.HTTPClientConfig `yaml:",inline"`
}

type positions struct {
	Filename          string `yaml:"filename"`
	SyncPeriod        any    `yaml:"sync_period"`
	IgnoreInvalidYAML any    `yaml:"ignore_invalid_yaml"`
}

type targetConfig struct {
	SyncPeriod duration `yaml:"sync_period"`
}

type backoff struct {
	MinPeriod  duration `yaml:"min_period"`
	MaxPeriod  duration `yaml:"max_period"`
	MaxRetries any      `yaml:"max_retries"`
}

// duration needs a unit. The YAML library would take a bare 10 for nanoseconds.
type duration time.Duration

func (d *duration) UnmarshalYAML(unmarshal func(any) error) error {
	var text string
	if err := unmarshal(&text); err != nil {
		return err
	}
	parsed, err := time.ParseDuration(text)
	if *d = duration(parsed); parsed < 0 {
		return errors.New("a duration cannot be negative")
	}
	return err
}

func (c *client) UnmarshalYAML(unmarshal func(any) error) error {
	type fields client
	*c = client{HTTP: config.DefaultHTTPClientConfig}
	return unmarshal((*fields)(c))
}

// parse also returns the names of the settings that have no effect.
func parse(content []byte, folder string) (instance shipper.Instance, unused []string, err error) {
	var f file
	if err := logsplan.DecodeYAML(content, &f); err != nil {
		return instance, nil, err
	}
	if len(f.Limits) > 0 {
		return instance, nil, errors.New("limits_config is not supported: use the limit and drop stages")
	}
	settings := map[string]any{
		"server": f.Server, "tracing": f.Tracing, "global": f.Global, "options": f.Options,
		"positions.sync_period": f.Positions.SyncPeriod, "positions.ignore_invalid_yaml": f.Positions.IgnoreInvalidYAML,
	}
	instance = shipper.Instance{
		ID: InstanceID, SyncPeriod: time.Duration(f.TargetConfig.SyncPeriod), PromtailPositions: cmp.Or(f.Positions.Filename, defaultPositions),
	}
	if f.Client != nil {
		f.Clients = append(f.Clients, *f.Client)
	}
	for i, c := range f.Clients {
		endpoint, err := c.endpoint(folder)
		if err != nil {
			return instance, nil, err
		}
		instance.Clients = append(instance.Clients, endpoint)
		settings[fmt.Sprintf("clients[%d].backoff_config.max_retries", i)] = c.Backoff.MaxRetries
		settings[fmt.Sprintf("clients[%d].drop_rate_limited_batches", i)] = c.DropRateLimited
	}
	maps.DeleteFunc(settings, func(_ string, value any) bool { return value == nil })
	instance.Jobs, err = logsplan.Sources(f.ScrapeConfigs, pipeline.Options{Trusted: true})
	return instance, slices.Sorted(maps.Keys(settings)), err
}

func (c client) endpoint(folder string) (logsplan.Endpoint, error) {
	e := logsplan.Endpoint{
		TenantID: c.TenantID, ExternalLabels: c.ExternalLabels, HTTP: c.HTTP,
		Pacing: logsplan.Pacing{
			BatchWait: time.Duration(c.BatchWait), BatchSize: c.BatchSize, Timeout: time.Duration(c.Timeout),
			MinBackoff: time.Duration(c.Backoff.MinPeriod), MaxBackoff: time.Duration(c.Backoff.MaxPeriod),
		},
	}
	var err error
	if e.URL, err = commonplan.ParseURL(c.URL, "http", "https"); err != nil {
		return e, fmt.Errorf("url %w", err)
	}
	for name, value := range c.Headers {
		if e.HTTP.HTTPHeaders == nil {
			e.HTTP.HTTPHeaders = &config.Headers{Headers: map[string]config.Header{}}
		}
		e.HTTP.HTTPHeaders.Headers[name] = config.Header{Secrets: []config.Secret{config.Secret(value)}}
	}
	e.HTTP.SetDirectory(folder)
	if err := e.HTTP.Validate(); err != nil {
		return e, err
	}
	return e, e.Check()
}
