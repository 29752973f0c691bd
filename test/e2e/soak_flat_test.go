//go:build e2e && soak

package e2e

// Whether the processes that are never killed grow.

import (
	"debug/buildinfo"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// soakGauge is flat if it grows by at most a share of itself plus some slack.
type soakGauge struct {
	name         string
	share, slack float64
	read         func(metric func(name string) float64) float64
}

var soakGauges = []soakGauge{
	// The heap that is in use saws between collections, but their goal follows what the last one found alive.
	{"Live heap, MiB", 0.1, 1, func(metric func(string) float64) float64 {
		return metric("go_memstats_next_gc_bytes") / (1 + metric("go_gc_gogc_percent")/100) / (1 << 20)
	}},
	{"Goroutines", 0, 8, func(metric func(string) float64) float64 { return metric("go_goroutines") }},
	{"File descriptors", 0, 4, func(metric func(string) float64) float64 { return metric("process_open_fds") }},
}

type soakReading struct {
	at     time.Time
	values []float64 // One for each gauge.
}

type survivor struct {
	pod      corev1.Pod
	port     string
	readings []soakReading
}

type soakSurvivors struct {
	t   *testing.T
	all []*survivor
}

// survivors are the leader, a gateway, the quick start's collectors, and those of a team but for the shard that goes.
func (s *soak) survivors(spared *soakTeam, gateway corev1.Pod) *soakSurvivors {
	candidates := []corev1.Pod{s.operator(true), gateway}
	for _, namespace := range []string{spared.name, "monitoring", "logging", "exporters"} {
		candidates = append(candidates, pods(s, namespace, client.MatchingLabels{})...)
	}
	found := &soakSurvivors{t: s.T}
	for _, pod := range candidates {
		if pod.Spec.NodeName != nodeName || pod.Labels["operator.agent.grafana.com/shard"] == strconv.Itoa(soakShards-1) {
			continue
		}
		for _, container := range pod.Spec.Containers {
			for _, port := range container.Ports {
				if container.Image == raceImage && (port.Name == "metrics" || port.Name == "http-metrics") {
					found.all = append(found.all, &survivor{pod: pod, port: fmt.Sprint(port.ContainerPort)})
				}
			}
		}
	}
	program, err := buildinfo.ReadFile(fmt.Sprintf("/proc/%d/exe", processID(s.T, candidates[0])))
	require.NoError(s, err)
	require.Contains(s, program.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	return found
}

func (v *soakSurvivors) measure() {
	for _, process := range v.all {
		page := pageOf(v.t, process.pod, process.port, "/metrics")
		metric := func(name string) float64 {
			line := regexp.MustCompile(`\n` + name + ` (\S+)`).FindStringSubmatch(page)
			require.NotNil(v.t, line, "%s has no %s", process.pod.Name, name)
			value, err := strconv.ParseFloat(line[1], 64)
			require.NoError(v.t, err)
			return value
		}
		reading := soakReading{at: time.Now()}
		for _, gauge := range soakGauges {
			reading.values = append(reading.values, gauge.read(metric))
		}
		process.readings = append(process.readings, reading)
	}
}

// level is the lower quartile of a window. Outages, hand-overs and requests raise a gauge for a while; a leak raises its floor.
func (p *survivor) level(t *testing.T, gauge int, from, to time.Time) float64 {
	var values []float64
	for _, reading := range p.readings {
		if !reading.at.Before(from) && !reading.at.After(to) {
			values = append(values, reading.values[gauge])
		}
	}
	require.NotEmpty(t, values, "%s was not measured", p.pod.Name)
	slices.Sort(values)
	return values[len(values)/4]
}

func (v *soakSurvivors) requireFlat(t *testing.T, earlyFrom, earlyTo, lateFrom, lateTo time.Time) {
	rows := []string{"Early -> late"}
	for _, gauge := range soakGauges {
		rows[0] += "\t" + gauge.name
	}
	for _, process := range v.all {
		name := process.pod.Namespace + "/" + process.pod.Name
		now := get(t, &corev1.Pod{ObjectMeta: named(process.pod.Namespace, process.pod.Name)})
		assert.Equal(t, containerID(t, process.pod), containerID(t, *now), "%s did not last", name)
		row := name
		for i, gauge := range soakGauges {
			early, late := process.level(t, i, earlyFrom, earlyTo), process.level(t, i, lateFrom, lateTo)
			assert.LessOrEqual(t, late, early*(1+gauge.share)+gauge.slack, "%s: %s grew from %.4g", name, gauge.name, early)
			row += fmt.Sprintf("\t%.3g -> %.3g", early, late)
		}
		rows = append(rows, row)
	}
	printTable(rows...)
}
