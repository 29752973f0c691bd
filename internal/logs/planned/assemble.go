package planned

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/daemon"
	"gleaner.dev/gleaner/internal/logs/shipper"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// assembler builds a Config from units, redoing only those that changed.
type assembler struct {
	Options
	parts map[string]*part
}

// part is a unit made ready to run. With err set it holds the last version that could be, if any.
type part struct {
	encoded json.RawMessage
	err     error

	unit    *logsplan.Unit
	cluster *rest.Config
	clients []logsplan.Endpoint
	jobs    []*logsplan.Source
}

func (a *assembler) assemble(units plan.Units) shipper.Config {
	config := shipper.Config{Cluster: a.Cluster}
	parts := make(map[string]*part, len(units))
	jobs, events := map[string][]*logsplan.Source{}, map[string]map[string]logsplan.Events{}
	for _, name := range slices.Sorted(maps.Keys(units)) {
		p := a.parts[name]
		if p == nil || !bytes.Equal(p.encoded, units[name]) {
			p = a.rebuild(name, p, units[name])
		}
		if parts[name] = p; p.err != nil {
			config.Problems = append(config.Problems, fmt.Sprintf("%s: %v", name, p.err))
		}
		switch unit := p.unit; {
		case unit == nil && name == logsplan.SettingsUnit:
			config.Cluster = nil // Our own may be the wrong one.
		case unit == nil:
		case p.cluster != nil:
			config.Cluster = p.cluster
		case unit.Instance != nil:
			config.Instances = append(config.Instances, a.instance(p))
		case unit.Events != nil:
			if events[unit.InstanceID] == nil {
				events[unit.InstanceID] = map[string]logsplan.Events{}
			}
			events[unit.InstanceID][name] = *unit.Events
		default:
			jobs[unit.InstanceID] = append(jobs[unit.InstanceID], p.jobs...)
		}
	}
	// Jobs whose instance is in a bucket that has yet to arrive wait for it.
	for i := range config.Instances {
		instance := &config.Instances[i]
		instance.Jobs, instance.Events = jobs[instance.ID], events[instance.ID]
	}
	a.parts = parts
	return config
}

func (a *assembler) instance(p *part) shipper.Instance {
	planned := p.unit.Instance
	instance := shipper.Instance{ID: p.unit.InstanceID, Clients: p.clients, Untrusted: planned.Untrusted, SyncPeriod: planned.SyncPeriod}
	if planned.PromtailPositions != "" {
		instance.PromtailPositions = filepath.Join(a.StoragePath, planned.PromtailPositions)
	}
	return instance
}

func (a *assembler) rebuild(name string, old *part, encoded json.RawMessage) *part {
	p, err := a.build(encoded)
	if err != nil {
		a.Logger.Error("Cannot run part of the plan; its last good version, if any, goes on", "unit", name, "err", err)
		if p = new(part); old != nil {
			*p = *old
		}
	}
	p.encoded, p.err = encoded, err
	return p
}

func (a *assembler) build(encoded json.RawMessage) (*part, error) {
	unit, err := logsplan.Decode(encoded)
	if err != nil {
		return nil, err
	}
	p := &part{unit: unit}
	switch {
	case unit.Settings != nil:
		if server := unit.Settings.APIServer; server != nil {
			if p.cluster, err = daemon.OtherCluster(server, a.Env); err != nil {
				err = fmt.Errorf("spec.apiServer: %w", err)
			}
		}
	case unit.Instance != nil:
		p.clients, err = unit.Instance.Endpoints(a.Env)
	case unit.Job != nil:
		p.jobs = make([]*logsplan.Source, 1)
		p.jobs[0], err = unit.Job.Source(a.Env, unit.Trusted)
	case unit.Additional != nil:
		p.jobs, err = unit.Additional.Sources(a.Env, unit.Trusted)
	case unit.Events != nil:
		if !unit.Trusted && (unit.Events.KubeconfigPath != "" || unit.Events.CachePath != "") {
			err = errors.New("only an object in a trusted namespace may set kubeconfig_path or cache_path")
		}
		if unit.Trusted {
			unit.Events.Tenant = a.Env.Expand(unit.Events.Tenant)
			for name, value := range unit.Events.Labels {
				unit.Events.Labels[name] = a.Env.Expand(value)
			}
		}
	default:
		err = errors.New("the unit is empty")
	}
	return p, err
}
