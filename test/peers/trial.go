//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"gleaner.dev/gleaner/test/internal/measure"
)

// The contenders, named as their programs are.
const (
	gleaner    = "gleaner-metrics"
	vmagent    = "vmagent"
	prometheus = "prometheus"
)

const (
	tenthSuffix = " /10"
	sampleEvery = 250 * time.Millisecond
	drainLimit  = 40 * time.Second
	mebibyte    = 1 << 20
)

// trial is one contender under one load.
type trial struct {
	Bin, Row, Contender string
	Tenth               bool
}

// result covers the time after the warm-up. Memory is resident and anonymous.
type result struct {
	Label                 string
	Rate, MicrosPerSample float64
	MiB, PeakMiB, Growth  float64
}

func (t trial) label() string {
	if t.Tenth {
		return t.Contender + tenthSuffix
	}
	return t.Contender
}

func (t trial) run(ctx context.Context) (result, error) {
	r := rowNamed(t.Row)
	if t.Tenth {
		r.load = r.tenth
	}
	targets, store := newExporter(r.load, r.warmUp()+r.measureFor()), &receiver{}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", targets)
	mux.Handle("POST /write", store)
	port, err := serveOnLoopback(ctx, mux)
	if err != nil {
		return result{}, err
	}
	dir, err := os.MkdirTemp("", "gleaner-bench")
	if err != nil {
		return result{}, err
	}
	defer os.RemoveAll(dir)
	command, err := t.start(ctx, dir, r.load, port)
	if err != nil {
		return result{}, err
	}
	measure.Pause(ctx, r.warmUp())
	measured, err := observe(ctx, command.Process.Pid, r.measureFor(), targets)
	if err == nil {
		err = awaitDelivery(ctx, targets, store)
	}
	if want := float64(r.load.targets) / r.load.interval.Seconds(); err == nil && math.Abs(measured.scrapeRate/want-1) > 0.1 {
		err = fmt.Errorf("made %.1f scrapes a second, not %.1f; the machine may be too busy", measured.scrapeRate, want)
	}
	_ = command.Process.Kill() // It may have ended already.
	_ = command.Wait()         // It was killed.
	if err != nil {
		log, _ := os.ReadFile(filepath.Join(dir, "log"))
		return result{}, fmt.Errorf("%w\nIts log ends:\n%s", err, log[max(0, len(log)-2000):])
	}
	measured.Label = t.label()
	return measured.result, nil
}

// serveOnLoopback answers at all of 127.0.0.0/8, so that each target has an address and a connection.
func serveOnLoopback(ctx context.Context, handler http.Handler) (port int, err error) {
	config := net.ListenConfig{Control: func(_, _ string, socket syscall.RawConn) (err error) {
		controlErr := socket.Control(func(fd uintptr) { err = syscall.BindToDevice(int(fd), "lo") })
		return errors.Join(controlErr, err)
	}}
	listener, err := config.Listen(ctx, "tcp4", ":0")
	if err != nil {
		return 0, err
	}
	go func() { _ = http.Serve(listener, handler) }() // It serves until the process ends.
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// start runs the contender with its defaults, but for what it needs to do the same job.
func (t trial) start(ctx context.Context, dir string, l load, port int) (*exec.Cmd, error) {
	const anyPort = "127.0.0.1:0"
	file, data, url := filepath.Join(dir, "config.yml"), filepath.Join(dir, "data"), fmt.Sprintf("http://127.0.0.1:%d/write", port)
	config := l.config(port)
	var args []string
	switch t.Contender {
	case gleaner:
		args = []string{"--config.file", file, "--storage.path", data, "--web.listen-address", anyPort}
	case prometheus:
		args = []string{"--agent", "--config.file", file, "--storage.agent.path", data, "--web.listen-address", anyPort}
	case vmagent:
		args = []string{
			"-promscrape.config", file, "-remoteWrite.tmpDataPath", data, "-httpListenAddr", anyPort,
			"-remoteWrite.url", url, "-remoteWrite.forcePromProto", "-promscrape.maxScrapeSize", "1GiB",
		}
	}
	if t.Contender != vmagent {
		config += fmt.Sprintf("remote_write: [{url: %q}]\n", url)
	}
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command := exec.CommandContext(ctx, filepath.Join(t.Bin, t.Contender), args...)
	// An empty environment keeps GOGC, proxies and the like from changing the defaults.
	command.Stdout, command.Stderr, command.Env = log, log, []string{}
	return command, command.Start()
}

type measurement struct {
	result
	scrapeRate float64
}

// observe divides by the samples served in the time, all of which awaitDelivery then sees delivered.
// Counting them on arrival instead would add the noise of each contender's batches.
func observe(ctx context.Context, pid int, length time.Duration, targets *exporter) (measurement, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return measurement{}, err
	}
	before, err := measure.CPUTime(pid)
	if err != nil {
		return measurement{}, err
	}
	served, scrapes := targets.totals()
	var memory []float64
	for end := time.Now().Add(length); time.Now().Before(end) && ctx.Err() == nil; {
		measure.Pause(ctx, min(sampleEvery, time.Until(end)))
		status, err := process.NewStatus()
		if err != nil {
			return measurement{}, err
		}
		memory = append(memory, float64(status.RssAnon)/mebibyte)
	}
	after, err := measure.CPUTime(pid)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return measurement{}, err
	}
	servedAfter, scrapesAfter := targets.totals()
	samples, third := float64(servedAfter.samples-served.samples), len(memory)/3
	return measurement{scrapeRate: float64(scrapesAfter-scrapes) / length.Seconds(), result: result{
		Rate: samples / length.Seconds(), MicrosPerSample: float64((after - before).Microseconds()) / samples,
		MiB: mean(memory), PeakMiB: slices.Max(memory), Growth: mean(memory[len(memory)-third:]) / mean(memory[:third]),
	}}, nil
}

// awaitDelivery turns further scrapes away, and waits for exactly what has been served.
func awaitDelivery(ctx context.Context, targets *exporter, store *receiver) error {
	targets.close()
	for end := time.Now().Add(drainLimit); ; measure.Pause(ctx, sampleEvery) {
		served, _ := targets.totals()
		received, err := store.total()
		switch {
		case err != nil || received == served:
			return err
		case time.Now().After(end) || ctx.Err() != nil:
			return fmt.Errorf("delivered %d samples with checksum %x, of %d with checksum %x",
				received.samples, received.checksum, served.samples, served.checksum)
		}
	}
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
