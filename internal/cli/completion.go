package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/explain"
)

// completionTimeout keeps a cluster that is out of reach from freezing the shell.
const completionTimeout = 3 * time.Second

// completeKubeFlags offers namespaces, and the names in the kubeconfig.
func (s *session) completeKubeFlags(root *cobra.Command) {
	complete := func(flag string, names func(context.Context) []string) {
		cobra.CheckErr(root.RegisterFlagCompletionFunc(flag, func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			return startingWith(typed, "", names(command.Context())), cobra.ShellCompDirectiveNoFileComp
		}))
	}
	complete("namespace", func(ctx context.Context) []string { return s.names(ctx, cluster.Namespaces, "") })
	for _, flag := range []string{"context", "cluster", "user"} {
		complete(flag, func(context.Context) []string {
			config, _ := s.kube.ToRawKubeConfigLoader().RawConfig() // One that cannot be read has no names.
			return map[string][]string{
				"context": slices.Sorted(maps.Keys(config.Contexts)), "cluster": slices.Sorted(maps.Keys(config.Clusters)), "user": slices.Sorted(maps.Keys(config.AuthInfos)),
			}[flag]
		})
	}
}

// completeObject offers KIND/NAME and KIND NAME.
func (s *session) completeObject(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	kindName, _, slashed := strings.Cut(typed, "/")
	prefix := kindName + "/"
	switch {
	case len(args) == 0 && !slashed:
		var kinds []string
		for _, kind := range explain.Kinds {
			kinds = append(kinds, strings.ToLower(kind.Name)+"/")
		}
		return startingWith(typed, "", kinds), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	case len(args) == 1:
		kindName, prefix = args[0], ""
	}
	kind, err := explain.KindNamed(kindName)
	if err != nil || len(args) > 1 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	namespace, err := s.namespace()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return startingWith(typed, prefix, s.names(command.Context(), kind, namespace)), cobra.ShellCompDirectiveNoFileComp
}

// names is empty on any failure, as completion has nowhere to report one.
func (s *session) names(ctx context.Context, kind cluster.Kind, namespace string) (names []string) {
	client, err := s.clusterClient()
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	objects, _ := cluster.List[cluster.Metadata](ctx, client, kind, cluster.Query{Namespace: namespace})
	for i := range objects {
		names = append(names, objects[i].Name)
	}
	slices.Sort(names)
	return names
}

func startingWith(typed, prefix string, names []string) (matches []string) {
	for _, name := range names {
		if name = prefix + name; strings.HasPrefix(name, typed) && name == term.Clean(name) {
			matches = append(matches, name)
		}
	}
	return matches
}

// nameAfter makes the help fit the program's name: kubectl runs a file named kubectl-gleaner as its plugin.
func nameAfter(program string, root *cobra.Command) {
	if !strings.HasPrefix(program, "kubectl-") {
		return
	}
	const name = "kubectl gleaner"
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: name}
	var rename func(*cobra.Command)
	rename = func(command *cobra.Command) {
		command.Example = strings.ReplaceAll(command.Example, "  gleaner ", "  "+name+" ")
		for _, below := range command.Commands() {
			rename(below)
		}
	}
	rename(root)
}

// pluginArgs lets the program also be linked as kubectl_complete-gleaner, which kubectl asks for completions.
func pluginArgs(program string, args []string) []string {
	if strings.HasPrefix(program, "kubectl_complete-") {
		return append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	return args
}
