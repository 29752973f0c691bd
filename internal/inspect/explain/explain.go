package explain

import (
	"context"
	"errors"

	"gleaner.dev/gleaner/internal/inspect/cluster"
)

// Kinds are those that can be explained.
var Kinds = []cluster.Kind{
	cluster.ServiceMonitors, cluster.PodMonitors, cluster.Probes, cluster.ScrapeConfigs, cluster.PodLogs, cluster.Integrations,
	cluster.Traits, cluster.Services, cluster.Pods, cluster.MetricsInstances, cluster.LogsInstances, cluster.Agents,
}

// Explain takes the kind as kubectl would. It fails if the object cannot be read, or the API server fails.
func Explain(context.Context, *cluster.Client, Object) (*Result, error) {
	return nil, errors.ErrUnsupported
}
