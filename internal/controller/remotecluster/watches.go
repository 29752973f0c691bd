package remotecluster

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
)

// change is one event of a watch.
type change struct {
	client.Object
	// before is set for an update.
	before client.Object
	// initial marks what the first list held, and material all but a change to status or metadata.
	initial, material bool
}

// watched is one kind in one namespace.
type watched struct {
	object client.Object
	list   client.ObjectList
	// optional kinds may lack their CRD.
	optional bool
}

func metadataOf(kind schema.GroupVersionKind) watched {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return watched{object: &metav1.PartialObjectMetadata{}, list: list}
}

// watchAll starts an informer for each kind and namespace, so that each fails alone.
func (c *controller) watchAll(ctx context.Context) {
	secrets, home := metadataOf(corev1.SchemeGroupVersion.WithKind("Secret")), c.options.gateway.Namespace
	c.gateway.secrets = c.watch(ctx, secrets, c.anySecretChanged, client.InNamespace(home)).GetStore()
	for _, namespace := range c.options.namespaces {
		clusters := watched{object: &v1alpha1.RemoteCluster{}, list: &v1alpha1.RemoteClusterList{}}
		c.grafana.clusters[namespace] = c.watch(ctx, clusters, c.clusterChanged, client.InNamespace(namespace))
		if namespace != home {
			c.watch(ctx, secrets, c.anySecretChanged, client.InNamespace(namespace))
		}
	}
	if name := c.options.grafana.configMap; c.grafana.enabled() {
		c.watch(ctx, metadataOf(corev1.SchemeGroupVersion.WithKind("ConfigMap")), func(change) { c.grafana.wake() },
			client.InNamespace(name.Namespace), client.MatchingFields{"metadata.name": name.Name})
	}
	if c.options.seeds {
		c.watchSeeds(ctx)
	}
}

func (c *controller) watchSeeds(ctx context.Context) {
	for _, namespace := range c.options.namespaces {
		for _, api := range seedAPIs {
			seeds := metadataOf(api.kind())
			seeds.optional = true
			c.watch(ctx, seeds, func(e change) {
				if e.material {
					c.seeds.wake()
				}
			}, client.InNamespace(namespace))
		}
	}
}

func (c *controller) clusterChanged(e change) {
	// Each of Grafana's steps costs as much as all clusters, so a renewal or a probe's result brings on none.
	if e.material || wasConnected(e.before) != wasConnected(e.Object) {
		c.grafana.wake()
	}
	if !e.material {
		return
	}
	c.withLink(client.ObjectKeyFromObject(e), (*link).restart)
	if e.GetLabels()[seedLabel] != "" {
		c.seeds.wake()
	}
}

func wasConnected(cluster client.Object) bool {
	return cluster.(*v1alpha1.RemoteCluster).Status.Token != nil
}

func (c *controller) anySecretChanged(e change) {
	if e.initial {
		return
	}
	c.secretChanged(client.ObjectKeyFromObject(e))
	if gateway := c.options.gateway; e.GetNamespace() == gateway.Namespace && (strings.HasPrefix(e.GetName(), gateway.Name+"-") || e.GetName() == c.options.tlsSecret) {
		c.gateway.wake()
	}
}

// watch keeps trying for as long as a CRD or a permission is missing.
func (c *controller) watch(ctx context.Context, kind watched, changed func(change), scope ...client.ListOption) cache.SharedIndexInformer {
	emptyList := func() client.ObjectList { return kind.list.DeepCopyObject().(client.ObjectList) }
	within := func(options metav1.ListOptions) []client.ListOption {
		return append(slices.Clone(scope), &client.ListOptions{Raw: &options, Limit: options.Limit, Continue: options.Continue})
	}
	informer := cache.NewSharedIndexInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list := emptyList()
			return list, c.home.List(ctx, list, within(options)...)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return c.home.Watch(ctx, emptyList(), within(options)...)
		},
	}, kind.object, 0, cache.Indexers{})

	// These fail only on an informer that has started.
	_ = informer.SetTransform(trim)
	_, _ = informer.AddEventHandler(handlerFor(changed))
	_ = informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, reflector *cache.Reflector, err error) {
		switch {
		case !lacksCRD(err):
			cache.DefaultWatchErrorHandler(ctx, reflector, err)
		case !kind.optional:
			log.FromContext(ctx).Error(err, "Cannot watch RemoteClusters; apply the CRDs in deploy/crds")
		}
	})
	c.running.Go(func() { informer.RunWithContext(ctx) })
	return informer
}

func lacksCRD(err error) bool { return meta.IsNoMatchError(err) || apierrors.IsNotFound(err) }

// trim drops annotations, in which kubectl leaves a copy of a Secret's data.
func trim(item any) (any, error) {
	if object, ok := item.(client.Object); ok {
		object.SetAnnotations(nil)
		object.SetManagedFields(nil)
	}
	return item, nil
}

func handlerFor(changed func(change)) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(item any, initial bool) {
			changed(change{Object: item.(client.Object), initial: initial, material: true})
		},
		UpdateFunc: func(oldItem, newItem any) {
			before, now := oldItem.(client.Object), newItem.(client.Object)
			if before.GetResourceVersion() != now.GetResourceVersion() {
				changed(change{Object: now, before: before, material: before.GetGeneration() != now.GetGeneration() || before.GetUID() != now.GetUID()})
			}
		},
		DeleteFunc: func(item any) {
			if missed, ok := item.(cache.DeletedFinalStateUnknown); ok {
				item = missed.Obj
			}
			if object, ok := item.(client.Object); ok {
				changed(change{Object: object, material: true})
			}
		},
	}
}
