package scrape

import (
	"cmp"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
)

// Labels by which a job's rules steer sharding, as with prometheus-operator.
const (
	hashLabel       = "__tmp_hash"
	everywhereLabel = "__tmp_disable_sharding"
)

// Sharding says which of a pool's targets this collector scrapes, and when. With the zero value it
// scrapes them all.
//
// Every collector gives a target the same phase. So at a hand-over the old owner makes each scrape
// that is due before At and the new owner each one from then on, and neither need hear from the other.
type Sharding struct {
	// Shard is this collector's number among Shards. One past them scrapes nothing.
	Shard, Shards int
	// Next is zero, or the count from At on. While At is zero, its targets are only made ready.
	Next int
	At   time.Time
	// Whole gives each shard all targets, for a job that picks its own.
	Whole bool
	// OnlyFor is zero, or the one count under which this version of the job is right.
	OnlyFor int
	// StaleOnMove is for series that name their shard, and so do end when their target moves.
	StaleOnMove bool
}

// shardKey is what decides a target's shard.
type shardKey struct {
	hash       uint64
	everywhere bool
}

// shardKeyOf takes a target's labels after the job's rules. A prober's targets share its address.
func shardKeyOf(all labels.Labels) shardKey {
	text := cmp.Or(all.Get(hashLabel), all.Get(model.AddressLabel)+all.Get(model.ParamLabelPrefix+"target"))
	return shardKey{hash: xxhash.Sum64String(text), everywhere: all.Get(everywhereLabel) != ""}
}

// counts are those before and after a hand-over. They are equal when there is none.
func (s *Sharding) counts() [2]int {
	return [2]int{max(s.Shards, 1), cmp.Or(s.Next, max(s.Shards, 1))}
}

// side returns the index into counts for a time.
func (s *Sharding) side(at time.Time) int {
	if s.At.IsZero() || at.Before(s.At) {
		return 0
	}
	return 1
}

// Applies reports whether this version of the job is the right one at a time.
func (s *Sharding) Applies(at time.Time) bool {
	return s.OnlyFor == 0 || s.OnlyFor == s.counts()[s.side(at)]
}

// sides reports whether a target is ours before a hand-over, and after it.
func (s *Sharding) sides(key shardKey) (ours [2]bool) {
	for side, count := range s.counts() {
		ours[side] = s.Shard < count && (s.OnlyFor == 0 || s.OnlyFor == count) &&
			(s.Whole || key.everywhere || jumpHash(key.hash, count) == s.Shard)
	}
	return ours
}

func (s *Sharding) owns(key shardKey, at time.Time) bool { return s.sides(key)[s.side(at)] }

// jumpHash is Lamping and Veach's consistent hash: one more bucket takes keys only for itself.
func jumpHash(key uint64, buckets int) int {
	bucket := 0
	for next := 0; next < buckets; {
		bucket = next
		key = key*2862933555777941757 + 1
		next = int(float64(bucket+1) * (float64(1<<31) / float64(key>>33+1)))
	}
	return bucket
}

// SetSharding moves the pool to a new share of what has been discovered.
func (p *Pool) SetSharding(sharding Sharding) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old := p.sharding.Load()
	if *old == sharding {
		return
	}
	p.sharding.Store(&sharding)
	if p.settings == nil {
		return
	}

	var listed, created []*target
	for _, t := range p.targets {
		if t.claims > 0 {
			listed, t.claims = append(listed, t), 0
		}
	}
	p.claimed, p.others = [2]int{}, 0
	for key, found := range p.sources {
		p.take(&found, &created)
		p.sources[key] = found
	}
	for _, t := range listed {
		if t.claims == 0 {
			p.remove(t, true)
		}
	}
	p.count()

	now := time.Now()
	for _, t := range created {
		p.group.engine.add(t, t.endpoint.Load().nextOnPhase(now), false)
	}
	// A collector that learns of a hand-over late makes up at once for the scrapes that it has missed.
	for _, t := range p.targets {
		e := t.endpoint.Load()
		if lastDue := e.nextOnPhase(now).Add(-e.interval); !old.owns(e.shardKey, now) && sharding.owns(e.shardKey, lastDue) {
			p.group.engine.hurry(t)
		}
	}
}

// take claims those of a listing's targets that are ours, or are about to be.
func (p *Pool) take(found *listing, created *[]*target) {
	sharding := p.sharding.Load()
	found.targets, found.others = nil, 0
	for _, e := range found.endpoints {
		ours := sharding.sides(e.shardKey)
		if ours[0] || ours[1] {
			found.targets = append(found.targets, p.claim(e, ours, created))
		}
		if !ours[0] {
			found.others++
		}
	}
	p.others += found.others
}

// owns reports whether the scrape that is due at a time is this collector's to make.
func (t *target) owns(due time.Time) bool {
	return t.pool.sharding.Load().owns(t.endpoint.Load().shardKey, due)
}

// yield passes over a scrape that is another shard's, and frees what the earlier ones left.
func (t *target) yield(due time.Time) {
	t.finish(due, t.pool.sharding.Load().StaleOnMove && !t.pool.group.hasTwin(t))
}
