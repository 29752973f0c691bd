// Package cli holds the commands of the gleaner program.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/version"
)

// errFound ends a command that has found something wrong, and has already said what.
var errFound = errors.New("something is wrong")

var commands []func(*session) *cobra.Command

// register adds a command. Each file registers its own.
func register(command func(*session) *cobra.Command) { commands = append(commands, command) }

// Root is the gleaner command, with all below it.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use: "gleaner", Short: "See what Gleaner collects, and why something is missing", Version: version.Version,
		SilenceErrors: true, SilenceUsage: true,
	}
	s := newSession(root)
	s.completeKubeFlags(root)
	for _, command := range commands {
		root.AddCommand(command(s))
	}
	return root
}

// Run returns the exit code: 0 if all is well, 1 if the command found something wrong, 2 if it could not run.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root, program := Root(), filepath.Base(os.Args[0])
	nameAfter(program, root)
	root.SetArgs(pluginArgs(program, args))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errFound):
		return 1
	default:
		printer := term.NewPrinter(stderr)
		for line := range strings.Lines("error: " + err.Error()) {
			printer.Printf("%s\n", strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  "))
		}
		return 2
	}
}
