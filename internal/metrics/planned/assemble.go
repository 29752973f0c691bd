package planned

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"k8s.io/client-go/kubernetes"

	"gleaner.dev/gleaner/internal/daemon"
	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/kubesd"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// assembler builds a Config from units, redoing only those that changed.
type assembler struct {
	client kubernetes.Interface
	logger *slog.Logger
	shard  int
	env    commonplan.Env

	settings metricsplan.Settings
	// count is the value of $(SHARDS) for the unit being built, and countRead whether it has asked.
	count     int
	countRead bool
	hub       *kubesd.Hub
	stopHub   context.CancelFunc
	// hubs counts those made so far. A job must restart to move to a new one.
	hubs  int
	parts map[string]*part
}

// part is a unit made ready to run. With err set it holds the last version that could be.
type part struct {
	encoded json.RawMessage
	err     error

	instanceID string
	instance   *collector.Instance
	jobs       []collector.Job
	exporter   *metricsplan.Exporter
	// namesCount is set if the part depends on the number of shards.
	namesCount bool
}

func (a *assembler) assemble(ctx context.Context, units plan.Units) *snapshot {
	next := &snapshot{}
	before := a.settings
	changed, err := a.applySettings(ctx, units[metricsplan.SettingsUnit])
	if err != nil {
		a.logger.Error("Cannot use the plan's settings", "err", err)
		next.failures = append(next.failures, fmt.Sprintf("%s: %v", metricsplan.SettingsUnit, err))
	}
	delete(units, metricsplan.SettingsUnit)
	recount := before.Shards != a.settings.Shards || before.HandOver.To != a.settings.HandOver.To

	parts := make(map[string]*part, len(units))
	jobs := map[string][]collector.Job{}
	for _, name := range slices.Sorted(maps.Keys(units)) {
		p := a.parts[name]
		if p == nil || changed || recount && (p.namesCount || p.err != nil) || !bytes.Equal(p.encoded, units[name]) {
			p = a.rebuild(name, p, units[name])
		}
		parts[name] = p
		if p.err != nil {
			next.failures = append(next.failures, fmt.Sprintf("%s: %v", name, p.err))
		}
		if p.instance != nil {
			next.config.Instances = append(next.config.Instances, *p.instance)
		}
		next.exporter = cmp.Or(p.exporter, next.exporter)
		jobs[p.instanceID] = append(jobs[p.instanceID], p.jobs...)
	}
	a.describeShards(&next.config)
	// Jobs whose instance is in a bucket that has yet to arrive wait for it. Without settings there is no
	// telling which targets are ours.
	if a.settings.Shards > 0 {
		for i := range next.config.Instances {
			next.config.Instances[i].Jobs = jobs[next.config.Instances[i].ID]
		}
	}
	a.parts, next.hub = parts, a.hub
	return next
}

func (a *assembler) rebuild(name string, old *part, encoded json.RawMessage) *part {
	p, err := a.buildForCounts(encoded)
	if err != nil {
		a.logger.Error("Cannot run part of the plan; its last good version, if any, goes on", "unit", name, "err", err)
		if p = new(part); old != nil {
			*p = *old
			p.jobs = anyCount(old.jobs)
		}
	}
	p.encoded, p.err = encoded, err
	return p
}

// applySettings reports whether discovery has moved to another API server.
func (a *assembler) applySettings(ctx context.Context, encoded json.RawMessage) (bool, error) {
	unit, err := metricsplan.Decode(encoded)
	if err != nil {
		return false, err
	}
	if unit.Settings == nil {
		return false, errors.New("the unit is empty")
	}
	server := a.settings.APIServer
	a.settings = *unit.Settings
	a.settings.APIServer = server
	if a.hub != nil && reflect.DeepEqual(unit.Settings.APIServer, a.settings.APIServer) {
		return false, nil
	}

	client, err := a.discoveryClient(unit.Settings.APIServer)
	if err != nil {
		return false, fmt.Errorf("spec.apiServer: %w", err)
	}
	if a.stopHub != nil {
		a.stopHub()
	}
	ctx, a.stopHub = context.WithCancel(ctx)
	a.hub, a.settings.APIServer = kubesd.NewHub(ctx, client, a.logger), unit.Settings.APIServer
	a.hubs++
	return true, nil
}

func (a *assembler) discoveryClient(server *commonplan.APIServer) (kubernetes.Interface, error) {
	if server == nil {
		return a.client, nil
	}
	cluster, err := daemon.OtherCluster(server, a.env)
	if err != nil {
		return nil, err
	}
	return kubernetes.NewForConfig(daemon.ForWatching(cluster))
}

// envOf gives untrusted units no variables at all.
func (a *assembler) envOf(trusted bool) commonplan.Env {
	if !trusted {
		return nil
	}
	return func(name string) (string, bool) {
		if name != metricsplan.ShardsVariable {
			return a.env(name)
		}
		a.countRead = true
		return strconv.Itoa(a.count), true
	}
}
