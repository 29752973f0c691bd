package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/inspect/status"
)

// statusListLines is the most that one list takes without --all.
const statusListLines = 12

var statusStyles = map[status.State]term.Style{
	status.OK: term.Good, status.Unknown: term.Faint, status.Warning: term.Warning, status.Broken: term.Bad,
}

// statusLine is a node of the printed tree.
type statusLine struct {
	name string
	status.Verdict
	// worst is of the line and all below it, if it has any.
	worst   status.State
	targets collectorapi.Counts
	// facts come before the message.
	facts string
	below []statusLine
}

func (l statusLine) severity() int { return status.Worst(l.State, l.worst).Severity() }

// statusTree lays out a report.
type statusTree struct {
	unfolded bool
	rows     []term.Row
}

func printStatus(p *term.Printer, report *status.Report, unfolded bool) {
	tree := &statusTree{unfolded: unfolded}
	for _, agent := range report.Agents {
		tree.addRoot(tree.agent(agent))
	}
	if len(report.Unselected) > 0 {
		tree.addRoot(statusLine{name: "Selected by nothing", below: tree.fold(statusObjects(report.Unselected), "objects")})
	}
	if len(report.RemoteClusters) > 0 {
		var remotes []statusLine
		for _, remote := range report.RemoteClusters {
			remotes = append(remotes, statusLine{name: remote.String(), Verdict: remote.Verdict, facts: remote.Server})
		}
		tree.addRoot(statusLine{name: "Remote clusters", below: tree.fold(remotes, "clusters")})
	}
	switch {
	case len(tree.rows) > 0:
		p.Table(append([]term.Row{term.Cells("NAME", "STATE", "TARGETS UP", "DETAILS")}, tree.rows...))
		p.Printf("\n%s\n", statusConclusion(report))
	case report.Namespace != "":
		p.Printf("Nothing of Gleaner's was found in namespace %s. Use -A to look in all.\n", report.Namespace)
	default:
		p.Printf("No GrafanaAgent, instance or monitor was found.\n")
	}
	for _, gap := range report.Gaps {
		p.Printf("%s %s\n", term.Warning.Of("not seen:"), gap)
	}
}

// statusConclusion points at the worst object that explain takes.
func statusConclusion(report *status.Report) term.Text {
	objects := slices.Clone(report.Unselected)
	for _, agent := range report.Agents {
		for _, instance := range agent.Instances {
			objects = append(append(objects, instance.Monitors...), instance.Object)
		}
	}
	text := map[status.State]string{
		status.OK: "All is well.", status.Unknown: "Nothing is wrong in what could be seen.",
		status.Warning: "Nothing is broken, but there are warnings.", status.Broken: "Something is broken.",
	}[report.State]
	worst := slices.IndexFunc(objects, func(o status.Object) bool { return o.State == report.State && o.Kind != status.AdditionalJob })
	if worst >= 0 && report.State.Severity() >= status.Warning.Severity() {
		o := objects[worst]
		text += fmt.Sprintf(" For a cause and its fix: gleaner explain %s/%s -n %s", strings.ToLower(o.Kind), o.Name, o.Namespace)
	}
	return statusStyles[report.State].Of(text)
}

func (t *statusTree) addRoot(line statusLine) {
	if len(t.rows) > 0 {
		t.rows = append(t.rows, nil)
	}
	t.add(line, "", "")
}

func (t *statusTree) add(line statusLine, lead, leadBelow string) {
	name, targets := term.Plain.Of(lead+line.name), ""
	if lead == "" {
		name.Style = term.Strong
	}
	if active := line.targets.Active(); active > 0 {
		targets = formatCount(line.targets.Up) + "/" + formatCount(active)
	}
	details := slices.DeleteFunc([]string{line.facts, line.Message}, func(text string) bool { return text == "" })
	t.rows = append(t.rows, term.Row{name, statusStyles[line.State].Of(string(line.State)), {Text: targets}, {Text: strings.Join(details, "; ")}})
	for i, child := range line.below {
		if i < len(line.below)-1 {
			t.add(child, leadBelow+"├─ ", leadBelow+"│  ")
		} else {
			t.add(child, leadBelow+"└─ ", leadBelow+"   ")
		}
	}
}

// fold shortens a long list to its worst lines, and one that counts the rest.
func (t *statusTree) fold(lines []statusLine, noun string) []statusLine {
	if t.unfolded || len(lines) <= statusListLines {
		return lines
	}
	slices.SortStableFunc(lines, func(a, b statusLine) int { return b.severity() - a.severity() })
	kept := 0
	for kept < statusListLines-1 && lines[kept].severity() > 0 {
		kept++
	}
	rest, counts := statusLine{name: formatCount(len(lines)-kept) + " " + noun}, make([]int, len(status.States))
	if kept > 0 {
		rest.name = formatCount(len(lines)-kept) + " more " + noun
	}
	for _, line := range lines[kept:] {
		counts[line.severity()]++
		rest.targets.Add(line.targets)
	}
	var parts []string
	for severity, count := range slices.Backward(counts) {
		if count > 0 {
			rest.State, parts = cmp.Or(rest.State, status.States[severity]), append(parts, formatCount(count)+" "+string(status.States[severity]))
		}
	}
	rest.facts = strings.Join(parts, ", ") + " (--all lists them)"
	return append(lines[:kept], rest)
}

func (t *statusTree) agent(agent status.Agent) statusLine {
	line := statusObject(agent.Object)
	if agent.Shards > 0 {
		line.facts = formatCounted(agent.Shards, "shard")
	}
	var instances []statusLine
	for _, instance := range agent.Instances {
		below := statusObject(instance.Object)
		below.worst, below.below = instance.Worst, t.fold(statusObjects(instance.Monitors), "monitors")
		for _, d := range instance.Destinations {
			below.below = append(below.below, statusLine{name: "→ " + d.URL, Verdict: d.Verdict, facts: statusBacklog(d.Destination)})
		}
		instances = append(instances, below)
	}
	shippers := t.fold(statusPods(agent.Shippers), "log shippers")
	if agent.ShippersNotAsked > 0 {
		shippers = append(shippers, statusLine{facts: "the figures for logs lack theirs (--all-nodes asks them)",
			name: formatCounted(agent.ShippersNotAsked, "log shipper") + " not asked"})
	}
	line.below = slices.Concat(t.fold(instances, "instances"), t.fold(statusPods(agent.Collectors), "pods"), shippers)
	return line
}

func statusObject(o status.Object) statusLine {
	return statusLine{name: o.String(), Verdict: o.Verdict, targets: o.Targets}
}

func statusObjects(objects []status.Object) []statusLine {
	lines := make([]statusLine, len(objects))
	for i, o := range objects {
		lines[i] = statusObject(o)
	}
	return lines
}

func statusPods(pods []status.Collector) (lines []statusLine) {
	for _, pod := range pods {
		facts := []string{"on " + cmp.Or(pod.Node, "no node")}
		if pod.Role == collectors.Metrics {
			facts = []string{fmt.Sprintf("shard %d", pod.Shard)}
		}
		if pod.Restarts > 0 {
			facts = append(facts, formatCounted(pod.Restarts, "restart"))
		}
		if pod.Reading != nil && pod.Role == collectors.Logs {
			facts = append(facts, formatCounted(pod.Reading.Files, "file"), formatBytes(float64(pod.Reading.UnreadBytes))+" unread")
		}
		var queued int64
		for _, d := range pod.Destinations {
			queued += d.PendingBytes
		}
		if len(pod.Destinations) > 0 {
			facts = append(facts, formatBytes(float64(queued))+" queued")
		}
		lines = append(lines, statusLine{name: "Pod " + pod.Name, Verdict: pod.Verdict, targets: pod.Targets, facts: strings.Join(facts, ", ")})
	}
	return lines
}

func statusBacklog(d collectorapi.Destination) string {
	if d.Pending == 0 {
		return "nothing queued"
	}
	return fmt.Sprintf("%s queued (%s), the oldest for %s", formatCount(d.Pending), formatBytes(float64(d.PendingBytes)), time.Duration(d.WaitingSeconds)*time.Second)
}
