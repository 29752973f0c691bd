package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/duration"

	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/inspect/targets"
)

func init() { register(targetsCommand) }

func targetsCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "targets [TEXT...]",
		Short: "List and filter targets",
		Long: `List the targets that are in the namespace, and those of its monitors.

Each TEXT must occur in a target's job, pod, URL, error or labels. The collectors do the filtering.
It exits with 1 if one of them did not answer, so that targets may be missing.`,
		Example: `  gleaner targets -A --health down
  gleaner targets -n shop --monitor servicemonitor/web -o wide
  gleaner targets -n shop --pod web-0 --dropped --discovered
  gleaner targets -n shop --logs`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	picker, out := offerTargetPicker(s, command), offerOutput(command, "wide")
	var healths []string
	var dropped, logs, showLabels bool
	flags := command.Flags()
	flags.StringSliceVar(&healths, "health", nil, "Only targets of these `healths`: up, down, unknown, dropped")
	flags.BoolVar(&dropped, "dropped", false, "Also list the targets that were dropped, and why")
	flags.BoolVar(&picker.query.Discovered, "discovered", false, "Show each target's labels before and after relabelling")
	flags.BoolVar(&showLabels, "show-labels", false, "Show the labels after relabelling as the last column")
	flags.BoolVar(&logs, "logs", false, "List the containers and files that log shippers read, instead of what is scraped")
	flags.IntVar(&picker.query.Limit, "limit", 0, "List at most this `number` of targets; 0 is all")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("health",
		cobra.FixedCompletions([]string{"up", "down", "unknown", "dropped"}, cobra.ShellCompDirectiveNoFileComp)))
	command.RunE = func(command *cobra.Command, words []string) error {
		picker.query.Text, picker.query.Health = strings.Join(words, " "), targetHealths(healths, dropped)
		client, err := picker.connect()
		if err != nil {
			return err
		}
		if logs = logs || picker.picksLogs(); logs {
			picker.scope.Roles = []collectors.Role{collectors.Logs}
		}
		result, err := targets.List(command.Context(), client, targets.Options{Query: picker.query, Scope: picker.scope})
		if err != nil {
			return err
		}
		err = out.print(result, func(p *term.Printer) {
			if picker.query.Discovered {
				printTargetLabels(p, result.Targets)
			} else if len(result.Targets) > 0 {
				p.Table(targetTable(result.Targets, targetColumns(logs, out.format == "wide", showLabels)))
			}
			noteTargets(picker, result)
		})
		return cmp.Or(err, picker.conclude(result.Collectors, result.Failures))
	}
	return command
}

func targetHealths(names []string, dropped bool) (healths []collectorapi.Health) {
	for _, name := range names {
		healths = append(healths, collectorapi.Health(name))
	}
	switch {
	case dropped && len(healths) == 0:
		return collectorapi.Healths
	case dropped:
		return append(healths, collectorapi.Dropped)
	}
	return healths
}

func noteTargets(picker *targetPicker, result *targets.Result) {
	switch matched := result.Matched.Active() + result.Matched.Dropped; {
	case matched == 0:
		picker.noteNothing("targets", result.Collectors)
	case matched > len(result.Targets):
		picker.note("Listed %d of %d targets.", len(result.Targets), matched)
	}
	if result.Unlisted > 0 {
		picker.note("Up to %d more were dropped, by jobs whose discovery is neither Kubernetes' nor static.", result.Unlisted)
	}
}

type targetColumn struct {
	head string
	cell func(*targets.Target) string
}

func targetColumns(logs, wide, showLabels bool) []targetColumn {
	columns := []targetColumn{
		{"NAMESPACE", func(t *targets.Target) string { return t.Namespace }},
		{"POD", func(t *targets.Target) string { return t.Pod }},
		{"JOB", func(t *targets.Target) string { return t.Job }},
	}
	url, health := func(t *targets.Target) string { return t.URL }, targetColumn{"HEALTH", func(t *targets.Target) string { return string(t.Health) }}
	switch {
	case logs && wide:
		columns = append(columns, targetColumn{"CONTAINER", func(t *targets.Target) string { return t.Container }}, health, targetColumn{"FILES", url})
	case logs:
		columns = append(columns, targetColumn{"CONTAINER", func(t *targets.Target) string { return t.Container }}, health)
	default:
		columns = append(columns, targetColumn{"URL", url}, health,
			scrapedColumn("SCRAPED", func(t *targets.Target) string {
				return duration.HumanDuration(max(0, time.Since(t.LastScrape))) + " ago"
			}),
			scrapedColumn("SAMPLES", func(t *targets.Target) string { return strconv.Itoa(t.Samples) }))
	}
	if wide && !logs {
		columns = append(columns,
			scrapedColumn("TOOK", func(t *targets.Target) string { return fmt.Sprintf("%.0fms", t.DurationSeconds*1000) }),
			scrapedColumn("EVERY", func(t *targets.Target) string {
				return time.Duration(t.IntervalSeconds * float64(time.Second)).String()
			}),
			targetColumn{"SERVICE", func(t *targets.Target) string { return t.Service }})
	}
	if wide {
		columns = append(columns, targetColumn{"INSTANCE", func(t *targets.Target) string { return t.Instance }},
			targetColumn{"AGENT", func(t *targets.Target) string { return t.Agent }},
			targetColumn{"COLLECTOR", func(t *targets.Target) string { return t.Collector }})
	}
	columns = append(columns, targetColumn{"ERROR", func(t *targets.Target) string { return t.Error }})
	if showLabels {
		columns = append(columns, targetColumn{"LABELS", func(t *targets.Target) string { return labels.Set(t.Labels).String() }})
	}
	return columns
}

// scrapedColumn is empty until a target has been scraped.
func scrapedColumn(head string, cell func(*targets.Target) string) targetColumn {
	return targetColumn{head, func(t *targets.Target) string {
		if t.LastScrape.IsZero() {
			return ""
		}
		return cell(t)
	}}
}

var targetStyles = map[collectorapi.Health]term.Style{collectorapi.Up: term.Good, collectorapi.Down: term.Bad, collectorapi.Dropped: term.Faint}

func targetTable(list []targets.Target, columns []targetColumn) []term.Row {
	rows := make([]term.Row, 1+len(list))
	for _, column := range columns {
		rows[0] = append(rows[0], term.Plain.Of(column.head))
	}
	for i := range list {
		row := make(term.Row, len(columns))
		for j, column := range columns {
			if row[j].Text = cmp.Or(column.cell(&list[i]), "-"); column.head == "HEALTH" {
				row[j].Style = targetStyles[list[i].Health]
			}
		}
		rows[1+i] = row
	}
	return rows
}

// printTargetLabels gives each target a block, and marks the labels that a dropping rule read.
func printTargetLabels(p *term.Printer, list []targets.Target) {
	for i, t := range list {
		if i > 0 {
			p.Printf("\n")
		}
		p.Printf("%s  %s  %s\n", term.Strong.Of(t.Job), t.URL, targetStyles[t.Health].Of(string(t.Health)))
		if t.Error != "" {
			p.Printf("  %s\n", t.Error)
		}
		section := func(title string, set map[string]string) {
			if len(set) > 0 {
				p.Printf("  %s:\n", title)
			}
			for _, name := range slices.Sorted(maps.Keys(set)) {
				if line := name + "=" + set[name]; slices.Contains(t.RuleLabels, name) {
					p.Printf("  > %s\n", term.Warning.Of(line))
				} else {
					p.Printf("    %s\n", line)
				}
			}
		}
		section("Before relabelling", t.Discovered)
		section("After relabelling", t.Labels)
	}
}
