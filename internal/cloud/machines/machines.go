// Package machines is the provider that reads Cluster API's Machines.
package machines

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"gleaner.dev/gleaner/internal/cloud"
)

const (
	clusterLabel      = "cluster.x-k8s.io/cluster-name"
	controlPlaneLabel = "cluster.x-k8s.io/control-plane"
	byProviderID      = "providerID"
	probeTimeout      = 30 * time.Second
)

// nodeDomains hold the labels that are meant for a Machine's Node: Cluster API's three, and kOps's.
var nodeDomains = []string{"node-role.kubernetes.io", "node-restriction.kubernetes.io", "node.cluster.x-k8s.io", "kops.k8s.io"}

// machine has the fields that are read, which are the same in v1beta1 and v1beta2.
type machine struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ProviderID        string `json:"providerID"`
		InfrastructureRef struct {
			Name string `json:"name"`
		} `json:"infrastructureRef"`
	} `json:"spec"`
	Status struct {
		Phase     string `json:"phase"`
		Addresses []struct {
			Type    string `json:"type"`
			Address string `json:"address"`
		} `json:"addresses"`
	} `json:"status"`
}

// Provider answers from a watch of one cluster's Machines.
type Provider struct {
	informer cache.SharedIndexInformer
	// trouble is the watch's last error, and the resource version that it had then reached.
	trouble atomic.Pointer[trouble]
}

type trouble struct {
	err     error
	version string
}

// New finds the version of the API that is served. The provider answers once Watch runs.
func New(ctx context.Context, client dynamic.Interface, namespace, cluster string) (*Provider, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	for _, version := range []string{"v1beta2", "v1beta1"} {
		resource := schema.GroupVersionResource{Group: "cluster.x-k8s.io", Version: version, Resource: "machines"}
		switch _, err := client.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{Limit: 1}); {
		case apierrors.IsNotFound(err):
			continue
		case err != nil:
			return nil, fmt.Errorf("list Machines: %w", err)
		}
		ofCluster := func(o *metav1.ListOptions) { o.LabelSelector = clusterLabel + "=" + cluster }
		informer := dynamicinformer.NewFilteredDynamicInformer(client, resource, namespace, 0, cache.Indexers{byProviderID: providerIDs}, ofCluster)
		p := &Provider{informer: informer.Informer()}
		return p, errors.Join(p.informer.SetTransform(trim), p.informer.SetWatchErrorHandler(func(r *cache.Reflector, err error) {
			p.trouble.Store(&trouble{err, r.LastSyncResourceVersion()})
		}))
	}
	return nil, errors.New("the cluster serves no Machines of cluster.x-k8s.io: install Cluster API, or give -node-labels-kubeconfig")
}

func trim(object any) (any, error) {
	whole, ok := object.(*unstructured.Unstructured)
	if !ok {
		return object, nil
	}
	m := &machine{}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(whole.Object, m)
	m.ManagedFields, m.Annotations = nil, nil
	return m, err
}

func providerIDs(object any) ([]string, error) {
	if id := object.(*machine).Spec.ProviderID; id != "" {
		return []string{id}, nil
	}
	return nil, nil
}

// Watch keeps the Machines up to date.
func (p *Provider) Watch(ctx context.Context, changed func()) {
	_, _ = p.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{ // It fails only on an informer that has stopped.
		AddFunc: func(any) { changed() }, UpdateFunc: func(_, _ any) { changed() }, DeleteFunc: func(any) { changed() },
	})
	p.informer.RunWithContext(ctx)
}

// ID is the provider ID itself.
func (*Provider) ID(_, providerID string) (string, error) {
	if providerID == "" {
		return "", cloud.ErrNoProviderID
	}
	return providerID, nil
}

// List fails while the watch does.
func (p *Provider) List(ctx context.Context) (instances []cloud.Instance, err error) {
	if !cache.WaitForCacheSync(ctx.Done(), func() bool { return p.informer.HasSynced() || p.trouble.Load() != nil }) {
		return nil, ctx.Err()
	}
	if t := p.trouble.Load(); t != nil && t.version == p.informer.LastSyncResourceVersion() {
		return nil, fmt.Errorf("watch Machines: %w", t.err)
	}
	for _, id := range p.informer.GetIndexer().ListIndexFuncValues(byProviderID) {
		if instance, err := p.Get(ctx, id); err == nil {
			instances = append(instances, instance)
		}
	}
	return instances, nil
}

// Get finds the one Machine that has a provider ID.
func (p *Provider) Get(_ context.Context, id string) (cloud.Instance, error) {
	switch found, err := p.informer.GetIndexer().ByIndex(byProviderID, id); {
	case err != nil:
		return cloud.Instance{}, err
	case len(found) == 0:
		return cloud.Instance{}, cloud.ErrNotFound
	case len(found) > 1:
		return cloud.Instance{ID: id, State: cloud.Unproven}, nil
	default:
		return found[0].(*machine).instance(), nil
	}
}

// instance takes no name from status.nodeRef, which Cluster API sets to whichever Node claims the provider ID.
func (m *machine) instance() cloud.Instance {
	alive := m.DeletionTimestamp == nil && m.Status.Phase != "Failed"
	instance := cloud.Instance{ID: m.Spec.ProviderID, State: cloud.StateOf(true, alive)}
	instance.AddNames(m.Name, m.Spec.InfrastructureRef.Name)
	for _, address := range m.Status.Addresses {
		if strings.HasSuffix(address.Type, "IP") {
			instance.AddAddresses(address.Address)
		} else {
			instance.AddNames(address.Address)
		}
	}
	for key, value := range m.Labels {
		prefix, _, _ := strings.Cut(key, "/")
		if slices.ContainsFunc(nodeDomains, func(domain string) bool { return strings.HasSuffix("."+prefix, "."+domain) }) {
			instance.SetLabel(key, value)
		}
	}
	if _, controls := m.Labels[controlPlaneLabel]; controls {
		instance.AddRole("control-plane")
	}
	return instance
}
