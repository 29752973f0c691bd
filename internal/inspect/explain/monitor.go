package explain

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/hierarchy"
)

// monitor is one of any kind, with its status.
type monitor struct {
	hierarchy.Monitor
	Status json.RawMessage `json:"status"`
}

// reports is empty but for a PodLogs.
func (m *monitor) reports() (reports v1alpha1.Reports) {
	if m.Kind != v1alpha1.PodLogsKind || json.Unmarshal(m.Status, &reports) != nil {
		return v1alpha1.Reports{}
	}
	return reports
}

// source is what makes jobs: a monitor, or an instance that scrapes by annotations.
type source struct {
	Object
	side hierarchy.Side
	// job is what the names of its jobs start with.
	job string
	// monitor is nil for annotations.
	monitor *monitor
}

func (m *monitor) source(kindName string) *source {
	kind, _ := hierarchy.KindNamed(kindName)
	self := objectOf(kindName, m)
	return &source{Object: self, side: kind.Side, job: collectorapi.Ref(self).Job(), monitor: m}
}

func (s *source) selected() hierarchy.Selected {
	return hierarchy.Selected{Kind: s.Kind, Monitor: &s.monitor.Monitor}
}

// monitorChains has one for each route, and each begins with the given links.
func (q *inquiry) monitorChains(s *source, start []Link) []Chain {
	title := ""
	if s.Object != q.subject {
		title = s.String()
	}
	routes, links := q.selection(s)
	if start = slices.Concat(start, links); len(routes) == 0 {
		if links[len(links)-1].State != Unknown {
			return []Chain{chainOf(title, start...)}
		}
		routes = []route{{side: s.side}}
	}
	return each(routes, func(r route) []Chain {
		title := title
		if len(routes) > 1 {
			title = strings.TrimSpace(title + " through " + r.instance.String() + " and " + r.agent.String())
		}
		return []Chain{q.chain(title, start, func(w *walk) { w.monitor(s, r) })}
	})
}

func (w *walk) monitor(s *source, r route) {
	if r.known() {
		w.add(holds(StepInstance, "%s selects %s", r.instance, w.call(s.Object)).about(r.instance))
		if !w.agent(r) {
			return
		}
	}
	verdict, settled := w.verdict(s, r)
	if settled && verdict.State != OK {
		w.add(verdict)
		return
	}
	read := w.translate(s, r, !settled)
	for _, note := range read.notes {
		w.note("%s: %s", s.Object, note)
	}
	switch {
	case read.err != nil:
		verdict = reported(StepAccepted, read.err.Error(), "correct the "+s.Kind)
	case !settled:
		verdict = w.unsettledVerdict(s, read)
	}
	switch {
	case !w.add(verdict):
	case s.side == hierarchy.Logs:
		w.podLogs(s, r, read.logs)
	default:
		w.scraping(s, r, read.jobs)
	}
}

// verdict is the operator's. It is not settled if the status is hidden, or lists only other rejections.
func (w *walk) verdict(s *source, r route) (verdict Link, settled bool) {
	accepted := holds(StepAccepted, "the operator has no objection")
	if r.report != nil {
		if rejection, found := hierarchy.Obstacle(r.report, r.selectable, s.selected().Key(), s.monitor.Generation); found {
			return rejected(rejection), true
		}
		w.noteRejectedEdit(r)
		if s.side == hierarchy.Metrics {
			return accepted, int(r.report.RejectedCount) <= len(r.report.Rejected)
		}
	}
	for _, report := range s.monitor.reports().Agents {
		ready := failing(report.Conditions, v1alpha1.ConditionReady)
		switch {
		case report.Namespace != r.agent.Namespace || report.Name != r.agent.Name || report.ObservedGeneration < s.monitor.Generation:
		case ready != nil && strings.Contains(ready.Message, " "+r.instance.key()+" "): // One report covers all of the agent's instances.
			return reported(StepAccepted, ready.Message, "correct what the message names"), true
		default:
			return accepted, true
		}
	}
	if s.side == hierarchy.Logs && r.known() {
		return pending(StepAccepted, "the operator has not reported on this version of %s", s.Object).fix(operatorFix), true
	}
	return accepted, false
}

func rejected(rejection v1alpha1.Rejection) Link {
	object := Object{rejection.Kind, rejection.Namespace, rejection.Name}
	link := reported(StepAccepted, object.String()+" is rejected: "+rejection.Message, "correct the "+rejection.Kind).about(object)
	if rejection.LastGoodRunning {
		return link.with("its last good version still runs")
	}
	return link
}

func (w *walk) noteRejectedEdit(r route) {
	for _, rejection := range r.report.Rejected {
		if rejection.Kind == r.instance.Kind && rejection.Part == "" && rejection.LastGoodRunning {
			w.note("%s runs as its last good version: %s", r.instance, rejection.Message)
		}
	}
}

// unsettledVerdict is for a monitor in which translation here has found no fault.
func (w *walk) unsettledVerdict(s *source, read translation) Link {
	event := w.currentWarning(s.monitor, "Rejected")
	// An Event stays after the Secret that it misses is created.
	if event != nil && (!strings.Contains(event.Message, " does not exist") || len(read.gaps) > 0) {
		return reported(StepAccepted, event.Message, "correct the "+s.Kind).with(fromEvent(event))
	}
	if len(read.gaps) > 0 {
		return hidden(StepAccepted, "whether the Secrets and ConfigMaps that it names exist", read.gaps...)
	}
	link := holds(StepAccepted, "the spec has no mistake of its own, but the operator's verdict is not on view").in(Unknown)
	return link.fix("read the instance's status.agents[].rejected, which lists the first 50")
}

func fromEvent(event *corev1.Event) string {
	return "so said an Event " + duration.HumanDuration(time.Since(event.LastTimestamp.Time)) + " ago, which stays if the cause is mended elsewhere"
}
