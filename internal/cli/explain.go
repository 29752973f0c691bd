package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/inspect/explain"
)

func init() { register(explainCommand) }

var errUnchecked = errors.New("not every link could be checked")

func explainCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "explain KIND/NAME",
		Short: "Find where an object's metrics or logs stop, and say how to mend it",
		Long: `Follow an object's data from the selectors that take it to the store, and stop at the first
broken link, with its fix.

KIND is ServiceMonitor, PodMonitor, Probe, ScrapeConfig, PodLogs, Integration, MetricsTrait,
Service, Pod, MetricsInstance, LogsInstance or GrafanaAgent, spelt in any way that kubectl
takes. For a Service or Pod it finds what selects the object, and follows its own targets.

The exit code is 0 if every link holds, 1 if one is broken or waiting, and 2 if the command
could not run, or found no fault and could not check every link.`,
		Example: `  gleaner explain servicemonitor/web -n shop
  gleaner explain pod web-6c9f7d-x2x4q -n shop
  gleaner explain podlogs/web -n shop -o json`,
		ValidArgsFunction: s.completeObject,
	}
	out := offerOutput(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		object, err := parseObject(args)
		if err != nil {
			return err
		}
		if object.Namespace, err = s.namespace(); err != nil {
			return err
		}
		client, err := s.clusterClient()
		if err != nil {
			return err
		}
		result, err := explain.Explain(command.Context(), client, object)
		if err != nil {
			return err
		}
		if err := out.print(result, func(p *term.Printer) { printExplanation(p, result) }); err != nil {
			return err
		}
		return map[explain.State]error{explain.Broken: errFound, explain.Pending: errFound, explain.Unknown: errUnchecked}[result.State]
	}
	return command
}

// parseObject takes KIND/NAME or KIND NAME.
func parseObject(args []string) (explain.Object, error) {
	parts := strings.Split(strings.Join(args, "/"), "/")
	if len(parts) != 2 || parts[1] == "" {
		return explain.Object{}, fmt.Errorf("name one object as KIND/NAME, such as servicemonitor/web, and its namespace with -n; got %q", args)
	}
	kind, err := explain.KindNamed(parts[0])
	return explain.Object{Kind: kind.Name, Name: parts[1]}, err
}

var stateMarks = map[explain.State]term.Text{
	explain.OK: term.Good.Of("✓"), explain.Unknown: term.Warning.Of("?"), explain.Pending: term.Warning.Of("…"), explain.Broken: term.Bad.Of("✗"),
}

func printExplanation(p *term.Printer, result *explain.Result) {
	p.Printf("%s: %s\n", term.Strong.Of(result.Object.String()), stateMarks[result.State].Style.Of(result.Summary))
	for _, chain := range result.Chains {
		p.Printf("\n")
		if chain.Title != "" && len(result.Chains) > 1 {
			p.Printf("%s\n", term.Strong.Of(chain.Title))
		}
		for _, link := range chain.Links {
			printLink(p, link)
		}
	}
	for i, note := range result.Notes {
		if i == 0 {
			p.Printf("\n")
		}
		p.Printf("%s %s\n", term.Faint.Of("Note:"), note)
	}
}

func printLink(p *term.Printer, link explain.Link) {
	const indent = "                "
	p.Printf("  %s %s  %s\n", stateMarks[link.State], term.Faint.Of(fmt.Sprintf("%-10s", link.Step)), link.Message)
	for _, detail := range link.Details {
		p.Printf(indent+"%s\n", detail)
	}
	if link.Fix != "" {
		p.Printf(indent+"%s %s\n", term.Strong.Of("Fix:"), link.Fix)
	}
}
