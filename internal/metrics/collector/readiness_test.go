package collector

import (
	"net/http"
	"testing"
	"time"

	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/prometheus/prometheus/prompb"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
	"gleaner.dev/gleaner/internal/metrics/remote"
)

func static(groups ...*targetgroup.Group) discovery.Configs {
	return discovery.Configs{discovery.StaticConfig(groups)}
}

func newPatientRig(t *testing.T, limits patience) *rig {
	return newLoggingRig(t, metricstest.Logger, func(c *Collector) { c.patience = limits })
}

// awaitChecks waits until the collector has judged its state so many more times.
func (r *rig) awaitChecks(count int) {
	for range count {
		last := r.notReady.Load()
		metricstest.WaitFor(r.t, "it checks again", func() bool { return r.notReady.Load() != last })
	}
}

// requireStays waits for a cause, and checks that it lasts.
func (r *rig) requireStays(cause string) {
	r.t.Helper()
	metricstest.WaitFor(r.t, "the cause is "+cause, func() bool { return r.NotReady() == cause })
	r.awaitChecks(4)
	require.Equal(r.t, cause, r.NotReady())
}

func TestReadyMeansScrapedAndDelivered(t *testing.T) {
	t.Parallel()
	answer := make(chan struct{})
	address := metricstest.Exporter(t, func(_ http.ResponseWriter, request *http.Request) {
		select {
		case <-answer:
		case <-request.Context().Done():
		}
	})
	r, f := newPatientRig(t, patience{stuck: time.Hour, catchingUp: time.Hour}), newFeed()
	r.receiver.SetJudge(metricstest.Status(http.StatusServiceUnavailable))
	require.Equal(t, causeNoConfig, r.NotReady())
	r.apply(f.into(r.job("j", seldom)))
	r.requireStays(causeDiscovering)
	f.send(pods("a", address, "a"))
	r.requireStays(causeScraping)
	close(answer)
	r.requireStays(causeDelivering)
	r.receiver.SetJudge(nil)
	metricstest.WaitFor(t, "it is ready", r.Ready)
	require.NotEmpty(t, r.receiver.Samples())

	r.apply(f.into(r.job("j", seldom)), newFeed().into(r.job("silent", seldom)))
	r.requireStays("")
}

func TestNeitherAnOutageNorASilentDiscovererBlocksARollout(t *testing.T) {
	t.Parallel()
	r := newPatientRig(t, patience{stuck: time.Second, catchingUp: time.Hour})
	r.receiver.SetJudge(metricstest.Status(http.StatusServiceUnavailable))
	r.apply(newFeed().into(r.job("silent", seldom)), r.job("j", often, metricstest.Exporter(t, metricstest.Text("m 1\n"))))
	metricstest.WaitFor(t, "it is ready", r.Ready)
	r.receiver.SetJudge(nil)
}

func TestATenantsDeadDiscoveryServerIsWaitedForOnlyBriefly(t *testing.T) {
	t.Parallel()
	r := newPatientRig(t, patience{stuck: time.Hour, tenants: time.Second})
	job := r.job("j", "http_sd_configs: [{url: 'http://"+metricstest.Exporter(t, http.NotFound)+"'}]")
	job.Untrusted = true
	r.apply(job)
	metricstest.WaitFor(t, "it is ready", r.Ready)
}

func TestABacklogThatIsBeingSentIsWaitedFor(t *testing.T) {
	t.Parallel()
	r, accept := newPatientRig(t, patience{stuck: time.Second, catchingUp: time.Hour}), make(chan struct{})
	r.receiver.SetJudge(func(_ http.ResponseWriter, request *http.Request, _ *prompb.WriteRequest) bool {
		select {
		case <-accept:
		case <-request.Context().Done():
		}
		return true
	})
	r.apply(r.job("j", often, metricstest.Exporter(t, metricstest.Text("m 1\n"))))
	r.requireStays(causeDelivering)
	r.awaitChecks(4) // That is past the patience for what is stuck.
	require.False(t, r.Ready())
	close(accept)
	metricstest.WaitFor(t, "it is ready", r.Ready)
}

func TestAnOutageHoldsUpAProposedHandOver(t *testing.T) {
	t.Parallel()
	r := newPatientRig(t, patience{stuck: time.Hour, catchingUp: time.Nanosecond})
	desired := r.config(r.job("j", often, metricstest.Exporter(t, metricstest.Text("m 1\n"))))
	require.NoError(t, r.Apply(desired))
	metricstest.WaitFor(t, "it is ready", r.Ready)
	r.receiver.SetJudge(metricstest.Status(http.StatusServiceUnavailable))
	r.requireStays("")

	desired.NextShards = 2
	require.NoError(t, r.Apply(desired))
	r.requireStays(causeBacklog)

	// A tenant's destination, which here cannot be dialled, gets only so long.
	desired.Instances[0].Untrusted, desired.Instances[0].Revision, desired.Instances[0].FlushDeadline = true, "tenant's", time.Millisecond
	require.NoError(t, r.Apply(desired))
	r.requireStays("")
}

func TestAThrottledTenantHoldsUpAHandOverOnlySoLong(t *testing.T) {
	t.Parallel()
	r := newPatientRig(t, patience{stuck: time.Hour, catchingUp: time.Nanosecond})
	desired := r.config(r.job("j", often, metricstest.Exporter(t, metricstest.Text(`m{team="red"} 1`+"\n"))))
	desired.Instances[0].Tenants, desired.Instances[0].FlushDeadline = []remote.TenantRouting{{Label: "team"}}, time.Millisecond
	require.NoError(t, r.Apply(desired))
	metricstest.WaitFor(t, "it is ready", r.Ready)
	desired.NextShards = 2
	require.NoError(t, r.Apply(desired))

	for _, step := range []struct {
		code  int
		cause string
	}{{http.StatusServiceUnavailable, causeBacklog}, {http.StatusTooManyRequests, ""}} {
		r.receiver.SetJudge(func(w http.ResponseWriter, request *http.Request, body *prompb.WriteRequest) bool {
			return request.Header.Get("X-Scope-OrgID") != "red" || metricstest.Status(step.code)(w, request, body)
		})
		r.requireStays(step.cause)
	}
}

func TestATenantsDeadStoreKeepsNoRemovedShard(t *testing.T) {
	t.Parallel()
	r := newPatientRig(t, patience{stuck: time.Hour, catchingUp: time.Second})
	job := r.job("j", often, metricstest.Exporter(t, metricstest.Text("m 1\n")))
	job.Unsharded = true
	desired := r.config(job)
	desired.Shard, desired.Shards = 1, 2
	desired.Instances[0].Untrusted, desired.Instances[0].FlushDeadline = true, time.Millisecond // Its store is on loopback.
	require.NoError(t, r.Apply(desired))
	metricstest.WaitFor(t, "there is a backlog", func() bool { return len(r.remote.Backlogs()) > 0 })

	desired.Shards, desired.Receipt = 1, "done"
	require.NoError(t, r.Apply(desired))
	metricstest.WaitFor(t, "it has given up", func() bool { return len(r.Drained()) > 0 })
	require.NotEmpty(t, r.remote.Backlogs())
}
