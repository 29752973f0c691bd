package scrape

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ownersOf asks more shards than there are.
func ownersOf(key shardKey, sharding Sharding, at time.Time) (owners []int) {
	for sharding.Shard = range max(sharding.Shards, sharding.Next) + 2 {
		if sharding.owns(key, at) {
			owners = append(owners, sharding.Shard)
		}
	}
	return owners
}

func randomKey(random *rand.Rand) shardKey {
	return shardKeyOf(labels.FromStrings(model.AddressLabel, fmt.Sprintf("10.%d.%d.%d:9100", random.IntN(4), random.IntN(256), random.IntN(256))))
}

func TestOneMoreShardTakesItsShareAndNothingElseMoves(t *testing.T) {
	const targets = 4000
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 3, 4, 7, 16, 40} {
		moved, shares := 0, make([]int, count+1)
		for range targets {
			key := randomKey(random)
			before, after := ownersOf(key, Sharding{Shards: count}, time.Time{}), ownersOf(key, Sharding{Shards: count + 1}, time.Time{})
			require.Len(t, before, 1)
			require.Len(t, after, 1)
			if shares[after[0]]++; before[0] != after[0] {
				require.Equal(t, count, after[0])
				moved++
			}
		}
		fair := float64(targets) / float64(count+1)
		for _, share := range append(shares, moved) {
			assert.InDelta(t, fair, share, 4*math.Sqrt(fair), "from %d shards", count)
		}
	}
}

func TestEachScrapeOfAHandOverHasOneOwner(t *testing.T) {
	random, at := rand.New(rand.NewPCG(3, 4)), time.Unix(1e9, 0)
	for range 5000 {
		key, handOver := randomKey(random), Sharding{Shards: 1 + random.IntN(8), Next: 1 + random.IntN(8), At: at}
		old, next := ownersOf(key, Sharding{Shards: handOver.Shards}, at), ownersOf(key, Sharding{Shards: handOver.Next}, at)
		require.Equal(t, old, ownersOf(key, handOver, at.Add(-1)))
		require.Equal(t, next, ownersOf(key, handOver, at))
		handOver.At = time.Time{}
		require.Equal(t, old, ownersOf(key, handOver, at), "a proposal moves nothing")
	}
}

func TestRulesSteerSharding(t *testing.T) {
	var targets []model.LabelSet
	for i := range 30 {
		targets = append(targets, model.LabelSet{model.AddressLabel: model.LabelValue(fmt.Sprint("host", i))})
	}
	shares := func(rule string) (counts []int) {
		for shard := range 4 {
			r := newRig(t, "relabel_configs: ["+rule+"]", targets...)
			r.pool.SetSharding(Sharding{Shard: shard, Shards: 3})
			counts = append(counts, len(r.pool.Status().Targets))
			metrics := r.group.engine.metrics
			assert.EqualValues(t, counts[shard], testutil.ToFloat64(metrics.targets))
			assert.EqualValues(t, len(targets)-counts[shard], testutil.ToFloat64(metrics.others))
		}
		require.Zero(t, counts[3], "a shard past the count has nothing")
		return counts[:3]
	}
	const probe = `{source_labels: [__address__], target_label: __param_target}, {target_label: __address__, replacement: prober}`
	for _, rule := range []string{"", probe, `{source_labels: [__address__], target_label: __tmp_hash}`} {
		counts := shares(rule)
		assert.Equal(t, 30, counts[0]+counts[1]+counts[2], rule)
		assert.NotContains(t, counts, 0, rule)
	}
	assert.ElementsMatch(t, []int{30, 0, 0}, shares(`{target_label: __tmp_hash, replacement: together}`))
	assert.Equal(t, []int{30, 30, 30}, shares(`{target_label: __tmp_disable_sharding, replacement: "true"}`))

	r := newRig(t, "target_limit: 20", targets...)
	at := time.Now().Add(time.Hour)
	r.pool.SetSharding(Sharding{Shards: 3, Next: 1, At: at})
	require.NoError(t, r.pool.targetLimitError(at.Add(-1)), "targets on their way do not count yet")
	require.Error(t, r.pool.targetLimitError(at))
}
