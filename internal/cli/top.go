package cli

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/inspect/top"
)

func init() { register(topCommand) }

var topTables = []string{"namespaces", "monitors", "metrics", "pods"}

func topCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "top [namespaces|monitors|metrics|pods]...",
		Short: "Show which namespaces, monitors, metrics and pods' logs cost most",
		Long: `Show series and samples by namespace, monitor and metric name, and log bytes by pod.

It counts the targets that are in the namespace, and those of its monitors. Series are those of each
target's last scrape, after metric relabelling. Replicas are counted once.
It exits with 1 if a collector did not answer, so that the figures are too low.`,
		Example: `  gleaner top -A
  gleaner top metrics -n shop --monitor servicemonitor/web
  gleaner top monitors -A --metric http_request_duration_seconds_bucket
  gleaner top pods -A --limit 50`,
		ValidArgs: topTables, Args: cobra.OnlyValidArgs,
	}
	picker, out := offerTargetPicker(s, command), offerOutput(command)
	command.Flags().StringVar(&picker.query.Metric, "metric", "", "Count only the series of this `name`")
	command.Flags().IntVar(&picker.query.Limit, "limit", 10, "Show this `number` of rows of each table; 0 is all")
	command.RunE = func(command *cobra.Command, tables []string) error {
		client, err := picker.connect()
		if err != nil {
			return err
		}
		if len(tables) == 0 {
			tables = topTables
		}
		picker.scope.Roles = topRoles(tables)
		result, err := top.Measure(command.Context(), client, top.Options{Query: picker.query, Scope: picker.scope})
		if err != nil {
			return err
		}
		err = out.print(result, func(p *term.Printer) {
			if !printTop(p, result, tables) {
				picker.noteNothing("series or logs", result.Collectors)
			}
		})
		return cmp.Or(err, picker.conclude(result.Collectors, result.Failures))
	}
	return command
}

// topRoles spares the collectors that no table needs.
func topRoles(tables []string) (roles []collectors.Role) {
	if slices.Contains(tables, "pods") {
		roles = append(roles, collectors.Logs)
	}
	if slices.ContainsFunc(tables, func(table string) bool { return table != "pods" }) {
		roles = append(roles, collectors.Metrics, collectors.Integration)
	}
	return roles
}

func printTop(p *term.Printer, result *top.Result, tables []string) (printed bool) {
	for _, table := range tables {
		var rows []term.Row
		switch table {
		case "namespaces":
			rows = topSeriesTable("NAMESPACE", result.Namespaces, result.Total)
		case "monitors":
			rows = topSeriesTable("MONITOR", result.Monitors, result.Total)
		case "metrics":
			rows = topSeriesTable("METRIC", result.Metrics, top.Row{Volume: result.Total.Volume})
		default:
			rows = topPodTable(result)
		}
		if len(rows) > 0 && printed {
			p.Printf("\n")
		}
		p.Table(rows)
		printed = printed || len(rows) > 0
	}
	return printed
}

// topSeriesTable has a column of targets if the total does.
func topSeriesTable(head string, rows []top.Row, total top.Row) []term.Row {
	if len(rows) == 0 {
		return nil
	}
	cells := func(name string, row top.Row) term.Row {
		return term.Cells(name, formatCount(row.Series), formatShare(float64(row.Series), float64(total.Series)),
			formatRate(row.SamplesPerSecond), formatCount(row.Targets))
	}
	table := []term.Row{term.Cells(head, "SERIES", "SHARE", "SAMPLES/S", "TARGETS")}
	for _, row := range rows {
		name := cmp.Or(row.Name, "(none)")
		if row.Kind != "" {
			name = collectorapi.Ref{Kind: row.Kind, Namespace: row.Namespace, Name: row.Name}.String()
		}
		table = append(table, cells(name, row))
	}
	table = append(table, cells("(total)", total))
	if total.Targets == 0 {
		for i, row := range table {
			table[i] = row[:len(row)-1]
		}
	}
	return table
}

func topPodTable(result *top.Result) []term.Row {
	if len(result.Pods) == 0 {
		return nil
	}
	cells := func(name string, read collectorapi.LogVolume) term.Row {
		return term.Cells(name, formatBytes(read.BytesPerSecond), formatShare(read.BytesPerSecond, result.LogTotal.BytesPerSecond),
			formatRate(read.LinesPerSecond), formatBytes(float64(read.Bytes)), humanize.Comma(read.Lines))
	}
	table := []term.Row{term.Cells("POD", "LOG BYTES/S", "SHARE", "LINES/S", "BYTES", "LINES")}
	for _, pod := range result.Pods {
		name := pod.Namespace + "/" + pod.Name
		if pod.Namespace == "" {
			name = "(files of job " + pod.Name + ")"
		}
		table = append(table, cells(name, pod.LogVolume))
	}
	return append(table, cells("(total)", result.LogTotal))
}
