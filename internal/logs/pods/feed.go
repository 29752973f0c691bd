package pods

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

// spareRetry paces a refused watch that others stand in for, since every node asks.
const spareRetry = 5 * time.Minute

var retryBackoff = wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 10, Cap: 10 * time.Second}

// feed is one watch. The watcher's lock guards its state.
type feed struct {
	watcher   *Watcher
	namespace string
	api       typed.PodInterface
	stop      context.CancelFunc

	listed bool
	err    error
	// refused stands, through outages, until a watch works.
	refused bool
}

func (f *feed) missed() bool { return !f.refused || f.watcher.wanted.Has(f.namespace) }

func (f *feed) run(ctx context.Context) {
	reflector := cache.NewReflectorWithOptions(source{&cache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}},
		&corev1.Pod{}, f, cache.ReflectorOptions{Name: "pods", Backoff: &retryBackoff})
	backoff := retryBackoff
	for ctx.Err() == nil {
		began := time.Now()
		_ = reflector.ListAndWatchWithContext(ctx) // list and watch have recorded it.
		if time.Since(began) > time.Minute {
			backoff = retryBackoff
		}
		for due, ended := false, time.Now(); !due && ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-time.After(backoff.Step()):
			}
			f.locked(func() { due = f.missed() || time.Since(ended) > spareRetry })
		}
	}
}

// source asks for a plain list, which the API server takes from its index of pods by node.
type source struct{ *cache.ListWatch }

func (source) IsWatchListSemanticsUnSupported() bool { return true }

func (f *feed) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	options.FieldSelector = f.selector()
	list, err := f.api.List(ctx, options)
	if err != nil {
		f.setError(err)
	}
	return list, err
}

func (f *feed) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.FieldSelector = f.selector()
	stream, err := f.api.Watch(ctx, options)
	f.setError(err)
	return stream, err
}

func (f *feed) selector() string {
	return fields.OneTermEqualSelector("spec.nodeName", f.watcher.node).String()
}

// locked does nothing once the feed has been stopped.
func (f *feed) locked(work func()) {
	f.watcher.mu.Lock()
	defer f.watcher.mu.Unlock()
	if f.watcher.feeds[f.namespace] == f {
		work()
	}
}

func (f *feed) setError(err error) {
	f.locked(func() {
		first := f.err == nil
		f.err, f.refused = err, err != nil && (f.refused || apierrors.IsForbidden(err))
		if first && err != nil && f.missed() {
			f.watcher.logger.Warn("Cannot watch pods; those already known are still read", "namespace", f.namespace, "err", err)
		}
		f.watcher.arrange()
	})
}

// Add implements cache.ReflectorStore.
func (f *feed) Add(item any) error { return f.Update(item) }

// Update implements cache.ReflectorStore.
func (f *feed) Update(item any) error {
	if pod, ok := item.(*corev1.Pod); ok {
		f.locked(func() { f.watcher.put(trim(pod)) })
	}
	return nil
}

// Delete implements cache.ReflectorStore.
func (f *feed) Delete(item any) error {
	if pod, ok := item.(*corev1.Pod); ok {
		f.locked(func() { f.watcher.markDeleted(*trim(pod)) })
	}
	return nil
}

// Replace implements cache.ReflectorStore.
func (f *feed) Replace(items []any, _ string) error {
	f.locked(func() {
		present := sets.Set[string]{}
		for _, item := range items {
			if pod, ok := item.(*corev1.Pod); ok {
				trimmed := trim(pod)
				present.Insert(trimmed.Folder)
				f.watcher.put(trimmed)
			}
		}
		for folder, p := range f.watcher.pods {
			if !present.Has(folder) && (f.namespace == metav1.NamespaceAll || f.namespace == p.Namespace) {
				f.watcher.markDeleted(*p)
			}
		}
		f.listed = true
	})
	return nil
}

// Resync implements cache.ReflectorStore.
func (*feed) Resync() error { return nil }
