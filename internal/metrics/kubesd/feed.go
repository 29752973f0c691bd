package kubesd

import (
	"context"
	"errors"
	"reflect"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

const (
	// missedRetry paces a refused watch that some job is missing; spareRetry, one that has a stand-in.
	missedRetry = 2 * time.Second
	spareRetry  = time.Minute
)

var (
	outageBackoff = wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 10, Cap: 10 * time.Second}
	errNoAnswer   = errors.New("the connection to the API server timed out or was closed")
)

// feedKey names a feed. The empty namespace stands for all.
type feedKey struct {
	resource  *resource
	namespace string
}

// feed is one watch and its objects, which it keeps through any error. It is a bare reflector
// and not an informer: those retry a refusal after up to a minute, and are polled for sync.
type feed struct {
	feedKey
	hub  *Hub
	api  api
	stop context.CancelFunc

	objects map[string]map[string]object // By namespace and name.
	// byService indexes EndpointSlices.
	byService map[ref][]*backends

	listed bool
	// streaming means that the list under way arrives through a watch, which then goes on.
	streaming bool
	err       error
	refusedAt time.Time
	// missed means that some job lacks what this feed would give.
	missed bool
}

func (h *Hub) startFeed(ctx context.Context, key feedKey) *feed {
	f := &feed{
		feedKey:   key,
		hub:       h,
		api:       key.resource.open(h.client, key.namespace),
		objects:   map[string]map[string]object{},
		byService: map[ref][]*backends{},
	}
	ctx, f.stop = context.WithCancel(ctx)
	go f.run(ctx)
	return f
}

func (f *feed) refused() bool { return !f.refusedAt.IsZero() }

// fresherThan ranks a running feed over a refused one, and one refused later over one refused earlier.
func (f *feed) fresherThan(other *feed) bool {
	return other.refused() && (!f.refused() || f.refusedAt.After(other.refusedAt))
}

func (f *feed) run(ctx context.Context) {
	source := &cache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}
	reflector := cache.NewReflectorWithOptions(
		cache.ToListWatcherWithWatchListSemantics(source, f.hub.client), f.resource.example, f,
		cache.ReflectorOptions{Name: f.resource.name, Backoff: &outageBackoff})
	backoff := outageBackoff
	for ctx.Err() == nil {
		start := time.Now()
		err := reflector.ListAndWatchWithContext(ctx)
		if time.Since(start) > spareRetry {
			backoff = outageBackoff
		}
		if isRefusal(err) {
			f.waitToAskAgain(ctx)
		} else {
			sleep(ctx, backoff.Step())
		}
	}
}

// waitToAskAgain doubles its wait while another feed stands in, to keep refusals out of audit logs.
func (f *feed) waitToAskAgain(ctx context.Context) {
	asked := time.Now()
	for due := false; !due && ctx.Err() == nil; {
		sleep(ctx, wait.Jitter(missedRetry, 0.25))
		f.hub.mu.Lock()
		due = f.missed || time.Since(asked) >= min(asked.Sub(f.refusedAt), spareRetry)
		f.hub.mu.Unlock()
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func isRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsNotFound(err)
}

func (f *feed) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	options.LabelSelector = f.resource.selector
	if options.Limit > 0 {
		// The API server's cache would answer with everything at once, which takes many times the memory.
		options.ResourceVersion = ""
	}
	list, err := f.api.list(ctx, options)
	if err == nil {
		list, err = trimPage(list)
	}

	f.hub.mu.Lock()
	defer f.hub.mu.Unlock()
	f.streaming = false
	if err != nil && !apierrors.IsResourceExpired(err) { // The reflector asks again at once.
		f.setError(err)
	}
	return list, err
}

func (f *feed) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.LabelSelector = f.resource.selector
	w, err := f.api.watch(ctx, options)
	isList := options.SendInitialEvents != nil

	f.hub.mu.Lock()
	defer f.hub.mu.Unlock()
	switch {
	case err == nil && reflect.TypeOf(w) == reflect.TypeOf(watch.NewEmptyWatch()):
		// This is how client-go reports a time-out.
		f.setError(errNoAnswer)
	case isList && err == nil:
		f.streaming = true
	case isList && (apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)), apierrors.IsResourceExpired(err):
		// A plain list follows.
	default:
		f.setError(err)
	}
	return w, err
}

// setError records how a request went. A refusal stands, through outages, until a watch works.
func (f *feed) setError(err error) {
	if err == nil && f.err == nil {
		return
	}
	f.err = err
	switch {
	case err == nil:
		f.refusedAt = time.Time{}
	case isRefusal(err) && !f.refused():
		f.refusedAt = time.Now()
	}
	f.hub.replan.raise()
}
