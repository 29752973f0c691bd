package translate

import (
	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

type metricsUnit struct{ *metricsplan.Unit }

func (h header) metricsUnit() metricsUnit {
	return metricsUnit{&metricsplan.Unit{UID: h.uid, Policy: h.policy, Trusted: h.trusted, InstanceID: h.instanceID}}
}

func (u metricsUnit) origin() header {
	return header{uid: u.UID, policy: u.Policy, trusted: u.Trusted, instanceID: u.InstanceID}
}

func (u metricsUnit) summary() summary {
	s := summary{header: u.origin()}
	if u.Instance != nil {
		s.scope = scopeOf(u.Unit)
	}
	for _, job := range u.Jobs {
		s.jobs = append(s.jobs, job.Name)
		for _, d := range job.Queries() {
			for _, namespace := range d.Scopes() {
				s.needs = append(s.needs, Need{Role: d.Role, Namespace: namespace, NodeMetadata: d.NodeMetadata, Trusted: u.Trusted})
			}
		}
	}
	if u.Additional != nil {
		s.jobs = u.Additional.Names
	}
	return s
}

func (*rules) decode(encoded []byte) (unit, error) {
	decoded, err := metricsplan.Decode(encoded)
	return metricsUnit{decoded}, err
}

func (r *rules) scope(instance v1alpha1.Selectable) scope {
	return scope{instanceID: r.instanceID(instance, len(instance.(*v1alpha1.MetricsInstance).Spec.RemoteWrite) > 0)}
}

func (r *rules) instance(read *reader, from v1alpha1.Selectable, _ scope, with header) unit {
	u := with.metricsUnit()
	u.Instance = read.instance(from.(*v1alpha1.MetricsInstance), r)
	return u
}

func (r *rules) parts(of v1alpha1.Selectable, within scope) (parts []instancePart) {
	instance := of.(*v1alpha1.MetricsInstance)
	if instance.Spec.AnnotationScraping != nil {
		parts = append(parts, instancePart{"annotations/", "annotationScraping", func(read *reader, with header) unit {
			u := with.metricsUnit()
			read.annotations(instance, r, within, u.Unit)
			return u
		}})
	}
	if instance.Spec.AdditionalScrapeConfigs != nil {
		parts = append(parts, instancePart{"additional/", additionalField, func(read *reader, with header) unit {
			u := with.metricsUnit()
			u.Additional = read.additional(instance, r)
			return u
		}})
	}
	return parts
}

func (r *rules) monitor(read *reader, from hierarchy.Selected, within scope, with header) unit {
	u := with.metricsUnit()
	u.Jobs = read.monitor(from, r, within)
	return u
}
