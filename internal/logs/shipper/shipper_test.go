package shipper

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/logs/logstest"
	"gleaner.dev/gleaner/internal/logs/pods"
	"gleaner.dev/gleaner/internal/logs/tail"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

func start(t *testing.T) *Shipper {
	state := t.TempDir()
	s, err := New(Options{StatePath: state, StoragePath: state, PodLogs: t.TempDir(), Logger: slog.New(slog.DiscardHandler), Registerer: prometheus.NewRegistry()})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Run(ctx) }()
	t.Cleanup(func() {
		cancel()
		assert.NoError(t, <-done)
	})
	return s
}

func TestARemovedInstanceDeliversWhatItsJobsHeld(t *testing.T) {
	store, path := logstest.NewReceiver(t), filepath.Join(t.TempDir(), "app.log")
	s := start(t)
	require.NoError(t, os.WriteFile(path, []byte("start\nmore\n"), 0o600))
	jobs, err := (&logsplan.Additional{YAML: fmt.Sprintf(`[{job_name: a, static_configs: [{labels: {__path__: %q}}],
  pipeline_stages: [{multiline: {firstline: ^start, max_wait_time: 1h}}]}]`, path)}).Sources(nil, true)
	require.NoError(t, err)
	require.NoError(t, s.Apply(Config{Instances: []Instance{{ID: "main", Clients: []logsplan.Endpoint{{URL: store.URL}}, Jobs: jobs}}}))
	require.Eventually(t, func() bool { return s.Page().Jobs[0].Counts.Lines == 2 }, logstest.Patience, 10*time.Millisecond)

	require.NoError(t, s.Apply(Config{}))
	assert.Equal(t, []string{"start\nmore"}, logstest.Lines(store.Wait(1)))
	require.Eventually(t, func() bool { return len(s.push.Status("main")) == 0 }, logstest.Patience, 10*time.Millisecond)
}

func TestATenantsJobsShareOneAllowance(t *testing.T) {
	s := start(t)
	known := []*pods.Pod{{
		Folder: "red_web_1", Pod: kubemeta.Pod{Containers: []kubemeta.Container{{Name: "app", ID: "containerd://1"}}},
		Annotations: kubemeta.Pairs{{Key: "long", Value: strings.Repeat("x", 20_000)}},
	}}
	newJob := func() *job {
		source, err := (&logsplan.Job{Rules: []commonplan.Rule{
			{Source: []string{"__meta_kubernetes_pod_annotation_long"}, Regex: "y{600}", Target: "a"},
		}}).Source(nil, false)
		require.NoError(t, err)
		return s.newJob(tail.Key{}, "", source)
	}
	now := time.Now()
	team := (*allowance)(nil).renewed(now)
	for range 2 {
		targets, behind := newJob().targets(known, team)
		require.False(t, behind)
		assert.True(t, targets[0].Ended)
	}
	last := newJob()
	targets, behind := last.targets(known, team)
	assert.True(t, behind)
	assert.Empty(t, targets)

	targets, behind = last.targets(known, team.renewed(now.Add(2*time.Second)))
	assert.False(t, behind)
	assert.Len(t, targets, 1)
}

func TestAChangeOfTrustKeepsTheOffsets(t *testing.T) {
	path, s := filepath.Join(t.TempDir(), "app.log"), start(t)
	file, err := os.Create(path)
	require.NoError(t, err)
	defer file.Close()
	for _, id := range []string{"team/own" + commonplan.ConfinedSuffix, "team/own"} {
		store := logstest.NewReceiver(t)
		jobs, err := (&logsplan.Additional{YAML: fmt.Sprintf(`[{job_name: a, static_configs: [{labels: {__path__: %q}}]}]`, path)}).Sources(nil, true)
		require.NoError(t, err)
		require.NoError(t, s.Apply(Config{Instances: []Instance{{ID: id, Clients: []logsplan.Endpoint{{URL: store.URL}}, Jobs: jobs}}}))
		require.Len(t, s.Page().Jobs, 1) // Which also waits for the tailer to have the change.
		_, err = fmt.Fprintln(file, id)
		require.NoError(t, err)
		assert.Equal(t, []string{id}, logstest.Lines(store.Wait(1)))
	}
}
