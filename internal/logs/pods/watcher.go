package pods

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"gleaner.dev/gleaner/internal/logs/statefile"
)

// storeFormat is the version of the stored pods.
const storeFormat = 1

// Watcher follows a node's pods. It uses one watch for all namespaces where it may, and else one for each.
type Watcher struct {
	// Changed has a value whenever Pods may have changed.
	Changed chan struct{}

	node, storePath string
	logger          *slog.Logger

	mu sync.Mutex
	// pods are by folder, which outlasts a static pod's mirror.
	pods    map[string]*Pod
	unsaved bool
	client  corev1.PodsGetter
	wanted  sets.Set[string]
	feeds   map[string]*feed
}

// New starts from the pods that Save stored, so that logs are read while the API server is away.
func New(node, storePath string, logger *slog.Logger) (*Watcher, error) {
	w := &Watcher{
		Changed: make(chan struct{}, 1), node: node, storePath: storePath, logger: logger,
		pods: map[string]*Pod{}, feeds: map[string]*feed{},
	}
	return w, statefile.Read(storePath, storeFormat, &w.pods, logger)
}

// Watch sets the namespaces whose pods are wanted, with "" for all. With none, every watch ends.
func (w *Watcher) Watch(client corev1.PodsGetter, namespaces sets.Set[string]) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if client != w.client {
		w.keepFeeds(nil)
	}
	w.client, w.wanted = client, namespaces
	w.arrange()
}

// arrange runs the feeds that are needed now.
func (w *Watcher) arrange() {
	needed := sets.Set[string]{}
	if len(w.wanted) > 0 {
		needed.Insert(metav1.NamespaceAll)
		if whole := w.feeds[metav1.NamespaceAll]; whole != nil && whole.refused {
			maps.Copy(needed, w.wanted)
		}
	}
	w.keepFeeds(needed)
	for namespace := range needed {
		if w.feeds[namespace] == nil {
			f := &feed{watcher: w, namespace: namespace, api: w.client.Pods(namespace)}
			var ctx context.Context
			ctx, f.stop = context.WithCancel(context.Background())
			w.feeds[namespace] = f
			go f.run(ctx)
		}
	}
}

func (w *Watcher) keepFeeds(needed sets.Set[string]) {
	for namespace, f := range w.feeds {
		if !needed.Has(namespace) {
			f.stop()
			delete(w.feeds, namespace)
		}
	}
}

// Pods returns the pods, deleted ones included, in the order of their folders.
func (w *Watcher) Pods() []*Pod {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.SortedFunc(maps.Values(w.pods), func(a, b *Pod) int { return cmp.Compare(a.Folder, b.Folder) })
}

func (w *Watcher) put(p *Pod) {
	if !reflect.DeepEqual(w.pods[p.Folder], p) {
		w.pods[p.Folder] = p
		w.announce()
	}
}

func (w *Watcher) markDeleted(p Pod) {
	if p.Deleted.IsZero() {
		p.Deleted = time.Now()
		w.put(&p)
	}
}

func (w *Watcher) announce() {
	w.unsaved = true
	select {
	case w.Changed <- struct{}{}:
	default:
	}
}

// Forget drops the pods that are deleted, or no longer watched, and of which done says that their logs are gone.
func (w *Watcher) Forget(done func(*Pod) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for folder, p := range w.pods {
		whole := w.feeds[metav1.NamespaceAll]
		if w.feeds[p.Namespace] == nil && (whole == nil || whole.refused) {
			w.markDeleted(*p)
		}
		if !p.Deleted.IsZero() && done(p) {
			delete(w.pods, folder)
			w.announce()
		}
	}
}

// Save stores the pods if they have changed. It is for one goroutine at a time.
func (w *Watcher) Save() error {
	w.mu.Lock()
	unsaved, pods := w.unsaved, maps.Clone(w.pods)
	w.unsaved = false
	w.mu.Unlock()
	if !unsaved {
		return nil
	}
	content, err := statefile.Encode(storeFormat, pods)
	if err != nil {
		return err
	}
	return statefile.Write(w.storePath, content)
}

// Settled reports whether every watch has given its pods or failed.
func (w *Watcher) Settled() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, f := range w.feeds {
		if !f.listed && f.err == nil {
			return false
		}
	}
	return true
}

// Problems names the watches that fail and are missed.
func (w *Watcher) Problems() (problems []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, namespace := range slices.Sorted(maps.Keys(w.feeds)) {
		if f := w.feeds[namespace]; f.err != nil && f.missed() {
			problem := fmt.Sprintf("cannot watch pods in %s: %v", cmp.Or(namespace, "all namespaces"), f.err)
			if f.refused {
				problem += ": grant the collector's ServiceAccount list and watch on pods"
			}
			problems = append(problems, problem)
		}
	}
	return problems
}
