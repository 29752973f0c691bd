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
	// Units is its whole plan, or nil if it cannot run. Reason and Message then say why.
	Units           plan.Units
	Reason, Message string
	// Pod is that of the version that would run, which may be the last good one. It is nil if there is none.
	Pod *workload.IntegrationPod
	// Awaits is the namespace of the instance, if that is why it cannot run.
	Awaits string
	// Pending is set if all that it lacks is that the agent run that instance.
	Pending bool
	Notes   []string

	// series stands for the labels of each of its targets, and where they go.
	series []string
}

func (c *Connection) stop(reason, format string, args ...any) {
	c.Units, c.Reason, c.Message = nil, reason, fmt.Sprintf(format, args...)
}

// Connect makes the plan of each of the Result's Integrations. It takes the agent's other units, of
// which a plan gets only one instance.
func (r *Result) Connect(metrics, logs Published) []Connection {
	connections := make([]Connection, len(r.Instances))
	for i, integration := range r.Instances {
		self, c := subject{kind: v1alpha1.IntegrationKind, Object: integration.Instance}, &connections[i]
		own, _ := r.integrations.decode(r.Units[self.key()])
		switch own := own.(type) {
		case metricsUnit:
			if c.decodePod(own.Pod) {
				r.integrations.connectExporter(c, self, own.Unit, metrics)
			}
		case logsUnit:
			if own.Unit != nil && c.decodePod(own.Pod) {
				connectEvents(c, self, own.Unit, logs)
			}
		}
		if c.Pod == nil {
			c.Reason = reasonRejected
			if len(integration.Rejected) > 0 {
				c.Message = integration.Rejected[0].Message
			}
		}
	}
	r.settle(connections)
	return connections
}

func (c *Connection) decodePod(encoded json.RawMessage) bool {
	pod := &workload.IntegrationPod{}
	if json.Unmarshal(encoded, pod) == nil {
		c.Pod = pod
	}
	return c.Pod != nil
}

func encodeUnits[Unit any](units map[string]*Unit) plan.Units {
	encoded := plan.Units{}
	for name, unit := range units {
		encoded[name], _ = json.Marshal(unit) // They were JSON a moment ago.
	}
	return encoded
}

// await stops an Integration whose instance the agent does not run.
func (c *Connection) await(at fmt.Stringer, kind, selector, wanted string) {
	c.Awaits, _, _ = strings.Cut(wanted, "/")
	c.Pending = true
	c.stop("No"+kind, "%s: this agent does not run a %s %s: create it, have %s match it, or see its status", at, kind, wanted, selector)
}

func connectEvents(c *Connection, self subject, own *logsplan.Unit, logs Published) {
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
		c.Units = encodeUnits(map[string]*logsplan.Unit{self.key(): own, name: instance, logsplan.SettingsUnit: {Trusted: true, Settings: &logsplan.Settings{}}})
	}
}

func (r *integrationRules) connectExporter(c *Connection, self subject, own *metricsplan.Unit, metrics Published) {
	units := map[string]*metricsplan.Unit{self.key(): own, metricsplan.SettingsUnit: {Trusted: true, Settings: &metricsplan.Settings{Shards: 1}}}
	// A tenant that can read what its exporter says has a say in where that goes.
	own.Exporter.Served = own.Trusted || !own.Exporter.DialsForTenant || r.metrics.metrics.AllowTenantAddresses
	if scrape := own.Exporter.Autoscrape; scrape != nil {
		name := v1alpha1.MetricsInstanceKind + "/" + scrape.Instance
		instance, err := metricsplan.Decode(metrics.Unit(name))
		if err != nil || instance.Instance == nil {
			c.await(autoscrapePath.Child("metrics_instance"), v1alpha1.MetricsInstanceKind, "spec.metrics.instanceSelector", scrape.Instance)
			return
		}
		if !r.join(c, self, own, instance) {
			return
		}
		units[name] = instance
	} else if !own.Exporter.Served {
		c.stop(reasonTenantAddress, "%s: is off, and an untrusted Integration's metrics are not served, as it can reach other namespaces' servers: enable it, or %s",
			autoscrapePath, addressRemedy)
		return
	}
	c.Units = encodeUnits(units)
}

const (
	reasonTenantAddress = "AddressNotAllowed"
	addressRemedy       = "have the administrator set the GrafanaAgent's spec.metrics.allowTenantAddresses"
)

// join puts an exporter's job under the rules of the agent and the instance as they are now, if it may send there.
func (r *integrationRules) join(c *Connection, self subject, own, instance *metricsplan.Unit) bool {
	scrape, within := own.Exporter.Autoscrape, scopeOf(instance)
	at := autoscrapePath.Child("metrics_instance")
	switch {
	case r.metricsErr != nil:
		c.stop("InvalidSpec", "the GrafanaAgent's rules for metrics cannot be applied: %v", r.metricsErr)
		return false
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
	own.InstanceID, instance.Instance.ExternalLabels = instance.InstanceID, r.metrics.agentLabels
	job := &scrape.Job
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
