package explain

import (
	"slices"
	"strings"
	"sync"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
)

// translation is what the operator's own code makes of a monitor here.
type translation struct {
	jobs  []metricsplan.Job
	logs  *logsplan.Job
	err   error
	notes []string
	// gaps are the Secrets and ConfigMaps that could not be looked for.
	gaps []cluster.Gap
}

// translate trusts the monitor, since the operator's flags are unknown, and takes any key of a Secret to be
// sound. So what fails here fails in the operator too. With lookUp it sees whether the Secrets exist.
func (q *inquiry) translate(s *source, r route, lookUp bool) translation {
	lenient := &v1alpha1.GrafanaAgent{Spec: v1alpha1.GrafanaAgentSpec{Metrics: v1alpha1.MetricsSpec{ScrapeInterval: "1y"}}}
	agents := []*v1alpha1.GrafanaAgent{lenient}
	if agent, _ := q.agentOf(r); agent != nil {
		agents = slices.Insert(agents, 0, agent)
	}
	sources := &sources{inquiry: q}
	if lookUp {
		sources.namespace = s.Namespace
	}
	compiler := translate.Compiler{Options: translate.Options{TrustedNamespaces: []string{s.Namespace, s.monitor.Labels[hierarchy.BehalfLabel]}}}
	instance := hierarchy.Instance{Selectable: s.side.NewInstance(), Monitors: []hierarchy.Selected{s.selected()}}
	for _, agent := range agents {
		result, err := compiler.Compile(&hierarchy.Tree{Side: s.side, Agent: agent, Instances: []hierarchy.Instance{instance}}, sources)
		if err != nil {
			continue
		}
		read := translation{gaps: sources.gaps}
		for _, verdict := range compiler.Verdicts(s.selected().Key()) {
			read.err = verdict.Err
			read.notes = slices.DeleteFunc(slices.Clone(verdict.Notes), func(note string) bool {
				return agent == lenient || strings.Contains(note, "was not checked")
			})
		}
		read.decode(s, result.Units)
		return read
	}
	return translation{}
}

func (t *translation) decode(s *source, units plan.Units) {
	for name, encoded := range units {
		if !strings.HasPrefix(name, s.Kind+"/") {
			continue
		}
		if unit, err := plan.Decode[logsplan.Unit](encoded); err == nil {
			t.logs = unit.Job
		}
		if unit, err := metricsplan.Decode(encoded); err == nil {
			t.jobs = unit.Jobs
		}
	}
}

// sources tells translation whether a Secret or ConfigMap exists, and never what it holds.
type sources struct {
	*inquiry
	// namespace is the only one that is looked in.
	namespace string
	gapsMu    sync.Mutex
	gaps      []cluster.Gap
}

func (s *sources) Lookup(ref translate.Ref) translate.Source {
	if s.namespace == "" || ref.Namespace != s.namespace {
		return translate.Source{Unknown: true}
	}
	kind, _ := cluster.KindNamed(ref.Kind)
	exists, err := s.cluster.Exists(s.ctx, kind, ref.Namespace, ref.Name)
	if err == nil && !exists {
		return translate.Source{Err: translate.ErrAbsent}
	}
	s.gapsMu.Lock()
	defer s.gapsMu.Unlock()
	if gap, isGap := cluster.AsGap(err); isGap && !slices.Contains(s.gaps, gap) {
		s.gaps = append(s.gaps, gap)
	}
	return translate.Source{Unknown: true}
}

func (*sources) MaySelectFrom(string) bool { return true }

func (*sources) Published() translate.Published { return translate.Unpublished{} }
