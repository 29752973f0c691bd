package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

func TestAdditionalScrapeConfigsTakeEveryKindOfDiscovery(t *testing.T) {
	file, err := os.ReadFile("../gleaner-metrics/testdata/every-discovery.yml")
	require.NoError(t, err)
	additional := metricsplan.Additional{
		YAML: strings.TrimPrefix(string(file), "scrape_configs:"), Timing: metricsplan.Timing{Interval: time.Minute, Timeout: time.Second},
	}
	jobs, err := additional.Jobs(nil)
	require.NoError(t, err)
	require.Len(t, jobs[0].Config.ServiceDiscoveryConfigs, strings.Count(string(file), "_configs:")-1)
}
