package remote

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/prompb"
	"golang.org/x/time/rate"

	"gleaner.dev/gleaner/internal/metrics/wire"
)

const (
	// The catalog is read again at this interval, and on a budget when a new metric appears.
	catalogInterval           = time.Minute
	catalogRate, catalogBurst = 1, 200
	// catalogMemory is how long a family stays known, for its stale markers and its backlog.
	catalogMemory = time.Hour
)

// suffixTypes lists the types of family whose series may add each suffix to its name.
var suffixTypes = map[string][]prompb.MetricMetadata_MetricType{
	"_total":   {prompb.MetricMetadata_COUNTER},
	"_created": {prompb.MetricMetadata_COUNTER, prompb.MetricMetadata_HISTOGRAM, prompb.MetricMetadata_SUMMARY},
	"_bucket":  {prompb.MetricMetadata_HISTOGRAM, prompb.MetricMetadata_GAUGEHISTOGRAM},
	"_sum":     {prompb.MetricMetadata_HISTOGRAM, prompb.MetricMetadata_GAUGEHISTOGRAM, prompb.MetricMetadata_SUMMARY},
	"_count":   {prompb.MetricMetadata_HISTOGRAM, prompb.MetricMetadata_GAUGEHISTOGRAM, prompb.MetricMetadata_SUMMARY},
	"_gsum":    {prompb.MetricMetadata_GAUGEHISTOGRAM},
	"_gcount":  {prompb.MetricMetadata_GAUGEHISTOGRAM},
	"_info":    {prompb.MetricMetadata_INFO},
}

// familyIndex has metadata by the name of its family.
type familyIndex map[string]*prompb.MetricMetadata

func indexFamilies(list []prompb.MetricMetadata) familyIndex {
	index := make(familyIndex, len(list))
	for i := range list {
		index[list[i].MetricFamilyName] = &list[i]
	}
	return index
}

// describe returns the metadata for a series' name, or nil.
func (f familyIndex) describe(name []byte) *prompb.MetricMetadata {
	if family := f[string(name)]; family != nil {
		return family
	}
	if cut := bytes.LastIndexByte(name, '_'); cut > 0 {
		if family := f[string(name[:cut])]; family != nil && slices.Contains(suffixTypes[string(name[cut:])], family.Type) {
			return family
		}
	}
	return nil
}

// catalog is the metadata of an instance's targets. A series should carry the same from its first
// sample to its last, as a receiver may make labels of its type and unit.
type catalog struct {
	source  func() []prompb.MetricMetadata
	rereads *rate.Limiter

	mu sync.Mutex
	// index is replaced, never changed.
	index familyIndex
	read  time.Time
	// gone says since when the targets have lacked a family of the index.
	gone map[string]time.Time
	// plain are the metrics that are known to have no metadata.
	plain      map[string]bool
	plainSince time.Time
}

func newCatalog(source func() []prompb.MetricMetadata) *catalog {
	return &catalog{source: source, rereads: rate.NewLimiter(catalogRate, catalogBurst)}
}

// learn makes sure that the part's families are known, while their target is still there to ask.
func (c *catalog) learn(p wire.Part) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.plainSince) > catalogMemory {
		c.plain, c.plainSince = map[string]bool{}, time.Now()
	}
	var last []byte
	fresh := false
	for series := range p.Series() {
		name := series.Label(model.MetricNameLabel)
		if bytes.Equal(name, last) {
			continue
		}
		if last = name; c.index.describe(name) != nil || c.plain[string(name)] {
			continue
		}
		if !fresh {
			if fresh = c.rereads.Allow(); !fresh {
				return
			}
			c.reread()
		}
		if c.index.describe(name) == nil {
			c.plain[string(name)] = true
		}
	}
}

func (c *catalog) reread() {
	index, gone := indexFamilies(c.source()), map[string]time.Time{}
	c.read = time.Now()
	for name, family := range c.index {
		if since := cmp.Or(c.gone[name], c.read); index[name] == nil && c.read.Sub(since) < catalogMemory {
			index[name], gone[name] = new(*family), since // The copy lets the rest of the old list go.
		}
	}
	c.index, c.gone = index, gone
}

func (c *catalog) families() familyIndex {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.read) > catalogInterval {
		c.reread()
	}
	return c.index
}

// sendMetadata queues the requests of their own in which remote write 1.0 carries metadata.
func (d *Destination) sendMetadata() {
	for last := time.Now(); d.ctx.Err() == nil; {
		c := d.client.Load()
		interval := time.Duration(cmp.Or(c.config.MetadataConfig.SendInterval, config.DefaultMetadataConfig.SendInterval))
		if !c.Sleep(d.ctx, interval-time.Since(last)) {
			continue
		}
		if last = time.Now(); !c.sendsMetadataApart() {
			continue
		}
		index := indexFamilies(d.catalog.source())
		for _, s := range d.allStreams() {
			s.queueMetadata(c, index, uint64(last.UnixMilli()))
		}
	}
}

// queueMetadata gives a tenant only the families that it has had series of.
func (s *stream) queueMetadata(c *client, index familyIndex, round uint64) {
	d := s.destination
	d.filling.Lock()
	defer d.filling.Unlock()
	if c.routing.Label != "" || s != d.main {
		own := familyIndex{}
		for name := range s.names {
			if family := index.describe([]byte(name)); family != nil {
				own[family.MetricFamilyName] = family
			}
		}
		index, s.names = own, map[string]bool{}
	}
	// Metadata repeats, so it is not worth room in a backlog.
	if d.closed || len(index) == 0 || s.failure() != nil {
		return
	}
	s.flush()
	perRequest := cmp.Or(max(c.config.MetadataConfig.MaxSamplesPerSend, 0), config.DefaultMetadataConfig.MaxSamplesPerSend)
	for batch := range slices.Chunk(slices.Sorted(maps.Keys(index)), perRequest) {
		part := wire.Part{Counts: wire.Counts{Metadata: len(batch)}, Scrape: round}
		for _, name := range batch {
			part.Data = wire.AppendMetadata(part.Data, index[name])
		}
		s.add(part, s.header)
		s.flush()
	}
}
