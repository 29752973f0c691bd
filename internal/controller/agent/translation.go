package agent

import (
	"context"
	"errors"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/translate"
)

// translate sets the pass's result. If only monitors and their sources have changed, it looks at
// no others.
func (p *pass) translate(ctx context.Context, agent *v1alpha1.GrafanaAgent) error {
	changed := p.inbox.take()
	changed.all, p.amendable = changed.all || !p.amendable, false
	objects, err := p.parents(ctx)
	if err != nil {
		return err
	}
	p.namespaceLabels = objects.NamespaceLabels
	tree, err := hierarchy.Resolve(agent, objects)
	if err != nil {
		return invalidSpec{err}
	}
	p.tree.Store(tree)
	if p.published == nil || p.inDoubt {
		stored, err := p.loadPlan(ctx)
		if err != nil {
			return err
		}
		p.published, p.inDoubt = stored, false
	}

	inputs := &inputs{pass: p, ctx: ctx, consent: map[string]bool{}}
	result, err := p.compile(ctx, tree, changed, inputs)
	if inputs.err != nil {
		return inputs.err
	}
	if err == nil {
		p.result, p.notes, p.consent = result, result.Notes, inputs.consent
	}
	return err
}

// sweepSources follows all of a pass's translations, as an invalid spec may be waiting for a Secret.
func (p *pass) sweepSources() {
	if failed := p.sources.sweep(p.compiler.Uses); len(failed) > 0 {
		p.inbox.add(changes{sources: failed})
		p.lookAgainIn(maxRetryDelay / 4)
	}
}

func (p *pass) compile(ctx context.Context, tree *hierarchy.Tree, changed changes, inputs *inputs) (*translate.Result, error) {
	if !changed.all && (!changed.namespaces || !tree.ReadsNamespaceLabels()) {
		keys := sets.New(changed.monitors.UnsortedList()...)
		for ref := range changed.sources {
			keys.Insert(p.compiler.Users(ref)...)
		}
		monitors, err := p.monitors.get(ctx, keys)
		if err != nil {
			return nil, err
		}
		if result := p.compiler.Amend(tree, monitors, inputs); result != nil {
			return result, nil
		}
	}

	monitors, err := p.monitors.list(ctx)
	if err != nil {
		return nil, err
	}
	tree.Select(monitors)
	defer tree.Select(nil) // The watches keep the tree, and need only its selectors.
	result, err := p.compiler.Compile(tree, inputs)
	if err != nil {
		return nil, invalidSpec{err}
	}
	return result, nil
}

// parents returns the instances and the namespaces.
func (r *reconciler) parents(ctx context.Context) (hierarchy.Objects, error) {
	var instances v1alpha1.MetricsInstanceList
	namespaces, err := r.namespaces.list(ctx)
	if err := errors.Join(err, r.client.List(ctx, &instances, client.UnsafeDisableDeepCopy)); err != nil {
		return hierarchy.Objects{}, err
	}
	objects := hierarchy.Objects{NamespaceLabels: make(map[string]labels.Set, len(namespaces))}
	for i := range instances.Items {
		objects.Instances = append(objects.Instances, &instances.Items[i])
	}
	for i := range namespaces {
		objects.NamespaceLabels[namespaces[i].Name] = namespaces[i].Labels
	}
	return objects, nil
}

// inputs answers the translator's questions during one pass.
type inputs struct {
	pass *pass
	ctx  context.Context

	mu      sync.Mutex
	consent map[string]bool
	// err is the first question that could not be answered. The translation is then void.
	err error
}

func (i *inputs) Lookup(ref translate.Ref) translate.Source {
	return i.pass.sources.lookup(i.ctx, i.pass.client, i.pass.live, ref)
}

func (i *inputs) MaySelectFrom(namespace string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	allowed, known := i.consent[namespace]
	if known || i.err != nil {
		return allowed
	}
	// An answer that the operator cannot watch is asked for again when it expires.
	if allowed, i.err = i.pass.consents(i.ctx, namespace); allowed {
		i.pass.lookAgainIn(kube.AllowedFor)
	} else if namespace != metav1.NamespaceAll || i.pass.reviewer.CanAsk(namespace) {
		i.pass.lookAgainIn(kube.DeniedFor)
	}
	i.consent[namespace] = allowed
	return allowed
}

func (i *inputs) Published() *plan.Edition { return i.pass.published }
