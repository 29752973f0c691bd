package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"gleaner.dev/gleaner/internal/cli/check"
	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/manifest"
	"gleaner.dev/gleaner/internal/workload"
)

func init() { register(checkCommand) }

func checkCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "check -f PATH...",
		Short: "Validate manifests without a cluster",
		Long: `Validate manifests against the CRD schemas and all that the operator would reject.

A path is a file, a folder, which is searched for .yaml, .yml and .json files, or - for
standard input. Kinds that are not Gleaner's are ignored. The exit code is 0 only if every
manifest is valid.`,
		Example: `  gleaner check -f monitoring/
  helm template shop ./chart | gleaner check -n shop -f -`,
	}
	input, out := offerManifests(s, command), offerOutput(command)
	cobra.CheckErr(command.MarkFlagRequired("filename"))
	command.RunE = func(_ *cobra.Command, more []string) error {
		cluster, err := input.load(more...)
		if err != nil {
			return err
		}
		report := check.Run(cluster, input.options)
		err = out.print(report, func(p *term.Printer) {
			printFindings(p, report.Findings)
			p.Printf("objects: %d, errors: %d, notes: %d\n", report.Objects, report.Errors, report.Notes)
		})
		if err == nil && report.Errors > 0 {
			return errFound
		}
		return err
	}
	return command
}

// manifestFlags are -f, and those of the operator's flags that change what manifests mean.
type manifestFlags struct {
	session *session
	command *cobra.Command
	paths   []string
	options check.Options
}

func offerManifests(s *session, command *cobra.Command) *manifestFlags {
	m := &manifestFlags{session: s, command: command, options: check.Options{Workload: workload.Options{Image: workload.DefaultImage}}}
	flags := command.Flags()
	flags.StringArrayVarP(&m.paths, "filename", "f", nil, "File or folder of manifests, or - for standard input")
	flags.BoolP("recursive", "R", true, "Accepted as kubectl's: folders are always read with all below them")
	flags.StringSliceVar(&m.options.Translate.TrustedNamespaces, "trusted-namespaces", nil, "As given to the operator")
	flags.StringSliceVar(&m.options.Translate.TenantFilePaths, "tenant-file-paths", nil, "As given to the operator")
	cobra.CheckErr(flags.MarkHidden("recursive"))
	cobra.CheckErr(command.MarkFlagFilename("filename", "yaml", "yml", "json"))
	return m
}

// load also takes the paths that a shell's pattern put after the first.
func (m *manifestFlags) load(more ...string) (*manifest.Cluster, error) {
	return manifest.Load(slices.Concat(m.paths, more), m.command.InOrStdin(), m.session.fileNamespace())
}

// printFindings gives each a line, as compilers do.
func printFindings(p *term.Printer, findings manifest.Findings) {
	for _, finding := range findings {
		if finding.Line > 0 {
			p.Printf("%s:%d: ", finding.File, finding.Line)
		} else if finding.File != "" {
			p.Printf("%s: ", finding.File)
		}
		style := term.Warning
		if finding.Severity == manifest.Error {
			style = term.Bad
		}
		p.Printf("%s: ", style.Of(string(finding.Severity)))
		if finding.Kind != "" {
			p.Printf("%s: ", term.Strong.Of(finding.Kind+" "+finding.Namespace+"/"+finding.Name))
		}
		p.Printf("%s\n", finding.Message)
	}
}
