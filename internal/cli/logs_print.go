package cli

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gleaner.dev/gleaner/internal/cli/logtest"
	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/pipeline"
)

func printLogsTest(p *term.Printer, result *logtest.Result, now time.Time) {
	p.Printf("%s", term.Strong.Of("PodLogs "+result.PodLogs))
	if result.Instance != "" {
		p.Printf(", under LogsInstance %s and GrafanaAgent %s", result.Instance, result.Agent)
	}
	p.Printf("\ncontainer: %s\n", result.Container)
	if result.Labels != nil {
		p.Printf("labels: %s\n", logsLabels(result.Labels))
	}
	for _, note := range result.Notes {
		p.Printf("%s: %s\n", term.Warning.Of("note"), note)
	}
	if result.NotRead != "" {
		p.Printf("%s: %s\n", term.Bad.Of("not read"), result.NotRead)
		return
	}
	read, sent, dropped := 0, 0, 0
	for _, line := range result.Lines {
		printLogsLine(p, line, logtest.Step{Line: line.Read, Time: now, Labels: result.Labels, Extracted: result.Labels})
		if !line.Joined {
			read++
		}
		if len(line.Sent) > 0 && line.Sent[0].Refused == "" {
			sent++
		} else if len(line.Sent) > 0 || line.Steps[len(line.Steps)-1].Outcome == pipeline.Dropped.String() {
			dropped++
		}
	}
	if len(result.Metrics) > 0 {
		p.Printf("\n%s\n", term.Strong.Of("metrics"))
	}
	for _, sample := range result.Metrics {
		p.Printf("  %s\n", sample)
	}
	p.Printf("\nread: %d, sent: %d, dropped: %d\n", read, sent, dropped)
}

var logsStageIndex = regexp.MustCompile(`\d+`)

func printLogsLine(p *term.Printer, line *logtest.Line, before logtest.Step) {
	if line.Joined {
		before = line.Steps[0]
		p.Printf("\n%s %s\n", term.Strong.Of(logsInputs(line.Inputs)+" joined:"), before.Line)
	} else {
		p.Printf("\n%s %s\n", term.Strong.Of(logsInputs(line.Inputs)+":"), line.Read)
	}
	var rows []term.Row
	add := func(name term.Text, effects []term.Text) {
		for _, effect := range effects {
			rows, name = append(rows, term.Row{name, effect}), term.Text{}
		}
	}
	for i, step := range line.Steps {
		if i > 0 || !line.Joined {
			number := strings.Join(logsStageIndex.FindAllString(step.Path, -1), ".")
			add(term.Plain.Of(strings.Repeat("  ", 1+step.Depth())+number+" "+step.Stage), logsEffects(before, step))
		}
		before = step
	}
	var overrides []term.Text
	if changes := logsChanges(nil, line.Enforced); changes != "" {
		overrides = append(overrides, term.Plain.Of("labels: "+changes))
	}
	if line.TenantRefused != "" {
		overrides = append(overrides, term.Warning.Of("tenant: "+line.TenantRefused+" is not allowed"))
	}
	add(term.Warning.Of("  enforced"), overrides)
	for _, sent := range line.Sent {
		if sent.Refused != "" {
			add(term.Bad.Of("  not sent"), []term.Text{term.Bad.Of(sent.Refused + ": " + strconv.Quote(sent.Tenant))})
		} else {
			add(term.Good.Of("  sent"), logsSent(sent))
		}
	}
	p.Table(rows)
}

// logsEffects says what a stage changed.
func logsEffects(before, after logtest.Step) (effects []term.Text) {
	say := func(what, text string) {
		if text != "" {
			effects = append(effects, term.Plain.Of(what+": "+text))
		}
	}
	if after.Line != before.Line {
		say("line", cmp.Or(after.Line, "(empty)"))
	}
	// Lines that are read together get times a nanosecond apart.
	if after.Time.Sub(before.Time).Abs() >= time.Millisecond {
		say("time", after.Time.Format(time.RFC3339Nano))
	}
	if tenant := after.Labels[pipeline.TenantLabel]; tenant != before.Labels[pipeline.TenantLabel] {
		say("tenant", cmp.Or(tenant, "(the client's)"))
	}
	say("labels", logsChanges(before.Labels, after.Labels))
	say("extracted", logsChanges(before.Extracted, after.Extracted))
	say("metadata", logsChanges(before.Metadata, after.Metadata))
	switch {
	case after.Outcome == pipeline.Dropped.String():
		return append(effects, term.Bad.Of("dropped: "+after.Reason))
	case after.Outcome == pipeline.Held.String():
		return append(effects, term.Warning.Of("held, to be joined"))
	case after.Outcome == pipeline.Unmatched.String():
		return append(effects, term.Faint.Of("not matched"))
	case after.Stage == "match" && len(effects) == 0:
		return []term.Text{term.Faint.Of("passed")}
	case after.Stage == "metrics":
		return []term.Text{term.Faint.Of("see the metrics below")}
	case len(effects) == 0:
		return []term.Text{term.Faint.Of("no change")}
	}
	return effects
}

func logsSent(sent logtest.Sent) []term.Text {
	texts := []string{"line: " + sent.Line, "time: " + sent.Time.Format(time.RFC3339Nano), "labels: " + logsLabels(sent.Labels)}
	if len(sent.Metadata) > 0 {
		texts = append(texts, "metadata: "+logsLabels(sent.Metadata))
	}
	if sent.Tenant != "" {
		texts = append(texts, "tenant: "+sent.Tenant)
	}
	if sent.Client != "" {
		texts = append(texts, "to: "+sent.Client)
	}
	return term.Cells(texts...)
}

// logsChanges marks with + what is new or different, and with - what is gone.
func logsChanges(before, after map[string]string) string {
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if old, had := before[name]; name != pipeline.TenantLabel && (!had || old != after[name]) {
			changes = append(changes, fmt.Sprintf("+%s=%q", name, after[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, has := after[name]; name != pipeline.TenantLabel && !has {
			changes = append(changes, "-"+name)
		}
	}
	return strings.Join(changes, " ")
}

func logsLabels(labels map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, fmt.Sprintf("%s=%q", name, labels[name]))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func logsInputs(inputs []int) string {
	first, last := inputs[0], inputs[len(inputs)-1]
	switch {
	case len(inputs) == 1:
		return fmt.Sprintf("line %d", first)
	case last-first+1 == len(inputs):
		return fmt.Sprintf("lines %d-%d", first, last)
	}
	return "lines " + strings.ReplaceAll(strings.Trim(fmt.Sprint(inputs), "[]"), " ", ", ")
}
