package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/internal/controller/agent"
	"gleaner.dev/gleaner/internal/controller/kubelet"
	"gleaner.dev/gleaner/internal/controller/nodelabel"
	"gleaner.dev/gleaner/internal/controller/remotecluster"
	"gleaner.dev/gleaner/internal/controller/trait"
	"gleaner.dev/gleaner/internal/flagvalue"
	"gleaner.dev/gleaner/internal/logging"
	"gleaner.dev/gleaner/internal/workload"
)

// unusedFlags belonged to a webhook server that the Grafana Agent Operator never ran.
var unusedFlags = []string{"listen-host", "listen-port"}

type options struct {
	agent      agent.Options
	kubelet    kubelet.Options
	nodeLabels nodelabel.Options
	remote     remotecluster.Options
	traits     trait.Options
	logging    *logging.Flags

	metricsAddress, healthAddress string
	leaderElect                   bool
	leaderNamespace, leaderID     string
	clusterWide, version          bool
}

func addFlags(flags *flag.FlagSet) *options {
	o := &options{logging: logging.AddFlags(flags)}
	o.kubelet.AddFlags(flags)
	o.traits.AddFlags(flags)
	o.remote.AddFlags(flags)
	o.nodeLabels.AddFlags(flags)
	o.addAgentFlags(flags)
	addExporterFlags(flags, &o.agent.Workload)
	flags.BoolVar(&o.version, "version", false, "Print the version and exit.")
	flags.StringVar(&o.metricsAddress, "metrics-listen-address", ":8080", "`Address` of /metrics. 0 turns it off.")
	flags.StringVar(&o.healthAddress, "health-listen-address", "", "`Address` of /-/healthy and /-/ready. Default: off.")
	flags.BoolVar(&o.leaderElect, "leader-elect", os.Getenv("KUBERNETES_SERVICE_HOST") != "" && os.Getenv("KUBECONFIG") == "",
		"Act only while holding a Lease. On by default inside a cluster.")
	flags.StringVar(&o.leaderNamespace, "leader-election-namespace", "", "`Namespace` of the Lease. Default: the pod's.")
	flags.StringVar(&o.leaderID, "leader-election-id", "gleaner-operator", "`Name` of the Lease. Operators that share a namespace need one each.")
	flags.String("listen-host", "", "Accepted and unused.")
	flags.Int("listen-port", 0, "Accepted and unused.")
	return o
}

func (o *options) addAgentFlags(flags *flag.FlagSet) {
	flags.Func("namespace", "Comma-separated `namespaces` to watch. Default: all.", listOf(&o.agent.Namespaces, flagvalue.CheckNamespace))
	flags.BoolVar(&o.clusterWide, "cluster-wide", true, "Use rights that only a ClusterRole can give. With false, Roles in each -namespace are enough.")
	flags.Func("trusted-namespaces", "Comma-separated `namespaces` that every agent trusts.", listOf(&o.agent.Translate.TrustedNamespaces, flagvalue.CheckNamespace))
	flags.Func("tenant-file-paths", "Comma-separated `paths` in the collector that untrusted monitors may name.", listOf(&o.agent.Translate.TenantFilePaths, checkPath))
	flags.Func("agent-selector", "Label `selector` of the GrafanaAgents to run. Default: all.", func(text string) (err error) {
		o.agent.Selector, err = labels.Parse(text)
		return err
	})
	flags.Func("labels", "Labels for every generated object, as `key=value,key=value`. They enter the selectors of new workloads.", o.setLabels)
	flags.StringVar(&o.agent.Workload.Image, "collector-image", workload.DefaultImage, "`Image` of the collectors.")
	flags.Func("collector-image-pull-policy", "Its pull `policy`: Always, IfNotPresent or Never. Default: Kubernetes's.", func(text string) error {
		o.agent.Workload.ImagePullPolicy = corev1.PullPolicy(text)
		if !slices.Contains([]corev1.PullPolicy{"", corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever}, corev1.PullPolicy(text)) {
			return errors.New("use Always, IfNotPresent or Never")
		}
		return nil
	})
}

// complete checks the flags against each other.
func (o *options) complete() error {
	o.agent.UnderRoles, o.traits.UnderRoles = !o.clusterWide, !o.clusterWide
	switch {
	case o.clusterWide:
	case len(o.agent.Namespaces) == 0:
		return errors.New("-cluster-wide=false needs -namespace: list the namespaces in which the operator has Roles")
	case o.kubelet.Enabled():
		return errors.New("-kubelet-service needs to watch Nodes, which only a ClusterRole allows: drop it, or -cluster-wide=false")
	case o.nodeLabels.Enabled():
		return errors.New("-node-labels-provider needs to change Nodes, which only a ClusterRole allows: drop it, or -cluster-wide=false")
	}
	return o.nodeLabels.Check()
}

func (o *options) setLabels(text string) error {
	set, err := flagvalue.Labels(text)
	if err != nil {
		return err
	}
	for name := range set {
		if strings.HasPrefix(name, "operator.agent.grafana.com/") {
			return fmt.Errorf("%s tells the generated objects apart: leave it out", name)
		}
	}
	o.agent.Workload.Labels, o.kubelet.Labels, o.traits.Labels, o.remote.Labels = set, set, set, set
	return nil
}

func listOf(into *[]string, check func(string) error) func(string) error {
	return func(text string) error { return flagvalue.Add(into, flagvalue.Items(text), check) }
}

func checkPath(name string) error {
	if !path.IsAbs(name) {
		return fmt.Errorf("%q must be an absolute path", name)
	}
	return nil
}
