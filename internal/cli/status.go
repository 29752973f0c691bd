package cli

import (
	"github.com/spf13/cobra"

	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/inspect/status"
)

func init() { register(statusCommand) }

func statusCommand(s *session) *cobra.Command {
	var options status.Options
	var unfolded, strict bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Show each agent's tree, with target health, shards and backlog",
		Long: `Show each agent with its instances, monitors, destinations and pods, and the objects that nothing selects.

In one namespace it shows that namespace's objects, the agents above them and all below them.
It exits with 1 if anything is broken.`,
		Example: `  gleaner status -A
  gleaner status -n shop --all
  gleaner status -A --strict -o json`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
	}
	s.offerAllNamespaces(command)
	out := offerOutput(command)
	command.Flags().BoolVar(&unfolded, "all", false, "Show every line of long lists, and not only the worst")
	command.Flags().BoolVar(&options.AllShippers, "all-nodes", false, "Ask every pod of a DaemonSet, and not only 100")
	command.Flags().BoolVar(&strict, "strict", false, "Exit with 1 also for a warning, or for what could not be seen")
	command.RunE = func(command *cobra.Command, _ []string) error {
		report, err := s.buildStatus(command, options)
		if err != nil {
			return err
		}
		if err := out.print(report, func(p *term.Printer) { printStatus(p, report, unfolded) }); err != nil {
			return err
		}
		if report.State == status.Broken || strict && report.State != status.OK {
			return errFound
		}
		return nil
	}
	return command
}

func (s *session) buildStatus(command *cobra.Command, options status.Options) (*status.Report, error) {
	objects, pods, err := s.clients()
	if err != nil {
		return nil, err
	}
	if options.Namespace, options.Fallback, err = s.namespaces(); err != nil {
		return nil, err
	}
	return status.Build(command.Context(), objects, pods, options)
}

// namespaces returns the one to report on, and the user's own, which -A does not change.
func (s *session) namespaces() (shown, own string, err error) {
	if own, _, err = s.kube.ToRawKubeConfigLoader().Namespace(); err != nil {
		return "", "", err
	}
	shown, err = s.namespace()
	return shown, own, err
}
