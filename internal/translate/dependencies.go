package translate

import "sync"

// dependencies are the answers that something was made from.
type dependencies struct {
	sources map[Ref]string // Versions.
	consent map[string]bool
}

// hold reports whether the answers are still the same.
func (d dependencies) hold(inputs Inputs) bool {
	for namespace, allowed := range d.consent {
		if inputs.MaySelectFrom(namespace) != allowed {
			return false
		}
	}
	for ref, version := range d.sources {
		if inputs.Lookup(ref).Version != version {
			return false
		}
	}
	return true
}

// recorder notes the answers that pass through it.
type recorder struct {
	Inputs
	consentOnly bool

	mu sync.Mutex
	dependencies
}

func (r *recorder) Lookup(ref Ref) Source {
	source := r.Inputs.Lookup(ref)
	if !r.consentOnly {
		record(&r.mu, &r.sources, ref, source.Version)
	}
	return source
}

func (r *recorder) MaySelectFrom(namespace string) bool {
	allowed := r.Inputs.MaySelectFrom(namespace)
	record(&r.mu, &r.consent, namespace, allowed)
	return allowed
}

func record[K comparable, V any](mu *sync.Mutex, answers *map[K]V, question K, answer V) {
	mu.Lock()
	defer mu.Unlock()
	if *answers == nil {
		*answers = map[K]V{}
	}
	(*answers)[question] = answer
}
