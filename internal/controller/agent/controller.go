// Package agent runs the collectors of each GrafanaAgent: it resolves what the agent selects,
// publishes the plan, keeps the workloads and reports in status.
package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/selection"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

// Options are the operator's settings for agents.
type Options struct {
	// Namespaces are the only ones watched. Empty is all.
	Namespaces []string
	// UnderRoles keeps the operator to what Roles in those namespaces can grant.
	UnderRoles bool
	// Selector picks the agents to run. Nil is all.
	Selector  labels.Selector
	Translate translate.Options
	Workload  workload.Options

	// These, if set, replace the constants.
	oldPodsPatience, probeTime time.Duration
}

// Configure gives a manager the scheme and cache that Add relies on.
func (o Options) Configure(options *manager.Options) error {
	options.Scheme = runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, hierarchy.AddToScheme)
	generated, err := labels.NewRequirement(workload.AgentLabel, selection.Exists, nil)
	if err := errors.Join(err, kinds.AddToScheme(options.Scheme)); err != nil {
		return err
	}
	onlyGenerated := cache.ByObject{Label: labels.NewSelector().Add(*generated)}
	options.Cache = cache.Options{
		DefaultTransform: strip,
		ByObject: map[client.Object]cache.ByObject{
			&v1alpha1.GrafanaAgent{}:        {Label: o.Selector},
			&appsv1.StatefulSet{}:           onlyGenerated,
			&appsv1.DaemonSet{}:             onlyGenerated,
			&appsv1.Deployment{}:            onlyGenerated,
			&corev1.Service{}:               onlyGenerated,
			&corev1.Pod{}:                   onlyGenerated,
			&corev1.PersistentVolumeClaim{}: onlyGenerated,
		},
	}
	for _, namespace := range o.Namespaces {
		if options.Cache.DefaultNamespaces == nil {
			options.Cache.DefaultNamespaces = map[string]cache.Config{}
		}
		options.Cache.DefaultNamespaces[namespace] = cache.Config{}
	}
	return nil
}

// strip keeps the cache small. Annotations matter most: kubectl leaves a copy of the whole object
// in one, a Secret's data included.
func strip(cached any) (any, error) {
	object, ok := cached.(client.Object)
	if !ok {
		return cached, nil
	}
	object.SetManagedFields(nil)
	switch object.(type) {
	case *v1alpha1.GrafanaAgent, *corev1.Namespace:
	case *metav1.PartialObjectMetadata:
		object.SetAnnotations(nil)
		if object.GetLabels()[workload.AgentLabel] == "" && !workload.HasManagedBy(object) {
			object.SetLabels(nil)
		}
	default:
		object.SetAnnotations(nil)
	}
	return object, nil
}

// Add adds the controllers of agents and instances to a manager made with Configure.
func Add(ctx context.Context, mgr manager.Manager, options Options) error {
	r := &reconciler{
		options:    options,
		client:     client.WithFieldOwner(mgr.GetClient(), kube.FieldManager),
		live:       mgr.GetAPIReader(),
		reviewer:   &kube.Reviewer{Client: mgr.GetClient()},
		monitors:   &monitorKinds{cache: mgr.GetCache(), live: mgr.GetAPIReader(), mapper: mgr.GetRESTMapper(), namespaces: options.Namespaces},
		namespaces: watchedNamespaces{mgr.GetCache()},
	}
	if options.UnderRoles {
		r.namespaces = &polledNamespaces{live: r.live, names: options.Namespaces}
		r.reviewer.Namespaces = options.Namespaces
	}
	if err := indexOwned(ctx, mgr.GetFieldIndexer()); err != nil {
		return fmt.Errorf("index generated objects: %w", err)
	}
	return errors.Join(r.watch(mgr), r.watchUnselected(mgr))
}
