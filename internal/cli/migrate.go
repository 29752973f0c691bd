package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/migrate"
)

func init() { register(migrateCommand) }

// The most that is shown without -o wide.
const (
	migrateItems        = 8
	migrateCommandBytes = 4000
)

func migrateCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "migrate [-f PATH...]",
		Short: "Say what a takeover from the Grafana Agent Operator would change, and how to do it",
		Long: `Say what would differ if Gleaner took over from the Grafana Agent Operator, and print the
commands for the way there and back. It changes nothing.

It reads the cluster, or with -f manifests, rule files and values of the old operator's chart.
On a cluster, -n keeps to one namespace's agents. The exit code is 1 while something blocks.`,
		Example: `  gleaner migrate --image registry.example.com/gleaner:v1
  gleaner migrate -o json | jq -r '.steps[].commands[]?'
  gleaner migrate -f monitoring/ -f rules/`,
	}
	input, out := offerManifests(s, command), offerOutput(command, "wide")
	var chart string
	flags, images := command.Flags(), &input.options.Workload
	flags.StringVar(&chart, "chart", "deploy/chart", "Folder or archive of Gleaner's chart, for the commands")
	flags.StringVar(&images.Image, "image", "", "Gleaner's image, where the cluster can pull it; by default the installed one, or "+images.Image)
	flags.StringVar(&images.ExporterRegistry, "exporter-registry", "", "A mirror for the exporters' images")
	command.RunE = func(_ *cobra.Command, more []string) error {
		options := migrate.Options{
			Target: migrate.Target{Kubeconfig: *s.kube.KubeConfig, Context: *s.kube.Context},
			Chart:  chart, Translate: input.options.Translate, Workload: *images,
		}
		if len(input.paths) == 0 {
			options.Namespace = *s.kube.Namespace
		}
		in, err := migrateInput(input, more)
		if err != nil {
			return err
		}
		report, err := migrate.Examine(in, options)
		if err == nil {
			err = out.print(report, func(p *term.Printer) { printMigration(p, report, out.format == "wide") })
		}
		if err == nil && report.Count(migrate.Blocker) > 0 {
			return errFound
		}
		return err
	}
	return command
}

func migrateInput(input *manifestFlags, more []string) (*migrate.Input, error) {
	if len(input.paths) > 0 {
		files, err := input.load(more...)
		if err != nil {
			return nil, err
		}
		if len(files.All)+len(files.Findings.Errors()) == 0 { // A failed export must not pass.
			return nil, errors.New("the input is empty")
		}
		return migrate.FromFiles(files), nil
	}
	if len(more) > 0 {
		return nil, errors.New("name files with -f, or nothing to read the cluster")
	}
	client, err := input.session.clusterClient()
	if err != nil {
		return nil, err
	}
	home, err := input.session.namespace()
	if err != nil {
		return nil, err
	}
	return migrate.FromCluster(input.command.Context(), client, home)
}

var migrateHeadings = map[migrate.Severity]term.Text{
	migrate.Blocker: term.Bad.Of("BLOCKERS"), migrate.Change: term.Warning.Of("CHANGES"), migrate.Note: term.Strong.Of("NOTES"),
}

func printMigration(p *term.Printer, report *migrate.Report, whole bool) {
	for i, finding := range report.Findings {
		if i == 0 || report.Findings[i-1].Severity != finding.Severity {
			p.Printf("%s\n\n", migrateHeadings[finding.Severity])
		}
		printMigrationFinding(p, finding, whole)
	}
	if len(report.Unseen) > 0 {
		p.Printf("%s\n\n", term.Warning.Of("NOT SEEN"))
		for _, text := range report.Unseen {
			p.Printf("  %s\n", text)
		}
		p.Printf("\n")
	}
	printSteps(p, "STEPS", report.Steps, whole)
	printSteps(p, "THE WAY BACK", report.Back, whole)
	p.Printf("agents: %d, objects: %d, blockers: %d, changes: %d, notes: %d, not seen: %d\n", len(report.Agents), report.Objects,
		report.Count(migrate.Blocker), report.Count(migrate.Change), report.Count(migrate.Note), len(report.Unseen))
}

func printMigrationFinding(p *term.Printer, finding migrate.Finding, whole bool) {
	p.Printf("  %s %s\n", term.Strong.Of(finding.Summary), term.Faint.Of("["+finding.Check+"]"))
	shown := finding.Items
	if !whole && len(shown) > migrateItems {
		shown = variedItems(shown)
	}
	for _, item := range shown {
		if text := strings.TrimSpace(item.Field + " " + item.Detail); text != "" {
			p.Printf("    %s: %s\n", item.Object, text)
		} else {
			p.Printf("    %s\n", item.Object)
		}
	}
	if more := len(finding.Items) - len(shown); more > 0 {
		p.Printf("    %s\n", term.Faint.Of("and "+strconv.Itoa(more)+" more, which -o wide lists"))
	}
	if finding.Remedy != "" {
		p.Printf("  %s\n", finding.Remedy)
	}
	p.Printf("\n")
}

// variedItems prefers one of each field, so that a thousand like items do not hide the odd one.
func variedItems(items []migrate.Item) []migrate.Item {
	var first, rest []migrate.Item
	seen := map[string]bool{}
	for _, item := range items {
		if key := item.Kind + item.Field[strings.LastIndex(item.Field, ".")+1:]; seen[key] {
			rest = append(rest, item)
		} else {
			first, seen[key] = append(first, item), true
		}
	}
	return slices.Concat(first, rest)[:migrateItems]
}

func printSteps(p *term.Printer, heading string, steps []migrate.Step, whole bool) {
	if len(steps) > 0 {
		p.Printf("%s\n\n", term.Strong.Of(heading))
	}
	for i, step := range steps {
		p.Printf("  %d. %s\n", i+1, term.Strong.Of(step.Title))
		for _, advice := range step.Advice {
			p.Printf("     %s\n", advice)
		}
		if len(step.Commands) > 0 {
			p.Printf("\n")
		}
		for _, command := range step.Commands {
			if !whole && len(command) > migrateCommandBytes {
				p.Printf("     %s\n", term.Warning.Of("A command of "+strconv.Itoa(len(command))+" bytes is left out here: -o wide prints it."))
				continue
			}
			for _, line := range strings.SplitAfter(command, migrate.AndThen) {
				p.Printf("       %s\n", strings.TrimSuffix(line, "\n"))
			}
		}
		p.Printf("\n")
	}
}
