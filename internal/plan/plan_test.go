package plan

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// noise is a unit that does not compress.
func noise(seed byte, size int) json.RawMessage {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return json.RawMessage(`"` + base64.StdEncoding.EncodeToString(data) + `"`)
}

func noiseUnits(count, size int) Units {
	units := Units{}
	for i := range count {
		units[fmt.Sprint("unit-", i)] = noise(byte(i), size)
	}
	return units
}

func byName(editions ...*Edition) map[string][]byte {
	stored := map[string][]byte{}
	for _, edition := range editions {
		for _, secret := range edition.Secrets() {
			stored[secret.Name] = secret.Sealed
		}
	}
	return stored
}

func reader(stored map[string][]byte) func(string) []byte {
	return func(name string) []byte { return stored[name] }
}

func TestEditResealsOneBucket(t *testing.T) {
	units := noiseUnits(100, 10)
	first := Empty("p", NewKey()).Next(units)
	units["unit-7"] = noise(0, 10)

	before, after := byName(first), byName(first.Next(units))
	maps.DeleteFunc(after, func(name string, sealed []byte) bool { return string(before[name]) == string(sealed) })
	assert.Len(t, after, 1)
}

func TestLargePlanFitsSecrets(t *testing.T) {
	units := noiseUnits(40, 290<<10)
	require.NoError(t, CheckSize(units["unit-0"]))
	require.ErrorContains(t, CheckSize(noise(0, 420<<10)), "split it")

	edition := Empty("p", NewKey()).Next(units)
	for _, secret := range edition.Secrets() {
		assert.Less(t, len(secret.Sealed), corev1.MaxSecretSize)
	}
	loaded, err := Empty("p", edition.key).Load(reader(byName(edition)))
	require.NoError(t, err)
	assert.Equal(t, units, loaded.Units())
}

func TestUnreadableBucketKeepsItsUnits(t *testing.T) {
	units := noiseUnits(20, 10)
	edition := Empty("p", NewKey()).Next(units)
	stored := byName(edition)
	for cause, sealed := range map[string][]byte{
		"absent":                  nil,
		"empty":                   {},
		"format 2":                append([]byte{2}, stored["p-1-of-4"][1:]...),
		"damaged":                 stored["p-2-of-4"],
		"sealed with another key": byName(Empty("p", NewKey()).Next(units))["p-1-of-4"],
	} {
		stored["p-1-of-4"] = sealed
		loaded, err := edition.Load(reader(stored))
		require.ErrorContains(t, err, cause)
		assert.Equal(t, units, loaded.Units())

		loaded, _ = Empty("p", edition.key).Load(reader(stored))
		assert.False(t, loaded.Whole())
	}
}

// Plans that were stored in format 1 must open in every later version.
func TestFormat1Opens(t *testing.T) {
	stored, err := Empty("main-plan", Key{1}).loadStored("testdata/format-1.plan")
	require.NoError(t, err)
	assert.Equal(t, Units{"a": json.RawMessage(`{"n":1}`), "b@c": json.RawMessage(`{"n":2}`)}, stored.Units())
}

// api is a namespace's Secrets, and can be cut off.
type api struct {
	mu       sync.Mutex
	down     bool
	secrets  map[string][]byte
	watchers map[string]*watch.RaceFreeFakeWatcher
}

// List leaves the current state to Watch.
func (a *api) List(context.Context, metav1.ListOptions) (*corev1.SecretList, error) {
	if a.down {
		return nil, errors.New("unreachable")
	}
	return &corev1.SecretList{}, nil
}

func (a *api) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	name, watcher := strings.TrimPrefix(options.FieldSelector, "metadata.name="), watch.NewRaceFreeFake()
	context.AfterFunc(ctx, watcher.Stop)
	if sealed := a.secrets[name]; sealed != nil {
		watcher.Add(&corev1.Secret{Data: map[string][]byte{DataKey: sealed}})
	}
	a.watchers[name] = watcher
	return watcher, nil
}

func (a *api) write(secrets ...Secret) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, secret := range secrets {
		a.secrets[secret.Name] = secret.Sealed
		if watcher := a.watchers[secret.Name]; watcher != nil {
			watcher.Modify(&corev1.Secret{Data: map[string][]byte{DataKey: secret.Sealed}})
		}
	}
}

// pod runs a Follower on the test's fake clock.
type pod struct {
	*api
	t       *testing.T
	folder  string
	stop    func()
	applied chan Units
}

func newPod(t *testing.T, edition *Edition) *pod {
	p := &pod{t: t, folder: t.TempDir(), applied: make(chan Units, 100), api: &api{secrets: byName(edition), watchers: map[string]*watch.RaceFreeFakeWatcher{}}}
	p.mount(edition.key)
	p.start()
	return p
}

func (p *pod) mount(key Key) {
	require.NoError(p.t, os.WriteFile(filepath.Join(p.folder, "key"), key[:], 0o600))
}

func (p *pod) start() {
	ctx, cancel := context.WithCancel(p.t.Context())
	p.stop = func() { cancel(); synctest.Wait() }
	follower := &Follower{
		Name: "p", Secrets: p.api, Logger: slog.New(slog.DiscardHandler),
		Readable: func(_ string, unit json.RawMessage) bool { return !strings.Contains(string(unit), "newer") },
		KeyPath:  filepath.Join(p.folder, "key"), StorePath: filepath.Join(p.folder, "plan"),
	}
	go follower.Run(ctx, func(units Units, _ string) { p.applied <- units })
}

// expect lets a minute pass, and checks the plans that were applied meanwhile.
func (p *pod) expect(want ...Units) {
	p.t.Helper()
	time.Sleep(time.Minute)
	var got []Units
	for range len(p.applied) {
		got = append(got, <-p.applied)
	}
	require.Equal(p.t, want, got)
}

func TestFollowerSwitchesLayoutWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		small, large := noiseUnits(5, 10), noiseUnits(30, 60<<10)
		first := Empty("p", NewKey()).Next(small)
		p := newPod(t, first)
		p.expect(small)

		// The worst order in which watches could deliver it: the index first.
		secrets := first.Next(large).Secrets()
		require.Len(t, secrets, 8+1)
		p.write(secrets[8])
		p.write(secrets[1:8]...)
		p.expect()
		p.write(secrets[0])
		p.expect(large)
	})
}

func TestFollowerRestartsWithoutAPI(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old, current := Units{"a": json.RawMessage(`"password"`)}, Units{"a": json.RawMessage(`2`)}
		first := Empty("p", NewKey()).Next(old)
		p := newPod(t, first)
		p.expect(old)
		p.stop()
		file, err := os.ReadFile(filepath.Join(p.folder, "plan"))
		require.NoError(t, err)
		assert.NotContains(t, string(file), "password")

		p.down = true
		p.write(first.Next(current).Secrets()...)
		p.start()
		p.expect(old)
		p.stop()

		p.down = false
		p.start()
		p.expect(current) // And not the stored plan before it.
	})
}

func TestFollowerWaitsForNewKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old, current := noiseUnits(5, 10), noiseUnits(6, 10)
		p := newPod(t, Empty("p", NewKey()).Next(old))
		p.expect(old)
		rekeyed := Empty("p", NewKey()).Next(current)
		p.write(rekeyed.Secrets()...)
		p.expect()
		p.mount(rekeyed.key)
		p.expect(current)
	})
}

func TestFollowerOutlastsANewerFormat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old, current := noiseUnits(5, 10), noiseUnits(6, 10)
		first := Empty("p", NewKey()).Next(old)
		p := newPod(t, first)
		p.expect(old)

		for _, secret := range first.Next(current).Secrets() {
			p.write(Secret{Name: secret.Name, Sealed: append([]byte{formatVersion + 1}, secret.Sealed[1:]...)})
		}
		p.expect()
		for range 2 {
			p.stop()
			p.start()
			p.expect(old)
		}

		p.write(first.Next(current).Secrets()...) // The operator is rolled back.
		p.expect(current)
	})
}

// A collector goes on with a unit's last version only if it has been given one since it started.
func TestFollowerKeepsTheLastReadableVersionOfAUnitAcrossRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan := func(a, b string) Units { return Units{"a": json.RawMessage(a), "b": json.RawMessage(b)} }
		edition := Empty("p", NewKey()).Next(plan(`1`, `1`))
		p := newPod(t, edition)
		p.expect(plan(`1`, `1`))
		publish := func(units Units) {
			edition = edition.Next(units)
			p.write(edition.Secrets()...)
		}

		publish(plan(`"newer"`, `1`))
		p.expect(plan(`"newer"`, `1`))
		p.stop()
		publish(plan(`"newer still"`, `2`))
		for range 2 {
			p.start()
			p.expect(plan(`1`, `2`), plan(`"newer still"`, `2`))
			p.stop()
		}

		p.down = true
		p.start()
		p.expect(plan(`1`, `2`))
		p.stop()

		p.down = false
		publish(plan(`3`, `2`))
		p.start()
		p.expect(plan(`3`, `2`))
	})
}

func TestDecodesRefusesAnUnknownField(t *testing.T) {
	assert.True(t, Decodes[index]("", json.RawMessage(`{"buckets": 4}`)))
	assert.False(t, Decodes[index]("", json.RawMessage(`{"buckets": 4, "newer": true}`)))
}
