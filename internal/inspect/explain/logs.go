package explain

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

const filesTopic = "the log shippers, the files or the store"

type shipperPages = [][]collectors.Answer[collectorapi.Shipper]

func shipping(job string) question[collectorapi.Shipper] {
	return question[collectorapi.Shipper]{
		path: collectorapi.ShipperPath, query: url.Values{"job": {job}}, step: StepFiles, topic: filesTopic,
		revision: func(page *collectorapi.Shipper) string { return page.PlanRevision },
	}
}

// podLogs follows a PodLogs from its pods' nodes to the store.
func (w *walk) podLogs(s *source, r route, written *logsplan.Job) {
	d := &metricsplan.Discovery{Role: metricsplan.RolePod, Namespaces: written.Namespaces, Selector: written.Selector}
	pods, goesOn := w.loggingPods(s, d)
	if !goesOn {
		return
	}
	fleet := w.podsOf(r)
	if fleet.hidden {
		if w.hiddenFleet(r) && w.permitted(r, d.Scopes()) {
			w.add(unasked(r, StepFiles, filesTopic))
		}
		return
	}
	shippers, goesOn := w.shippersRun(r, fleet.pods, pods)
	if !goesOn {
		return
	}
	pages, failure := shipping(s.job).of(w, r, shippers)
	if pages == nil {
		if w.permitted(r, d.Scopes()) {
			w.add(failure)
		}
		return
	}
	read := readingOf(pages, r, s.job)
	if w.unplanned(s, r, read.problems, read.hasJob || len(read.destinations) == 0) {
		return
	}
	w.planned(r)
	if len(read.destinations) == 0 || w.add(w.files(r, read, pods)) {
		w.store(r, read.destinations, recentRefusals(read.destinations))
	}
}

// loggingPods are the selected pods that have a log. It returns none, and goes on, if they are hidden.
func (w *walk) loggingPods(s *source, d *metricsplan.Discovery) (pods []corev1.Pod, goesOn bool) {
	var gaps []cluster.Gap
	if w.focus != nil {
		pods = []corev1.Pod{*w.focus.pod}
	} else {
		pods, gaps = selectedBy[corev1.Pod](w.inquiry, d)
	}
	switch {
	case len(gaps) > 0:
		w.add(hidden(StepSelector, "all that the selector matches", gaps...))
	case len(pods) == 0:
		return nil, w.add(w.selectorMiss(s, d))
	case w.focus == nil:
		w.add(holds(StepSelector, "selects %s", count(len(pods), "Pod")))
	}
	started := slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool {
		return !slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(c corev1.ContainerStatus) bool {
			return c.ContainerID != ""
		})
	})
	if len(started) == 0 && len(gaps) == 0 {
		return nil, w.add(notStarted(StepFiles, &pods[0], "has started no container, so it has no log"))
	}
	return started, true
}

// shippersRun returns the shippers on the pods' nodes, or all if no pod is known.
func (w *walk) shippersRun(r route, all []collectors.Pod, pods []corev1.Pod) (shippers []collectors.Pod, goesOn bool) {
	byNode, examples := map[string][]collectors.Pod{}, map[string]string{}
	for _, shipper := range all {
		byNode[shipper.Node] = append(byNode[shipper.Node], shipper)
	}
	for i := range pods {
		examples[pods[i].Spec.NodeName] = pods[i].Name
	}
	if len(pods) == 0 {
		return all, true
	}
	var bare []string
	for _, node := range slices.Sorted(maps.Keys(examples)) {
		switch own := byNode[node]; {
		case len(own) == 0:
			bare = append(bare, "node "+node+", which has pod "+examples[node])
		case !slices.ContainsFunc(own, runs):
			return nil, w.add(stopped(r, "the log shipper on node "+node+" does not run", own))
		default:
			shippers = append(shippers, own...)
		}
	}
	if len(bare) == 0 {
		return shippers, w.add(holds(StepCollector, "a log shipper runs on %s", either(len(examples) == 1, "the node", "each of the "+count(len(examples), "node"))))
	}
	link := broken(StepCollector, "%s has no log shipper on %s", r.agent, count(len(bare), "node")).listing(bare, len(bare)).about(r.agent).
		fix("set tolerations, nodeSelector or affinity in the agent's spec.logs.pod, so that it runs there")
	if reason, _ := r.unavailable(); reason != "" && reason != "NoNodes" && len(all) == 0 {
		link = stopped(r, link.Message, nil)
	}
	return nil, w.add(link)
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// reading is what the shippers do for one job of one instance.
type reading struct {
	hasJob bool
	// targets and dropped are by namespace/pod.
	targets      map[string][]collectorapi.LogTarget
	dropped      map[string][]collectorapi.LogDropped
	problems     []string
	destinations []collectorapi.Destination
}

func readingOf(pages shipperPages, r route, job string) reading {
	read := reading{targets: map[string][]collectorapi.LogTarget{}, dropped: map[string][]collectorapi.LogDropped{}}
	podOf := func(container string) string { return container[:max(0, strings.LastIndex(container, "/"))] }
	for _, node := range pages {
		page := node[0].Page
		read.problems = append(read.problems, page.Problems...)
		read.destinations = append(read.destinations, clientsOf(page, r.isInstance)...)
		for _, found := range page.Jobs {
			if found.Name != job || !r.isInstance(found.Instance) {
				continue
			}
			read.hasJob = true
			for _, target := range found.Targets {
				read.targets[podOf(target.Name)] = append(read.targets[podOf(target.Name)], target)
			}
			for _, dropped := range found.Dropped {
				read.dropped[podOf(dropped.Name)] = append(read.dropped[podOf(dropped.Name)], dropped)
			}
		}
	}
	return read
}

func clientsOf(page *collectorapi.Shipper, picks func(instance string) bool) (destinations []collectorapi.Destination) {
	for _, instance := range page.Instances {
		for _, client := range instance.Clients {
			if picks(instance.ID) {
				destinations = append(destinations, collectorapi.Destination{
					URL: client.URL, LastError: client.LastError, LastRefusal: client.LastRefusal, WaitingSeconds: collectorapi.SecondsSince(client.WaitingSince),
				})
			}
		}
	}
	return destinations
}

// files judges the given pods' targets, or all if none is known.
func (w *walk) files(r route, read reading, pods []corev1.Pod) Link {
	var keys []string
	for i := range pods {
		key := objectOf("", &pods[i]).key()
		if link := w.unwatched(r, read.problems, pods[i].Namespace); len(read.targets[key])+len(read.dropped[key]) == 0 && link != nil {
			return *link
		}
		keys = append(keys, key)
	}
	if len(pods) == 0 {
		keys = slices.Sorted(maps.Keys(read.targets))
	}
	var tailed, ended int
	var failing, dropped []string
	for _, key := range keys {
		for _, target := range read.targets[key] {
			switch cause := targetError(target, read.targets[key]); {
			case cause != "":
				failing = append(failing, target.Name+": "+cause)
			case target.Tailed():
				tailed++
			default:
				ended++
			}
		}
		for _, container := range read.dropped[key] {
			dropped = append(dropped, container.Name+": "+container.Cause)
		}
	}
	failing = slices.Compact(failing)
	switch {
	case len(failing) > 0:
		return broken(StepFiles, "the logs of %s cannot be read", count(len(failing), "container")).listing(failing, len(failing)).
			fix("correct or remove a rule that sets __path__, and check that the shipper mounts the node's logs and may read them")
	case tailed+ended > 0 && len(dropped) > 0:
		return holds(StepFiles, "following %s; the rules drop %d", count(tailed, "container"), len(dropped))
	case tailed+ended > 0:
		return holds(StepFiles, "following %s", count(tailed, "container"))
	case len(dropped) > 0:
		return broken(StepRelabeling, "no container is left after spec.relabelings").listing(dropped, len(dropped)).fix("correct or remove the rule")
	}
	return pending(StepFiles, "the shippers have yet to see a pod")
}

func (w *walk) unwatched(r route, problems []string, namespace string) *Link {
	for _, problem := range problems {
		if strings.HasPrefix(problem, "cannot watch pods in "+namespace+":") || strings.HasPrefix(problem, "cannot watch pods in all namespaces:") {
			return new(w.watchFault(r, []collectorapi.WatchProblem{{Resource: "pods", Namespace: namespace, Cause: problem}}))
		}
	}
	return nil
}

// targetError takes all of the pod's targets too. A container has one for each port, and one of them reads its files.
func targetError(target collectorapi.LogTarget, all []collectorapi.LogTarget) string {
	cause := target.Error
	for _, file := range target.Files {
		cause = cmp.Or(cause, file.Error)
	}
	if cause == "" && target.Expected && !slices.ContainsFunc(all, func(t collectorapi.LogTarget) bool { return t.Name == target.Name && t.Tailed() }) {
		return "no file matches " + target.Path
	}
	return cause
}
