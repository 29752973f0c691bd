package plan

import (
	"context"
	"log/slog"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
)

// SecretWatcher is the part of a namespace's Secrets client that a Follower needs.
type SecretWatcher interface {
	List(ctx context.Context, options metav1.ListOptions) (*corev1.SecretList, error)
	Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
}

// watches keeps one watch on each of a set of Secrets, since a Role that names its Secrets
// allows nothing wider.
type watches struct {
	secrets SecretWatcher
	logger  *slog.Logger
	changes chan Secret
	cancels map[string]context.CancelFunc
}

func (w *watches) set(ctx context.Context, names []string) {
	for name, cancel := range w.cancels {
		if !slices.Contains(names, name) {
			cancel()
			delete(w.cancels, name)
		}
	}
	for _, name := range names {
		if w.cancels[name] == nil {
			watchCtx, cancel := context.WithCancel(ctx)
			w.cancels[name] = cancel
			go w.run(watchCtx, name)
		}
	}
}

// run retries sooner than an informer, whose backoff reaches a minute.
func (w *watches) run(ctx context.Context, name string) {
	fresh := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 10, Cap: 4 * time.Second}
	backoff, reported := fresh, false
	for {
		began := time.Now()
		err := w.stream(ctx, name)
		if time.Since(began) > fresh.Cap {
			backoff, reported = fresh, false
		}
		if err != nil && !reported && ctx.Err() == nil {
			w.logger.Warn("Cannot watch the plan; retrying", "secret", name, "err", err)
			reported = true
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(backoff.Step()):
		}
	}
}

// stream lists first. A watch alone would start from a cache that may lag, or wait for that cache
// for ever on an older etcd.
func (w *watches) stream(ctx context.Context, name string) error {
	options := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String(), TimeoutSeconds: new(int64(30))}
	list, err := w.secrets.List(ctx, options)
	if err != nil {
		return err
	}
	for i := range list.Items {
		w.deliver(ctx, name, &list.Items[i])
	}

	options.ResourceVersion, options.TimeoutSeconds = list.ResourceVersion, new(int64(30*60))
	stream, err := w.secrets.Watch(ctx, options)
	if err != nil {
		return err
	}
	defer stream.Stop()
	for event := range stream.ResultChan() {
		if event.Type == watch.Error {
			return apierrors.FromObject(event.Object)
		}
		if secret, ok := event.Object.(*corev1.Secret); ok && event.Type != watch.Deleted {
			w.deliver(ctx, name, secret)
		}
	}
	return nil
}

func (w *watches) deliver(ctx context.Context, name string, secret *corev1.Secret) {
	select {
	case w.changes <- Secret{Name: name, Sealed: secret.Data[DataKey]}:
	case <-ctx.Done():
	}
}
