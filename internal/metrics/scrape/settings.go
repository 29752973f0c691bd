package scrape

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/config"

	"gleaner.dev/gleaner/internal/dial"
)

const (
	textType        = "text/plain"
	openMetricsType = "application/openmetrics-text"
	protobufType    = "application/vnd.google.protobuf"
)

// Job is what a Pool scrapes.
type Job struct {
	Config *config.ScrapeConfig
	// Untrusted guards the job's dials.
	Untrusted bool
	// OwnPodsOnly refuses a target whose final address is not that of the pod that it was discovered for.
	OwnPodsOnly bool
	// NormalizeBounds spells le and quantile in the text formats as Prometheus 3 does.
	NormalizeBounds bool
}

// settings is a Job made ready to run. It never changes.
type settings struct {
	config          *config.ScrapeConfig
	untrusted       bool
	ownPodsOnly     bool
	rules           *sampleRules
	client          *http.Client
	accept          string
	sampleLimit     int
	maxSchema       int32
	normalizeBounds bool
}

func newSettings(job Job) (*settings, error) {
	cfg := job.Config
	switch {
	case cfg.ScrapeFailureLogFile != "":
		return nil, errors.New("scrape_failure_log_file is not supported; remove it, and read failures in the log or at /api/v1/targets")
	case cfg.ScrapeFallbackProtocol == config.OpenMetricsText2_0_0 || slices.Contains(cfg.ScrapeProtocols, config.OpenMetricsText2_0_0):
		return nil, fmt.Errorf("the scrape protocol %s is not supported; use %s", config.OpenMetricsText2_0_0, config.OpenMetricsText1_0_0)
	}
	escaping, err := config.ToEscapingScheme(cfg.MetricNameEscapingScheme, cfg.MetricNameValidationScheme)
	if err != nil {
		return nil, fmt.Errorf("metric_name_escaping_scheme: %w", err)
	}
	client, err := dial.NewClient(cfg.HTTPClientConfig, dial.Options{Untrusted: job.Untrusted})
	if err != nil {
		return nil, err
	}
	return &settings{
		config: cfg, untrusted: job.Untrusted, ownPodsOnly: job.OwnPodsOnly, normalizeBounds: job.NormalizeBounds,
		rules:       newSampleRules(cfg),
		client:      client,
		accept:      acceptHeader(cfg.ScrapeProtocols, escaping),
		sampleLimit: int(cfg.SampleLimit),
		maxSchema:   finestSchema(cfg.NativeHistogramMinBucketFactor),
	}, nil
}

// acceptHeader lists the protocols with falling weights, and then anything.
func acceptHeader(protocols []config.ScrapeProtocol, escaping model.EscapingScheme) string {
	var header strings.Builder
	const firstWeight = 7
	for i, protocol := range protocols {
		header.WriteString(config.ScrapeProtocolsHeaders[protocol])
		if protocol == config.PrometheusText1_0_0 || protocol == config.OpenMetricsText1_0_0 {
			fmt.Fprintf(&header, ";%s=%s", model.EscapingKey, escaping)
		}
		fmt.Fprintf(&header, ";q=0.%d,", firstWeight-i)
	}
	fmt.Fprintf(&header, "*/*;q=0.%d", firstWeight-len(protocols))
	return header.String()
}

var mediaTypes = [formats]string{formatText: textType, formatOpenMetrics: openMetricsType, formatProtobuf: protobufType}

// formatOf falls back to fallback_scrape_protocol, and without one to the text format.
func (s *settings) formatOf(contentType string) format {
	mediaType, _, err := mime.ParseMediaType(contentType)
	if err != nil || !slices.Contains(mediaTypes[:], mediaType) {
		mediaType = s.config.ScrapeFallbackProtocol.HeaderMediaType()
	}
	return format(max(0, slices.Index(mediaTypes[:], mediaType)))
}

func (s *settings) asksForProtobuf() bool {
	return s.config.ScrapeFallbackProtocol == config.PrometheusProto || slices.Contains(s.config.ScrapeProtocols, config.PrometheusProto)
}
