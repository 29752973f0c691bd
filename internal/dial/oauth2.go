package dial

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/common/config"
)

// The library fetches OAuth2 tokens with no context and no time-out. Left so, a token endpoint that
// hangs would hold its scrapes, and the shutdown that waits for them, for ever.
const (
	tokenConnectionLife = 30 * time.Second
	maxAbandoned        = 256
)

// ownRequest marks a request's context, and so its dials. Those for a token lack it.
type ownRequest struct{}

func newOAuth2Client(cfg config.HTTPClientConfig, opts Options) (*http.Client, error) {
	client, err := config.NewClientFromConfig(cfg, clientName, config.WithDialContextFunc(
		func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := opts.dial(ctx, network, address)
			if err == nil && ctx.Value(ownRequest{}) == nil {
				time.AfterFunc(tokenConnectionLife, func() { _ = conn.Close() })
			}
			return conn, err
		}))
	if err != nil {
		return nil, err
	}
	client.Transport = &impatient{next: client.Transport}
	return client, nil
}

// impatient returns when a request's context ends, whether or not the next transport does.
type impatient struct {
	next      http.RoundTripper
	abandoned atomic.Int32
}

func (t *impatient) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.abandoned.Load() >= maxAbandoned {
		return nil, errors.New("the OAuth2 token endpoint does not answer")
	}
	ctx := request.Context()
	var response *http.Response
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		response, err = t.next.RoundTrip(request.WithContext(context.WithValue(ctx, ownRequest{}, true))) //nolint:bodyclose // Closed below, or by the caller.
	}()
	select {
	case <-done:
		return response, err
	case <-ctx.Done():
	}
	t.abandoned.Add(1)
	go func() {
		defer t.abandoned.Add(-1)
		if <-done; err == nil {
			_ = response.Body.Close()
		}
	}()
	return nil, ctx.Err()
}

func (t *impatient) CloseIdleConnections() {
	(&http.Client{Transport: t.next}).CloseIdleConnections()
}
