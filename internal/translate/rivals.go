package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gleaner.dev/gleaner/internal/exporter"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// maxTenantIntegrations bounds the pods that one untrusted namespace causes in the agent's.
const maxTenantIntegrations = 8

// settle stops the Integrations that may not run beside others: the trusted go before tenants', and
// then the older. One that idles displaces none that sends, and a tenant's none outside its namespace.
func (r *Result) settle(connections []Connection) {
	var order []int
	for i := range connections {
		if connections[i].Units != nil {
			order = append(order, i)
		}
	}
	tenantOf := func(i int) string {
		if connections[i].Pod.Trusted {
			return ""
		}
		return r.Instances[i].Instance.GetNamespace()
	}
	idles := func(i int) int {
		if connections[i].Idle {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(idles(a), idles(b)), cmp.Compare(tenantOf(a), tenantOf(b)),
			r.Instances[a].Instance.GetCreationTimestamp().Compare(r.Instances[b].Instance.GetCreationTimestamp().Time))
	})

	// The first of a name is the only rival that matters: if it is not unique, no later one that runs is.
	type place struct{ name, tenant string }
	first, pods, writers := map[place]int{}, map[string]int{}, map[string]int{}
	for _, i := range order {
		c, tenant := &connections[i], tenantOf(i)
		for _, at := range []place{{c.Pod.Name, ""}, {c.Pod.Name, tenant}} {
			if rival, taken := first[at]; taken && (c.Pod.Unique || connections[rival].Pod.Unique || at.tenant != "" && at.name == exporter.EventHandler) {
				c.stop("Duplicate", "spec.type.unique: %s is an earlier %s, and one of the two is unique, or both send one untrusted namespace's Events: remove one", r.nameOf(rival), at.name)
			}
		}
		if c.Units != nil && tenant != "" && pods[tenant] == maxTenantIntegrations {
			c.stop("TooManyIntegrations", "an untrusted namespace may run %d Integrations, as each is a pod in the agent's: remove one, or %s", maxTenantIntegrations, trustRemedy)
		}
		if c.Units == nil {
			continue
		}
		pods[tenant]++
		if _, taken := first[place{c.Pod.Name, tenant}]; !taken {
			first[place{c.Pod.Name, tenant}] = i
		}
		r.noteClashes(connections, i, writers)
	}
}

func (r *Result) nameOf(i int) string {
	return "Integration " + r.Instances[i].Instance.GetNamespace() + "/" + r.Instances[i].Instance.GetName()
}

// noteClashes tells two Integrations that they write the same series. Writers holds the first to write each.
func (r *Result) noteClashes(connections []Connection, i int, writers map[string]int) {
	const clash = "%s sends the same labels to the same MetricsInstance, so on one node their samples collide: give one of them another spec.config.instance or extra_labels"
	for _, series := range connections[i].series {
		other, taken := writers[series]
		if !taken {
			writers[series] = i
		} else if note := fmt.Sprintf(clash, r.nameOf(other)); other != i && !slices.Contains(connections[i].Notes, note) {
			connections[i].Notes = append(connections[i].Notes, note)
			connections[other].Notes = append(connections[other].Notes, fmt.Sprintf(clash, r.nameOf(i)))
		}
	}
}

// seriesOf is equal for two targets if nothing in their labels or rules sets their series apart.
func seriesOf(instanceID string, target metricsplan.ExporterTarget, job *metricsplan.Job) string {
	labels := maps.Clone(target.Labels)
	maps.DeleteFunc(labels, func(name, _ string) bool { return strings.HasPrefix(name, "__") })
	// Rules for metrics cannot tell apart the series about the scrape, such as up.
	if len(job.TargetRules) > 0 {
		return fmt.Sprintln(instanceID, target.Labels, target.Params, job.TargetRules, job.Enforced.Namespace)
	}
	return fmt.Sprintln(instanceID, labels, job.Enforced.Namespace)
}
