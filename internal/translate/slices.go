package translate

import (
	"slices"
	"strings"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

const slicePrefix = meta + "endpointslice_"

// sliceLabels give a target the names that Prometheus's endpointslice role has for the same facts.
var sliceLabels = []commonplan.Rule{
	copyLabel(meta+"endpoint_port_name", slicePrefix+"port_name"),
	copyLabel(meta+"endpoint_port_protocol", slicePrefix+"port_protocol"),
	copyLabel(meta+"endpoint_ready", slicePrefix+"endpoint_conditions_ready"),
	copyLabel(meta+"endpoint_hostname", slicePrefix+"endpoint_hostname"),
	copyLabel(meta+"endpoint_node_name", slicePrefix+"endpoint_node_name"),
	copyLabel(meta+"endpoint_address_target_kind", slicePrefix+"address_target_kind"),
	copyLabel(meta+"endpoint_address_target_name", slicePrefix+"address_target_name"),
}

// refuseSliceLabels refuses a rule that would read one of that role's other labels, and find it empty.
func (m monitorReader) refuseSliceLabels(set endpointSet) {
	for i := range set.endpoints {
		for j, rule := range set.endpoints[i].RelabelConfigs {
			for _, label := range rule.SourceLabels {
				known := func(alias commonplan.Rule) bool { return alias.Target == string(label) }
				if strings.HasPrefix(string(label), slicePrefix) && !slices.ContainsFunc(sliceLabels, known) {
					m.fail(set.at.Index(i).Child("relabelings").Index(j), "reads %s, which targets here do not have: read a label of the Service or pod", label)
				}
			}
		}
	}
}
