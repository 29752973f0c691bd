package agent

import (
	"context"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/translate"
)

// sources holds the Secrets and ConfigMaps that one agent refers to. The cache has only their
// metadata, so each is fetched when its version there changes.
type sources struct {
	mu      sync.Mutex
	entries map[translate.Ref]*sourceEntry
	// looked holds those that the current pass has asked for.
	looked sets.Set[translate.Ref]
}

type sourceEntry struct {
	// mu is held through a fetch, for which the source's other users wait.
	mu     sync.Mutex
	source translate.Source
	// cachedVersion is what the cache showed before source was fetched.
	cachedVersion string
	fetched       bool
	// used is set once the current pass has looked.
	used bool
}

func (s *sources) has(ref translate.Ref) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.entries[ref] != nil
}

// entry registers the reference before it is read, so that no change can slip in between.
func (s *sources) entry(ref translate.Ref) *sourceEntry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entries[ref] == nil {
		if s.entries == nil {
			s.entries = map[translate.Ref]*sourceEntry{}
		}
		s.entries[ref] = &sourceEntry{}
	}
	if s.looked == nil {
		s.looked = sets.New[translate.Ref]()
	}
	s.looked.Insert(ref)
	return s.entries[ref]
}

// sweep ends a pass. It forgets what is no longer used, and returns what could not be fetched.
func (s *sources) sweep(compiler *translate.Compiler) (failed sets.Set[translate.Ref]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Every source in use has an entry, so most passes need not go through them.
	if len(s.entries) > compiler.SourceCount() {
		maps.DeleteFunc(s.entries, func(ref translate.Ref, entry *sourceEntry) bool { return !entry.used && !compiler.Uses(ref) })
	}
	failed = sets.New[translate.Ref]()
	for ref := range s.looked {
		entry := s.entries[ref]
		if entry.used = false; !entry.fetched {
			failed.Insert(ref)
		}
	}
	s.looked = nil
	return failed
}

// lookup gives one answer throughout a pass.
func (s *sources) lookup(ctx context.Context, cached, live client.Reader, ref translate.Ref) translate.Source {
	entry := s.entry(ref)
	entry.mu.Lock()
	defer entry.mu.Unlock()
	if entry.used {
		return entry.source
	}
	entry.used = true

	key := client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
	metadata := metadataOf(corev1.SchemeGroupVersion.WithKind(ref.Kind))
	err := client.IgnoreNotFound(cached.Get(ctx, key, metadata))
	if err == nil && entry.fetched && entry.cachedVersion == metadata.ResourceVersion &&
		// One that was fetched before the cache saw it could come and go unseen.
		(entry.cachedVersion != "" || entry.source.Err != nil) {
		return entry.source
	}

	// Also fetched when the cache lacks it: it may have been created a moment before its user.
	entry.cachedVersion = metadata.ResourceVersion
	entry.source, err = fetch(ctx, live, ref.Kind, key)
	entry.fetched = err == nil || apierrors.IsNotFound(err)
	switch {
	case apierrors.IsNotFound(err):
		entry.source = translate.Source{Err: translate.ErrAbsent}
	case err != nil:
		entry.source = translate.Source{Version: err.Error(), Err: err}
	}
	return entry.source
}

func fetch(ctx context.Context, live client.Reader, kind string, key client.ObjectKey) (translate.Source, error) {
	if kind == translate.SecretKind {
		var secret corev1.Secret
		err := live.Get(ctx, key, &secret)
		return translate.FromSecret(&secret), err
	}
	var configMap corev1.ConfigMap
	err := live.Get(ctx, key, &configMap)
	return translate.FromConfigMap(&configMap), err
}
