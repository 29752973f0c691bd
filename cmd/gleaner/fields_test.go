package main

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	promv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// The walk is here because this program links every kind of discovery. It only decodes their settings.

// setAside are the fields that change nothing that runs, and must say so. Each is a path's end.
var setAside = []string{
	".selectorMechanism", ".minWALTime", ".walTruncateFrequency",
	".queueConfig.capacity", ".queueConfig.minShards", ".queueConfig.maxRetries", ".queueConfig.retryOnRateLimit",
	".backoffConfig.maxRetries",
	// These two decide only whether something is rejected.
	".scrapeClasses.name", ".arbitraryFSAccessThroughSMs.deny",
}

func TestEveryFieldIsHonouredOrRefused(t *testing.T) {
	c := newFieldsCluster(t)
	for kind, spec := range map[string]reflect.Type{
		promv1.ServiceMonitorsKind:     reflect.TypeFor[promv1.ServiceMonitorSpec](),
		promv1.PodMonitorsKind:         reflect.TypeFor[promv1.PodMonitorSpec](),
		promv1.ProbesKind:              reflect.TypeFor[promv1.ProbeSpec](),
		promv1alpha1.ScrapeConfigsKind: reflect.TypeFor[promv1alpha1.ScrapeConfigSpec](),
		v1alpha1.MetricsInstanceKind:   reflect.TypeFor[v1alpha1.MetricsInstanceSpec](),
		v1alpha1.PodLogsKind:           reflect.TypeFor[v1alpha1.PodLogsSpec](),
		v1alpha1.LogsInstanceKind:      reflect.TypeFor[v1alpha1.LogsInstanceSpec](),
		logsOfAgent:                    reflect.TypeFor[logsSide](),
		v1alpha1.GrafanaAgentKind:      reflect.TypeFor[metricsSide](),
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			leaves := leavesOf(t, spec)
			t.Logf("%d fields", len(leaves))
			for _, leaf := range leaves {
				honoured, messages := c.try(t, kind, leaf)
				if slices.ContainsFunc(setAside, func(end string) bool { return strings.HasSuffix(leaf.path, end) }) {
					assert.False(t, honoured, "%s is honoured after all", leaf.path)
					assert.Contains(t, messages, leaf.path[strings.LastIndex(leaf.path, ".")+1:], "no message names %s", leaf.path)
				} else {
					assert.True(t, honoured, "%s changes nothing that runs: honour it, or give it a message and list it in setAside. Messages: %s", leaf.path, messages)
				}
			}
		})
	}
}

// A dependency's upgrade adds fields that the translation has never heard of.
func TestTheWalkNoticesANewField(t *testing.T) {
	type upgraded struct {
		promv1.ServiceMonitorSpec `json:",inline"`
		Novelty                   *bool `json:"novelty"`
	}
	leaves := leavesOf(t, reflect.TypeFor[upgraded]())
	novelty := leaves[len(leaves)-1]
	require.Equal(t, ".novelty", novelty.path)
	honoured, _ := newFieldsCluster(t).try(t, promv1.ServiceMonitorsKind, novelty)
	assert.False(t, honoured)
}

type metricsSide struct {
	Metrics   v1alpha1.MetricsSpec `json:"metrics"`
	APIServer *v1alpha1.APIServer  `json:"apiServer"`
}

type logsSide struct {
	Logs v1alpha1.LogsSpec `json:"logs"`
}

// leaf is a field that has no fields of its own.
type leaf struct {
	path string
	// specs are alike but for the field. The first leaves it as its seed has it.
	specs []any
}

// try reports whether two accepted values of the field make collectors run different things.
func (c *fieldsCluster) try(t *testing.T, kind string, field leaf) (honoured bool, messages string) {
	runs := map[string]bool{}
	for i, spec := range field.specs {
		run, said := c.run(t, kind, spec)
		if i == 0 {
			again, _ := c.run(t, kind, spec)
			require.Equal(t, run, again, "with a result that varies by itself, %s would pass for honoured", field.path)
		}
		if messages += said; run != "" {
			runs[run] = true
		}
		if len(runs) > 1 {
			return true, messages
		}
	}
	return false, messages
}

func leavesOf(t *testing.T, parent reflect.Type) []leaf {
	var leaves []leaf
	for _, field := range reflect.VisibleFields(parent) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		own := parent.Name() + "." + name
		for _, child := range leavesIn(t, field.Type, firstOf(values, own, name)) {
			for i, value := range child.specs {
				object := parse[map[string]any](t, "{"+seeds[parent.Name()]+"}")
				maps.Copy(object, parse[map[string]any](t, "{"+firstOf(companions, own, name)+"}"))
				if value != nil {
					object[name] = value
				}
				child.specs[i] = object
			}
			leaves = append(leaves, leaf{"." + name + child.path, child.specs})
		}
	}
	return leaves
}

// leavesIn takes the values to try, as the inside of a YAML list, or "" for those that suit the type.
func leavesIn(t *testing.T, of reflect.Type, given string) []leaf {
	if given == "" {
		given = firstOf(values, of.Name(), of.Kind().String())
	}
	if given != "" {
		return []leaf{{specs: parse[[]any](t, "[null, "+given+"]")}}
	}
	if of.Kind() == reflect.Struct {
		leaves := leavesOf(t, of)
		require.NotEmpty(t, leaves, "%s needs an entry in values", of)
		return leaves
	}
	leaves := leavesIn(t, of.Elem(), "")
	for _, leaf := range leaves {
		for i, value := range leaf.specs {
			switch {
			case value == nil:
			case of.Kind() == reflect.Slice:
				leaf.specs[i] = []any{value}
			case of.Kind() == reflect.Map:
				leaf.specs[i] = map[string]any{"a": value}
			}
		}
	}
	return leaves
}

func firstOf(table map[string]string, keys ...string) string {
	for _, key := range keys {
		if text, ok := table[key]; ok {
			return text
		}
	}
	return ""
}

func parse[T any](t *testing.T, text string) (value T) {
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &value), text)
	return value
}
