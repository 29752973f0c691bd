package explain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	api "gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/explain"
)

const (
	withScrapeConfigs = "scrapeConfigSelector: {}"
	withAdditional    = "additionalScrapeConfigs: {name: jobs, key: jobs}"
	podURL            = "http://192.0.2.1:80/metrics"
)

// unmonitored is a rig in which no monitor selects the Service or the pod.
func unmonitored(t *testing.T, instanceSpec string, targets ...api.Target) *rig {
	r := newRig(t)
	delete(r.objects, "ServiceMonitor/shop/web")
	r.instance(instanceSpec)
	for _, target := range targets {
		if target.Instance == "" {
			target.Instance = "ops/primary"
		}
		r.targets = append(r.targets, target)
	}
	return r
}

func TestAScrapeConfigsTargetCounts(t *testing.T) {
	t.Parallel()
	const job = "scrapeConfig/ops/all"
	r := unmonitored(t, withScrapeConfigs,
		api.Target{Job: job, Namespace: "shop", Pod: "web-0", URL: podURL, Health: api.Up},
		api.Target{Job: job, URL: "http://web.shop.svc.cluster.local:80/metrics", Health: api.Down, Error: "server returned HTTP status 404 Not Found"},
		api.Target{Job: job, URL: "http://192.0.2.10:80/metrics", Health: api.Down},
		api.Target{Job: job, URL: "http://web.shopping:80/metrics", Health: api.Down},
		api.Target{Job: "scrapeConfig/ops/other", Instance: "ops/other", URL: podURL, Health: api.Down})
	r.diagnosis.Jobs = []api.JobDiagnosis{{Name: job, Refused: []api.TargetFault{{URL: "http://192.0.2.10:80/metrics", Error: "too many labels"}}}}

	_, result := r.ends("pod/shop/web-0", explain.OK, explain.StepStore)
	assert.Equal(t, "ScrapeConfig ops/all has 1 target of it", result.Chains[0].Links[0].Message)
	assert.Empty(t, result.Notes)

	link, _ := r.ends("service/shop/web", explain.Broken, explain.StepScrape)
	assert.Equal(t, "1 of 1 target down", link.Message)
	assert.Contains(t, link.Fix, "set path")

	r.diagnosis.Jobs[0].Refused[0].URL = podURL
	link, _ = r.ends("pod/shop/web-0", explain.Broken, explain.StepStore)
	assert.Equal(t, []string{podURL + ": too many labels"}, link.Details)
}

func TestAnAnnotationThatAnAdditionalJobActsOnIsNoFault(t *testing.T) {
	t.Parallel()
	r := unmonitored(t, withAdditional)
	r.objects["Pod/shop/web-0"].SetAnnotations(map[string]string{"prometheus.io/scrape": "true"})
	r.ends("pod/shop/web-0", explain.Broken, explain.StepInstance)

	r.targets = []api.Target{{Instance: "ops/primary", Job: "kubernetes-pods", URL: podURL, Health: api.Unknown}}
	r.ends("pod/shop/web-0", explain.Pending, explain.StepScrape)

	r.targets[0].Health = api.Up
	_, result := r.ends("pod/shop/web-0", explain.OK, explain.StepStore)
	assert.Equal(t, "Job kubernetes-pods in the additionalScrapeConfigs of MetricsInstance ops/primary", result.Chains[0].Title)
}

func TestTheNodesTargetsAreNotAPodsOwn(t *testing.T) {
	t.Parallel()
	r := unmonitored(t, withAdditional, api.Target{Job: "kubelet", URL: "https://192.0.2.1:10250/metrics", Health: api.Up})
	r.pod("shop/web-0", "hostNetwork: true")
	r.ends("pod/shop/web-0", explain.Broken, explain.StepMonitor)
}

func TestAScrapeConfigThatDropsThePodIsNamed(t *testing.T) {
	t.Parallel()
	r := unmonitored(t, withScrapeConfigs, api.Target{
		Job: "scrapeConfig/ops/all", Namespace: "shop", Pod: "web-0", Health: api.Dropped, Error: "spec.relabelings[0] (keep, on team) drops it",
	})
	_, result := r.ends("pod/shop/web-0", explain.Broken, explain.StepMonitor)
	assert.Equal(t, []string{"ScrapeConfig ops/all discovers it, but spec.relabelings[0] (keep, on team) drops it"}, result.Notes)

	for _, part := range []string{"/proxy/", "/namespaces/ops/pods", "/metricsinstances"} {
		r.forbidden = []string{part}
		result = r.explain("pod/shop/web-0")
		require.Len(t, result.Notes, 1, part)
		assert.Contains(t, result.Notes[0], "not all ScrapeConfigs and additionalScrapeConfigs were searched")
	}
}
