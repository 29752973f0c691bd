package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/cli/check"
	"gleaner.dev/gleaner/internal/cli/logtest"
	"gleaner.dev/gleaner/internal/cli/term"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/manifest"
)

func init() { register(logsCommand) }

func logsCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use: "logs", Short: "Work with log pipelines",
		Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(logsTestCommand(s))
	return command
}

// logsTest is one run of the command.
type logsTest struct {
	*manifestFlags
	sample                    logtest.Sample
	lines, instance, pod, now string
	podLabels, podAnnotations map[string]string

	// live is nil if the PodLogs comes from a file.
	live  *cluster.Client
	notes []string
}

func logsTestCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "test [NAME] [-f PATH]",
		Short: "Run sample lines through a PodLogs, and show each stage's effect",
		Long: `Run sample lines through a PodLogs, and show what each stage does and what would be sent.

The PodLogs comes from the manifests given with -f, or else from the cluster, by name. Lines
may be as kubectl logs prints them or as a node stores them. Nothing is sent anywhere.

The exit code is 1 if the PodLogs is rejected or would not read the container.`,
		Example: `  echo '{"level":"warn","msg":"slow"}' | gleaner logs test -f pod-logs.yaml
  kubectl -n shop logs cart-0 --tail 20 | gleaner logs test -n shop cart --pod cart-0`,
		Args: cobra.MaximumNArgs(1),
	}
	t, out := &logsTest{manifestFlags: offerManifests(s, command)}, offerOutput(command)
	flags := command.Flags()
	flags.StringVar(&t.lines, "lines", manifest.Stdin, "File of sample lines, or - for standard input")
	flags.BoolVar(&t.sample.Raw, "raw", false, "Do not wrap plain lines as a container runtime would")
	flags.StringVar(&t.now, "time", "", "When the lines are read, in RFC 3339. Default: now")
	flags.StringVar(&t.instance, "instance", "", "The LogsInstance to run it under, as [NAMESPACE/]NAME. Default: the first")
	flags.StringVar(&t.pod, "pod", "", "The pod that the lines are of. Default: one that the PodLogs selects")
	flags.StringVarP(&t.sample.Container, "container", "c", "", "Its container. Default: the first that the PodLogs reads")
	flags.StringToStringVar(&t.podLabels, "pod-labels", nil, "Labels to give that pod")
	flags.StringToStringVar(&t.podAnnotations, "pod-annotations", nil, "Annotations to give that pod")
	command.RunE = func(_ *cobra.Command, args []string) error {
		name := strings.Join(args, "")
		if kind, rest, _ := strings.Cut(name, "/"); strings.EqualFold(kind, v1alpha1.PodLogsKind) {
			name = rest
		}
		result, err := t.run(command.Context(), name)
		if err == nil {
			err = out.print(result, func(p *term.Printer) { printLogsTest(p, result, t.sample.Now) })
		}
		if err == nil && result.NotRead != "" {
			return errFound
		}
		return err
	}
	return command
}

func (t *logsTest) run(ctx context.Context, name string) (_ *logtest.Result, err error) {
	if t.lines == manifest.Stdin && slices.Contains(t.paths, manifest.Stdin) {
		return nil, errors.New("standard input cannot hold both the manifests and the lines: give the lines with --lines FILE")
	}
	if t.sample.Now = time.Now(); t.now != "" {
		if t.sample.Now, err = time.Parse(time.RFC3339Nano, t.now); err != nil {
			return nil, errors.New("--time: write one such as 2026-01-31T12:00:00Z")
		}
	}
	objects, err := t.objects(ctx, name)
	if err != nil {
		return nil, err
	}
	job, err := t.job(objects, name)
	if err != nil {
		return nil, err
	}
	if t.sample.Pod, err = t.samplePod(ctx, objects, job); err != nil {
		return nil, err
	}
	if stdin, ok := t.command.InOrStdin().(*os.File); ok && t.lines == manifest.Stdin && term.IsTerminal(stdin) {
		t.command.PrintErrln("Paste sample lines, and end with Ctrl-D (on Windows, Ctrl-Z and Enter).")
	}
	if t.sample.Text, err = manifest.ReadText(t.lines, t.command.InOrStdin()); err != nil {
		return nil, err
	}
	result, err := job.Run(t.sample)
	if err == nil {
		result.Notes = append(t.notes, result.Notes...)
	}
	return result, err
}

func (t *logsTest) objects(ctx context.Context, name string) (objects *manifest.Cluster, err error) {
	if len(t.paths) > 0 {
		return t.load()
	}
	if name == "" {
		return nil, errors.New("name a PodLogs in the cluster, or give its manifest with -f")
	}
	namespace, err := t.session.namespace()
	if err != nil {
		return nil, err
	}
	if before, after, both := strings.Cut(name, "/"); both {
		namespace, name = before, after
	}
	if t.live, err = t.session.clusterClient(); err != nil {
		return nil, err
	}
	objects, t.notes, err = logtest.Read(ctx, t.live, namespace, name)
	return objects, err
}

// job prints the faults that keep the PodLogs from running.
func (t *logsTest) job(objects *manifest.Cluster, name string) (*logtest.Job, error) {
	report := check.Run(objects, t.options)
	faults := slices.DeleteFunc(report.Findings.Errors(), func(f manifest.Finding) bool {
		return !slices.Contains([]string{"", v1alpha1.PodLogsKind, v1alpha1.LogsInstanceKind, v1alpha1.GrafanaAgentKind}, f.Kind)
	})
	reject := func(err error) (*logtest.Job, error) {
		if len(faults) == 0 {
			return nil, err
		}
		t.print(faults)
		return nil, errFound
	}
	podLogs, err := choosePodLogs(objects, name)
	if err != nil {
		return reject(err)
	}
	jobs, err := logtest.Jobs(report, podLogs)
	if err != nil || len(jobs) == 0 {
		return reject(errors.Join(err, fmt.Errorf("no instance can run %s", podLogs)))
	}
	var instances []string
	for _, job := range jobs {
		instances = append(instances, job.Instance)
	}
	chosen := slices.IndexFunc(instances, func(instance string) bool { return isNamed(instance, t.instance) })
	if chosen < 0 {
		return reject(fmt.Errorf("LogsInstance %s does not run %s: choose among %q", t.instance, podLogs, instances))
	}
	if len(jobs) > 1 && t.instance == "" {
		t.notes = append(t.notes, "it runs under each of "+strings.Join(instances, ", ")+": choose with --instance")
	}
	for _, f := range report.Findings {
		own := f.Kind == v1alpha1.PodLogsKind && f.Namespace == podLogs.GetNamespace() && f.Name == podLogs.GetName()
		if own && f.Severity == manifest.Note {
			t.notes = append(t.notes, f.Message)
		}
	}
	t.print(faults) // One may be why no agent selects it.
	return jobs[chosen], nil
}

func (t *logsTest) print(faults manifest.Findings) {
	for i := range faults {
		if t.live != nil {
			faults[i].File, faults[i].Line = "", 0
		}
	}
	printFindings(term.NewPrinter(t.command.ErrOrStderr()), faults)
}

func choosePodLogs(objects *manifest.Cluster, name string) (*manifest.Object, error) {
	var names []string
	var chosen []*manifest.Object
	for _, o := range objects.OfKind(v1alpha1.GroupVersion.WithKind(v1alpha1.PodLogsKind).GroupKind()) {
		full := o.GetNamespace() + "/" + o.GetName()
		if names = append(names, full); isNamed(full, name) {
			chosen = append(chosen, o)
		}
	}
	switch {
	case len(chosen) == 1:
		return chosen[0], nil
	case len(names) == 0:
		return nil, errors.New("the input has no PodLogs")
	case len(chosen) == 0:
		return nil, fmt.Errorf("the input has no PodLogs %s, but %s: a file of sample lines goes after --lines", name, strings.Join(names, ", "))
	}
	return nil, fmt.Errorf("the input has several PodLogs: name one of %s", strings.Join(names, ", "))
}

// samplePod prefers a real pod, or a workload's template, to one that is made up.
func (t *logsTest) samplePod(ctx context.Context, objects *manifest.Cluster, job *logtest.Job) (_ *corev1.Pod, err error) {
	candidates := logtest.PodsIn(objects)
	if t.live != nil {
		if candidates, err = job.LivePods(ctx, t.live, t.pod); err != nil {
			return nil, err
		}
	}
	pod := job.MadeUpPod(t.pod, t.sample.Container)
	candidates = slices.DeleteFunc(candidates, func(p corev1.Pod) bool { return t.pod != "" && p.Name != t.pod })
	if i := slices.IndexFunc(candidates, func(p corev1.Pod) bool { return job.Selects(&p) }); i >= 0 {
		pod = &candidates[i]
	} else if t.pod != "" && len(candidates) > 0 {
		pod = &candidates[max(0, slices.IndexFunc(candidates, func(p corev1.Pod) bool { return p.Namespace == pod.Namespace }))]
	} else {
		t.notes = append(t.notes, "the pod is made up: describe it with --pod, --container, --pod-labels and --pod-annotations")
	}
	pod.Labels, pod.Annotations = labels.Merge(pod.Labels, t.podLabels), labels.Merge(pod.Annotations, t.podAnnotations)
	return pod, nil
}
