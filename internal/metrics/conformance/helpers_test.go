package conformance

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/configfile"
	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

// agent is a collector that runs a configuration file, and a receiver for its samples.
type agent struct {
	*metricstest.Receiver
	t         *testing.T
	dir       string
	source    *configfile.Source
	collector *collector.Collector
}

func newAgent(t *testing.T) *agent {
	return &agent{Receiver: metricstest.NewReceiver(t, nil), t: t, dir: t.TempDir()}
}

// write replaces a file beside the configuration in one step.
func (a *agent) write(name, content string) {
	path := filepath.Join(a.dir, name)
	require.NoError(a.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(a.t, os.WriteFile(path+".new", []byte(content), 0o600))
	require.NoError(a.t, os.Rename(path+".new", path))
}

// start runs a configuration until the test ends. RECEIVER in it stands for the receiver's URL.
func (a *agent) start(configuration string) {
	a.write("prometheus.yml", strings.ReplaceAll(configuration, "RECEIVER", a.URL))
	var err error
	a.collector, err = collector.New(collector.Options{StoragePath: a.t.TempDir(), Logger: metricstest.Logger})
	require.NoError(a.t, err)
	a.source = configfile.New(filepath.Join(a.dir, "prometheus.yml"), metricstest.Logger)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(a.t, a.collector.Run(ctx)) })
	running.Go(func() { assert.NoError(a.t, a.source.Run(ctx, a.collector.Apply)) })
	a.t.Cleanup(func() {
		cancel()
		running.Wait()
	})
}

// scrape starts one job, whose fields are in YAML's flow style.
func (a *agent) scrape(address, fields string) {
	a.start("remote_write: [{url: RECEIVER}]\n" +
		"scrape_configs: [{job_name: j, scrape_interval: 500ms, static_configs: [{targets: ['" + address + "']}], " + fields + "}]")
}

// sees waits for a sample whose labels have all the fragments.
func (a *agent) sees(fragments ...string) {
	a.t.Helper()
	a.Await(a.t, 1, fragments...)
}

// fails waits until a scrape has failed for the given cause.
func (a *agent) fails(cause string) {
	a.t.Helper()
	metricstest.WaitFor(a.t, "a scrape fails with "+cause, func() bool {
		for _, target := range a.collector.Status().ActiveTargets {
			if strings.Contains(target.LastError, cause) {
				return true
			}
		}
		return false
	})
	metricstest.WaitFor(a.t, "up is 0", func() bool {
		return slices.ContainsFunc(a.Samples(`"up"`), func(s metricstest.Sample) bool { return s.Value == 0 })
	})
}
