package scrape

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
	promscrape "github.com/prometheus/prometheus/scrape"

	"gleaner.dev/gleaner/internal/dial"
)

// minUntrustedInterval holds even where relabelling sets the interval.
const minUntrustedInterval = 100 * time.Millisecond

// Each target has its own copy of its group's labels, so a small object could describe gigabytes.
const (
	maxUntrustedTargetBytes = 16 << 10
	maxUntrustedJobBytes    = 32 << 20
)

var errJobTooLarge = fmt.Errorf("the labels and URLs of a tenant's job may have %d MiB in all; split the job, or drop labels", maxUntrustedJobBytes>>20)

// endpoint is a target as discovery and the job's rules describe it. It never changes.
type endpoint struct {
	settings *settings
	// key is equal for the same labels and address.
	key               string
	labels            labels.Labels
	url               *url.URL
	unixSocket        string
	interval, timeout time.Duration
	parserOptions     textparse.ParserOptions
	shardKey          shardKey
}

// newEndpoint returns nil if the job's rules drop the target.
func newEndpoint(s *settings, builder *labels.Builder, target, group model.LabelSet) (*endpoint, error) {
	all, err := promscrape.PopulateLabels(builder, s.config, target, group)
	if (err != nil || !all.IsEmpty()) && strings.Contains(builder.Get(model.AddressLabel), "@") {
		// This comes first, as the library's error would quote the address.
		return nil, errors.New("a target's address holds credentials; move them to basic_auth")
	}
	if err != nil || all.IsEmpty() {
		return nil, err
	}
	if s.ownPodsOnly {
		if err := checkOwnPod(all, target, group); err != nil {
			return nil, err
		}
	}
	// PopulateLabels has checked these.
	flag := func(name string) bool { on, _ := strconv.ParseBool(all.Get(name)); return on }
	duration := func(name string) time.Duration { d, _ := model.ParseDuration(all.Get(name)); return time.Duration(d) }
	described := promscrape.NewTarget(all, s.config, nil, nil)
	e := &endpoint{
		settings:   s,
		labels:     described.Labels(builder),
		url:        described.URL(),
		unixSocket: all.Get(promscrape.UnixSocketLabel),
		interval:   duration(model.ScrapeIntervalLabel),
		timeout:    duration(model.ScrapeTimeoutLabel),
		shardKey:   shardKeyOf(all),
		parserOptions: textparse.ParserOptions{
			IgnoreNativeHistograms:                  !flag("__scrape_native_histograms__"),
			KeepClassicOnClassicAndNativeHistograms: flag("__always_scrape_classic_histograms__"),
			ConvertClassicHistogramsToNHCB:          flag("__convert_classic_histograms_to_nhcb__"),
		},
	}
	if s.untrusted && e.interval < minUntrustedInterval {
		return nil, fmt.Errorf("a target's %s is %s; a tenant's must be at least %s", model.ScrapeIntervalLabel, e.interval, minUntrustedInterval)
	}
	if size := int(e.labels.ByteSize()) + len(e.url.Host) + len(e.url.Path) + len(e.url.RawQuery); s.untrusted && size > maxUntrustedTargetBytes {
		return nil, fmt.Errorf("a target's labels and URL have %d bytes; a tenant's may have %d", size, maxUntrustedTargetBytes)
	}
	e.key = strings.Join([]string{e.labels.String(), e.url.String(), e.unixSocket}, "\xff")
	return e, nil
}

// nextOnPhase returns the first time after now at which every collector would scrape the target.
func (e *endpoint) nextOnPhase(now time.Time) time.Time {
	return nextScrape(now, e.interval, xxhash.Sum64String(e.key), false)
}

// client returns the job's client, or for a Unix socket a new one, as connections are pooled by host.
func (e *endpoint) client() (*http.Client, error) {
	if e.unixSocket == "" {
		return e.settings.client, nil
	}
	return dial.NewClient(e.settings.config.HTTPClientConfig, dial.Options{Untrusted: e.settings.untrusted, UnixSocket: e.unixSocket})
}

func (e *endpoint) bodyLimit(f format) int64 {
	switch limit := e.settings.config.BodySizeLimit; {
	case limit > 0:
		return int64(limit)
	case f == formatProtobuf && !e.settings.asksForProtobuf():
		return maxUnaskedBytes
	case readsWhole(f, e.parserOptions):
		return maxWholeBytes
	}
	return DefaultBodySizeLimit
}

func (e *endpoint) header() http.Header {
	encoding := "identity"
	if e.settings.config.EnableCompression {
		encoding = "gzip"
	}
	return http.Header{
		"Accept":                              {e.settings.accept},
		"Accept-Encoding":                     {encoding},
		"User-Agent":                          {dial.UserAgent()},
		"X-Prometheus-Scrape-Timeout-Seconds": {strconv.FormatFloat(e.timeout.Seconds(), 'f', -1, 64)},
	}
}
