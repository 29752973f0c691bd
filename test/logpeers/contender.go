//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/prometheus/procfs"

	"gleaner.dev/gleaner/test/internal/measure"
)

// The contenders, named as their programs are.
const (
	gleaner = "gleaner-logs"
	vlagent = "vlagent"
)

const (
	sampleEvery = 50 * time.Millisecond
	// stallLimit is how long no line may arrive while some are missing.
	stallLimit = 30 * time.Second
	mebibyte   = 1 << 20
)

// gleanerConfig gives the labels that a PodLogs does. It takes the URL, the folder of pods and further stages.
const gleanerConfig = `
clients: [{url: %q, external_labels: {cluster: monitoring/agent}}]
scrape_configs:
  - job_name: pods
    kubernetes_sd_configs: [{role: pod}]
    relabel_configs:
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
      - {source_labels: [__meta_kubernetes_pod_container_name], target_label: container}
      - {target_label: job, replacement: default/shop}
      - source_labels: [__meta_kubernetes_pod_uid, __meta_kubernetes_pod_container_name]
        separator: /
        target_label: __path__
        replacement: %s/*$1/*.log
    pipeline_stages: [{cri: {}}%s]
`

const jsonStages = `, {json: {expressions: {level: level}}}, {labels: {level: level}}`

// contender is a running shipper and its receiver.
type contender struct {
	name    string
	node    *node
	store   *receiver
	server  *httptest.Server
	command *exec.Cmd
}

type result struct {
	name                      string
	speed, wireBytes          float64
	anonymousMiB, residentMiB float64
	delay                     time.Duration
}

func startContender(ctx context.Context, bin, name string, n *node) (*contender, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	output, err := os.Create(n.path(name + ".log"))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	c := &contender{name: name, node: n, store: &receiver{zstd: decoder, seen: make([][]bool, n.pods)}}
	c.server = httptest.NewServer(c.store)
	args, err := c.arguments()
	c.command = exec.CommandContext(ctx, filepath.Join(bin, name), args...)
	// A bare environment keeps GOGC, proxies and the like from changing the defaults.
	c.command.Stdout, c.command.Stderr, c.command.Env = output, output, []string{"KUBECONFIG=" + n.path("kubeconfig"), "HOSTNAME=" + nodeName}
	if err == nil {
		err = c.command.Start()
	}
	if err != nil {
		c.server.Close()
		return nil, err
	}
	return c, nil
}

// arguments leave each with its defaults, but for what it needs to do the same job.
func (c *contender) arguments() ([]string, error) {
	const anyPort = "127.0.0.1:0"
	n := c.node
	data := n.path(c.name + "-data")
	if c.name == vlagent {
		return []string{
			"-kubernetesCollector", "-kubernetesCollector.logsPath", n.path("containers"), "-kubernetesCollector.includePodLabels=false",
			"-tmpDataPath", data, "-httpListenAddr", anyPort, "-remoteWrite.url", c.server.URL + "/insert/native",
		}, os.Mkdir(data, 0o700)
	}
	stages := ""
	if n.json {
		stages = jsonStages
	}
	config := fmt.Appendf(nil, gleanerConfig, c.server.URL+"/loki/api/v1/push", n.path("pods"), stages)
	return []string{
		"--config.file", n.path("config.yml"), "--files.pod-logs", n.path("pods"), "--storage.path", data, "--web.listen-address", anyPort,
	}, os.WriteFile(n.path("config.yml"), config, 0o600)
}

func (c *contender) stop() {
	_ = c.command.Process.Kill() // It may have ended already.
	_ = c.command.Wait()         // It was killed.
	c.server.Close()
}

func (c *contender) explain(err error) error {
	if err == nil {
		return nil
	}
	log, _ := os.ReadFile(c.node.path(c.name + ".log"))
	return fmt.Errorf("%s: %w\nIts log ends:\n%s", c.name, err, log[max(0, len(log)-2000):])
}

// observeBacklog counts the process's whole life, its start included.
func (c *contender) observeBacklog(ctx context.Context) (result, error) {
	m := result{name: c.name}
	if err := c.awaitDelivery(ctx, func() { c.sampleMemory(&m) }); err != nil {
		return m, err
	}
	used, err := measure.CPUTime(c.command.Process.Pid)
	return c.complete(m, c.node.written.Load(), used), err
}

// observeFor divides by the lines written in the time, all of which must arrive afterwards.
func (c *contender) observeFor(ctx context.Context, length time.Duration) (result, error) {
	m, pid := result{name: c.name}, c.command.Process.Pid
	c.store.startTiming()
	before, beforeErr := measure.CPUTime(pid)
	written := c.node.written.Load()
	for end := time.Now().Add(length); time.Now().Before(end) && ctx.Err() == nil; measure.Pause(ctx, sampleEvery) {
		c.sampleMemory(&m)
	}
	after, afterErr := measure.CPUTime(pid)
	return c.complete(m, c.node.written.Load()-written, after-before), errors.Join(beforeErr, afterErr)
}

func (c *contender) complete(m result, lines int64, used time.Duration) result {
	got := c.store.totals()
	m.speed, m.wireBytes, m.delay = float64(lines)/used.Seconds(), float64(got.wireBytes)/float64(got.lines), got.longestDelay
	return m
}

// sampleMemory passes over a process that has ended, which then fails to deliver.
func (c *contender) sampleMemory(m *result) {
	process, err := procfs.NewProc(c.command.Process.Pid)
	if err != nil {
		return
	}
	if status, err := process.NewStatus(); err == nil {
		m.anonymousMiB, m.residentMiB = max(m.anonymousMiB, float64(status.RssAnon)/mebibyte), max(m.residentMiB, float64(status.VmRSS)/mebibyte)
	}
}

// awaitDelivery waits for exactly what has been written.
func (c *contender) awaitDelivery(ctx context.Context, meanwhile func()) error {
	for lines, progress := int64(0), time.Now(); ; measure.Pause(ctx, sampleEvery) {
		meanwhile()
		got, written := c.store.totals(), c.node.written.Load()
		switch {
		case got.err != nil || got.lines == written:
			return got.err
		case got.lines > lines:
			lines, progress = got.lines, time.Now()
		case time.Since(progress) > stallLimit || ctx.Err() != nil:
			return fmt.Errorf("delivered %d lines of %d", got.lines, written)
		}
	}
}
