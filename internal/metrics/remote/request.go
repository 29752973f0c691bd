package remote

import (
	"sync"
	"time"

	"github.com/klauspost/compress/s2"

	"gleaner.dev/gleaner/internal/metrics/wire"
)

// request is a block or a piece of one, in the queue's form.
type request struct {
	tenant tenant
	parts  []storedPart
	// stored is a compressed remote write 1.0 request.
	stored []byte
	queued time.Time
}

// copyTo reuses the other's memory. A block's own is recycled once it has been delivered.
func (r *request) copyTo(other *request) {
	other.tenant, other.parts, other.queued = r.tenant, r.parts, r.queued
	other.stored = append(other.stored[:0], r.stored...)
}

// total sums the parts up. It has no Data.
func (r *request) total() (total wire.Part) {
	for _, p := range r.parts {
		total.Add(p.Counts)
		total.Newest = max(total.Newest, p.Newest)
	}
	return total
}

// scrapes has the scrape of each target, or 0 if the target's series may repeat.
func (r *request) scrapes() map[uint64]uint64 {
	scrapes := make(map[uint64]uint64, len(r.parts))
	for _, p := range r.parts {
		if scrape, seen := scrapes[p.Target]; seen && scrape != p.Scrape {
			p.Scrape = 0
		}
		scrapes[p.Target] = p.Scrape
	}
	return scrapes
}

// open returns the parts with their data.
func (r *request) open() ([]wire.Part, error) {
	data, err := s2.Decode(nil, r.stored)
	if err != nil {
		return nil, err
	}
	return withData(r.parts, data)
}

// piece returns a request for some of r's data.
func (r *request) piece(parts ...wire.Part) *request {
	piece := &request{tenant: r.tenant, queued: r.queued}
	var data []byte
	for _, p := range parts {
		data = append(data, p.Data...)
		stored := storedPart{p, len(p.Data)}
		stored.Data = nil
		piece.parts = append(piece.parts, stored)
	}
	piece.stored = s2.EncodeSnappy(nil, data)
	return piece
}

// halves cuts between scrapes or, if there is only one, between series. It returns nil for one series.
func (r *request) halves() []*request {
	parts, err := r.open()
	if err != nil || len(parts) == 0 {
		return nil
	}
	if len(parts) > 1 {
		return []*request{r.piece(parts[:len(parts)/2]...), r.piece(parts[len(parts)/2:]...)}
	}
	if first, second, ok := parts[0].Halve(); ok {
		return []*request{r.piece(first), r.piece(second)}
	}
	return nil
}

// payload is a request in the form that one client sends.
type payload struct {
	client *client
	tenant tenant
	body   []byte
	counts wire.Counts
	// customBuckets were left out, as remote write 1.0 has no place for them.
	customBuckets wire.Counts
}

type transcoder struct {
	wire.V2Encoder
	data []byte
}

var transcoders = sync.Pool{New: func() any { return new(transcoder) }}

// encode picks the protocol's version only now, so queued data outlives a change of it.
func (r *request) encode(c *client, metadata *catalog) (*payload, error) {
	whole := r.total()
	p := &payload{client: c, tenant: r.tenant, body: r.stored, counts: whole.Counts}
	if !c.isV2() && whole.Histograms == 0 {
		return p, nil
	}
	t := transcoders.Get().(*transcoder)
	defer transcoders.Put(t)
	var err error
	if t.data, err = s2.Decode(t.data[:cap(t.data)], r.stored); err != nil {
		return nil, err
	}
	whole.Data = t.data
	if c.isV2() {
		var known familyIndex
		if c.config.MetadataConfig.Send {
			known = metadata.families()
		}
		p.body, p.counts.Metadata = s2.EncodeSnappy(nil, t.Encode(whole, known.describe)), 0
	} else if whole, p.customBuckets = whole.Without(wire.Series.HasCustomBuckets); p.customBuckets.Histograms > 0 {
		p.body, p.counts = s2.EncodeSnappy(nil, whole.Data), whole.Counts
	}
	return p, nil
}
