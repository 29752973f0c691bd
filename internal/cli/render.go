package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gleaner.dev/gleaner/internal/cli/render"
	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/workload"
)

func init() { register(renderCommand) }

// The formats of render that give one part alone.
const (
	renderObjects    = "objects"
	renderPrometheus = "prometheus"
)

func renderCommand(s *session) *cobra.Command {
	var options render.Options
	var agent, instance string
	command := &cobra.Command{
		Use:   "render -f PATH...",
		Short: "Print the objects and the Prometheus configuration that manifests come to",
		Long: `Print the objects that the operator would generate and, for each MetricsInstance, the
equivalent Prometheus configuration. It needs no cluster, and masks credentials.

With -o objects the output is what kubectl apply takes. With -o prometheus it is one
configuration file. What is rejected is reported on standard error, with exit code 1.`,
		Example: `  gleaner render -f monitoring/
  gleaner render -f monitoring/ -o prometheus --instance monitoring/primary > prometheus.yml`,
	}
	input, out := offerManifests(s, command), offerOutput(command, renderObjects, renderPrometheus)
	flags := command.Flags()
	flags.StringVar(&instance, "instance", "", "Only the configuration of this MetricsInstance, as [NAMESPACE/]NAME")
	flags.StringVar(&agent, "agent", "", "Only configurations under this GrafanaAgent, as [NAMESPACE/]NAME")
	flags.BoolVar(&options.KeepFiles, "keep-files", false, "Keep the names of token and client certificate files, which promtool then looks for")
	flags.StringVar(&input.options.Workload.Image, "collector-image", workload.DefaultImage, "As given to the operator")
	flags.StringToStringVar(&input.options.Workload.Labels, "labels", nil, "As given to the operator")
	flags.StringVar(&input.options.Workload.ExporterRegistry, "exporter-registry", "", "As given to the operator")
	flags.StringToStringVar(&input.options.Workload.ExporterImages, "exporter-images", nil, "As given to the operator")
	cobra.CheckErr(command.MarkFlagRequired("filename"))
	command.RunE = func(_ *cobra.Command, more []string) error {
		cluster, err := input.load(more...)
		if err != nil {
			return err
		}
		options.Options, options.SkipConfigs = input.options, out.format == renderObjects
		result, err := render.Run(cluster, options)
		if err != nil {
			return err
		}
		printFindings(term.NewPrinter(command.ErrOrStderr()), result.Findings)
		rejected := len(result.Findings.Errors()) > 0
		if !options.SkipConfigs {
			result.Configs, err = chooseConfigs(result.Configs, agent, instance, out.format == renderPrometheus)
		}
		if errors.Is(err, errNoConfig) && rejected {
			return errFound
		} else if err == nil {
			err = printRendered(out, result)
		}
		if err == nil && rejected {
			return errFound
		}
		return err
	}
	return command
}

var errNoConfig = errors.New("there is no such configuration")

// isNamed reports whether a namespace/name is what a flag asks for, with or without its namespace.
func isNamed(full, wanted string) bool {
	return wanted == "" || full == wanted || strings.HasSuffix(full, "/"+wanted) && !strings.Contains(wanted, "/")
}

func chooseConfigs(all []render.Config, agent, instance string, justOne bool) ([]render.Config, error) {
	chosen := slices.DeleteFunc(slices.Clone(all), func(c render.Config) bool { return !isNamed(c.Agent, agent) || !isNamed(c.Instance, instance) })
	if len(chosen) == 1 || !justOne && (len(chosen) > 0 || agent+instance == "") {
		return chosen, nil
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%w: the input has no monitor, or no MetricsInstance that its agent selects", errNoConfig)
	}
	var choices strings.Builder
	for _, c := range all {
		choices.WriteString("\n  --instance " + cmp.Or(c.Instance, `""`))
		if c.Agent != "" {
			choices.WriteString(" --agent " + c.Agent)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("%w: choose one of%s", errNoConfig, &choices)
	}
	return nil, fmt.Errorf("a file holds one configuration: choose one of%s", &choices)
}

func printRendered(out *output, result *render.Result) error {
	if out.format == "json" || out.format == "yaml" {
		return out.print(result, nil)
	}
	var documents []string
	if out.format != renderPrometheus {
		for _, object := range result.Objects {
			text, err := render.YAML(object.Object)
			if err != nil {
				return err
			}
			documents = append(documents, text)
		}
	}
	for _, config := range result.Configs {
		documents = append(documents, config.YAML)
	}
	_, err := io.WriteString(out.command.OutOrStdout(), strings.Join(documents, "---\n"))
	return err
}
