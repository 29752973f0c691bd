package workload_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/workload"
)

// podFields has a value for each field of PodSettings, in which %s tells two apart, and an empty one.
var podFields = map[string][2]string{
	"resources":                 {`{limits: {%s: 1}}`, `{}`},
	"podMetadata":               {`{annotations: {%s: x}}`, `{}`},
	"imagePullSecrets":          {`[{name: %s}]`, `[]`},
	"containers":                {`[{name: %s, image: i}]`, `[]`},
	"initContainers":            {`[{name: %s, image: i}]`, `[]`},
	"volumes":                   {`[{name: %s, emptyDir: {}}]`, `[]`},
	"volumeMounts":              {`[{name: secrets, mountPath: /%s}]`, `[]`},
	"secrets":                   {`[%s]`, `[]`},
	"configMaps":                {`[%s]`, `[]`},
	"securityContext":           {`{sysctls: [{name: %s, value: x}]}`, `{}`},
	"nodeSelector":              {`{%s: x}`, `{}`},
	"affinity":                  {`{podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s}]}}`, `{}`},
	"tolerations":               {`[{key: %s}]`, `[]`},
	"topologySpreadConstraints": {`[{topologyKey: %s}]`, `[]`},
	"priorityClassName":         {`%s`, `""`},
	"runtimeClassName":          {`%s`, `""`},
}

func TestEveryPodSettingReplacesTheAgents(t *testing.T) {
	template := func(spec string) corev1.PodTemplateSpec { return build(t, spec).Shards[0].Spec.Template }
	for field := range reflect.TypeFor[v1alpha1.PodSettings]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" {
			continue
		}
		require.Contains(t, podFields, name)
		set := func(value string) string { return name + ": " + fmt.Sprintf(podFields[name][0], value) }
		shared, own, empty := set("shared"), set("own"), name+": "+podFields[name][1]

		assert.NotEqual(t, template(shared), template(own), name)
		assert.Equal(t, template(own), template(shared+", metrics: {pod: {"+own+"}}"), name)
		assert.Equal(t, template(shared), template(shared+", metrics: {pod: {}}, logs: {pod: {"+own+"}}, integrations: {pod: {"+own+"}}"), name)
		assert.True(t, equality.Semantic.DeepEqual(template(empty), template(shared+", metrics: {pod: {"+empty+"}}")), name)
	}
}

func TestMistakesInPodSettingsNameTheirField(t *testing.T) {
	for pod, want := range map[string]string{
		`containers: [{name: a, imag: i}]`:        `spec.metrics.pod: unknown field "containers[0].imag"`,
		`affinity: {nodeAfinity: {}}`:             `spec.metrics.pod: unknown field "affinity.nodeAfinity"`,
		`securityContext: {runasuser: 1}`:         `"securityContext.runasuser"`,
		`volumes: {name: a}`:                      `volumes of type`,
		`volumes: [{name: config, emptyDir: {}}]`: `spec.metrics.pod.volumes: the name "config" is taken`,
		`containers: [{name: agent}]`:             `spec.metrics.pod.containers, spec.initContainers: "agent" has no image`,
	} {
		_, err := workload.BuildMetrics(agentWith(t, "metrics: {pod: {"+pod+"}}"), workload.Options{Image: "gleaner"})
		require.ErrorContains(t, err, want)
	}
	notes := fmt.Sprint(build(t, `logs: {pod: {affinity: {a: b}}}, integrations: {pod: {volumes: [{nam: a}]}}`).Notes)
	assert.Contains(t, notes, `spec.logs.pod: unknown field "affinity.a"`)
	assert.Contains(t, notes, `spec.integrations.pod: unknown field "volumes[0].nam"`)
}

func TestAClaimsSizeIsNoPartOfThePod(t *testing.T) {
	const spec = `storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: %s}}}}}`
	assert.Equal(t, podOf(build(t, fmt.Sprintf(spec, "1Gi"))), podOf(build(t, fmt.Sprintf(spec, "2Gi"))))
}

func TestTheScaleSelectorTakesOnePodOfEachShard(t *testing.T) {
	selector, err := labels.Parse(workload.ScaleSelector(agentWith(t, ""), 2))
	require.NoError(t, err)
	for pod, want := range map[string]bool{"main-0": true, "main-shard-1-0": true, "main-1": false, "main-shard-2-0": false, "other-0": false} {
		assert.Equal(t, want, selector.Matches(labels.Set{"statefulset.kubernetes.io/pod-name": pod}), pod)
	}
}
