package push

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/queue"
)

var (
	errInvalidTenant  = errors.New(delivery.LogTenantRule)
	errTooManyTenants = fmt.Errorf("a client has at most %d tenants at a time", delivery.MaxTenants)
)

// destination is a client of an instance through all its edits, with a lane for each tenant.
type destination struct {
	manager  *Manager
	instance string
	client   atomic.Pointer[client]
	ctx      context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup
	warnings delivery.Throttle
	memory   *allowance

	// The manager's filling lock guards the rest.
	name delivery.Name
	// lanes is keyed by the hash of the tenant, which is all that a restart knows at first. The main
	// lane, for lines that name none, has the empty key.
	lanes map[string]*lane
}

func (m *Manager) startDestination(instanceID string, name delivery.Name, c *client, memory int64) *destination {
	d := &destination{manager: m, instance: instanceID, name: name, memory: newAllowance(memory), lanes: map[string]*lane{}}
	d.ctx, d.stop = context.WithCancel(context.Background())
	d.client.Store(c)
	m.filling.Lock()
	defer m.filling.Unlock()
	for _, key := range append(name.Keys(m.store), "") {
		d.lane(key)
	}
	d.running.Go(d.retireIdleLanes)
	return d
}

// lane returns the lane with that key, new if there is none. It needs the filling lock, as does admit.
func (d *destination) lane(key string) *lane {
	if l := d.lanes[key]; l != nil {
		return l
	}
	l := &lane{
		destination: d, key: key, queue: d.manager.store.Queue(d.name.Queue(key)),
		splits: rate.NewLimiter(lineSplitRate, lineSplitBurst), setAside: map[uint64]struct{}{},
	}
	l.held = l.queue.Unacked()
	for _, block := range l.held {
		d.memory.charge(block)
	}
	l.named.Store(new(""))
	l.timer = time.AfterFunc(time.Hour, l.lockAndCut)
	l.timer.Stop()
	l.queue.OnLoss(func(lines int, reason queue.Reason) { l.drop(lines, string(reason)) })
	d.lanes[key] = l
	d.running.Go(l.run)
	return l
}

// admit returns a tenant's lane, or counts its lines as dropped.
func (d *destination) admit(tenant string, lines int) *lane {
	if tenant == "" {
		return d.lanes[""]
	}
	key := delivery.Hash(tenant)
	switch {
	case !delivery.ValidLogTenant(tenant):
		d.client.Load().metrics.dropped.WithLabelValues("", reasonInvalidTenant).Add(float64(lines))
		d.warn("Dropped lines whose tenant is invalid", errInvalidTenant)
		return nil
	case d.lanes[key] == nil && len(d.lanes) > d.manager.limits.tenants: // One of them is the main lane.
		d.client.Load().metrics.dropped.WithLabelValues("", reasonTooManyTenants).Add(float64(lines))
		d.warn("Dropped the lines of a new tenant", errTooManyTenants)
		return nil
	}
	l := d.lane(key)
	l.tenant = tenant
	l.named.Store(&tenant)
	return l
}

// retireIdleLanes deletes the queues that have had nothing to do for a while, but the main one.
func (d *destination) retireIdleLanes() {
	m := d.manager
	for {
		select {
		case <-d.ctx.Done():
			return
		case <-time.After(m.limits.idle):
		}
		m.filling.Lock()
		for key, l := range d.lanes {
			if key != "" && !l.used && l.draft == nil && l.queue.RemoveIfEmpty() {
				l.retired = true
				delete(d.lanes, key)
				if tenant := *l.named.Load(); !l.isSide() && tenant != "" && tenant != l.client().TenantID {
					l.client().metrics.forget(tenant)
				}
			}
			l.used = false
		}
		m.filling.Unlock()
	}
}

func (d *destination) allLanes() []*lane {
	d.manager.filling.Lock()
	defer d.manager.filling.Unlock()
	return slices.Collect(maps.Values(d.lanes))
}

// setClient needs the filling lock. It ends every wait that the old client set.
func (d *destination) setClient(c *client) {
	old := d.client.Swap(c)
	for _, l := range d.lanes {
		l.cut()
	}
	old.Close()
}

// Rename implements delivery.Sender.
func (d *destination) Rename(name delivery.Name) error {
	d.manager.filling.Lock()
	defer d.manager.filling.Unlock()
	err := d.name.MoveQueues(d.manager.store, name)
	if err == nil {
		d.name = name
	}
	return err
}

// Drain implements delivery.Sender. A store that has come back is not left waiting for a long backoff.
func (d *destination) Drain(ctx context.Context) error {
	d.manager.roster.Lock() // This waits out the edit that began the drain, and any that calls it off.
	if ctx.Err() == nil {
		old := d.client.Load()
		c := newClient(old.Client, old.untrusted, old.metrics)
		c.draining, c.MaxBackoff = true, min(c.MaxBackoff, time.Second)
		d.manager.filling.Lock()
		d.setClient(c)
		d.manager.filling.Unlock()
	}
	d.manager.roster.Unlock()
	for _, l := range d.allLanes() {
		if err := l.queue.WaitEmpty(ctx); err != nil && !errors.Is(err, queue.ErrClosed) {
			return err
		}
	}
	return nil
}

// Stop implements delivery.Sender.
func (d *destination) Stop() {
	c := d.client.Load()
	d.stop()
	c.Close()
	d.running.Wait()
	for _, l := range d.allLanes() {
		l.lockAndCut()
		l.queue.OnLoss(nil)
	}
	if left := d.status().PendingLines; left > 0 {
		d.manager.logger.Warn("Stopped before the queue was empty; the rest stays on disk", "instance", d.instance, "url", delivery.DisplayURL(c.URL), "lines", left)
	}
	d.manager.metrics.release(c.metrics)
}

func (d *destination) warn(message string, err error) {
	if d.warnings.Allow() {
		d.manager.logger.Warn(message, "instance", d.instance, "url", delivery.DisplayURL(d.client.Load().URL), "err", err)
	}
}
