// Package logstest has a receiver of Loki pushes for tests.
package logstest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// Path is where Loki takes pushes.
	Path = "/loki/api/v1/push"
	// Patience is for waits on a loaded machine under the race detector.
	Patience = time.Minute
)

// Entry is a line that was pushed.
type Entry struct {
	Tenant string
	// Stream is the text of the labels. Labels is shared by the entries of one stream in one push.
	Stream   string
	Labels   map[string]string
	Time     time.Time
	Line     string
	Metadata map[string]string
}

// Push is a request that could be decoded.
type Push struct {
	Tenant  string
	Header  http.Header
	Entries []Entry
	// Size is that of the body after decompression.
	Size int
}

// Answer is what a receiver does with a push.
type Answer struct {
	// Status is zero to store everything and answer 204.
	Status int
	Body   string
	Header http.Header
	// Stored are the entries that are kept in spite of the status.
	Stored []Entry
}

// Receiver stores every line that it takes, duplicates included.
type Receiver struct {
	// URL is the push endpoint.
	URL *url.URL

	t       testing.TB
	mu      sync.Mutex
	answer  func(Push) Answer
	pushes  []Push
	entries []Entry
}

// NewReceiver listens on loopback until the test ends.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{t: t}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.URL = &url.URL{Scheme: "http", Host: server.Listener.Addr().String(), Path: Path}
	return r
}

// Answer sets what the receiver does from now on. Nil takes everything. Calls come one at a time.
func (r *Receiver) Answer(answer func(Push) Answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

// Fail answers every push with that status and stores nothing, until Answer(nil).
func (r *Receiver) Fail(status int) { r.Answer(func(Push) Answer { return Answer{Status: status} }) }

// ServeHTTP lets a test put the receiver on a listener of its own too.
func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.URL.Path != Path {
		http.NotFound(w, request)
		return
	}
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // The sender has gone.
	}
	push, err := Decode(request.Header, body)
	if err != nil {
		r.t.Errorf("A push cannot be decoded: %v", err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pushes = append(r.pushes, push)
	var answer Answer
	if r.answer != nil {
		answer = r.answer(push)
	}
	if answer.Status == 0 {
		answer = Answer{Status: http.StatusNoContent, Stored: push.Entries}
	}
	r.entries = append(r.entries, answer.Stored...)
	for name, values := range answer.Header {
		w.Header()[name] = values
	}
	w.WriteHeader(answer.Status)
	_, _ = io.WriteString(w, answer.Body)
}

// Pushes returns every request so far, taken or not.
func (r *Receiver) Pushes() []Push {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.pushes)
}

// Entries returns what has been stored, in order of arrival.
func (r *Receiver) Entries() []Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.entries)
}

// Wait returns Entries once there are at least n.
func (r *Receiver) Wait(n int) []Entry {
	r.t.Helper()
	count := func() int {
		r.mu.Lock()
		defer r.mu.Unlock()
		return len(r.entries)
	}
	for deadline := time.Now().Add(Patience); count() < n && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	require.GreaterOrEqual(r.t, count(), n, "lines stored")
	return r.Entries()
}

// Lines returns the entries' text.
func Lines(entries []Entry) []string {
	lines := make([]string, len(entries))
	for i, entry := range entries {
		lines[i] = entry.Line
	}
	return lines
}
