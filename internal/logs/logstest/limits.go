package logstest

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Limits refuse lines in the order, and with the statuses and words, that Loki does. Zero turns one off.
// Give its Answer to a receiver.
type Limits struct {
	// MaxLineSize, MaxAge and MaxLabels refuse some lines with 400. The rest is stored.
	MaxLineSize int
	MaxAge      time.Duration
	MaxLabels   int
	// Burst refuses a request with more bytes of lines with 429, and stores nothing.
	Burst int
	// MaxMessageSize refuses a larger request with 500, as an ingester's gRPC server does.
	MaxMessageSize int
	// MaxStreams refuses further streams with 429. The rest is stored.
	MaxStreams int
	// Window refuses a line that is further behind the newest of its stream with 400. The rest is stored.
	Window time.Duration

	newest map[[2]string]time.Time
}

// Answer judges a push.
func (l *Limits) Answer(push Push) Answer {
	if len(push.Entries) == 0 {
		return Answer{Status: http.StatusUnprocessableEntity, Body: "error at least one valid stream is required for ingestion"}
	}
	valid, objections := l.validate(push.Entries)
	size := 0
	for _, entry := range valid {
		size += len(entry.Line)
	}
	switch {
	case l.Burst > 0 && size > l.Burst:
		return Answer{Status: http.StatusTooManyRequests, Body: fmt.Sprintf(
			"ingestion rate limit exceeded for user %s (limit: %d bytes/sec) while attempting to ingest '%d' lines totaling '%d' bytes",
			push.Tenant, l.Burst*2/3, len(valid), size)}
	case l.MaxMessageSize > 0 && push.Size > l.MaxMessageSize:
		return Answer{Status: http.StatusInternalServerError, Body: fmt.Sprintf(
			"rpc error: code = ResourceExhausted desc = grpc: received message larger than max (%d vs. %d)", push.Size, l.MaxMessageSize)}
	}
	answer := l.ingest(valid)
	if answer.Status == 0 && objections != "" {
		answer.Status, answer.Body = http.StatusBadRequest, objections
	}
	return answer
}

func (l *Limits) validate(entries []Entry) (valid []Entry, objections string) {
	counts := map[string]int{}
	for _, e := range entries {
		switch {
		case l.MaxLabels > 0 && len(e.Labels) > l.MaxLabels:
			counts[fmt.Sprintf("entry for stream '%s' has %d label names; limit %d", e.Stream, len(e.Labels), l.MaxLabels)] = 1
		case l.MaxAge > 0 && time.Since(e.Time) > l.MaxAge:
			counts[fmt.Sprintf("entry for stream '%s' has timestamp too old: %s", e.Stream, e.Time.Format(time.RFC3339))]++
		case l.MaxLineSize > 0 && len(e.Line) > l.MaxLineSize:
			counts[fmt.Sprintf("max entry size '%d' bytes exceeded for stream '%s' while adding an entry with length '%d' bytes", l.MaxLineSize, e.Stream, len(e.Line))]++
		default:
			valid = append(valid, e)
		}
	}
	var texts []string
	for text, n := range counts {
		if n > 1 || len(counts) > 1 {
			text = fmt.Sprintf("%d errors like: %s", n, text)
		}
		texts = append(texts, text)
	}
	return valid, strings.Join(texts, "; ")
}

func (l *Limits) ingest(entries []Entry) (answer Answer) {
	if l.newest == nil {
		l.newest = map[[2]string]time.Time{}
	}
	behind := 0
	for _, e := range entries {
		key := [2]string{e.Tenant, e.Stream}
		switch newest, active := l.newest[key]; {
		case !active && l.MaxStreams > 0 && len(l.newest) >= l.MaxStreams:
			answer.Status, answer.Body = http.StatusTooManyRequests, "maximum active stream limit exceeded when trying to create stream "+e.Stream
		case l.Window > 0 && newest.Sub(e.Time) > l.Window:
			behind++
			answer.Status, answer.Body = http.StatusBadRequest, fmt.Sprintf(
				"entry with timestamp %s ignored, reason: 'entry too far behind',\nuser '%s', total ignored: %d out of %d for stream: %s",
				e.Time, e.Tenant, behind, len(entries), e.Stream)
		default:
			if answer.Stored = append(answer.Stored, e); !active || e.Time.After(newest) {
				l.newest[key] = e.Time
			}
		}
	}
	return answer
}
