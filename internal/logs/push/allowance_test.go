package push

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/logs/logstest"
)

func TestAnUntrustedInstanceKeepsItsBacklogOnDisk(t *testing.T) {
	t.Parallel()
	const tenants, lines, limit = 20, 500, 100_000
	store, r := logstest.NewReceiver(t), openRig(t, t.TempDir(), 0)
	r.limits.untrustedBytes = limit
	greedy := quick(store)
	greedy.BatchSize, greedy.BatchWait = maxBatchSize, time.Hour
	// The guard refuses loopback, so this store is down.
	require.NoError(t, r.Apply(Instance{ID: instanceID, Untrusted: true, Clients: []Client{greedy}, DrainTimeout: time.Millisecond}))
	for tenant := range tenants {
		s := r.stream(fmt.Sprint(tenant), fmt.Sprint(tenant))
		for n := 0; n < lines; n += 50 {
			r.write(s, numbered(n, n+50)...)
		}
	}
	require.NoError(t, r.Sync())
	d := r.destinations[instanceID][0]
	r.eventually(d.memory.usedUp)
	inMemory := 0
	for _, l := range d.allLanes() {
		for _, block := range l.queue.Unacked() {
			inMemory += len(block.Body)
		}
	}
	require.Less(t, inMemory, limit*3/2)

	// With a store that it may reach and the same limit, all arrives.
	r.filling.Lock()
	d.setClient(newClient(quick(store).withDefaults(), false, d.client.Load().metrics))
	r.filling.Unlock()
	r.settle()
	for tenant := range tenants {
		require.Equal(t, numbered(0, lines), linesOf(store, fmt.Sprint(tenant)))
	}
	require.Zero(t, d.memory.used.Load())
}
