package planned

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/prometheus/prometheus/model/labels"

	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/kubesd"
	"gleaner.dev/gleaner/internal/metrics/remote"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

func (a *assembler) build(encoded json.RawMessage) (*part, error) {
	unit, err := metricsplan.Decode(encoded)
	if err != nil {
		return nil, fmt.Errorf("%w: run the operator's own image", err)
	}
	p := &part{instanceID: unit.InstanceID}
	switch {
	case unit.Instance != nil:
		p.instance, err = a.instance(unit)
	case unit.Additional != nil:
		p.jobs, err = a.additionalJobs(unit)
	case unit.Exporter != nil:
		p.exporter = unit.Exporter.Expanded(a.env)
		unit.Jobs = p.exporter.Jobs(unit.Trusted)
		p.jobs, err = a.monitorJobs(unit)
	default:
		p.jobs, err = a.monitorJobs(unit)
	}
	return p, err
}

// revision changes when the settings do, or the values of the variables that they name.
func (a *assembler) revision(settings any, context ...any) (string, error) {
	encoded, err := json.Marshal(settings)
	return fmt.Sprintf("%x", sha256.Sum224(fmt.Appendln(nil, a.envOf(true).Expand(string(encoded)), context))), err
}

func (a *assembler) instance(unit *metricsplan.Unit) (*collector.Instance, error) {
	from := unit.Instance
	instance := &collector.Instance{
		ID:        unit.InstanceID,
		Untrusted: from.Untrusted,
		MaxAge:    from.MaxAge, FlushDeadline: from.FlushDeadline, WriteStaleOnShutdown: from.WriteStaleOnShutdown,
	}
	external := labels.NewBuilder(labels.EmptyLabels())
	for name, value := range from.ExternalLabels {
		external.Set(name, a.envOf(true).Expand(value)) // They are the agent's.
	}
	instance.ExternalLabels = external.Labels()
	for i := range from.Destinations {
		destination, err := from.Destinations[i].Config(a.envOf(!from.Untrusted))
		if err != nil {
			return nil, fmt.Errorf("remoteWrite[%d]: %w", i, err)
		}
		instance.RemoteWrite = append(instance.RemoteWrite, destination)
		instance.Tenants = append(instance.Tenants, remote.TenantRouting{Label: from.Destinations[i].TenantLabel, Header: from.Destinations[i].TenantHeader})
	}
	var err error
	instance.Revision, err = a.revision(from)
	return instance, err
}

func (a *assembler) monitorJobs(unit *metricsplan.Unit) ([]collector.Job, error) {
	jobs := make([]collector.Job, len(unit.Jobs))
	for i := range unit.Jobs {
		from := &unit.Jobs[i]
		scrape, err := from.Config(a.envOf(unit.Trusted))
		if err != nil {
			return nil, err
		}
		for _, d := range from.Queries() {
			if a.hub == nil {
				return nil, errors.New("there is no API server to discover targets in")
			}
			discovery, err := a.hub.Config(kubesd.Query{
				Role: kubesd.Role(d.Role), Namespaces: d.Namespaces, Selector: d.Selector, AttachNodeMetadata: d.NodeMetadata,
			})
			if err != nil {
				return nil, err
			}
			scrape.ServiceDiscoveryConfigs = append(scrape.ServiceDiscoveryConfigs, discovery)
		}
		guarded := !unit.Trusted && unit.Exporter == nil || from.Guarded // An exporter's jobs are pinned to it.
		jobs[i] = collector.Job{Scrape: scrape, Untrusted: guarded, OwnPodsOnly: from.OwnPodsOnly, RuleOrigins: origins(from.TargetRules)}
		if jobs[i].Revision, err = a.revision(from, unit.Trusted, a.hubs); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

func origins(rules []commonplan.Rule) map[int]string {
	var fields map[int]string
	for i, rule := range rules {
		if rule.From == "" {
			continue
		}
		if fields == nil {
			fields = map[int]string{}
		}
		fields[i] = rule.From
	}
	return fields
}

func (a *assembler) additionalJobs(unit *metricsplan.Unit) ([]collector.Job, error) {
	entries, err := unit.Additional.Jobs(a.envOf(unit.Trusted))
	if err != nil {
		return nil, err
	}
	jobs := make([]collector.Job, len(entries))
	for i, entry := range entries {
		jobs[i] = collector.Job{Scrape: entry.Config, Untrusted: !unit.Trusted, Unsharded: entry.ShardsItself}
		if jobs[i].Revision, err = a.revision(entry.Text, unit.Trusted, entry.ShardsItself); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}
