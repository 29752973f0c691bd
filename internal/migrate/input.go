package migrate

import (
	"fmt"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/takeover"
	"gleaner.dev/gleaner/internal/translate"
)

// Input is a cluster or a set of files, as far as it bears on a takeover.
type Input struct {
	// live is set for a cluster, and allNamespaces if objects.NamespaceLabels has every one that exists.
	live, allNamespaces bool

	agents  []*v1alpha1.GrafanaAgent
	objects hierarchy.Objects
	crds    []*crd
	// deployments may be operators, old or new. With statefulSets they tell which chart a release has.
	deployments  []appsv1.Deployment
	statefulSets []metav1.PartialObjectMetadata
	rules        []ruleSet
	// chartValues are files of values for the old operator's chart, alloyPodLogs objects of Alloy's
	// kind, and invalid what the API server would refuse. Only files have them.
	chartValues  []oldValues
	alloyPodLogs []Object
	invalid      []Item

	// lookup and allowed are called from several goroutines. What allowed cannot tell it notes, and allows.
	lookup   func(translate.Ref) translate.Source
	allowed  func(kube.Permission) bool
	services takeover.Services

	mu     sync.Mutex
	unseen []string
	// err is the first failure of lookup or allowed, which voids the report.
	err error
}

func (in *Input) cannotSee(format string, args ...any) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if text := fmt.Sprintf(format, args...); !slices.Contains(in.unseen, text) {
		in.unseen = append(in.unseen, text)
	}
}

func (in *Input) fail(err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.err == nil {
		in.err = err
	}
}

// remembered asks once for each key, and lets questions about different keys run side by side.
func remembered[K comparable, V any](ask func(K) V) func(K) V {
	var answers sync.Map
	return func(key K) V {
		answer, known := answers.Load(key)
		if !known {
			answer, _ = answers.LoadOrStore(key, sync.OnceValue(func() V { return ask(key) }))
		}
		return answer.(func() V)()
	}
}
