package translate

import (
	"encoding/json"
	"fmt"
	"strings"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

const reasonRejected = "Rejected"

// Connection is an Integration joined to the instance that it sends to.
type Connection struct {
	// Units is its whole plan, or nil if it has no pod.
	Units plan.Units
	// Reason and Message say why it does not run as written, unless it is rejected and has a last good version.
	Reason, Message string
	// Idle is set if it has a pod that sends nothing.
	Idle bool
	// Started is set if the published plan lets it send or serve.
	Started bool
	// Previous is the published version under today's rules, if that had another exporter's pod and may go on.
	Previous *Connection
	// Pod is that of the version that would run, which may be the last good one. It is nil if there is none.
	Pod *workload.IntegrationPod
	// Awaits is the namespace of the instance, if that is why it cannot run.
	Awaits string
	// Pending is set if all that it lacks is that the agent run that instance.
	Pending bool
	Notes   []string

	// key names own, its unit in the plan.
	key string
	own unit
	// series stands for the labels of each of its targets, and where they go.
	series []string
}

func (c *Connection) stop(reason, format string, args ...any) {
	c.Units, c.Reason, c.Message = nil, reason, fmt.Sprintf(format, args...)
}

// Plans is what Integrations are connected to.
type Plans struct {
	// Metrics and Logs are the agent's other units, of which a plan gets only one instance.
	Metrics, Logs Published
	// Running is the units of all the Integrations' published plans.
	Running Published
}

// Connect makes the plan of each of the Result's Integrations.
func (r *Result) Connect(plans Plans) []Connection {
	connections := make([]Connection, len(r.Instances))
	for i, integration := range r.Instances {
		self := subject{kind: v1alpha1.IntegrationKind, Object: integration.Instance}
		c := r.integrations.connect(self, r.Units[self.key()], plans)
		switch {
		case c.Pod == nil:
			c.Reason = reasonRejected
			if len(integration.Rejected) > 0 {
				c.Message = integration.Rejected[0].Message
			}
		case c.Units == nil:
			r.integrations.fallBack(&c, self, plans)
		}
		r.integrations.compare(&c, self, plans)
		connections[i] = c
	}
	r.settle(connections)
	return connections
}

func (r *integrationRules) connect(self subject, encoded json.RawMessage, plans Plans) Connection {
	c := Connection{key: self.key()}
	c.own, _ = r.decode(encoded)
	switch own := c.own.(type) {
	case metricsUnit:
		if c.decodePod(own.Pod) {
			r.connectExporter(&c, self, own.Unit, plans)
		}
	case logsUnit:
		if own.Unit != nil && c.decodePod(own.Pod) {
			connectEvents(&c, own.Unit, plans.Logs)
		}
	}
	return c
}

func (c *Connection) decodePod(encoded json.RawMessage) bool {
	pod := &workload.IntegrationPod{}
	if json.Unmarshal(encoded, pod) == nil {
		c.Pod = pod
	}
	return c.Pod != nil
}

// plan gives it its own unit, the settings of a lone collector, and any instances, by name.
func (c *Connection) plan(instances map[string]unit) {
	units := map[string]any{c.key: c.own, metricsplan.SettingsUnit: metricsplan.Unit{Trusted: true, Settings: &metricsplan.Settings{Shards: 1}}}
	if _, isLogs := c.own.(logsUnit); isLogs {
		units = map[string]any{c.key: c.own, logsplan.SettingsUnit: logsplan.Unit{Trusted: true, Settings: &logsplan.Settings{}}}
	}
	for name, instance := range instances {
		units[name] = instance
	}
	c.Units = plan.Units{}
	for name, unit := range units {
		c.Units[name], _ = json.Marshal(unit) // They were JSON a moment ago.
	}
}

// await stops an Integration whose instance the agent does not run.
func (c *Connection) await(at fmt.Stringer, kind, selector, wanted string) {
	c.Awaits, _, _ = strings.Cut(wanted, "/")
	c.Pending = true
	c.stop("No"+kind, "%s: this agent does not run a %s %s: create it, have %s match it, or see its status", at, kind, wanted, selector)
}

func connectEvents(c *Connection, own *logsplan.Unit, logs Published) {
	at, wanted := configPath.Child("logs_instance"), own.Events.LogsInstance
	name := v1alpha1.LogsInstanceKind + "/" + wanted
	instance, err := logsplan.Decode(logs.Unit(name))
	switch {
	case err != nil || instance.Instance == nil:
		c.await(at, v1alpha1.LogsInstanceKind, "spec.logs.instanceSelector", wanted)
	case isConfined(instance.InstanceID) && !strings.HasPrefix(wanted, own.Events.Namespace+"/"):
		c.Awaits, _, _ = strings.Cut(wanted, "/")
		c.stop("UntrustedLogsInstance",
			"%s: LogsInstance %s is untrusted and has clients of its own, which may get only its own namespace's Events: set spec.config.namespace, or %s", at, wanted, trustRemedy)
	default:
		own.InstanceID, instance.Instance.PromtailPositions = instance.InstanceID, ""
		c.plan(map[string]unit{name: logsUnit{instance}})
	}
}

func (r *integrationRules) connectExporter(c *Connection, self subject, own *metricsplan.Unit, plans Plans) {
	// A tenant that can read what its exporter says has a say in where that goes.
	own.Exporter.Served = own.Trusted || !own.Exporter.DialsForTenant || r.metrics.metrics.AllowTenantAddresses
	scrape := own.Exporter.Autoscrape
	switch {
	case scrape != nil:
		name := v1alpha1.MetricsInstanceKind + "/" + scrape.Instance
		instance, err := metricsplan.Decode(plans.Metrics.Unit(name))
		if err != nil || instance.Instance == nil {
			c.await(autoscrapePath.Child("metrics_instance"), v1alpha1.MetricsInstanceKind, "spec.metrics.instanceSelector", scrape.Instance)
		} else if maySend(c, own, instance) && r.join(c, self, own, instance, plans.Running) {
			c.plan(map[string]unit{name: metricsUnit{instance}})
		}
	case own.Exporter.Served:
		c.plan(nil)
	default:
		c.stop(reasonTenantAddress, "%s: is off, and an untrusted Integration's metrics are not served, as it can reach other namespaces' servers: enable it, or %s",
			autoscrapePath, addressRemedy)
	}
}

const (
	reasonInvalidAgent  = "InvalidSpec"
	reasonTenantAddress = "AddressNotAllowed"
	addressRemedy       = "have the administrator set the GrafanaAgent's spec.metrics.allowTenantAddresses"
)

func maySend(c *Connection, own, instance *metricsplan.Unit) bool {
	scrape, within := own.Exporter.Autoscrape, scopeOf(instance)
	at := autoscrapePath.Child("metrics_instance")
	switch {
	case own.Trusted && isConfined(within.instanceID):
		c.Awaits, _, _ = strings.Cut(scrape.Instance, "/")
		c.stop("UntrustedMetricsInstance", "%s: MetricsInstance %s is untrusted and has a remoteWrite of its own, which may get only its own namespace's metrics: name another, or %s",
			at, scrape.Instance, trustRemedy)
		return false
	case !own.Exporter.Served && (isConfined(within.instanceID) || within.routed):
		c.stop(reasonTenantAddress, "%s: an untrusted Integration can reach other namespaces' servers, which it may not under its own remoteWrite or under tenantRouting: "+
			"run the exporter in your own namespace with a PodMonitor, or %s", at, addressRemedy)
		return false
	}
	return true
}

// join puts an exporter's job under the rules of the agent and the instance as they are now.
func (r *integrationRules) join(c *Connection, self subject, own, instance *metricsplan.Unit, running Published) bool {
	if r.metricsErr != nil {
		if !joinAsBefore(c.key, own, instance, running) {
			c.stop(reasonInvalidAgent, "the GrafanaAgent's rules for metrics cannot be applied: %v", r.metricsErr)
		}
		return c.Reason == ""
	}
	own.InstanceID, instance.Instance.ExternalLabels = instance.InstanceID, r.metrics.agentLabels
	job, within := &own.Exporter.Autoscrape.Job, scopeOf(instance)
	job.IgnoreTimestamps, job.Enforced.Limits = r.metrics.metrics.OverrideHonorTimestamps, r.metrics.limits
	m := monitorReader{reader: &reader{trust: trust{trusted: own.Trusted}}, agent: r.metrics, self: self, within: within}
	if job.Enforced.Labels = m.enforcedLabels(); job.Enforced.Labels != nil {
		job.Enforced.Namespace = self.GetNamespace()
	}
	for _, target := range own.Exporter.Targets {
		c.series = append(c.series, seriesOf(own.InstanceID, target, job))
	}
	return true
}
