package remote

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/prometheus/prompb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

func (r *rig) routed(header string) *rig {
	r.instance.Tenants = []TenantRouting{{Label: "team", Header: header}}
	return r
}

// teams is a scrape with a series for each value of the label team. An empty value leaves the label out.
func teams(t *testing.T, at int64, values ...string) wire.Part {
	var series []prompb.TimeSeries
	for i, team := range values {
		pairs := []string{"__name__", fmt.Sprint("m", i), "z", "last"}
		if team != "" {
			pairs = append(pairs, "team", team)
		}
		series = append(series, floatSeries(at, 1, pairs...))
	}
	return partOf(t, at, series...)
}

// ownTenant accepts a request, and checks that the header names the team of each series.
func ownTenant(t *testing.T, header, fallback string) metricstest.Judge {
	return func(_ http.ResponseWriter, r *http.Request, write *prompb.WriteRequest) bool {
		for _, s := range metricstest.Samples(t, write) {
			want := s.Labels.Get("team")
			if want == "" {
				want = fallback
			}
			assert.Equal(t, strings.Fields(want), append([]string{}, r.Header.Values(header)...))
		}
		return true
	}
}

func TestEachSeriesGoesToItsTenant(t *testing.T) {
	for _, c := range []struct{ header, sent, fields, fallback string }{
		{"", "X-Scope-OrgID", "headers: {x-scope-orgid: rest}", "rest"},
		{"THANOS-TENANT", "Thanos-Tenant", "name: n1", ""},
	} {
		receiver := metricstest.NewReceiver(t, ownTenant(t, c.sent, c.fallback))
		d := newRig(t, t.TempDir()).routed(c.header).apply(to(receiver, c.fields))
		for at := range int64(5) {
			d.Append(teams(t, at+1, "a", "a", "", "b", "a", "A", "!-_.*'()", strings.Repeat("x", 150), ""))
		}
		awaitEmpty(t, d)
		require.Len(t, receiver.Samples(), 45)
		requireInOrder(t, receiver.Samples())
	}
}

func TestUnsafeAndExcessTenantsAreDroppedAndCounted(t *testing.T) {
	receiver := metricstest.NewReceiver(t, ownTenant(t, defaultTenantHeader, ""))
	r := newRig(t, t.TempDir()).routed("")
	r.limits.tenants = 2
	d := r.apply(to(receiver))
	unsafe := []string{"a|b", "a\r\nX-Admin: 1", "a\n", "a\x00", "../a", ".", "..", "__mimir_cluster", "a b", "é", "a:b", strings.Repeat("x", 151)}
	d.Append(teams(t, 1, append(unsafe, "a", "b", "c", "a", "")...))
	awaitEmpty(t, d)
	require.Len(t, receiver.Samples(), 4)
	require.Equal(t, float64(len(unsafe)), r.dropped(d, 0, reasonInvalidTenant))
	require.Equal(t, 1.0, r.dropped(d, 0, reasonTooManyTenants))
	require.Len(t, r.store.Names(), 3)
}

func TestAHeaderWithAnotherUseIsRefused(t *testing.T) {
	receiver := metricstest.NewReceiver(t, nil)
	for _, header := range []string{"Authorization", "host", "Content-Type", "X: y", "X\n"} {
		_, err := newRig(t, t.TempDir()).routed(header).try(to(receiver))
		require.ErrorContains(t, err, "tenant header")
	}
	require.ErrorContains(t, TenantRouting{Header: "X"}.Validate(), "needs a tenant label")
}

func TestALimitedTenantDelaysNoOther(t *testing.T) {
	receiver := metricstest.NewReceiver(t, func(w http.ResponseWriter, r *http.Request, _ *prompb.WriteRequest) bool {
		if r.Header.Get(defaultTenantHeader) != "limited" {
			return true
		}
		w.Header().Set("Retry-After", "300")
		return metricstest.Status(http.StatusTooManyRequests)(w, nil, nil)
	})
	r := newRig(t, t.TempDir()).routed("")
	d := r.apply(to(receiver, "queue_config: {max_shards: 1, max_samples_per_send: 1}"))
	d.Append(teams(t, 1, "limited"))
	awaitError(t, d, "tenant limited: server returned HTTP status 429")
	for at := range int64(20) {
		d.Append(teams(t, at+2, "limited", "free"))
	}
	metricstest.WaitFor(t, "only the limited tenant waits", func() bool { return d.progress().pending == 21 })
	require.Len(t, receiver.Samples("free"), 20)
	require.Zero(t, r.gathered()[prefix+"queue_highest_sent_timestamp_seconds"], "the others do not hide its lag")
}

func TestATenantsBacklogOutlivesRestartsAndEdits(t *testing.T) {
	for _, restart := range []bool{false, true} {
		for _, stillRouted := range []bool{false, true} {
			down := metricstest.NewReceiver(t, metricstest.Status(http.StatusServiceUnavailable))
			r := newRig(t, t.TempDir()).routed("Tenant")
			d := r.apply(to(down))
			d.Append(teams(t, 1, "a", "b", ""))
			awaitError(t, d, "2 more tenants")
			if restart {
				r = r.restart()
			}
			header := "Tenant"
			if r.instance.Tenants = nil; stillRouted {
				header = "Mended"
				r.routed(header)
			}
			up := metricstest.NewReceiver(t, ownTenant(t, header, ""))
			r.apply(to(up))
			up.Await(t, 3)
		}
	}
}

func TestAnIdleTenantLeavesNothingBehind(t *testing.T) {
	receiver := metricstest.NewReceiver(t, metricstest.Status(http.StatusServiceUnavailable))
	r := newRig(t, t.TempDir()).routed("")
	r.limits.idle, r.limits.tenants = time.Millisecond, 1
	d := r.apply(to(receiver))
	d.Append(teams(t, 1, "a"))
	awaitRequests(t, receiver, 3)
	require.Equal(t, 1, d.progress().tenants, "a backlog is not idleness")

	receiver.SetJudge(ownTenant(t, defaultTenantHeader, ""))
	for i, next := range []string{"b", "a"} {
		metricstest.WaitFor(t, "the tenant is gone", func() bool { return d.progress().tenants == 0 })
		left, err := os.ReadDir(r.dir)
		require.NoError(t, err)
		require.Len(t, left, 1)
		d.Append(teams(t, 2, next))
		receiver.Await(t, i+2)
	}
}

func TestATenantGetsOnlyItsOwnMetadata(t *testing.T) {
	var got sync.Map
	receiver := metricstest.NewReceiver(t, func(_ http.ResponseWriter, r *http.Request, write *prompb.WriteRequest) bool {
		for _, m := range write.Metadata {
			got.Store(r.Header.Get(defaultTenantHeader)+" "+m.MetricFamilyName, true)
		}
		return true
	})
	r := newRig(t, t.TempDir()).routed("")
	r.metadata = func(string) []prompb.MetricMetadata {
		return []prompb.MetricMetadata{{MetricFamilyName: "m0"}, {MetricFamilyName: "m1"}, {MetricFamilyName: "m2"}, {MetricFamilyName: "unsent"}}
	}
	r.apply(to(receiver, "metadata_config: {send: true, send_interval: 10ms}")).Append(teams(t, 1, "a", "b", ""))
	metricstest.WaitFor(t, "metadata arrives", func() bool { return len(receiver.Metadata()) >= 3 })
	var pairs []string
	for pair := range got.Range {
		pairs = append(pairs, pair.(string))
	}
	require.Equal(t, []string{" m2", "a m0", "b m1"}, slices.Sorted(slices.Values(pairs)))
}

func TestBusyTenantsShareTheLanes(t *testing.T) {
	receiver := metricstest.NewReceiver(t, nil)
	d := newRig(t, t.TempDir()).routed("").apply(to(receiver, "queue_config: {max_shards: 20}"))
	d.Append(teams(t, 1, "a", "b"))
	awaitEmpty(t, d)
	a, b := d.byTenant["a"], d.byTenant["b"]
	lanes := func() (count int) {
		for a.hasLane(count) {
			count++
		}
		return count
	}
	require.Equal(t, 20, lanes())
	b.flying.Add(10)
	require.Equal(t, 10, lanes())
	b.accepting.Store(false)
	require.Equal(t, 20, lanes(), "a tenant that fails takes none from the others")
}
