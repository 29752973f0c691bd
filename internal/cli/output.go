package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v2"
	kubejson "sigs.k8s.io/json"

	"gleaner.dev/gleaner/internal/cli/render"
	"gleaner.dev/gleaner/internal/cli/term"
)

// output is the -o flag. Without it, a command writes for people.
type output struct {
	command *cobra.Command
	formats []string
	format  string
}

// offerOutput gives a command -o json, -o yaml and any more formats of its own, such as wide.
func offerOutput(command *cobra.Command, more ...string) *output {
	o := &output{command: command, formats: append([]string{"json", "yaml"}, more...)}
	command.Flags().VarP(o, "output", "o", "Output format: "+strings.Join(o.formats, ", "))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(o.formats, cobra.ShellCompDirectiveNoFileComp)))
	return o
}

func (o *output) String() string { return o.format }

func (o *output) Type() string { return "format" }

func (o *output) Set(format string) error {
	if !slices.Contains(o.formats, format) {
		return fmt.Errorf("use one of %s", strings.Join(o.formats, ", "))
	}
	o.format = format
	return nil
}

// print writes the result as data, or else has forPeople write it.
func (o *output) print(result any, forPeople func(*term.Printer)) error {
	out := o.command.OutOrStdout()
	switch o.format {
	case "json":
		encoded, err := json.MarshalIndent(result, "", "  ")
		if err != nil {
			return err
		}
		_, err = io.WriteString(out, term.CleanJSON(string(encoded))+"\n")
		return err
	case "yaml":
		text, err := yamlOf(result)
		if err == nil {
			_, err = io.WriteString(out, text)
		}
		return err
	}
	printer := term.NewPrinter(out)
	forPeople(printer)
	return printer.Err()
}

// yamlOf goes by the result's JSON tags.
func yamlOf(result any) (string, error) {
	var data any
	encoded, err := json.Marshal(result)
	if err == nil {
		err = kubejson.UnmarshalCaseSensitivePreserveInts(encoded, &data)
	}
	if err == nil {
		encoded, err = yaml.Marshal(data)
	}
	if text := string(encoded); err != nil || term.CleanJSON(text) == text {
		return text, err
	}
	return render.YAML(data) // The library leaves the marks that reorder text as they are.
}
