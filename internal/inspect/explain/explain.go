package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/collectors"
)

// Kinds are those that can be explained.
var Kinds = []cluster.Kind{
	cluster.ServiceMonitors, cluster.PodMonitors, cluster.Probes, cluster.ScrapeConfigs, cluster.PodLogs, cluster.Integrations,
	cluster.Traits, cluster.Services, cluster.Pods, cluster.MetricsInstances, cluster.LogsInstances, cluster.Agents,
}

// KindNamed returns the one of Kinds that kubectl would take the name for.
func KindNamed(name string) (cluster.Kind, error) {
	kind, _ := cluster.KindNamed(name)
	var names []string
	for _, known := range Kinds {
		if known.Name == kind.Name {
			return kind, nil
		}
		names = append(names, known.Name)
	}
	return kind, fmt.Errorf("%q is not a kind that can be explained: use %s", name, strings.Join(names, ", "))
}

// Explain takes the kind as kubectl would. It fails if the object cannot be read, or the API server fails.
func Explain(ctx context.Context, client *cluster.Client, object Object) (*Result, error) {
	kind, err := KindNamed(object.Kind)
	if err != nil {
		return nil, err
	}
	object.Kind = kind.Name
	q := &inquiry{cluster: client, subject: object}
	if q.collectors, err = collectors.New(client.Config()); err != nil {
		return nil, err
	}
	q.ctx, q.fail = context.WithCancelCause(ctx)
	defer q.fail(nil)

	chains := q.chains()
	if err := context.Cause(q.ctx); err != nil {
		return nil, err
	}
	slices.Sort(q.notes)
	return summarise(object, chains, slices.Compact(q.notes)), nil
}

// inquiry is one question, with all that was read for it. Its chains are walked side by side.
type inquiry struct {
	ctx context.Context
	// fail voids the answer.
	fail       context.CancelCauseFunc
	cluster    *cluster.Client
	collectors *collectors.Client
	subject    Object
	// focus is set before any chain is walked, if the subject is a Service or a Pod.
	focus *focus

	read  sync.Map
	mu    sync.Mutex
	notes []string
}

func (q *inquiry) chains() []Chain {
	switch q.subject.Kind {
	case cluster.Services.Name:
		return withSubject(q, q.serviceChains)
	case cluster.Pods.Name:
		return withSubject(q, q.podChains)
	case cluster.Traits.Name:
		return withSubject(q, q.traitChains)
	case cluster.Agents.Name:
		return withSubject(q, q.agentChains)
	case cluster.MetricsInstances.Name:
		return withSubject(q, q.metricsInstanceChains)
	case cluster.LogsInstances.Name:
		return withSubject(q, q.logsInstanceChains)
	case cluster.Integrations.Name:
		return withSubject(q, q.integrationChains)
	}
	kind, _ := hierarchy.KindNamed(q.subject.Kind)
	go q.instances(kind.Side)
	return withSubject(q, func(m *monitor) []Chain { return q.monitorChains(m.source(kind.Name), nil) })
}

func withSubject[T any](q *inquiry, explain func(*T) []Chain) []Chain {
	kind, _ := cluster.KindNamed(q.subject.Kind)
	object, err := cluster.Get[T](q.ctx, q.cluster, kind, q.subject.Namespace, q.subject.Name)
	switch {
	case apierrors.IsNotFound(err):
		q.fail(fmt.Errorf("namespace %s has no %s %q: %w", q.subject.Namespace, kind.Name, q.subject.Name, errAbsent{err}))
	case err != nil:
		q.fail(err)
	default:
		return explain(object)
	}
	return nil
}

// errAbsent is the API server's NotFound, with a remedy in place of its text.
type errAbsent struct{ error }

func (errAbsent) Error() string { return "check the name and -n" }

func (e errAbsent) Unwrap() error { return e.error }

func (q *inquiry) note(format string, args ...any) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.notes = append(q.notes, fmt.Sprintf(format, args...))
}

var severity = []State{OK, Unknown, Pending, Broken}

func worse(a, b State) State {
	if slices.Index(severity, b) > slices.Index(severity, a) {
		return b
	}
	return a
}

func summarise(object Object, chains []Chain, notes []string) *Result {
	result := &Result{Object: object, State: OK, Chains: chains, Notes: notes}
	var step Step
	for _, chain := range chains {
		for _, link := range chain.Links {
			if worse(result.State, link.State) != result.State {
				result.State, step = link.State, link.Step
			}
		}
	}
	result.Summary = map[State]string{
		OK:      "every link holds",
		Unknown: "no fault was found, but not every link could be checked",
		Pending: fmt.Sprintf("waiting at the %s link", step),
		Broken:  fmt.Sprintf("broken at the %s link", step),
	}[result.State]
	if whole := countIf(chains, func(c Chain) bool { return c.State == OK }); whole > 0 && whole < len(chains) {
		result.Summary += fmt.Sprintf(", with %d of %d chains whole", whole, len(chains))
	}
	return result
}
