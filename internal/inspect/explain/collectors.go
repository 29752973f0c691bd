package explain

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/workload"
)

// In a busy cluster some plan is always on its way, and takes a moment to reach the pods and the agent's status.
const (
	planTries = 3
	planPause = 150 * time.Millisecond
)

// fleet is the pods of one side of an agent.
type fleet struct {
	pods []collectors.Pod
	// hidden is set if they may not be listed.
	hidden bool
}

func (q *inquiry) podsOf(r route) fleet {
	if !r.known() {
		return fleet{hidden: true}
	}
	role := [...]collectors.Role{collectors.Metrics, collectors.Logs, collectors.Integration}[r.side]
	scope := collectors.Scope{Namespace: r.agent.Namespace, Agent: r.agent.Name, Roles: []collectors.Role{role}}
	return once(q, fmt.Sprint(scope), func() fleet {
		pods, refused, err := q.collectors.List(q.ctx, scope)
		q.check(err)
		return fleet{pods, len(refused) > 0}
	})
}

func runs(pod collectors.Pod) bool { return pod.Stopped == "" }

// unavailable returns the operator's word on pods that do not run, or "".
func (r route) unavailable() (reason, message string) {
	ready := r.failing(v1alpha1.ConditionReady)
	if ready == nil || ready.Reason == "Rejected" || ready.Reason == "MissingRBAC" {
		return "", ""
	}
	return ready.Reason, ready.Message
}

var podFixes = map[string]string{
	"ScaledToZero":     "set spec.metrics.replicas in the agent to 1 or more",
	"NoNodes":          "set tolerations, nodeSelector or affinity in the agent, so that a node suits the pods",
	"Unschedulable":    "change the agent's resources, nodeSelector, affinity or tolerations, or add a node",
	"FailedCreate":     "remove what refuses the pods: a quota, Pod Security, or a missing ServiceAccount",
	"FailedMount":      "create what the pod mounts, or remove the volume from the agent",
	"ErrImagePull":     "correct the image, or set imagePullSecrets in the agent",
	"ImagePullBackOff": "correct the image, or set imagePullSecrets in the agent",
}

// stopped is the link for collectors of which none runs.
func stopped(r route, what string, pods []collectors.Pod) Link {
	reason, message := r.unavailable()
	fix := "kubectl -n " + r.agent.Namespace + " describe grafanaagent/" + r.agent.Name
	if len(pods) > 0 {
		own, _, _ := strings.Cut(pods[0].Stopped, ":")
		if podFixes[own] != "" || own == "CrashLoopBackOff" || reason == "" {
			reason, message = own, "pod "+pods[0].Name+": "+pods[0].Stopped
		}
		fix = "kubectl -n " + r.agent.Namespace + " describe pod/" + pods[0].Name + ", and read its log"
	}
	link := broken(StepCollector, "%s", what).with(cmp.Or(message, "it has no pod")).about(r.agent).fix("%s", cmp.Or(podFixes[reason], fix))
	if slices.Contains([]string{"", "Progressing", "Pending", "ContainerCreating", "PodInitializing"}, reason) {
		return link.in(Pending).fix("ask again in a moment; if this stays: %s", fix)
	}
	return link
}

// hiddenFleet goes by the operator's word, and reports whether the chain goes on.
func (w *walk) hiddenFleet(r route) bool {
	if reason, _ := r.unavailable(); reason != "" {
		return w.add(stopped(r, "the collectors of "+r.agent.String()+" are not all running", nil))
	}
	if r.report != nil && r.failing(v1alpha1.ConditionReady) == nil {
		w.add(holds(StepCollector, "the operator reports that the collectors run"))
	}
	return true
}

// shardsRun reports whether each shard has a pod that runs.
func (w *walk) shardsRun(r route, pods []collectors.Pod) bool {
	shards := 1
	if agent, _ := w.agentOf(r); agent != nil {
		shards = max(shards, int(agent.Status.Shards))
	}
	for shard := range shards {
		own := slices.DeleteFunc(slices.Clone(pods), func(pod collectors.Pod) bool { return pod.Shard != shard })
		switch {
		case slices.ContainsFunc(own, runs):
		case shards == 1:
			return w.add(stopped(r, "no collector of "+r.agent.String()+" runs", own))
		default:
			return w.add(stopped(r, fmt.Sprintf("no collector runs for shard %d of %s", shard, r.agent), own))
		}
	}
	if shards > 1 {
		return w.add(holds(StepCollector, "%s running, in %d shards", count(countIf(pods, runs), "pod"), shards))
	}
	return w.add(holds(StepCollector, "%s running", count(countIf(pods, runs), "pod")))
}

// unasked is the last link where the collectors' pages are out of reach.
func unasked(r route, step Step, question string) Link {
	if !r.known() {
		return holds(step, "cannot check %s", question).in(Unknown).
			fix("ask for permission to list %ss, and in the agent's namespace to list pods and get pods/proxy", strings.ToLower(r.side.InstanceKind()))
	}
	return hidden(step, question, cluster.Gap{Verb: "list pods and get", Resource: "pods/proxy", Namespace: r.agent.Namespace})
}

// question is a page to get from collectors.
type question[T any] struct {
	path  string
	query url.Values
	// revision is nil where no status names the plan.
	revision func(*T) string
	// step and topic say what stays unknown without the page.
	step  Step
	topic string
}

// of returns the pages of each share's pods. Without them, the link says why.
func (ask question[T]) of(w *walk, r route, pods []collectors.Pod) (shares [][]collectors.Answer[T], failure Link) {
	agent, _ := w.agentOf(r)
	for try := 1; ; try++ {
		if shares, failure = ask.once(w, r, pods); shares == nil || agent == nil || ask.revision == nil {
			return shares, failure
		}
		behind := ask.behind(shares, publishedPlan(agent, r.side))
		if behind == "" {
			return shares, Link{}
		}
		if try == planTries || w.ctx.Err() != nil {
			return nil, pending(StepPlan, "pod %s does not run the newest plan, %s", behind, publishedPlan(agent, r.side)).
				fix("ask again in a moment; if this stays, the pod cannot read its plan: kubectl -n %s logs %s -c %s", r.agent.Namespace, behind, workload.ContainerName)
		}
		time.Sleep(planPause)
		if newer, _ := get[v1alpha1.GrafanaAgent](w.inquiry, r.agent); newer != nil {
			agent = newer
		}
	}
}

func publishedPlan(agent *v1alpha1.GrafanaAgent, side hierarchy.Side) string {
	if side == hierarchy.Logs && agent.Status.Logs != nil {
		return agent.Status.Logs.PlanRevision
	}
	return agent.Status.PlanRevision
}

func (ask question[T]) behind(shares [][]collectors.Answer[T], published string) (pod string) {
	for _, answer := range slices.Concat(shares...) {
		if ask.revision(answer.Page) != published && !answer.Pod.Leaving {
			return answer.Pod.Name
		}
	}
	return ""
}

func (ask question[T]) once(w *walk, r route, pods []collectors.Pod) (shares [][]collectors.Answer[T], failure Link) {
	byShare := map[string][]collectors.Answer[T]{}
	for _, answer := range collectors.Ask[T](w.ctx, w.collectors, pods, ask.path, ask.query) {
		byShare[answer.Pod.Share()] = append(byShare[answer.Pod.Share()], answer)
	}
	for _, share := range collectors.Shares(pods) {
		all := byShare[share[0].Share()]
		answered := slices.DeleteFunc(slices.Clone(all), func(a collectors.Answer[T]) bool { return a.Page == nil })
		if len(answered) == 0 && slices.ContainsFunc(share, runs) {
			i := slices.IndexFunc(all, func(a collectors.Answer[T]) bool { return a.Pod == share[0] })
			return nil, ask.unanswered(r, share[0], all[i].Failure)
		}
		for _, answer := range all {
			if answer.Failure != nil && !answer.Pod.Leaving {
				w.note("%s", answer.Failure)
			}
		}
		if len(answered) > 0 {
			shares = append(shares, answered)
		}
	}
	if shares == nil {
		return nil, stopped(r, "no collector of "+r.agent.String()+" runs", pods)
	}
	return shares, Link{}
}

func (ask question[T]) unanswered(r route, pod collectors.Pod, failure *collectors.Failure) Link {
	link := holds(ask.step, "cannot check %s", ask.topic).in(Unknown).with(failure.String())
	switch {
	case failure.Reason == collectors.Forbidden:
		return hidden(ask.step, ask.topic, cluster.Gap{Verb: "get", Resource: "pods/proxy", Namespace: r.agent.Namespace})
	case failure.Reason == collectors.OtherVersion:
		return link.fix("let the rollout finish, or use the gleaner of the collectors' release")
	case !pod.Ready:
		return pending(StepCollector, "pod %s is not ready, and does not answer", pod.Name).
			fix("ask again in a moment; if this stays: kubectl -n %s describe pod/%s", pod.Namespace, pod.Name)
	}
	return link.fix("let the API server reach port 8080 of the collectors: check NetworkPolicies and firewalls")
}

// planned is the link for a job that the collectors have.
func (w *walk) planned(r route) {
	if _, gap := w.agentOf(r); gap != nil {
		w.add(hidden(StepPlan, "whether the collectors' plan is the newest", *gap))
		return
	}
	w.add(holds(StepPlan, "the collectors run the newest plan"))
}

// unplanned reports whether a collector cannot run the source's part of the plan, or lacks it, and adds that link.
func (w *walk) unplanned(s *source, r route, problems []string, hasJob bool) bool {
	unit := s.Kind + "/" + s.key() + "@" + r.instance.Kind + "/" + r.instance.key() + ": "
	for _, problem := range problems {
		for _, prefix := range []string{unit, r.instance.Kind + "/" + r.instance.key() + ": "} {
			if cause, found := strings.CutPrefix(problem, prefix); found {
				return !w.add(reported(StepPlan, "a collector cannot run it as written: "+cause, "correct what the message names"))
			}
		}
	}
	if !hasJob {
		return !w.add(pending(StepPlan, "the collectors have no job %s yet", s.job).fix(operatorFix))
	}
	return false
}

// isInstance reports whether a collector's name for an instance is the route's.
func (r route) isInstance(id string) bool {
	return commonplan.InstanceName(id) == r.instance.key()
}
