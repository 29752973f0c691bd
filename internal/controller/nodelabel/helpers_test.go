package nodelabel

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"gleaner.dev/gleaner/internal/cloud"
	"gleaner.dev/gleaner/internal/testenv"
)

const siteLabel = "site"

type set = map[string]string

func parse(args ...string) (Options, error) {
	var o Options
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	o.AddFlags(flags)
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	return o, o.Check()
}

// fleet is a provider whose provider IDs are its instances' IDs.
type fleet struct {
	mu        sync.Mutex
	instances map[string]cloud.Instance
	lagging   bool
	err       error
	// onList may delay or fail a listing. onGet is told of a single look-up.
	onList func(context.Context) error
	onGet  func()

	lists, gets atomic.Int64
}

func (f *fleet) edit(change func()) { f.mu.Lock(); defer f.mu.Unlock(); change() }

func (f *fleet) put(id string, state cloud.State, labels set, names ...string) {
	instance := cloud.Instance{ID: id, State: state, Labels: labels, Names: names}
	instance.AddAddresses("10.0.0.1")
	f.edit(func() { f.instances[id] = instance })
}

func (*fleet) ID(_, providerID string) (string, error) {
	if providerID == "" {
		return "", cloud.ErrNoProviderID
	}
	return providerID, nil
}

func (f *fleet) List(ctx context.Context) (all []cloud.Instance, err error) {
	f.lists.Add(1)
	if f.onList != nil {
		if err := f.onList(ctx); err != nil {
			return nil, err
		}
	}
	f.edit(func() {
		for _, instance := range f.instances {
			if !f.lagging {
				all = append(all, instance)
			}
		}
		err = f.err
	})
	return all, err
}

func (f *fleet) Get(_ context.Context, id string) (instance cloud.Instance, err error) {
	f.gets.Add(1)
	if f.onGet != nil {
		f.onGet()
	}
	f.edit(func() { instance, err = f.instances[id], f.err })
	if err == nil && instance.ID == "" {
		err = cloud.ErrNotFound
	}
	return instance, err
}

func (f *fleet) open(context.Context, cloud.Config) (cloud.Provider, error) { return f, nil }

// site is one test's share of a server: the Nodes labelled with its name.
type site struct {
	client.Client
	*fleet
	t       *testing.T
	server  *testenv.Server
	account *rest.Config
	name    string
	resync  time.Duration
	patches atomic.Int64
	// refusals is how many more patches are to fail.
	refusals atomic.Int64
}

// grantTheChartsRights gives an account that has the labeller's roles, as the chart renders them, and no others.
func grantTheChartsRights(t *testing.T, server *testenv.Server, admin client.Client) *rest.Config {
	// Go's test cache notices a change only in files that the test itself has looked at.
	require.FileExists(t, testenv.Path(t, "deploy/chart/templates/node-labels.yaml"))
	manifests, err := exec.CommandContext(t.Context(), testenv.Path(t, ".tools/bin/helm"), "template", "gleaner", testenv.Path(t, "deploy/chart"),
		"--namespace=ops", "--show-only=templates/node-labels.yaml",
		"--set=nodeLabels.provider=clusterapi,nodeLabels.cluster=c,nodeLabels.scope={default}").Output()
	require.NoError(t, err)
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(manifests)); ; {
		var object unstructured.Unstructured
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		require.NoError(t, admin.Create(t.Context(), &object))
	}
	// The server takes a moment to honour a binding, and a refused Event is never sent again.
	account := server.As("ops", "gleaner-operator")
	for _, right := range []authorizationv1.ResourceAttributes{{Verb: "patch", Resource: "nodes"}, {Verb: "create", Resource: "events", Namespace: "default"}} {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: account.Impersonate.UserName, ResourceAttributes: &right}}
			require.NoError(c, admin.Create(t.Context(), review))
			assert.True(c, review.Status.Allowed, right)
		}, time.Minute, 20*time.Millisecond)
	}
	return account
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (s *site) start(args ...string) (stop func()) {
	return s.startWith(s.open, append(args, "-node-labels-provider=aws", "-node-labels-cluster=c")...)
}

func (s *site) startWith(open cloud.Opener, args ...string) (stop func()) {
	o, err := parse(args...)
	require.NoError(s.t, err)
	o.nodes = labels.SelectorFromSet(set{siteLabel: s.name})
	o.pace = pace{resync: s.resync, firstRetry: 20 * time.Millisecond, passGap: 10 * time.Millisecond, refill: 10 * time.Millisecond, budget: 40}
	config := rest.CopyConfig(s.account)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Header.Get("Content-Type") == string(types.MergePatchType) {
				s.patches.Add(1)
				if s.refusals.Add(-1) >= 0 {
					return nil, errors.New("refused by the test")
				}
			}
			return next.RoundTrip(r)
		})
	})
	mgr, err := manager.New(config, manager.Options{Logger: logr.Discard(), Metrics: metricsserver.Options{BindAddress: "0"}})
	require.NoError(s.t, err)
	require.NoError(s.t, Add(mgr, o, open))
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(s.t, mgr.Start(ctx)) })
	stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(stop)
	return stop
}

func (s *site) node(name, providerID string, own set) *corev1.Node {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels.Merge(own, set{siteLabel: s.name})}}
	node.Spec.ProviderID = providerID
	require.NoError(s.t, s.Create(s.t.Context(), node))
	return node
}

func (s *site) kubelet(node *corev1.Node) client.Client {
	config := rest.CopyConfig(s.server.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: "system:node:" + node.Name, Groups: []string{"system:nodes", "system:masters"}}
	kubelet, err := client.New(config, client.Options{})
	require.NoError(s.t, err)
	return kubelet
}

func merge(patch string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(patch)) }

func (s *site) until(check func(*assert.CollectT)) {
	s.t.Helper()
	require.EventuallyWithT(s.t, check, time.Minute, 20*time.Millisecond)
}

func (s *site) awaitLabels(node *corev1.Node, want set) {
	s.t.Helper()
	s.until(func(c *assert.CollectT) {
		var live corev1.Node
		require.NoError(c, s.Client.Get(s.t.Context(), client.ObjectKeyFromObject(node), &live))
		maps.DeleteFunc(live.Labels, func(key, _ string) bool { return key == siteLabel || isRecord(key) })
		assert.Equal(c, want, live.Labels)
	})
}

func (s *site) awaitEvent(node *corev1.Node, reason, text string) {
	s.t.Helper()
	s.until(func(c *assert.CollectT) { s.checkEvent(c, node, reason, text) })
}

func (s *site) checkEvent(c *assert.CollectT, node *corev1.Node, reason, text string) {
	var events corev1.EventList
	require.NoError(c, s.Client.List(s.t.Context(), &events, client.MatchingFields{"reason": reason, "involvedObject.name": node.Name}))
	require.NotEmpty(c, events.Items)
	assert.Contains(c, events.Items[0].Message, text)
}

// awaitPasses waits until whole passes have been made on what the provider says now.
func (s *site) awaitPasses() {
	s.t.Helper()
	before := s.lists.Load()
	s.until(func(c *assert.CollectT) { assert.Greater(c, s.lists.Load(), before+2) })
}
