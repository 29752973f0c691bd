package ui

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// kept is a costly read that tabs and keystrokes share for a while. A failure is not kept.
type kept[T any] struct {
	lifetime time.Duration
	read     func(context.Context) (T, error)

	mu     sync.Mutex
	value  T
	readAt time.Time
}

// get reads anew if the request has the parameter fresh.
func (k *kept[T]) get(r *http.Request) (value T, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := r.Context().Err(); err != nil {
		return value, err
	}
	if !r.URL.Query().Has("fresh") && time.Since(k.readAt) < k.lifetime {
		return k.value, nil
	}
	// The next keystroke cancels this request, and waits for the same value.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), answerTimeout)
	defer cancel()
	if value, err = k.read(ctx); err == nil {
		k.value, k.readAt = value, time.Now()
	}
	return value, err
}
