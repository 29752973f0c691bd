package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"gleaner.dev/gleaner/internal/cli/check"
)

func init() { register(checkCommand) }

func checkCommand(s *session) *cobra.Command {
	var paths []string
	var options check.Options
	command := &cobra.Command{
		Use:   "check -f PATH...",
		Short: "Validate manifests without a cluster",
		Long: `Validate manifests against the CRD schemas and all that the operator would reject.

A path is a file, a folder, which is searched for .yaml, .yml and .json files, or - for
standard input. Kinds that are not Gleaner's are ignored. The exit code is 0 only if every
manifest is valid.`,
		RunE: func(command *cobra.Command, more []string) error {
			options.Namespace = s.fileNamespace()
			report, err := check.Paths(slices.Concat(paths, more), command.InOrStdin(), options)
			if err != nil {
				return err
			}
			if _, err := io.WriteString(command.OutOrStdout(), report.String()); err != nil || report.Errors() == 0 {
				return err
			}
			return errFound
		},
	}
	flags := command.Flags()
	flags.StringArrayVarP(&paths, "filename", "f", nil, "File or folder to check, or - for standard input")
	flags.StringSliceVar(&options.Translate.TrustedNamespaces, "trusted-namespaces", nil, "As given to the operator")
	flags.StringSliceVar(&options.Translate.TenantFilePaths, "tenant-file-paths", nil, "As given to the operator")
	cobra.CheckErr(command.MarkFlagRequired("filename"))
	return command
}
