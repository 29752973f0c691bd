// Package cli holds the commands of the gleaner program.
package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"gleaner.dev/gleaner/internal/cli/check"
	"gleaner.dev/gleaner/internal/version"
)

// errInvalid ends a command that has already said what is wrong.
var errInvalid = errors.New("invalid input")

// Run returns the exit code: 0 for success, 1 for invalid input, 2 for any other failure.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use: "gleaner", Short: "Work with Gleaner's manifests", Version: version.Version,
		SilenceErrors: true, SilenceUsage: true,
	}
	root.AddCommand(checkCommand())
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.Execute(); {
	case err == nil:
		return 0
	case errors.Is(err, errInvalid):
		return 1
	default:
		_, _ = fmt.Fprintln(stderr, "error:", err)
		return 2
	}
}

func checkCommand() *cobra.Command {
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
			report, err := check.Paths(slices.Concat(paths, more), command.InOrStdin(), options)
			if err != nil {
				return err
			}
			if _, err := io.WriteString(command.OutOrStdout(), report.String()); err != nil || report.Errors() == 0 {
				return err
			}
			return errInvalid
		},
	}
	flags := command.Flags()
	flags.StringArrayVarP(&paths, "filename", "f", nil, "File or folder to check, or - for standard input")
	flags.StringVarP(&options.Namespace, "namespace", "n", "default", "Namespace of the objects that name none")
	flags.StringSliceVar(&options.Translate.TrustedNamespaces, "trusted-namespaces", nil, "As given to the operator")
	flags.StringSliceVar(&options.Translate.TenantFilePaths, "tenant-file-paths", nil, "As given to the operator")
	cobra.CheckErr(command.MarkFlagRequired("filename"))
	return command
}
