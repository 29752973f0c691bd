package trait

import (
	"flag"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"gleaner.dev/gleaner/internal/flagvalue"
)

// Options are the controller's settings. The exported ones come from the operator's own flags.
type Options struct {
	// Namespaces are the only ones watched. Empty is all.
	Namespaces []string
	// UnderRoles keeps the controller to what Roles in those namespaces can grant.
	UnderRoles bool
	// Labels go on every generated object.
	Labels map[string]string

	enabled bool
	// central is the namespace of every monitor, or "" for that of each trait.
	central       string
	monitorLabels labels.Set
	// openLabels are the keys that a trait may set on a central monitor.
	openLabels []string
}

// AddFlags registers the controller's flags.
func (o *Options) AddFlags(flags *flag.FlagSet) {
	flags.BoolVar(&o.enabled, "metrics-traits", false, "Make a ServiceMonitor, and if need be a Service, for each MetricsTrait.")
	flags.Func("trait-monitor-namespace", "`Namespace` for the ServiceMonitors of all traits. Default: each trait's own.", func(name string) error {
		if o.central = name; name == "" {
			return nil
		}
		return flagvalue.CheckNamespace(name)
	})
	flags.Func("trait-monitor-labels", "Labels for those ServiceMonitors, as `key=value,key=value`. No trait can change them.", func(text string) (err error) {
		o.monitorLabels, err = flagvalue.Labels(text)
		return err
	})
	flags.Func("trait-open-labels", "Comma-separated label `keys` that a trait may set on a ServiceMonitor in -trait-monitor-namespace.", func(text string) error {
		o.openLabels = nil
		return flagvalue.Add(&o.openLabels, flagvalue.Words(text), checkLabelKey)
	})
}

func checkLabelKey(key string) error {
	if len(validation.IsQualifiedName(key)) > 0 {
		return fmt.Errorf("%q is not a label's key", key)
	}
	return nil
}

// Enabled reports whether the controller is switched on.
func (o *Options) Enabled() bool { return o.enabled }

func (o *Options) watches(namespace string) bool {
	return len(o.Namespaces) == 0 || slices.Contains(o.Namespaces, namespace)
}

// monitorNamespace returns where the monitor of a trait in the namespace goes.
func (o *Options) monitorNamespace(namespace string) (name string, central bool) {
	if o.central == "" || o.central == namespace {
		return namespace, false
	}
	return o.central, true
}
