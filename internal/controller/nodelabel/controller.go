// Package nodelabel gives Nodes the labels that their instances have at the cloud, where a kubelet
// cannot choose them.
package nodelabel

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"gleaner.dev/gleaner/internal/cloud"
)

// labeller goes over all Nodes in each pass, since calls are shared among them and claims compete.
// A pass that finds nothing to do costs no request.
type labeller struct {
	options   *Options
	nodes     cache.SharedIndexInformer
	writer    client.Writer
	directory *directory
	reporter  *reporter
	woken     chan struct{}
	claims    map[types.UID]*claim
}

// Add runs the controller while mgr leads, on a cache of its own. The caller gives open, which keeps
// the clouds' SDKs out of this package.
func Add(mgr manager.Manager, o Options, open cloud.Opener) error {
	if !o.Enabled() {
		return errors.New("the node labeller needs -node-labels-provider")
	}
	if err := o.Check(); err != nil {
		return err
	}
	o.source.Home = mgr.GetConfig()
	l := &labeller{options: &o, woken: make(chan struct{}, 1)}
	l.directory = newDirectory(&o, open, l.wake)
	//nolint:staticcheck,nolintlint // The newer recorder writes to events.k8s.io, which the operator's role leaves out.
	l.reporter = newReporter(mgr.GetEventRecorderFor("gleaner-operator"))
	if err := l.connect(mgr); err != nil {
		return fmt.Errorf("set up the node labeller: %w", err)
	}
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		l.run(log.IntoContext(ctx, mgr.GetLogger().WithValues("controller", "nodelabel")))
		return nil
	}))
}

func (l *labeller) connect(mgr manager.Manager) (err error) {
	if l.writer, err = client.New(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper()}); err != nil {
		return err
	}
	clients, err := kubernetes.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	l.nodes = coreinformers.NewFilteredNodeInformer(clients, 0, nil, func(list *metav1.ListOptions) {
		if l.options.nodes != nil {
			list.LabelSelector = l.options.nodes.String()
		}
	})
	_, err = l.nodes.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { l.wake() },
		DeleteFunc: func(any) { l.wake() },
		UpdateFunc: func(before, after any) {
			if matters(before.(*corev1.Node), after.(*corev1.Node)) {
				l.wake()
			}
		},
	})
	return errors.Join(err, l.nodes.SetTransform(trim))
}

func trim(object any) (any, error) {
	node, ok := object.(*corev1.Node)
	if !ok {
		return object, nil
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: node.Name, UID: node.UID, ResourceVersion: node.ResourceVersion, CreationTimestamp: node.CreationTimestamp, Labels: node.Labels,
		},
		Spec:   corev1.NodeSpec{ProviderID: node.Spec.ProviderID},
		Status: corev1.NodeStatus{Addresses: node.Status.Addresses, NodeInfo: corev1.NodeSystemInfo{BootID: node.Status.NodeInfo.BootID}},
	}, nil
}

// matters is false for a heartbeat.
func matters(a, b *corev1.Node) bool {
	return a.UID != b.UID || a.Spec.ProviderID != b.Spec.ProviderID || a.Status.NodeInfo.BootID != b.Status.NodeInfo.BootID ||
		!maps.Equal(a.Labels, b.Labels) || !slices.Equal(a.Status.Addresses, b.Status.Addresses)
}

func (l *labeller) wake() {
	select {
	case l.woken <- struct{}{}:
	default:
	}
}

func (l *labeller) run(ctx context.Context) {
	go l.nodes.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), l.nodes.HasSynced) {
		return
	}
	for ctx.Err() == nil {
		next := l.pass(ctx)
		select {
		case <-ctx.Done():
		case <-time.After(l.options.pace.passGap):
		}
		select {
		case <-ctx.Done():
		case <-l.woken:
		case <-time.After(time.Until(next)):
		}
	}
}

// pass returns the time of the next one, unless something changes before.
func (l *labeller) pass(ctx context.Context) time.Time {
	l.directory.connect(ctx)
	claims := l.observe()
	l.directory.refresh(ctx, claims)
	l.directory.judge(claims)
	l.writeAll(ctx, claims)
	if ctx.Err() == nil {
		l.reporter.report(ctx, claims)
	}
	next := l.directory.nextRefresh(claims)
	for _, c := range claims {
		switch c.verdict.state {
		case stateWriteFailed:
			next = earlier(next, c.write.retryAt)
		case stateContested:
			next = earlier(next, c.streak.nextAt)
		}
	}
	return next
}

// observe gives each Node's claim, and forgets those of Nodes that are gone.
func (l *labeller) observe() []*claim {
	nodes := l.nodes.GetStore().List()
	claims, byUID := make([]*claim, len(nodes)), make(map[types.UID]*claim, len(nodes))
	for i, object := range nodes {
		node := object.(*corev1.Node)
		c := l.claims[node.UID]
		if c == nil || c.node.Spec.ProviderID != node.Spec.ProviderID {
			c = &claim{node: node}
		}
		c.follow(node)
		claims[i], byUID[node.UID] = c, c
	}
	l.claims = byUID
	return claims
}
