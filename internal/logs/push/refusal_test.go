package push

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/prometheus/common/config"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/logs/logstest"
	"gleaner.dev/gleaner/internal/pipeline"
)

func TestLokisPartialRefusalsAreCountedAndNotResent(t *testing.T) {
	r, store := start(t)
	store.Answer((&logstest.Limits{MaxLineSize: 200, MaxAge: 24 * time.Hour, MaxLabels: 1, Window: time.Hour}).Answer)
	w, s, now := r.NewWriter(), r.stream("a", ""), time.Now()
	wide := r.Stream(instanceID, []pipeline.Label{{Name: "a", Value: "é"}, {Name: "b", Value: "2"}}, "")
	for range 3 {
		w.Append(s, now.UnixNano(), []byte("good"), nil)
		w.Append(s, now.UnixNano(), make([]byte, 201), nil)
		w.Append(s, 0, []byte("too old"), nil)
		w.Append(wide, now.UnixNano(), []byte("too many labels"), nil)
	}
	w.Flush()
	r.settle()
	require.Equal(t, 3, r.dropped(reasonLineTooLong))
	require.Equal(t, 6, r.dropped(reasonRefused))

	w.Append(s, now.Add(-2*time.Hour).UnixNano(), []byte("too far behind"), nil)
	w.Append(s, now.Add(-time.Minute).UnixNano(), []byte("good"), nil)
	w.Flush()
	r.settle()
	require.Equal(t, 7, r.dropped(reasonRefused))
	require.Equal(t, slices.Repeat([]string{"good"}, 4), logstest.Lines(store.Entries()))
	require.Equal(t, 4, r.total("promtail_sent_entries_total", ""))
	require.Len(t, store.Pushes(), 2)
	require.Contains(t, r.status().LastRefusal, "too far behind")
}

func TestARequestThatIsTooLargeIsDivided(t *testing.T) {
	for name, answer := range map[string]func(logstest.Push) logstest.Answer{
		"burst": (&logstest.Limits{Burst: 30_000}).Answer,
		"gRPC":  (&logstest.Limits{MaxMessageSize: 30_000}).Answer,
		"413":   refuseOver(30_000, http.StatusRequestEntityTooLarge),
		"429":   refuseOver(70_000, http.StatusTooManyRequests),
	} {
		t.Run(name, func(t *testing.T) {
			r, store := start(t)
			store.Answer(answer)
			r.write(r.stream("a", ""), numbered(0, 5000)...)
			r.write(r.stream("b", ""), numbered(0, 100)...)
			r.settle()
			require.Equal(t, numbered(0, 5000), linesOf(store, "a"))
			require.Equal(t, numbered(0, 100), linesOf(store, "b"))
			require.Less(t, len(store.Pushes()), 70, "the limit is remembered")
		})
	}
}

func refuseOver(size, status int) func(logstest.Push) logstest.Answer {
	return func(push logstest.Push) (answer logstest.Answer) {
		if push.Size > size {
			answer.Status = status
		}
		return answer
	}
}

func TestOnlyTheLineThatIsTooLargeIsDropped(t *testing.T) {
	r, store := start(t)
	store.Answer(refuseOver(5000, http.StatusRequestEntityTooLarge))
	r.write(r.stream("a", ""), slices.Insert(numbered(0, 20), 7, strings.Repeat("x", 6000))...)
	r.settle()
	require.Equal(t, numbered(0, 20), linesOf(store, "a"))
	require.Equal(t, 1, r.dropped(reasonLineTooLong))
}

func TestAnUnknownRefusalCostsOnlyItsCause(t *testing.T) {
	r, store := start(t)
	c := quick(store)
	c.HTTP.BearerToken = config.Secret("hunter2")
	r.apply(c)
	store.Answer(func(push logstest.Push) (answer logstest.Answer) {
		if slices.ContainsFunc(push.Entries, func(e logstest.Entry) bool { return e.Line == "bad" || e.Labels["app"] == "bad" }) {
			answer.Status, answer.Body = http.StatusBadRequest, "no: "+push.Header.Get("Authorization")
		}
		return answer
	})
	r.write(r.stream("a", ""), slices.Insert(numbered(0, 100), 33, "bad")...)
	r.settle()
	r.write(r.stream("bad", ""), numbered(0, 2000)...)
	r.write(r.stream("b", ""), numbered(0, 100)...)
	r.settle()
	require.Equal(t, numbered(0, 100), linesOf(store, "a"))
	require.Equal(t, numbered(0, 100), linesOf(store, "b"))
	require.Equal(t, 2001, r.dropped(reasonRefused))
	require.Less(t, len(store.Pushes()), 2000, "the search has a budget")
	require.Contains(t, r.status().LastRefusal, "no: redacted")
}

func TestMistakesAndOutagesLoseNothing(t *testing.T) {
	for _, status := range []int{400, 401, 403, 404, 413, 415, 429, 500, 502} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			r, store := start(t)
			store.Fail(status)
			r.write(r.stream("a", ""), numbered(0, 10)...)
			r.eventually(func() bool { return r.total("promtail_batch_retries_total", "") > 12 })
			require.Equal(t, 10, r.total("gleaner_logs_pending_entries", ""))
			require.Contains(t, r.status().LastError, fmt.Sprint("status ", status))
			require.NotZero(t, r.status().WaitingSince)
			store.Answer(nil)
			r.settle()
			require.Equal(t, numbered(0, 10), linesOf(store, "a"))
			require.Empty(t, r.status().LastError)
		})
	}
}

func TestBlockedIngestionIsCounted(t *testing.T) {
	r, store := start(t)
	store.Fail(statusBlocked)
	r.write(r.stream("a", ""), "1", "2")
	r.settle()
	require.Equal(t, 2, r.dropped(reasonBlocked))
}

func TestAStreamOverTheLimitWaitsApart(t *testing.T) {
	r, store := start(t)
	store.Answer((&logstest.Limits{MaxStreams: 1}).Answer)
	old, fresh, w := r.stream("old", "red"), r.stream("new", "red"), r.NewWriter()
	for n, line := range numbered(0, 10) {
		w.Append(old, 1, []byte(line), nil)
		w.Append(fresh, 1, []byte(line), nil)
		w.Flush()
		// The first line is sent twice, as the answer does not say that it was stored.
		store.Wait(n + 2)
	}
	require.Equal(t, append(numbered(0, 1), numbered(0, 10)...), linesOf(store, "old"))
	require.Empty(t, linesOf(store, "new"))
	r.eventually(func() bool { return r.status().PendingLines == 10 })
	r.stop()

	store.Answer(nil)
	r = openRig(t, r.dir, 0)
	r.apply(quick(store))
	r.settle()
	require.Equal(t, numbered(0, 10), linesOf(store, "new"))
	require.Equal(t, "red", store.Entries()[len(store.Entries())-1].Tenant)
}

func TestAStreamOverItsRatePausesAlone(t *testing.T) {
	t.Parallel()
	store, r := logstest.NewReceiver(t), openRig(t, t.TempDir(), 400_000)
	r.apply(quick(store))
	store.Answer(func(push logstest.Push) (answer logstest.Answer) {
		if push.Entries[0].Labels["app"] == "noisy" {
			answer.Status, answer.Body = http.StatusTooManyRequests, "reason: 'Per stream rate limit exceeded (limit: 3MB/sec)'"
		}
		return answer
	})
	noisy, quiet, written := r.stream("noisy", ""), r.stream("quiet", ""), 0
	for ; !noisy.Full(); written += 50 {
		r.write(noisy, numbered(written, written+50)...)
		r.waitSetAside(written + 50)
		require.Nil(t, r.write(quiet, "quiet"))
		store.Wait(written/50 + 1)
	}
	store.Answer(nil)
	r.settle()
	require.Equal(t, numbered(0, written), linesOf(store, "noisy"))
	require.Zero(t, r.dropped(""))
}

func (r *rig) waitSetAside(lines int) {
	r.eventually(func() bool {
		r.filling.Lock()
		defer r.filling.Unlock()
		side := r.destinations[instanceID][0].lanes[sideSuffix]
		return side != nil && side.queue.Pending() == lines
	})
}

func TestALineOverTheBurstWaitsApart(t *testing.T) {
	t.Parallel()
	store, r := logstest.NewReceiver(t), openRig(t, t.TempDir(), 0)
	r.limits.patience = 0
	r.apply(quick(store))
	store.Answer((&logstest.Limits{Burst: 3000}).Answer)
	long := strings.Repeat("x", 4000)
	r.write(r.stream("a", ""), "1", long, "2")
	require.Equal(t, []string{"1", "2"}, logstest.Lines(store.Wait(2)))
	store.Answer(nil)
	require.Equal(t, long, store.Wait(3)[2].Line)
}

func TestObjections(t *testing.T) {
	for answer, want := range map[string][]objection{
		"Max entry size '5' bytes exceeded for stream '{a=\"b\"}' while adding an entry with length '9' bytes\n": {{reason: reasonLineTooLong, lines: 1}},
		`4 errors like: entry for stream '{a="b"}' has timestamp too new: 2030-01-01T00:00:00Z; 1 errors like: stream '{c="d"}' has label value too long: 'd'`: {
			{reason: reasonRefused, lines: 4}, {reason: reasonRefused, labels: `{c="d"}`},
		},
		`2 errors like: stream '{a="b"}' includes structured metadata, but this feature is disallowed.`: {{reason: reasonRefused, lines: 2}},
		`missing required labels 'x' for user 'u' for stream '{a="b"}' (policy: '')`:                    {{reason: reasonRefused, labels: `{a="b"}`}},
		"error at least one label pair is required per stream":                                          {{reason: reasonRefused, labels: "{}"}},
		"couldn't parse labels: 1:2: parse error":                                                       nil,
		"Client sent an HTTP request to an HTTPS server.":                                               nil,
	} {
		require.Equal(t, want, objections(answer), answer)
	}
}

func FuzzObjections(f *testing.F) {
	f.Add("3 errors like: max entry size; 99999999999999999999 errors like: stream '' has 1 label names")
	f.Fuzz(func(t *testing.T, answer string) {
		for _, o := range objections(answer) {
			require.GreaterOrEqual(t, o.lines, 0)
		}
	})
}

func FuzzOpen(f *testing.F) {
	seed, _ := encodeParts([]part{{"{}", [][]byte{appendEntry(nil, 1, []byte("a"), nil)}}})
	f.Add(append(seed, seed...))
	f.Fuzz(func(t *testing.T, data []byte) {
		parts, err := request{body: s2.EncodeSnappy(nil, data)}.open()
		if err != nil {
			return
		}
		again, err := request{}.piece(parts...).open()
		require.NoError(t, err)
		require.Equal(t, parts, again)
	})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("a.b", "\"\xff", int64(-5), []byte("line"))
	f.Fuzz(func(t *testing.T, name, value string, at int64, line []byte) {
		labels := labelText([]pipeline.Label{{Name: name, Value: value}}, map[string]string{value: name})
		r := request{}.piece(part{labels, [][]byte{appendEntry(nil, at, line, []pipeline.Label{{Name: name, Value: value}})}})
		push, err := logstest.Decode(nil, r.body)
		require.NoError(t, err)
		require.Len(t, push.Entries, 1)
		require.Equal(t, string(line), push.Entries[0].Line)
		require.Equal(t, at, push.Entries[0].Time.UnixNano())
	})
}
