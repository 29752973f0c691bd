package remote

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/prompb"

	"gleaner.dev/gleaner/internal/metrics/wire"
)

// catalogRest is how many times its own cost a reading of the metadata lasts, up to a minute.
const catalogRest = 500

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

// catalog is the metadata of an instance's targets.
type catalog struct {
	source     func(instanceID string) []prompb.MetricMetadata
	instanceID string

	mu          sync.Mutex
	index       familyIndex
	read, rests time.Time
}

// asOf returns metadata that is no older than a block, unless it was read only just before.
func (c *catalog) asOf(queued time.Time) familyIndex {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A block's time is rounded down to the millisecond.
	if now := time.Now(); c.index == nil || (c.read.Before(queued.Add(time.Millisecond)) && now.After(c.rests)) {
		c.index = indexFamilies(c.source(c.instanceID))
		c.read, c.rests = now, now.Add(min(catalogRest*time.Since(now), time.Minute))
	}
	return c.index
}

// sendMetadata queues the requests of their own in which remote write 1.0 carries metadata.
func (d *Destination) sendMetadata() {
	for last := time.Now(); d.ctx.Err() == nil; {
		c := d.client.Load()
		interval := time.Duration(cmp.Or(c.config.MetadataConfig.SendInterval, config.DefaultMetadataConfig.SendInterval))
		if !c.sleep(d.ctx, interval-time.Since(last)) {
			continue
		}
		if last = time.Now(); !c.sendsMetadataApart() {
			continue
		}
		index := indexFamilies(d.catalog.source(d.catalog.instanceID))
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
