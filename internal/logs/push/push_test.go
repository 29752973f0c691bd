package push

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/common/config"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/logs/logstest"
	"gleaner.dev/gleaner/internal/pipeline"
)

func TestWhatTheStoreGets(t *testing.T) {
	r, store := start(t)
	c := quick(store)
	c.TenantID, c.ExternalLabels = "own", map[string]string{"cluster": "eu", "app": "beaten", "k8s.zone": "a", "empty": ""}
	c.HTTP.BasicAuth = &config.BasicAuth{Username: "user", Password: "password"}
	r.apply(c)
	s, w := r.stream("a\"}, b=\"\n\xff\ufffd", ""), r.NewWriter()
	times := []int64{1_700_000_000_123_456_789, 0, -1, math.MaxInt64, math.MinInt64}
	for _, at := range times {
		w.Append(s, at, []byte("\xff\x00line\n"), []pipeline.Label{{Name: "trace", Value: "1"}, {Name: "__", Value: "fails Loki"}})
	}
	w.Append(s, 1, nil, nil)
	require.Nil(t, w.Flush())
	got := store.Wait(len(times) + 1)
	for i, at := range times {
		require.Equal(t, logstest.Entry{
			Tenant: "own", Stream: `{app="a\"}, b=\"\n\xff\ufffd", cluster="eu", k8s_zone="a"}`, Labels: got[0].Labels,
			Time: time.Unix(0, at).UTC(), Line: "\xff\x00line\n", Metadata: map[string]string{"trace": "1"},
		}, got[i])
	}
	require.Empty(t, got[len(times)].Line)
	header := store.Pushes()[0].Header
	require.Equal(t, "Basic dXNlcjpwYXNzd29yZA==", header.Get("Authorization"))
	require.Equal(t, "application/x-protobuf", header.Get("Content-Type"))
	r.settle()
	require.Equal(t, len(got), r.total("promtail_sent_entries_total", store.URL.Host))
}

func TestSyncDoesNotShortenBatches(t *testing.T) {
	t.Parallel()
	// Without an earlier client, as a change of client does end a batch.
	r, store := openRig(t, t.TempDir(), 0), logstest.NewReceiver(t)
	c := quick(store)
	c.BatchWait, c.BatchSize = time.Hour, 20_000
	require.NoError(t, r.Apply(Instance{ID: instanceID, Clients: []Client{c}, DrainTimeout: logstest.Patience}))
	s := r.stream("a", "")
	for n := 0; n < 500; n += 10 {
		r.write(s, numbered(n, n+10)...)
		require.NoError(t, r.Sync())
	}
	store.Wait(300)
	r.write(s, numbered(500, 505)...)
	r.stop()
	require.Equal(t, numbered(0, 505), linesOf(store, "a"), "Close does not wait for batchWait")
	pushes := store.Pushes()
	require.Len(t, pushes, 4)
	for _, push := range pushes[:3] {
		require.InDelta(t, 19_000, push.Size, 1000)
	}
}

func TestOrderAndSizeThroughFailuresAndReloads(t *testing.T) {
	r, store := start(t)
	luck := rand.New(rand.NewPCG(1, 2))
	store.Answer(func(logstest.Push) logstest.Answer {
		return logstest.Answer{Status: []int{0, 0, 0, 429, 500, 503, 401, 404}[luck.IntN(8)]}
	})
	const lines = 2000
	all := numbered(0, lines)
	var writers sync.WaitGroup
	for i := range 3 {
		writers.Go(func() {
			w := r.NewWriter()
			streams := []*Stream{r.stream(fmt.Sprint(i, "a"), ""), r.stream(fmt.Sprint(i, "b"), ""), r.stream(fmt.Sprint(i, "c"), "red")}
			for n, line := range all {
				for _, s := range streams {
					w.Append(s, int64(n), []byte(line), nil)
				}
				if n%37 == 0 {
					w.Flush()
				}
			}
			w.Flush()
		})
	}
	for i := range 10 {
		c := quick(store)
		c.BatchSize, c.ExternalLabels = 10_000<<(i%5), map[string]string{"edit": strconv.Itoa(i)}
		r.apply(c)
		require.NoError(t, r.Sync())
	}
	writers.Wait()
	r.settle()
	for i := range 3 {
		for _, suffix := range []string{"a", "b", "c"} {
			require.Equal(t, all, linesOf(store, fmt.Sprint(i, suffix)))
		}
	}
	require.Zero(t, r.dropped(""))
}

func TestATinyBatchSizeHolds(t *testing.T) {
	r, store := start(t)
	c := quick(store)
	c.BatchSize = 1
	r.apply(c)
	r.write(r.stream("a", ""), numbered(0, 9)...)
	r.settle()
	require.Equal(t, numbered(0, 9), linesOf(store, "a"))
	require.Len(t, store.Pushes(), 9)
}

func TestAThrottledTenantDelaysNoOther(t *testing.T) {
	r, store := start(t)
	store.Answer(func(push logstest.Push) (answer logstest.Answer) {
		if push.Tenant == "red" {
			answer.Status, answer.Header = http.StatusTooManyRequests, http.Header{"Retry-After": {"600"}}
		}
		return answer
	})
	r.write(r.stream("red", "red"), "1")
	r.waitFailing()
	require.Contains(t, r.status().LastError, "tenant red: server returned HTTP status 429")
	r.apply(quick(store))
	r.write(r.stream("blue", "blue"), "2")
	require.Equal(t, "blue", store.Wait(1)[0].Tenant)
	require.Len(t, store.Pushes(), 2, "Retry-After holds, even through a reload that changes nothing")
	require.Equal(t, 1, r.total("promtail_batch_retries_total", "red"))

	store.Answer(nil)
	c := quick(store)
	c.Timeout++
	r.apply(c)
	require.Equal(t, "red", store.Wait(2)[1].Tenant)
}

func TestSyncedLinesSurviveACrash(t *testing.T) {
	r, store := start(t)
	store.Fail(http.StatusServiceUnavailable)
	c := quick(store)
	c.BatchWait = time.Hour
	r.apply(c)
	r.write(r.stream("a", ""), numbered(0, 10)...)
	r.write(r.stream("b", "red"), numbered(0, 10)...)
	require.NoError(t, r.Sync())
	left := t.TempDir()
	require.NoError(t, os.CopyFS(left, os.DirFS(r.dir)))
	r.stop()

	moved := logstest.NewReceiver(t)
	r = openRig(t, left, 0)
	r.apply(quick(moved))
	r.settle()
	require.Equal(t, numbered(0, 10), linesOf(moved, "a"))
	require.Equal(t, numbered(0, 10), linesOf(moved, "b"))
	for _, e := range moved.Entries() {
		require.Equal(t, map[string]string{"a": "", "b": "red"}[e.Labels["app"]], e.Tenant)
	}

	r.stop()
	r = openRig(t, left, 0)
	r.apply(quick(moved))
	r.settle()
	require.Len(t, moved.Entries(), 20, "a clean restart repeats nothing")
}

func TestABacklogFollowsItsClient(t *testing.T) {
	for name, edit := range map[string]func(c *Client, other *url.URL){
		"password": func(c *Client, _ *url.URL) { c.HTTP.BasicAuth = &config.BasicAuth{Password: "new"} },
		"user":     func(c *Client, _ *url.URL) { c.HTTP.BasicAuth = &config.BasicAuth{Username: "new"} },
		"tenant":   func(c *Client, _ *url.URL) { c.TenantID = "new" },
		"url":      func(c *Client, other *url.URL) { c.URL = other },
	} {
		t.Run(name, func(t *testing.T) {
			r, store := start(t)
			other := logstest.NewReceiver(t)
			store.Answer(func(push logstest.Push) (answer logstest.Answer) {
				if push.Tenant == "" && push.Header.Get("Authorization") == "" {
					answer.Status = http.StatusUnauthorized
				}
				return answer
			})
			s := r.stream("a", "")
			r.write(s, "1")
			r.waitFailing()
			c := quick(store)
			edit(&c, other.URL)
			r.apply(c)
			r.write(s, "2")
			r.settle()
			require.Equal(t, []string{"1", "2"}, append(linesOf(store, "a"), linesOf(other, "a")...))
		})
	}
}

func TestABacklogWaitsForItsOwnInstance(t *testing.T) {
	r, store := start(t)
	store.Fail(http.StatusBadGateway)
	s := r.stream("a", "")
	r.write(s, "mine")
	r.waitFailing()
	r.Remove(instanceID)
	require.True(t, s.Full())
	r.eventually(func() bool { return r.total("gleaner_logs_queues", "") == 0 })
	store.Answer(nil)

	require.NoError(t, r.Apply(Instance{ID: "other", Clients: []Client{quick(store)}}))
	r.write(r.Stream("other", nil, ""), "theirs")
	require.Equal(t, []string{"theirs"}, logstest.Lines(store.Wait(1)))
	require.Equal(t, s, r.write(s, "lost"))
	require.Equal(t, 1, r.dropped(reasonNoClient))

	r.apply(quick(store))
	r.settle()
	require.Equal(t, []string{"mine"}, linesOf(store, "a"))
}

func TestCloseCutsABackoffShort(t *testing.T) {
	r, store := start(t)
	c := quick(store)
	c.MinBackoff = time.Hour
	require.NoError(t, r.Apply(Instance{ID: instanceID, Clients: []Client{c}, DrainTimeout: logstest.Patience}))
	store.Fail(http.StatusServiceUnavailable)
	r.write(r.stream("a", ""), "1")
	r.waitFailing()
	store.Answer(nil)
	r.stop()
	require.Equal(t, []string{"1"}, linesOf(store, "a"))
}

func TestClientsThatDifferOnlyInTheirTokensBothGetEachLine(t *testing.T) {
	r, store := start(t)
	one, two := quick(store), quick(store)
	one.HTTP.BearerToken, two.HTTP.BearerToken = "one", "two"
	r.apply(one, two)
	r.write(r.stream("a", ""), "1")
	store.Wait(2)
	pushes := store.Pushes()
	require.ElementsMatch(t, []string{"Bearer one", "Bearer two"}, []string{pushes[0].Header.Get("Authorization"), pushes[1].Header.Get("Authorization")})
}

func TestBadClientsFailAlone(t *testing.T) {
	r, store := start(t)
	late := quick(store)
	late.TenantID, late.HTTP.TLSConfig.CAFile = "late", r.dir+"/absent"
	err := r.Apply(Instance{ID: instanceID, DrainTimeout: time.Millisecond, Clients: []Client{
		{}, {URL: &url.URL{Scheme: "ftp", Host: "h", User: url.UserPassword("u", "hunter2")}},
		quick(store), late,
	}})
	for _, want := range []string{"url must start", "absent"} {
		require.ErrorContains(t, err, want)
	}
	require.NotContains(t, fmt.Sprint(err, r.Status(instanceID)), "hunter2")
	require.Len(t, r.Status(instanceID), 4)
	r.write(r.stream("a", ""), "1")
	store.Wait(1)
}

func TestAnUntrustedClientCannotReachLoopback(t *testing.T) {
	r, store := start(t)
	require.NoError(t, r.Apply(Instance{ID: instanceID, Untrusted: true, Clients: []Client{quick(store)}, DrainTimeout: time.Millisecond}))
	r.write(r.stream("a", ""), "1")
	r.waitFailing()
	require.Contains(t, r.status().LastError, "trusted namespace")
	r.stop()
	require.Empty(t, store.Pushes())
}

func TestTenantsAreBounded(t *testing.T) {
	t.Parallel()
	store, r := logstest.NewReceiver(t), openRig(t, t.TempDir(), 0)
	r.limits.tenants, r.limits.idle = 2, 10*time.Millisecond
	r.apply(quick(store))
	store.Fail(http.StatusServiceUnavailable)
	first := r.stream("a", "1:2")
	r.write(first, "kept")
	for _, tenant := range []string{"a|b", "..", "a\nb", strings.Repeat("a", 151), "two", "three"} {
		r.write(r.stream("a", tenant), "line")
	}
	require.Equal(t, 4, r.dropped(reasonInvalidTenant))
	require.Equal(t, 1, r.dropped(reasonTooManyTenants))

	store.Answer(nil)
	r.eventually(func() bool { return r.status().Queues == 1 })
	require.Zero(t, r.total("promtail_batch_retries_total", "two"))
	r.write(first, "back")
	require.Equal(t, "back", store.Wait(3)[2].Line)
}

// fillUp writes as a tailer would, until it has to pause.
func (r *rig) fillUp(s *Stream) (written int) {
	for full := false; !full; written += 20 {
		full = r.write(s, numbered(written, written+20)...) != nil
		require.NoError(r, r.Sync())
		require.Less(r, written, 100_000)
	}
	return written
}

func TestBackPressureComesBeforeTheCap(t *testing.T) {
	t.Parallel()
	store, r := logstest.NewReceiver(t), openRig(t, t.TempDir(), 200_000)
	r.apply(quick(store))
	store.Answer(func(push logstest.Push) logstest.Answer {
		return logstest.Answer{Status: map[string]int{"red": 429, "blue": 429}[push.Tenant]}
	})
	red, blue, green := r.stream("red", "red"), r.stream("blue", "blue"), r.stream("green", "green")
	for i, s := range []*Stream{red, blue} {
		r.write(s, "first")
		r.eventually(func() bool { return r.total("promtail_batch_retries_total", []string{"red", "blue"}[i]) > 0 })
	}
	reds, blues := r.fillUp(red), r.fillUp(blue)
	require.Greater(t, reds, 1000)
	require.Positive(t, r.total("gleaner_logs_full_queues", ""))
	for n := 0; n < 2000; n += 20 {
		require.Nil(t, r.write(green, numbered(n, n+20)...), "a tenant whose store keeps up is not paused")
		r.eventually(func() bool { return r.total("promtail_sent_entries_total", "") == n+20 })
	}
	require.True(t, red.Full())
	store.Answer(nil)
	r.settle()
	require.False(t, red.Full())
	require.Equal(t, numbered(0, reds), linesOf(store, "red")[1:])
	require.Equal(t, numbered(0, blues), linesOf(store, "blue")[1:])
	require.Zero(t, r.dropped(""))
}

func TestAStoreThatHasYetToAnswerCostsNoLines(t *testing.T) {
	t.Parallel()
	store, r := logstest.NewReceiver(t), openRig(t, t.TempDir(), 200_000)
	r.apply(quick(store))
	stalled := make(chan struct{})
	answer := sync.OnceFunc(func() { close(stalled) })
	defer answer()
	store.Answer(func(logstest.Push) logstest.Answer {
		<-stalled
		return logstest.Answer{}
	})
	written := map[string]int{}
	for _, tenant := range []string{"red", "blue", "green"} {
		written[tenant] = r.fillUp(r.stream(tenant, tenant))
	}
	require.Zero(t, r.dropped(""))
	answer()
	r.settle()
	for tenant, lines := range written {
		require.Equal(t, numbered(0, lines), linesOf(store, tenant))
	}
}

func TestADeadClientIsLeftBehind(t *testing.T) {
	t.Parallel()
	well, dead, r := logstest.NewReceiver(t), logstest.NewReceiver(t), openRig(t, t.TempDir(), 200_000)
	r.limits.patience = 0
	r.apply(quick(dead), quick(well))
	dead.Fail(http.StatusServiceUnavailable)
	s := r.stream("a", "")
	const lines = 4000
	for n := 0; n < lines; n += 50 {
		require.Nil(t, r.write(s, numbered(n, n+50)...))
		well.Wait(n + 50)
		r.waitFailing()
	}
	well.Fail(http.StatusServiceUnavailable)
	more := r.fillUp(r.stream("b", ""))
	well.Answer(nil)
	dead.Answer(nil)
	r.settle()
	require.Len(t, well.Entries(), lines+more)
	lost := r.dropped(dead.URL.Host)
	require.Positive(t, lost)
	require.Equal(t, lost, r.dropped("disk_cap"))
	require.Len(t, dead.Entries(), lines+more-lost)
	require.True(t, slices.IsSorted(linesOf(dead, "a")))
}

func TestAClientThatSleepsThroughARecoveryLosesNothing(t *testing.T) {
	t.Parallel()
	early, late, r := logstest.NewReceiver(t), logstest.NewReceiver(t), openRig(t, t.TempDir(), 200_000)
	r.limits.patience = 0
	sleepy := quick(late)
	sleepy.MinBackoff, sleepy.MaxBackoff, sleepy.BatchSize = time.Hour, time.Hour, 10_000
	early.Fail(http.StatusServiceUnavailable)
	late.Fail(http.StatusServiceUnavailable)
	r.apply(sleepy, quick(early))
	s := r.stream("a", "")
	r.write(s, "first")
	r.eventually(func() bool { return r.status().LastError != "" && r.Status(instanceID)[1].LastError != "" })
	written := 1 + r.fillUp(s)
	late.Answer(nil)
	early.Answer(nil)
	early.Wait(written)
	for n := 0; n < 3000; n += 50 {
		r.eventually(func() bool { return !s.Full() })
		r.write(s, numbered(n, n+50)...)
		early.Wait(written + n + 50)
		require.Zero(t, r.dropped(""))
	}
	require.Len(t, late.Wait(written+3000), written+3000)
}

func TestAppendDoesNotAllocate(t *testing.T) {
	store, r := logstest.NewReceiver(t), openRig(t, t.TempDir(), 0)
	r.apply(quick(store))
	w, s, line := r.NewWriter(), r.stream("a", ""), []byte("line")
	require.Zero(t, testing.AllocsPerRun(1000, func() { w.Append(s, 1, line, []pipeline.Label{{Name: "a", Value: "b"}}) }))
}
