package translate

import (
	"fmt"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"

	"gleaner.dev/gleaner/internal/hierarchy"
)

const centralRefusal = "is a credential, which a monitor with the label " + hierarchy.BehalfLabel +
	" may not have: remove it, or keep the monitor in the namespace that it scrapes"

// home returns the namespace whose rights the object has.
func (s subject) home() string {
	if behalf := s.GetLabels()[hierarchy.BehalfLabel]; behalf != "" && s.kind == promv1.ServiceMonitorsKind {
		return behalf
	}
	return s.GetNamespace()
}

// isCentral reports whether the object is kept on behalf of another namespace.
func (s subject) isCentral() bool { return s.home() != s.GetNamespace() }

// admissible checks both namespaces of a monitor. Only a trusted one may speak for another: its
// objects can read all that the collector holds, so it gains nothing by that.
func (p *pass) admissible(monitor subject) error {
	if err := p.consent(monitor.GetNamespace()); err != nil || !monitor.isCentral() {
		return err
	}
	if !p.trust(monitor.GetNamespace()).trusted {
		return fmt.Errorf("metadata.labels[%s]: speaks for another namespace, which objects in namespace %s may not do: remove it, or %s",
			hierarchy.BehalfLabel, monitor.GetNamespace(), trustRemedy)
	}
	return p.consent(monitor.home())
}

// stillAllowed judges a monitor by its published unit, which has none of its labels. A central one's
// discovers in the namespace that it speaks for, and its policy bears that out.
func (s *selection) stillAllowed(monitor subject, last summary) bool {
	if last.policy != s.dialect.policy(monitor, s.within) && len(last.needs) > 0 {
		monitor.SetLabels(map[string]string{hierarchy.BehalfLabel: last.needs[0].Namespace})
	}
	return last.policy == s.dialect.policy(monitor, s.within) && s.admissible(monitor) == nil
}
