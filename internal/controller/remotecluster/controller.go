// Package remotecluster gives the gateway access to other clusters' services, reports their health,
// and provisions them in Grafana.
//
// Each RemoteCluster has a link: a goroutine that waits for that cluster alone. Three more loops keep
// the gateway's plan, Grafana's ConfigMap, and a RemoteCluster for each Kubermatic Seed.
package remotecluster

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
)

// controller holds what the loops share.
type controller struct {
	options *Options
	// home reads past any cache, so no pass acts on a status older than its own last write.
	home    client.WithWatch
	workers chan struct{}
	gateway *gateway
	grafana *grafana
	seeds   *seeds

	// startLink runs a link for as long as the controller runs, whichever short step first needs it.
	startLink func(*link)

	running sync.WaitGroup
	mu      sync.Mutex
	links   map[types.NamespacedName]*link
}

// Add runs the controller while mgr leads. It uses neither mgr's cache nor its scheme, and a missing
// CRD or permission stops nothing else.
func Add(mgr manager.Manager, o Options) error {
	if err := o.complete(); err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(corev1.AddToScheme, rbacv1.AddToScheme, v1alpha1.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return err
	}
	home, err := client.NewWithWatch(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper(), Scheme: scheme})
	if err != nil {
		return fmt.Errorf("set up the RemoteCluster controller: %w", err)
	}
	return mgr.Add(&controller{
		options: &o, home: home, workers: make(chan struct{}, o.workers), links: map[types.NamespacedName]*link{},
		gateway: newGateway(&o, home), grafana: newGrafana(&o, home), seeds: &seeds{loop: newLoop(), options: &o, home: home},
	})
}

// Start runs the loops until ctx ends.
func (c *controller) Start(ctx context.Context) error {
	ctx = log.IntoContext(ctx, log.FromContext(ctx).WithValues("controller", "remotecluster"))
	c.startLink = func(l *link) {
		c.running.Go(func() { l.run(log.IntoContext(ctx, log.FromContext(ctx).WithValues("remotecluster", l.key.String()))) })
	}
	c.watchAll(ctx)
	c.keep(ctx, "the gateway's plan", c.gateway.loop, c.keepGateway)
	if c.grafana.enabled() {
		c.keep(ctx, "Grafana's data sources", c.grafana.loop, c.keepGrafana)
	}
	if c.options.seeds {
		c.keep(ctx, "the Seeds' RemoteClusters", c.seeds.loop, c.seeds.sync)
	}
	c.running.Wait()
	return nil
}

func (c *controller) keepGateway(ctx context.Context) error {
	before := c.gateway.pass.Load()
	err := c.gateway.maintain(ctx)
	if c.gateway.pass.Load() != before {
		c.grafana.wake()
	}
	// A cluster that went while no operator ran, or whose namespace is no longer read, has no event.
	for _, key := range c.gateway.clusters() {
		c.withLink(key, func(*link) {})
	}
	return err
}

func (c *controller) keepGrafana(ctx context.Context) error {
	changed, err := c.grafana.sync(ctx, c.gateway.pass.Load())
	for _, key := range changed {
		c.withLink(key, (*link).wake)
	}
	return err
}

// withLink calls do with the cluster's link, which it starts if there is none.
func (c *controller) withLink(key types.NamespacedName, do func(*link)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l := c.links[key]; l != nil {
		do(l)
		return
	}
	l := &link{controller: c, loop: newLoop(), key: key, reached: map[string]*remote{}}
	c.links[key] = l
	c.startLink(l)
}

// drop forgets the link of a cluster that is gone, unless there is news of it.
func (c *controller) drop(l *link) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l.awake() {
		return false
	}
	delete(c.links, l.key)
	return true
}

// secretChanged restarts the passes of the clusters whose kubeconfig is in that Secret.
func (c *controller) secretChanged(secret types.NamespacedName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, l := range c.links {
		if key.Namespace == secret.Namespace && l.secret == secret.Name {
			l.restart()
		}
	}
}

func (c *controller) reads(namespace string) bool {
	return slices.Contains(c.options.namespaces, namespace)
}
