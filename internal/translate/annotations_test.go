package translate_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/scrape"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
)

const (
	podAnnotation = "@pod_annotation_prometheus_io_"
	everywhere    = "annotationScraping: {namespaceSelector: {any: true}}"
)

var annotatedPod = map[string]string{
	"@namespace": "shop", "@pod_name": "cart-1", "@pod_node_name": "n1", "@pod_label_app": "cart", "@pod_label_namespace": "forged",
	"@pod_container_port_protocol": "TCP", podAnnotation + "scrape": "true",
}

// annotationJob returns the job for pods at 0, and that for Services at 1.
func (c *cluster) annotationJob(s setup, index int) *config.ScrapeConfig {
	o := c.compile(s)
	require.Empty(c, o.faults)
	job, err := o.annotations.Jobs[index].Config(nil)
	require.NoError(c, err)
	return job
}

func TestAnnotatedTargets(t *testing.T) {
	c := newCluster(t)
	pods := c.annotationJob(setup{instance: everywhere}, 0)
	assert.Equal(t, `{app="cart", instance="192.0.2.1:80", job="kubernetes-pods", namespace="shop", node="n1", pod="cart-1"}`, c.target(pods, annotatedPod))
	assert.Equal(t, `{app="cart", instance="192.0.2.1:9", job="kubernetes-service-endpoints", namespace="shop", service="cart"}`,
		c.target(c.annotationJob(setup{instance: everywhere}, 1), map[string]string{
			"@namespace": "shop", "@service_name": "cart", "@service_label_app": "cart",
			"@service_annotation_prometheus_io_scrape": "true", "@service_annotation_prometheus_io_port": "9",
		}))

	const address, port, protocol = "__address__", podAnnotation + "port", "@pod_container_port_protocol"
	for _, test := range []struct {
		changes map[string]string
		want    string
	}{
		{map[string]string{podAnnotation + "scheme": "https", podAnnotation + "path": "/m", podAnnotation + "param_a": "b"}, "https://192.0.2.1:80/m?a=b"},
		{map[string]string{port: "9"}, "http://192.0.2.1:9/metrics"},
		{map[string]string{port: "9", address: "192.0.2.1", protocol: ""}, "http://192.0.2.1:9/metrics"},
		{map[string]string{port: "9", address: "[2001:db8::1]:80"}, "http://[2001:db8::1]:9/metrics"},
		{map[string]string{port: "9", address: "2001:db8::1", protocol: ""}, "http://[2001:db8::1]:9/metrics"},
		{map[string]string{port: ".example;9", podAnnotation + "scheme": "http://example/"}, "http://192.0.2.1:80/metrics"},
		{map[string]string{address: "192.0.2.1", protocol: ""}, ""},
		{map[string]string{protocol: "UDP"}, ""},
		{map[string]string{podAnnotation + "scrape": "false"}, ""},
		{map[string]string{"@pod_phase": "Succeeded"}, ""},
	} {
		discovered := maps.Clone(annotatedPod)
		maps.Copy(discovered, test.changes)
		final, err := scrape.PopulateLabels(labels.NewBuilder(labels.EmptyLabels()), pods, labelSet(discovered), nil)
		require.NoError(t, err)
		if assert.Equal(t, test.want == "", final.IsEmpty(), test.changes) && test.want != "" {
			assert.Equal(t, test.want, scrape.NewTarget(final, pods, nil, nil).URL().String())
		}
	}
}

func TestAnnotatedPodsAreTenants(t *testing.T) {
	c := newCluster(t)
	o := c.compile(setup{instance: everywhere + ", " + destination("tenantRouting: {}")})
	require.Len(t, o.annotations.Jobs, 2)
	for _, job := range o.annotations.Jobs {
		assert.True(t, job.Guarded && job.OwnPodsOnly && !job.HonorLabels, job.Name)
	}
	assert.True(t, o.Needs[translate.Need{Role: metricsplan.RolePod, Trusted: true}])

	discovered := maps.Clone(annotatedPod)
	discovered["@pod_label_tenant"] = "forged"
	s := setup{metrics: "enforcedNamespaceLabel: tenant, excludedFromEnforcement: [{namespace: home}]", instance: everywhere}
	assert.Contains(t, c.target(c.annotationJob(s, 0), discovered), `tenant="shop"`)

	for rules, refused := range map[string]bool{
		`relabelings: [{targetLabel: tenant}]`:                                      false,
		`relabelings: [{action: labelmap, regex: "x_(.+)"}]`:                        true,
		`relabelings: [{action: labelmap, regex: "x_(.+)", replacement: "y_${1}"}]`: false,
		`metricRelabelings: [{targetLabel: tenant}]`:                                true,
		`metricRelabelings: [{targetLabel: "${1}"}]`:                                true,
		`metricRelabelings: [{action: labeldrop, regex: "t.*"}]`:                    true,
		`metricRelabelings: [{action: labelkeep, regex: a}]`:                        true,
		`metricRelabelings: [{action: drop, regex: a}, {targetLabel: b}]`:           false,
	} {
		s.instance = "annotationScraping: {namespaceSelector: {any: true}, " + rules + "}"
		assert.Equal(t, refused, newCluster(t).compile(s).faults != "", rules)
	}
}

func TestAnnotationsNeedConsentAndTrust(t *testing.T) {
	c := newCluster(t)
	o := c.compile(setup{instance: "annotationScraping: {services: false, namespaceSelector: {matchNames: [closed, shop]}}"})
	assert.Equal(t, "annotations/home/primary/pods/shop", o.annotations.Jobs[0].Name)
	assert.Len(t, o.annotations.Jobs, 1)
	assert.Contains(t, fmt.Sprint(o.Notes), "names closed, which is left out")

	require.NotNil(t, c.compile(setup{instance: everywhere}).annotations)
	c.closed = ""
	o = c.compile(setup{instance: everywhere})
	assert.Contains(t, o.faults, "may list pods in all namespaces")
	assert.Nil(t, o.annotations, "the earlier version stops too")
	assert.NotNil(t, o.monitor)

	for _, own := range []string{"", ", " + destination("")} {
		o = newCluster(t).compile(setup{instanceIn: "team", monitorIn: "team", instance: everywhere + own})
		assert.Contains(t, o.faults, "spec.annotationScraping.namespaceSelector")
		assert.Empty(t, newCluster(t).compile(setup{instanceIn: "team", monitorIn: "team", instance: "annotationScraping: {}" + own}).faults)
	}
}
