package delivery

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"gleaner.dev/gleaner/internal/dial"
)

// leastBackoff keeps a minimum of zero from spinning.
const leastBackoff = time.Millisecond

// Link reaches one receiver. A change of configuration makes a new one.
type Link struct {
	url   *url.URL
	build func(context.Context) (*http.Client, error)
	life  context.Context
	end   context.CancelFunc

	mu   sync.Mutex
	http *http.Client
}

// CheckURL refuses an address that can never work.
func CheckURL(address *url.URL) error {
	if address == nil || (address.Scheme != "http" && address.Scheme != "https") || address.Host == "" {
		return errors.New("url must start with http:// or https:// and name a host")
	}
	return nil
}

// DisplayURL leaves out all that may be secret.
func DisplayURL(address *url.URL) string {
	if address == nil {
		return ""
	}
	return dial.Redact(&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path})
}

// NewLink returns a link that calls build when it first needs a client.
func NewLink(address *url.URL, build func(context.Context) (*http.Client, error)) *Link {
	l := &Link{url: address, build: build}
	l.life, l.end = context.WithCancel(context.Background())
	return l
}

// Connect builds the HTTP client, trying again on each call until the files it needs are there.
func (l *Link) Connect(ctx context.Context) (*http.Client, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.http == nil {
		built, err := l.build(ctx)
		if err != nil {
			return nil, err
		}
		l.http = built
	}
	return l.http, nil
}

// Post makes one attempt. Its errors hold no credentials.
func (l *Link) Post(ctx context.Context, header http.Header, body []byte) (*http.Response, error) {
	client, err := l.Connect(ctx)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, l.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, dial.Cause(err)
	}
	request.Header = header
	header.Set("User-Agent", dial.UserAgent())
	response, err := client.Do(request)
	return response, dial.Cause(err)
}

// Life ends when the link is closed.
func (l *Link) Life() context.Context { return l.life }

// Sleep reports whether the whole time passed, with the link still in use.
func (l *Link) Sleep(ctx context.Context, duration time.Duration) bool {
	if duration <= 0 {
		return true
	}
	timer := time.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
	case <-l.life.Done():
	}
	return false
}

// Close cuts short the waits that the link set. Requests in flight go on.
func (l *Link) Close() {
	l.end()
	// A client that is still being built has no connections.
	if l.mu.TryLock() {
		defer l.mu.Unlock()
		if l.http != nil {
			l.http.CloseIdleConnections()
		}
	}
}

// Backoff spaces the attempts at one request. The zero value is ready for use.
type Backoff time.Duration

// Next returns the next wait, which doubles from least to most.
func (b *Backoff) Next(least, most time.Duration) time.Duration {
	wait := max(min(2*time.Duration(*b), most), least, leastBackoff)
	*b = Backoff(wait)
	// Jitter keeps lanes, and other collectors, from returning all at once.
	return max(wait-rand.N(wait/4), least)
}

// Throttle limits a warning that every request would repeat. The zero value is ready for use.
type Throttle struct{ last atomic.Int64 }

// Allow is true once in ten seconds.
func (t *Throttle) Allow() bool {
	last, now := t.last.Load(), time.Now().Unix()
	return now-last >= 10 && t.last.CompareAndSwap(last, now)
}
