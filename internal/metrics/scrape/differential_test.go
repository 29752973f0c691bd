package scrape

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	commonconfig "github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/prometheus/prometheus/model/exemplar"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	promscrape "github.com/prometheus/prometheus/scrape"
	"github.com/prometheus/prometheus/storage"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

const scrapesPerRun = int(formats) * scrapesPerFormat

var differentialJobs = map[string]string{
	"defaults":          "",
	"honor labels":      "honor_labels: true",
	"ignore timestamps": "honor_timestamps: false",
	"track timestamps":  "track_timestamps_staleness: true",
	"extra metrics":     "extra_scrape_metrics: true",
	"sample limit":      "sample_limit: 112",
	"too many labels":   "label_limit: 9",
	"long names":        "label_name_length_limit: 17",
	"illegal names":     "metric_name_validation_scheme: legacy",
	"label limits met":  "label_limit: 10, label_name_length_limit: 21, label_value_length_limit: 200",
	"short values":      "label_value_length_limit: 20, metric_relabel_configs: [{action: labelkeep, regex: '__name__|pod|serial'}]",
	"legacy names":      "metric_name_validation_scheme: legacy, metric_relabel_configs: [{action: labeldrop, regex: '.*8s'}, {action: drop, source_labels: [__name__], regex: 'dotted.*'}]",
	"native":            "scrape_native_histograms: true",
	"native limits":     "scrape_native_histograms: true, always_scrape_classic_histograms: true, native_histogram_bucket_limit: 4, native_histogram_min_bucket_factor: 1.2",
	"drop rules":        "metric_relabel_configs: [{action: drop, source_labels: [__name__], regex: 'drop_.*'}, {action: labeldrop, regex: 'id|pod'}]",
	"rules that read the target": `metric_relabel_configs: [
		{source_labels: [pod, id], regex: '(.+);(.+)', target_label: joined, replacement: '$1/$2'},
		{action: labelmap, regex: 'name(.*)', replacement: 'copied_$1'},
		{action: uppercase, source_labels: [copied_space], target_label: loud},
		{action: dropequal, source_labels: [zz], target_label: Zone},
		{action: hashmod, source_labels: [instance], modulus: 8, target_label: bucket},
		{target_label: job, replacement: forced}]`,
}

var differentialTargets = []model.LabelSet{
	{model.AddressLabel: "one:80", "namespace": "blue", "pod": "one", "Zone": "x"},
	{model.AddressLabel: "two:80", "namespace": "blue", "pod": "two-with-a-rather-long-name", "Zone": "y"},
}

// Two targets share our cache, and each must give what Prometheus's own scrape loop gives for it.
func TestSameSamplesAsPrometheus(t *testing.T) {
	// Prometheus looks up the host's name to seed its offsets.
	resolver := net.DefaultResolver
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("no DNS in tests")
	}}
	t.Cleanup(func() { net.DefaultResolver = resolver })
	// The first look-up makes a global channel, which must not belong to one fake clock.
	_, _ = net.DefaultResolver.LookupHost(t.Context(), "localhost")

	for seed, name := range slices.Sorted(maps.Keys(differentialJobs)) {
		fields := strings.ReplaceAll(differentialJobs[name], "\t", " ")
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fields, differentialTargets...)
			var runs [][]referenceScrape
			for _, target := range differentialTargets {
				runs = append(runs, scrapeWithPrometheus(t, fields, target, newGenerator(uint64(seed))))
			}
			for i := range scrapesPerRun {
				for target, run := range runs {
					compareScrape(t, run, i, r.pool.settings.config.HonorTimestamps, r.scrapeTarget(target, run[i].at.UnixMilli(), run[i].answer))
				}
			}
		})
	}
}

func compareScrape(t *testing.T, run []referenceScrape, i int, honorsTimestamps bool, ours []string) {
	ignored := []string{"scrape_duration_seconds"}
	// Prometheus caches and tracks the series in the part of a response that came before a failure. Its
	// stale markers for them come a scrape late, and ours at once.
	if run[i].failedInBody() || (i > 0 && run[i-1].failedInBody()) {
		ignored = append(ignored, " stale ")
	}
	// Prometheus's count of new series is approximate. It is ours too, unless samples are refused for
	// their timestamps, a scrape fails or the format changes.
	if honorsTimestamps || !run[i].up() || (i > 0 && (!run[i-1].up() || run[i-1].answer.contentType != run[i].answer.contentType)) {
		ignored = append(ignored, "scrape_series_added")
	}
	want, got := without(run[i].lines, ignored...), without(ours, ignored...)
	slices.Sort(want)
	slices.Sort(got)
	require.NotEmpty(t, want)
	require.Equal(t, want, got, "scrape %d", i)
}

type referenceScrape struct {
	at     time.Time
	answer answer
	lines  []string
}

func (s referenceScrape) up() bool {
	return slices.ContainsFunc(s.lines, func(line string) bool {
		return strings.Contains(line, `__name__="up"`) && !strings.Contains(line, "serial") && strings.Contains(line, "} 1 @")
	})
}

func (s referenceScrape) failedInBody() bool { return s.answer.status == http.StatusOK && !s.up() }

// scrapeWithPrometheus runs Prometheus's scrape manager on a fake clock and an in-memory network.
func scrapeWithPrometheus(t *testing.T, fields string, target model.LabelSet, g *generator) (run []referenceScrape) {
	synctest.Test(t, func(t *testing.T) {
		store := &referenceStore{newest: map[string]int64{}, committed: make(chan []string, 1)}
		answered := make(chan referenceScrape, 1)
		dial := func(context.Context, string, string) (net.Conn, error) {
			client, server := net.Pipe()
			go func() {
				defer server.Close()
				if _, err := http.ReadRequest(bufio.NewReader(server)); err == nil {
					scrape := referenceScrape{at: time.Now(), answer: g.next(time.Now())}
					answered <- scrape
					_ = scrape.answer.response().Write(server) //nolint:bodyclose // Write closes it.
				}
			}()
			return client, nil
		}
		options := &promscrape.Options{HTTPClientOptions: []commonconfig.HTTPClientOption{commonconfig.WithDialContextFunc(dial)}}
		manager, err := promscrape.NewManager(options, metricstest.Logger, nil, store, nil, prometheus.NewRegistry())
		require.NoError(t, err)
		require.NoError(t, manager.ApplyConfig(metricstest.Load(t, "scrape_configs: [{job_name: j, "+fields+"}]")))
		targets := make(chan map[string][]*targetgroup.Group, 1)
		targets <- map[string][]*targetgroup.Group{"j": groupOf(target)}
		go func() { _ = manager.Run(targets) }()
		defer manager.Stop()
		for range scrapesPerRun {
			scrape := <-answered
			scrape.lines = <-store.committed
			run = append(run, scrape)
		}
	})
	return run
}

// referenceStore takes samples as a time-series database does: each must be newer than the last.
type referenceStore struct {
	newest    map[string]int64
	committed chan []string
}

type referenceAppender struct {
	storage.Appender
	store  *referenceStore
	newest map[string]int64
	lines  []string
}

func (s *referenceStore) Appender(context.Context) storage.Appender {
	return &referenceAppender{store: s, newest: maps.Clone(s.newest)}
}

func (a *referenceAppender) add(set labels.Labels, at int64, line string) (storage.SeriesRef, error) {
	switch newest, known := a.newest[set.String()]; {
	case known && at < newest:
		return 0, storage.ErrOutOfOrderSample
	case !known || at > newest:
		a.newest[set.String()] = at
		a.lines = append(a.lines, line)
	}
	return storage.SeriesRef(set.Hash()), nil
}

func (a *referenceAppender) Append(_ storage.SeriesRef, set labels.Labels, at int64, v float64) (storage.SeriesRef, error) {
	return a.add(set, at, sampleLine(set, v, at))
}

func (a *referenceAppender) AppendHistogram(_ storage.SeriesRef, set labels.Labels, at int64, h *histogram.Histogram, fh *histogram.FloatHistogram) (storage.SeriesRef, error) {
	if h != nil {
		fh = h.ToFloat(nil)
	}
	return a.add(set, at, fmt.Sprintf("%s %s @%d", set, fh.TestExpression(), at))
}

func (a *referenceAppender) AppendExemplar(ref storage.SeriesRef, set labels.Labels, e exemplar.Exemplar) (storage.SeriesRef, error) {
	a.lines = append(a.lines, exemplarLine(set, e))
	return ref, nil
}

func (*referenceAppender) SetOptions(*storage.AppendOptions) {}
func (*referenceAppender) Rollback() error                   { return nil }

func (a *referenceAppender) Commit() error {
	a.store.newest = a.newest
	a.store.committed <- a.lines
	return nil
}
