package translate_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/translate"
)

// shared is a cluster with an administrator's instance, a tenant's, and monitors that change.
type shared struct {
	*cluster
	agent     *v1alpha1.GrafanaAgent
	instances []*v1alpha1.MetricsInstance
	monitors  map[hierarchy.Key]*hierarchy.Monitor
	closed    string
	lookups   atomic.Int32
}

func newShared(t *testing.T) *shared {
	s := &shared{cluster: newCluster(t), monitors: map[hierarchy.Key]*hierarchy.Monitor{}, closed: "closed"}
	all, picked := &metav1.LabelSelector{}, &metav1.LabelSelector{MatchLabels: map[string]string{"pick": "yes"}}
	s.agent = &v1alpha1.GrafanaAgent{ObjectMeta: metaOf("", "main", "")}
	s.agent.Spec.Metrics = v1alpha1.MetricsSpec{InstanceSelector: all, InstanceNamespaceSelector: all, RemoteWrite: []v1alpha1.RemoteWrite{{URL: "http://shared"}}}
	s.instances = []*v1alpha1.MetricsInstance{
		{ObjectMeta: metaOf("", "primary", ""), Spec: v1alpha1.MetricsInstanceSpec{ServiceMonitorSelector: all, ServiceMonitorNamespaceSelector: all}},
		{ObjectMeta: metaOf("team", "own", ""), Spec: v1alpha1.MetricsInstanceSpec{
			ServiceMonitorSelector: picked, ServiceMonitorNamespaceSelector: all, RemoteWrite: []v1alpha1.RemoteWrite{{URL: "http://own"}},
		}},
	}
	return s
}

func (s *shared) MaySelectFrom(namespace string) bool { return namespace != s.closed }

func (s *shared) Lookup(ref translate.Ref) translate.Source {
	s.lookups.Add(1)
	return s.cluster.Lookup(ref)
}

func (s *shared) resolve() *hierarchy.Tree {
	var instances []v1alpha1.Selectable
	for _, instance := range s.instances {
		instances = append(instances, instance)
	}
	tree, err := hierarchy.Metrics.Resolve(s.agent, hierarchy.Objects{
		Instances: instances, Monitors: map[string][]*hierarchy.Monitor{"ServiceMonitor": slices.Collect(maps.Values(s.monitors))},
	})
	require.NoError(s, err)
	return tree
}

func (s *shared) compileWith(compiler *translate.Compiler) *translate.Result {
	result, err := compiler.Compile(s.resolve(), s)
	require.NoError(s, err)
	return result
}

func (s *shared) put(namespace, name, spec string, labels map[string]string) hierarchy.Key {
	monitor := &hierarchy.Monitor{ObjectMeta: metaOf(namespace, name, spec)}
	monitor.UID, monitor.Labels = types.UID(namespace+name), labels
	var err error
	monitor.Spec, err = yaml.YAMLToJSON([]byte("{" + spec + "}"))
	require.NoError(s, err)
	key := hierarchy.Key{Kind: "ServiceMonitor", Namespace: namespace, Name: name}
	s.monitors[key] = monitor
	return key
}

func (s *shared) amend(keys ...hierarchy.Key) *translate.Result {
	changed := map[hierarchy.Key]*hierarchy.Monitor{}
	for _, key := range keys {
		changed[key] = s.monitors[key]
	}
	return s.compiler.Amend(s.resolve(), changed, s)
}

func (s *shared) changeAtRandom(random *rand.Rand) []hierarchy.Key {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	namespace, name := pick("home", "team", "team", "closed"), pick("a", "b", "c")
	switch roll := random.IntN(20); {
	case roll == 0:
		s.closed = pick("closed", "closed", "team")
		return nil
	case roll < 4:
		if s.secrets[namespace+"/s/password"] = fmt.Sprint(random.Int()); roll == 1 {
			delete(s.secrets, namespace+"/s/password")
		}
		return s.compiler.Users(translate.Ref{Kind: translate.SecretKind, Namespace: namespace, Name: "s"})
	case roll < 7:
		key := hierarchy.Key{Kind: "ServiceMonitor", Namespace: namespace, Name: name}
		delete(s.monitors, key)
		return []hierarchy.Key{key}
	}
	spec := pick(endpoint(""), endpoint(basicAuth), endpoint("interval: never"), endpoint("port: a|b"), "namespaceSelector: {any: true}, "+endpoint(""))
	return []hierarchy.Key{s.put(namespace, name, spec, map[string]string{"pick": pick("yes", "no")})}
}

func TestAmendGivesWhatCompileWould(t *testing.T) {
	s, random, amended := newShared(t), rand.New(rand.NewPCG(4, 7)), 0
	s.published = s.published.Next(s.compileWith(&s.compiler).Units)
	for step := range 600 {
		got, next := s.amend(s.changeAtRandom(random)...), s.published
		if got != nil {
			next, amended = next.With(got.Changed), amended+1
		} else {
			got = s.compileWith(&s.compiler)
			next = next.Next(got.Units)
		}
		fresh := &translate.Compiler{}
		want := s.compileWith(fresh)
		require.Equal(t, want.Units, next.Units(), "step %d", step)
		require.Equal(t, want.Units, got.Units, "step %d", step)
		require.Equal(t, fmt.Sprint(want.Instances), fmt.Sprint(got.Instances), "step %d", step)
		for _, namespace := range []string{"home", "team", "closed"} {
			ref := translate.Ref{Kind: translate.SecretKind, Namespace: namespace, Name: "s"}
			require.ElementsMatch(t, fresh.Users(ref), s.compiler.Users(ref), "step %d", step)
			require.Equal(t, fresh.Uses(ref), s.compiler.Uses(ref), "step %d", step)
		}
		require.Equal(t, fresh.SourceCount(), s.compiler.SourceCount(), "step %d", step)
		s.published = next
	}
	assert.Greater(t, amended, 400)
}

func TestAmendLooksAtNoOtherMonitor(t *testing.T) {
	s := newShared(t)
	for i := range 200 {
		s.put("home", fmt.Sprint("app-", i), endpoint(basicAuth), nil)
	}
	s.compileWith(&s.compiler)
	s.lookups.Store(0)
	result := s.amend(s.put("home", "app-7", endpoint("path: /new"), nil))
	require.NotNil(t, result)
	assert.Len(t, result.Changed, 1)
	assert.Zero(t, s.lookups.Load())
}

func TestAmendLeavesParentsToCompile(t *testing.T) {
	for name, change := range map[string]func(*shared){
		"agent":               func(s *shared) { s.agent = s.agent.DeepCopy(); s.agent.Generation++ },
		"instance":            func(s *shared) { s.instances[0] = s.instances[0].DeepCopy(); s.instances[0].Generation++ },
		"one instance less":   func(s *shared) { s.instances = s.instances[:1] },
		"a store's password":  func(s *shared) { s.secrets["team/s/password"] = "new" },
		"consent to a tenant": func(s *shared) { s.closed = "team" },
	} {
		s := newShared(t)
		require.NoError(t, yaml.Unmarshal([]byte("{"+destination(basicAuth)+"}"), &s.instances[1].Spec))
		s.compileWith(&s.compiler)
		require.NotNil(t, s.amend(), name)
		change(s)
		assert.Nil(t, s.amend(), name)
	}
}
