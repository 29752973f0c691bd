package conformance

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/prometheus/prometheus/model/exemplar"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/prompb"
	promscrape "github.com/prometheus/prometheus/scrape"
	"github.com/prometheus/prometheus/storage"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/metrics/scrape"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

func load(t *testing.T, fields ...string) *config.Config {
	job := strings.ReplaceAll(joinFields(fields...), "\t", " ")
	return metricstest.Load(t, fmt.Sprintf("scrape_configs: [{job_name: j, scrape_interval: %s, %s}]", interval, job))
}

func describeMetadata(m prompb.MetricMetadata) string {
	return fmt.Sprintf("%s %s %q %q", m.MetricFamilyName, m.Type, m.Help, m.Unit)
}

// runGleaner has all targets share one cache.
func runGleaner(t *testing.T, r *run) {
	engine := scrape.NewEngine(metricstest.Logger, nil)
	group := engine.NewGroup("test")
	out := &sink{t: t, record: r.record, points: map[uint64][]point{}}
	group.SetOutputs(labels.EmptyLabels(), []scrape.Output{{Sink: out, MaxSamples: 50, Exemplars: true, Histograms: true}})
	pool := group.NewPool("j")
	require.NoError(t, pool.Configure(scrape.Job{Config: load(t, r.Job).ScrapeConfigs[0], NormalizeBounds: r.NormalizeBounds}))
	pool.Update(0, []*targetgroup.Group{r.group})

	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { engine.Run(ctx) })
	defer group.Close()
	defer pool.Close(false)
	defer running.Wait()
	defer cancel()
	r.await(t)
	for _, m := range group.Metadata() {
		r.metadata = append(r.metadata, describeMetadata(m))
	}
	slices.Sort(r.metadata)
}

// sink joins the parts of each scrape.
type sink struct {
	t      *testing.T
	record func([]point)

	mu     sync.Mutex
	points map[uint64][]point
}

func (s *sink) Append(part wire.Part) {
	var request prompb.WriteRequest
	assert.NoError(s.t, request.Unmarshal(part.Data))
	var points []point
	for _, series := range request.Timeseries {
		set := metricstest.Labels(s.t, series)
		for _, sample := range series.Samples {
			points = append(points, floatPoint(set, sample.Value, sample.Timestamp))
		}
		for _, h := range series.Histograms {
			points = append(points, histogramPoint(set, h.ToFloatHistogram(), h.IsFloatHistogram(), h.Timestamp))
		}
		for _, e := range series.Exemplars {
			points = append(points, exemplarPoint(set, e.ToExemplar(new(labels.NewScratchBuilder(0)), nil)))
		}
	}
	assert.Len(s.t, points, part.Points()+part.Exemplars)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.points[part.Target]) == 0 {
		// The clock moves on only when the scrape has ended.
		time.AfterFunc(time.Nanosecond, func() { s.flush(part.Target) })
	}
	s.points[part.Target] = append(s.points[part.Target], points...)
}

func (s *sink) flush(target uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.record(s.points[target])
	delete(s.points, target)
}

func (*sink) Skipped(_, _ wire.Counts) {}

func runPrometheus(t *testing.T, r *run) {
	db := &database{record: r.record, newest: map[uint64]int64{}, exemplars: map[uint64]exemplar.Exemplar{}}
	manager, err := promscrape.NewManager(nil, metricstest.Logger, nil, db, nil, prometheus.NewRegistry())
	require.NoError(t, err)
	require.NoError(t, manager.ApplyConfig(load(t, r.Job, r.PrometheusOnly)))
	targets := make(chan map[string][]*targetgroup.Group, 1)
	targets <- map[string][]*targetgroup.Group{"j": {r.group}}
	go func() { _ = manager.Run(targets) }()
	defer manager.Stop()
	r.await(t)
	for _, m := range manager.TargetsActive()["j"][0].ListMetadata() {
		r.metadata = append(r.metadata, describeMetadata(prompb.MetricMetadata{
			MetricFamilyName: m.MetricFamily, Type: prompb.FromMetadataType(m.Type), Help: m.Help, Unit: m.Unit,
		}))
	}
	slices.Sort(r.metadata)
}

// database takes samples as Prometheus's own does: each must be newer than the last of its series, and
// a repeated exemplar is ignored.
type database struct {
	record func([]point)

	mu        sync.Mutex
	newest    map[uint64]int64
	exemplars map[uint64]exemplar.Exemplar
}

type transaction struct {
	storage.Appender
	db        *database
	newest    map[uint64]int64
	exemplars map[uint64]exemplar.Exemplar
	points    []point
}

func (db *database) Appender(context.Context) storage.Appender {
	return &transaction{db: db, newest: map[uint64]int64{}, exemplars: map[uint64]exemplar.Exemplar{}}
}

// latest prefers what the transaction has added to what the database holds.
func latest[T any](db *database, pending, committed map[uint64]T, id uint64) (T, bool) {
	if found, ok := pending[id]; ok {
		return found, true
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	found, ok := committed[id]
	return found, ok
}

func (tx *transaction) add(p point) (storage.SeriesRef, error) {
	id := p.labels.Hash()
	switch newest, known := latest(tx.db, tx.newest, tx.db.newest, id); {
	case known && p.at < newest:
		return 0, storage.ErrOutOfOrderSample
	case !known || p.at > newest:
		tx.newest[id] = p.at
		tx.points = append(tx.points, p)
	}
	return storage.SeriesRef(id), nil
}

func (tx *transaction) Append(_ storage.SeriesRef, set labels.Labels, at int64, v float64) (storage.SeriesRef, error) {
	return tx.add(floatPoint(set, v, at))
}

func (tx *transaction) AppendHistogram(_ storage.SeriesRef, set labels.Labels, at int64, h *histogram.Histogram, fh *histogram.FloatHistogram) (storage.SeriesRef, error) {
	if h != nil {
		fh = h.ToFloat(nil)
	}
	return tx.add(histogramPoint(set, fh, h == nil, at))
}

func (tx *transaction) AppendExemplar(ref storage.SeriesRef, set labels.Labels, e exemplar.Exemplar) (storage.SeriesRef, error) {
	last, known := latest(tx.db, tx.exemplars, tx.db.exemplars, set.Hash())
	if !known || (!last.Equals(e) && e.Ts >= last.Ts) {
		tx.exemplars[set.Hash()] = e
		tx.points = append(tx.points, exemplarPoint(set, e))
	}
	return ref, nil
}

func (*transaction) SetOptions(*storage.AppendOptions) {}
func (*transaction) Rollback() error                   { return nil }

func (tx *transaction) Commit() error {
	tx.db.mu.Lock()
	defer tx.db.mu.Unlock()
	maps.Copy(tx.db.newest, tx.newest)
	maps.Copy(tx.db.exemplars, tx.exemplars)
	tx.db.record(tx.points)
	return nil
}
