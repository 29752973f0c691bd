package plan

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func assertStores(t *testing.T, edition *Edition, units Units) {
	t.Helper()
	for _, secret := range edition.Secrets() {
		require.Less(t, len(secret.Sealed), corev1.MaxSecretSize)
	}
	loaded, err := Empty("p", edition.key).Load(reader(byName(edition)))
	require.NoError(t, err)
	require.Equal(t, units, loaded.Units())
	require.Equal(t, edition.Revision(), loaded.Revision())
}

func TestNamesCannotFillABucket(t *testing.T) {
	units := Units{}
	for i := 0; len(units) < 12; i++ {
		if name := fmt.Sprint("unit-", i); xxhash.Sum64String(name)%4096 == 0 {
			units[name] = noise(byte(len(units)), 290<<10)
		}
	}
	edition := Empty("p", NewKey()).Next(units)
	assertStores(t, edition, units)
	assert.Len(t, edition.buckets, 16)
}

func TestUnitsThatOutgrowTheirBucketGetANewLayout(t *testing.T) {
	units := noiseUnits(40, 10)
	first := Empty("p", NewKey()).Next(units)
	changes := Units{}
	for name := range first.buckets[0].units {
		if len(changes) < 4 {
			changes[name] = noise(byte(len(changes)), 290<<10)
			units[name] = changes[name]
		}
	}
	second := first.With(changes)
	assertStores(t, second, units)
	assert.Len(t, second.buckets, 5)
	assertStores(t, first, noiseUnits(40, 10))
}

func TestRandomChangesMoveNoUnitWithinALayout(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	units, edition := Units{}, Empty("p", NewKey())
	for range 60 {
		changes := Units{}
		for range 1 + random.IntN(4) {
			name := fmt.Sprintf("unit \"%d\"", random.IntN(40))
			changes[name] = [...]json.RawMessage{nil, noise(byte(random.Int()), 10), noise(byte(random.Int()), random.IntN(200<<10))}[random.IntN(3)]
			if units[name] = changes[name]; changes[name] == nil {
				delete(units, name)
			}
		}
		next := edition.With(changes)
		require.Equal(t, units, next.Units())
		require.Equal(t, next.Revision(), next.Next(units).Revision())
		for i := 0; i < len(next.buckets) && len(next.buckets) == len(edition.buckets); i++ {
			for name := range edition.buckets[i].units {
				require.Equal(t, units[name], next.buckets[i].units[name])
			}
		}
		edition = next
	}
	assertStores(t, edition, units)
}

func TestUnitInTwoBucketsIsBroughtUpToDate(t *testing.T) {
	units := noiseUnits(1, 10)
	edition := Empty("p", NewKey()).Next(units)
	for i := range edition.buckets {
		if len(edition.buckets[i].units) == 0 {
			edition.buckets[i].units = Units{"unit-0": noise(9, 10)}
		}
	}
	assertStores(t, edition.Next(units), units)
	assertStores(t, edition.Next(nil), Units{})
}
