package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/collectors"
)

// targetPicker holds the flags by which targets and top pick targets.
type targetPicker struct {
	session        *session
	command        *cobra.Command
	query          collectorapi.Query
	scope          collectors.Scope
	agent, monitor string
}

func offerTargetPicker(s *session, command *cobra.Command) *targetPicker {
	t := &targetPicker{session: s, command: command}
	s.offerAllNamespaces(command)
	flags := command.Flags()
	flags.StringVar(&t.agent, "agent", "", "Ask only the collectors of this GrafanaAgent, as `NAMESPACE/NAME`")
	flags.StringVar(&t.monitor, "monitor", "", "Only the targets of this monitor, PodLogs or Integration of the namespace, as `KIND/NAME`")
	flags.StringVar(&t.query.Job, "job", "", "Only the jobs with this `name` or, after a slash, more")
	flags.StringVar(&t.query.Pod, "pod", "", "Only the targets of the pod of this `name`")
	flags.StringVar(&t.query.Service, "service", "", "Only the targets of the Service of this `name`")
	flags.StringVarP(&t.query.Selector, "selector", "l", "", "Label `selector` for the targets' labels after relabelling")
	command.MarkFlagsMutuallyExclusive("monitor", "job")
	command.MarkFlagsMutuallyExclusive("monitor", "all-namespaces")
	return t
}

// connect completes the query and the scope from the flags.
func (t *targetPicker) connect() (*collectors.Client, error) {
	namespace, own, err := t.session.namespaces()
	if err != nil {
		return nil, err
	}
	t.query.Namespace, t.scope.Fallback = namespace, []string{own}
	if t.agent != "" {
		t.scope.Namespace, t.scope.Agent, _ = strings.Cut(t.agent, "/")
		if len(validation.IsDNS1123Label(t.scope.Namespace))+len(validation.IsDNS1123Subdomain(t.scope.Agent)) > 0 {
			return nil, fmt.Errorf("--agent is %q: write it as NAMESPACE/NAME", t.agent)
		}
	}
	if t.monitor != "" {
		kindName, name, _ := strings.Cut(t.monitor, "/")
		kind, _ := cluster.KindNamed(kindName)
		monitor := collectorapi.Ref{Kind: kind.Name, Namespace: namespace, Name: name}
		if name == "" || collectorapi.MonitorOf(monitor.Job()) != monitor {
			return nil, fmt.Errorf("--monitor is %q: write it as KIND/NAME, of a ServiceMonitor, PodMonitor, Probe, ScrapeConfig, PodLogs or Integration", t.monitor)
		}
		t.query.Job, t.query.Namespace = monitor.Job(), "" // Its targets may be anywhere.
	}
	if _, err := t.query.Filter(); err != nil {
		return nil, err
	}
	_, client, err := t.session.clients()
	return client, err
}

// picksLogs reports whether --monitor or --job names a PodLogs.
func (t *targetPicker) picksLogs() bool {
	return collectorapi.MonitorOf(t.query.Job).Kind == cluster.PodLogs.Name
}

// note writes to standard error, which keeps standard output for the table.
func (t *targetPicker) note(format string, args ...any) {
	term.NewPrinter(t.command.ErrOrStderr()).Printf(format+"\n", args...)
}

// noteNothing says where nothing was found.
func (t *targetPicker) noteNothing(what string, answered int) {
	switch {
	case answered == 0:
		t.note("No collector answered. See gleaner status -A.")
	case t.query.Namespace != "":
		t.note("No %s found for namespace %s. Use -A to look in all.", what, t.query.Namespace)
	default:
		t.note("No %s found.", what)
	}
}

// maxFailuresNoted is how many collectors are named on a terminal. The data formats have all.
const maxFailuresNoted = 10

// conclude notes the collectors that are missing from a result, which is then not to be relied on.
func (t *targetPicker) conclude(answered int, failures []collectors.Failure) error {
	missing := 0
	for i, failure := range failures {
		if i < maxFailuresNoted {
			t.note("%s %s", term.Warning.Of("warning:"), failure)
		}
		if failure.Pod != "" || failure.Reason == collectors.NoPod {
			missing++
		}
	}
	if more := len(failures) - maxFailuresNoted; more > 0 {
		t.note("%s %d more collectors did not answer", term.Warning.Of("warning:"), more)
	}
	switch {
	case answered == 0 && missing == 0 && len(failures) > 0:
		return errors.New("found no collector that you may list: name one's agent with --agent NAMESPACE/NAME, or ask for list on pods and get on pods/proxy there")
	case missing > 0:
		return errFound
	}
	return nil
}
