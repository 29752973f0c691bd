package agent

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/translate"
)

// translate sets the pass's result. If only monitors and their sources have changed, it looks at
// no others.
func (p *pass) translate(ctx context.Context, agent *v1alpha1.GrafanaAgent) error {
	changed := p.inbox.take()
	changed.all, p.amendable = changed.all || !p.amendable, false
	// An earlier side's list may be older than the changes just taken.
	if p.objects == nil || changed.all || changed.namespaces {
		objects, err := p.parents(ctx)
		if err != nil {
			return err
		}
		p.objects = &objects
	}
	tree, err := p.side.Resolve(agent, *p.objects)
	if err != nil {
		return invalidSpec{err}
	}
	p.tree.Store(tree)
	published, err := p.runner.load(ctx, tree)
	if err != nil {
		return err
	}

	inputs := &inputs{pass: p, ctx: ctx, published: published, consent: map[string]bool{}}
	result, err := p.compile(ctx, tree, changed, inputs)
	if inputs.err != nil {
		return inputs.err
	}
	if err == nil {
		p.result, p.known, p.notes, p.consent = result, result, result.Notes, inputs.consent
	}
	return err
}

// sweepSources follows all of a pass's translations, as an invalid spec may be waiting for a Secret.
func (p *pass) sweepSources() {
	if failed := p.sources.sweep(&p.compiler); len(failed) > 0 {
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
		for key := range keys {
			p.oweReport(key)
		}
		monitors, err := p.monitors.get(ctx, keys)
		if err != nil {
			return nil, err
		}
		if result := p.compiler.Amend(tree, monitors, inputs); result != nil {
			return result, nil
		}
	}

	kinds := p.side.MonitorKinds()
	if len(tree.Instances) == 0 {
		kinds = p.monitors.readable(kinds) // None is selected, but some may be owed a status that says so.
	}
	monitors, err := p.monitors.list(ctx, kinds)
	if err != nil {
		return nil, err
	}
	p.oweReports(monitors)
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
	namespaces, err := r.namespaces.list(ctx)
	if err != nil {
		return hierarchy.Objects{}, err
	}
	objects := hierarchy.Objects{NamespaceLabels: make(map[string]labels.Set, len(namespaces))}
	for _, side := range hierarchy.Sides {
		instances, err := r.listSelectable(ctx, side.NewInstanceList())
		if err != nil {
			return hierarchy.Objects{}, err
		}
		objects.Instances = append(objects.Instances, instances...)
	}
	for i := range namespaces {
		objects.NamespaceLabels[namespaces[i].Name] = namespaces[i].Labels
	}
	return objects, nil
}

// listSelectable returns cached objects, which must not be modified.
func (r *reconciler) listSelectable(ctx context.Context, list client.ObjectList) (items []v1alpha1.Selectable, err error) {
	if err := r.client.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		items = append(items, item.(v1alpha1.Selectable))
		return nil
	})
	return items, err
}

// inputs answers the translator's questions during one pass.
type inputs struct {
	pass      *pass
	ctx       context.Context
	published translate.Published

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

func (i *inputs) Published() translate.Published { return i.published }
