package main

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/prometheus/prometheus/discovery"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/configfile"
	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

// The file is only parsed: most of these kinds would call a cloud.
func TestEveryKindOfDiscoveryIsRead(t *testing.T) {
	kinds := map[string]bool{}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	require.NoError(t, configfile.New("testdata/every-discovery.yml", metricstest.Logger).Run(ctx, func(desired collector.Config) error {
		for _, cfg := range desired.Instances[0].Jobs[0].Scrape.ServiceDiscoveryConfigs {
			kinds[cfg.Name()] = true
		}
		stop()
		return nil
	}))
	require.ElementsMatch(t, discovery.RegisteredConfigNames(), slices.Collect(maps.Keys(kinds)))
}
