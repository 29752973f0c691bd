package translate

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// forTenant reports whether a tenant chooses the targets.
func (m monitorReader) forTenant() bool { return !m.trust.trusted || m.annotated }

// ownPodsOnly reports whether a tenant also has a say in where the samples go. Free to aim a job
// anywhere, it could then have another namespace's metrics sent to itself.
func (m monitorReader) ownPodsOnly() bool {
	return m.forTenant() && (isConfined(m.within.instanceID) || m.within.routed) && !m.agent.metrics.AllowTenantAddresses
}

// needAddresses refuses such a tenant a field that leads to addresses of its choice.
func (m monitorReader) needAddresses(at *field.Path) {
	if m.ownPodsOnly() {
		m.fail(at, "can reach other namespaces' pods, which a tenant may not under its own remoteWrite or under tenantRouting: "+
			"scrape your own pods directly, or have the administrator set the GrafanaAgent's spec.metrics.allowTenantAddresses")
	}
}

// keepToOwnPods has the collector check each address after relabelling, and shuts the ways around that.
func (m monitorReader) keepToOwnPods(at *field.Path, job *metricsplan.Job) {
	if job.OwnPodsOnly = m.ownPodsOnly(); !job.OwnPodsOnly {
		return
	}
	if job.HTTP.Proxy.URL != "" {
		m.needAddresses(at.Child("proxyUrl"))
	}
	if ptr.Deref(job.HTTP.FollowRedirects, false) {
		m.note(at.Child("followRedirects"), "has no effect: a redirect could lead to another namespace's pod")
	}
	job.HTTP.FollowRedirects = new(false)
}
