package translate

import (
	"bytes"
	"cmp"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// An Integration's pod holds a queue, and its exporter may hold counts. So a mistake in what it is
// connected to ends the pod only if the trust rules demand it.

// fallBack turns to the published version of an Integration that cannot be connected. That goes on
// if the rules let it, and idles if its instance has gone, whose store must get nothing more.
func (r *integrationRules) fallBack(c *Connection, self subject, plans Plans) {
	last := r.published(c, self, plans)
	switch {
	case last.Units != nil:
		c.Message += "; its last good version still runs"
	case last.Pending || last.Reason == reasonInvalidAgent:
		last.idle()
		c.Idle, c.Message = true, c.Message+"; its pod is kept, and sends nothing new"
	default:
		return
	}
	c.Units, c.Pod, c.own, c.series = last.Units, last.Pod, last.own, last.series
}

// published connects the published version. It is empty unless that is of the same object, with the same trust.
func (r *integrationRules) published(c *Connection, self subject, plans Plans) Connection {
	last := r.connect(self, plans.Running.Unit(c.key), plans)
	if last.Pod == nil || last.own.origin().uid != c.own.origin().uid || last.own.origin().policy != c.own.origin().policy {
		return Connection{}
	}
	return last
}

// compare sets Started and Previous.
func (r *integrationRules) compare(c *Connection, self subject, plans Plans) {
	encoded := plans.Running.Unit(c.key)
	before, err := metricsplan.Decode(encoded)
	if err != nil || before.Exporter == nil {
		c.Started = encoded != nil
		return
	}
	c.Started = before.Exporter.Served || before.InstanceID != ""
	if own, isExporter := c.own.(metricsUnit); isExporter && !bytes.Equal(own.Pod, before.Pod) {
		if last := r.published(c, self, plans); last.Units != nil {
			c.Previous = &last
		}
	}
}

// idle leaves the instance out of the plan.
func (c *Connection) idle() {
	switch own := c.own.(type) {
	case metricsUnit:
		own.InstanceID = ""
	case logsUnit:
		own.InstanceID = ""
	}
	c.Idle, c.Previous = true, nil
	c.plan(nil)
}

// StandBy lets an exporter run, neither scraped nor served, while another pod does its work.
func (c *Connection) StandBy(reason, message string) {
	if own, isExporter := c.own.(metricsUnit); isExporter {
		own.Exporter.Served = false
	}
	c.Reason, c.Message = cmp.Or(c.Reason, reason), cmp.Or(c.Message, message)
	c.idle()
}

// joinAsBefore is for an agent whose rules for metrics are invalid, under which only a last good
// version is left. It keeps the rules that it was published with, as monitors do.
func joinAsBefore(key string, own, instance *metricsplan.Unit, running Published) bool {
	published, err := metricsplan.Decode(running.Unit(key))
	if err != nil || published.InstanceID != instance.InstanceID {
		return false
	}
	before, err := metricsplan.Decode(running.Unit(v1alpha1.MetricsInstanceKind + "/" + own.Exporter.Autoscrape.Instance))
	if err != nil || before.Instance == nil || scopeOf(before) != scopeOf(instance) {
		return false
	}
	own.InstanceID, instance.Instance.ExternalLabels = instance.InstanceID, before.Instance.ExternalLabels
	return true
}
