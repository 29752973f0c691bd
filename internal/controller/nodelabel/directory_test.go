package nodelabel

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/record"

	"gleaner.dev/gleaner/internal/cloud"
	"gleaner.dev/gleaner/internal/cloud/inventory"
)

// rehearsal runs passes at the default pace, on a simulated clock.
type rehearsal struct {
	*fleet
	t         *testing.T
	directory *directory
	claims    []*claim
}

func rehearse(t *testing.T, play func(*rehearsal), args ...string) {
	synctest.Test(t, func(t *testing.T) {
		o, err := parse(args...)
		require.NoError(t, err)
		f := &fleet{instances: map[string]cloud.Instance{}}
		play(&rehearsal{fleet: f, t: t, directory: newDirectory(&o, f.open, nil)})
	})
}

func (r *rehearsal) join(name string) *claim {
	c := &claim{node: &corev1.Node{Spec: corev1.NodeSpec{ProviderID: name}}}
	c.node.Name, c.node.CreationTimestamp.Time = name, time.Now()
	r.claims = append(r.claims, c)
	return c
}

func (r *rehearsal) run(length time.Duration) {
	ctx := logr.NewContext(r.t.Context(), logr.Discard())
	for range length / time.Second {
		r.directory.connect(ctx)
		r.directory.refresh(ctx, r.claims)
		r.directory.judge(r.claims)
		time.Sleep(time.Second)
	}
}

func TestBogusNodesKeepToTheBudgetAndStarveNoOne(t *testing.T) {
	rehearse(t, func(r *rehearsal) {
		for i := range 600 {
			r.join(fmt.Sprint("bogus-", i))
			r.run(time.Second)
		}
		const listings, refills = 2, 100
		assert.LessOrEqual(t, r.lists.Load()+r.gets.Load(), int64(listings+defaultPace.budget+refills))
		r.put("true", cloud.Alive, nil, "true")
		genuine := r.join("true")
		r.run(10 * time.Second)
		assert.Equal(t, stateLabelled, genuine.verdict.state)
	})
}

func TestNewNodesDoNotWaitForALaggingList(t *testing.T) {
	rehearse(t, func(r *rehearsal) {
		r.lagging = true
		r.run(time.Minute)
		for _, name := range []string{"a", "b", "c"} {
			r.put(name, cloud.Alive, nil, name)
			r.join(name)
		}
		r.run(time.Second)
		for _, c := range r.claims {
			assert.Equal(t, stateLabelled, c.verdict.state)
		}
	})
}

func TestANewNodeIsNotLabelledFromItsPredecessor(t *testing.T) {
	rehearse(t, func(r *rehearsal) {
		r.put("a", cloud.Alive, set{control: ""}, "a")
		r.run(time.Minute)
		r.put("a", cloud.Alive, set{worker: ""}, "a")
		c := r.join("a")
		r.run(time.Second)
		assert.Equal(t, set{worker: ""}, c.verdict.labels)
	})
}

func TestAFailingCloudIsBackedOffAndFloodsNothing(t *testing.T) {
	rehearse(t, func(r *rehearsal) {
		r.err = errors.New("throttled")
		for i := range 100 {
			r.join(fmt.Sprint("node-", i))
		}
		r.run(10 * time.Minute)
		assert.Equal(t, []int64{9, 9}, []int64{r.lists.Load(), r.gets.Load()}, "a listing and one look-up at each try")
		events := record.NewFakeRecorder(len(r.claims))
		reporter := newReporter(events)
		reporter.report(t.Context(), r.claims)
		assert.Len(t, events.Events, eventBurst)
		assert.Equal(t, map[string]int{stateLookupFailed: 100}, reporter.counts)
	})
}

func TestNewNodesAreLabelledWhileOnlyListingsFail(t *testing.T) {
	for name, fault := range map[string]func(context.Context) error{
		"refused": func(context.Context) error { return errors.New("one zone is down") },
		"hung":    func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		rehearse(t, func(r *rehearsal) {
			r.onList = fault
			r.run(time.Minute)
			r.put("a", cloud.Alive, nil, "a")
			c := r.join("a")
			r.run(2 * time.Second)
			assert.Equal(t, stateLabelled, c.verdict.state, name)
		})
	}
}

func TestNodesThatCannotBeLabelledLetThePassesRest(t *testing.T) {
	for _, fault := range []error{nil, errors.New("down")} {
		rehearse(t, func(r *rehearsal) {
			r.err = fault
			r.put("stopped", cloud.Stopped, nil, "stopped")
			r.join("stopped")
			r.join("bogus")
			unset, passes := r.join(""), 0
			for end := time.Now().Add(time.Hour); time.Now().Before(end); passes++ {
				r.run(time.Second)
				time.Sleep(time.Until(r.directory.nextRefresh(r.claims)))
			}
			assert.Less(t, passes, 50)
			assert.Equal(t, verdict{state: stateNoProviderID}, unset.verdict)
		})
	}
}

func TestAnUnreadableInventoryHasNoSingleAnswers(t *testing.T) {
	rehearse(t, func(r *rehearsal) {
		r.directory.provider, r.directory.local = inventory.New(filepath.Join(t.TempDir(), "missing")), true
		c := r.join("a")
		r.run(time.Minute)
		assert.Equal(t, leave, c.verdict.power)
	})
}

func TestAScaleUpOnGCEIsLabelledWithinAMinute(t *testing.T) {
	rehearse(t, func(r *rehearsal) {
		const groups = 20
		r.onList = func(context.Context) error { r.directory.calls.Add(1 + 2*groups); return nil }
		r.onGet = func() { r.directory.calls.Add(3) }
		for i := range 50 {
			name := fmt.Sprint("node-", i)
			r.put(name, cloud.Alive, nil, name)
			r.join(name)
			r.run(time.Second)
		}
		r.run(time.Minute)
		for _, c := range r.claims {
			require.Equal(t, stateLabelled, c.verdict.state)
		}
	}, "-node-labels-provider=gce", "-node-labels-cluster=c", "-node-labels-scope=project")
}

func TestAContestIsBackedOffAndDelaysNoOtherChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s streak
		contested, writes := change{"team": new("a")}, 0
		for range 3600 {
			if !s.holdsBack(contested) {
				s.extend(contested.String(), defaultPace)
				writes++
			}
			assert.False(t, s.holdsBack(change{"team": new("a"), trusted: nil}))
			time.Sleep(time.Second)
		}
		assert.InDelta(t, 22, writes, 2, "in an hour")
		time.Sleep(time.Hour)
		s.extend(contested.String(), defaultPace)
		assert.False(t, s.holdsBack(contested))
	})
}

func TestAKeyThatLeavesTheAllowListStays(t *testing.T) {
	current := labels.Merge(set{control: "", "example.com/old": "x"}, recordOf([]string{control, "example.com/old"}))
	assert.Equal(t, change{"example.com/old": nil, recordPrefix + "0": nil}, changeFor(current, verdict{power: grant}, allowList{"example.com/*"}))
}

func TestAddressesAreComparedWithinAFamily(t *testing.T) {
	var instance cloud.Instance
	instance.AddAddresses("2001:db8::1")
	for address, differ := range map[string]bool{"10.0.0.1": false, "2001:db8::1": false, "2001:db8::2": true, "host": false} {
		node := &corev1.Node{Status: corev1.NodeStatus{Addresses: []corev1.NodeAddress{{Address: address}}}}
		assert.Equal(t, differ, addressesDiffer(node, &instance), address)
	}
}

func TestTheRecordHoldsAnyNumberOfKeys(t *testing.T) {
	given := set{}
	for i := range 64 {
		given[fmt.Sprint("example.com/key-", i)] = "x"
		record := recordOf(slices.Collect(maps.Keys(given)))
		_, err := labels.ValidatedSelectorFromSet(record)
		require.NoError(t, err)
		require.Len(t, ownedKeys(labels.Merge(labels.Merge(given, record), set{"other": "x"})), len(given))
	}
}

func TestAllowList(t *testing.T) {
	for key, want := range map[string]bool{
		"team": true, "example.com/x": true, control: true, trusted: true, cloud.GroupLabel: true, corev1.LabelNodeExcludeBalancers: true,
		corev1.LabelHostname: false, corev1.LabelTopologyZone: false, "k8s.io/x": false, recordPrefix + "0": false,
	} {
		assert.Equal(t, want, allowList{defaultWord}.allows(key), key)
	}
	assert.False(t, allowList{"*"}.allows(recordPrefix+"0"))
	assert.False(t, allowList{"example.com/*"}.allows(control))
}

func TestBadFlagsAreRefused(t *testing.T) {
	const p = "-node-labels-"
	for want, args := range map[string][]string{
		"use one of":                 {p + "provider=metal"},
		"needs -node-labels-cluster": {p + "provider=aws"},
		"needs " + p + "provider":    {p + "cluster=c"},
		"give the project":           {p + "provider=gce", p + "cluster=c"},
		"no use for":                 {p + "provider=hetzner", p + "cluster=c", p + "scope=x"},
		"use letters":                {p + "provider=aws", p + "cluster=*"},
		"not a label key":            {p + "allow=a*b"},
		"10s or more":                {p + "resync=1s"},
	} {
		_, err := parse(args...)
		assert.ErrorContains(t, err, want)
	}
}
