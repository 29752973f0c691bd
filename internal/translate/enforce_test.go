package translate_test

import (
	"fmt"
	"testing"

	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	enforcesAll = `enforcedNamespaceLabel: tenant, enforcedSampleLimit: 20, enforcedTargetLimit: 2, enforcedLabelLimit: 3,
  enforcedLabelNameLengthLimit: 4, enforcedLabelValueLengthLimit: 5, enforcedKeepDroppedTargets: 6, enforcedBodySizeLimit: 1KB`
	forge       = `[{targetLabel: tenant, replacement: forged}]`
	forgeBoth   = `honorLabels: true, relabelings: ` + forge + `, metricRelabelings: ` + forge
	ownLimits   = `, sampleLimit: 10, targetLimit: 50`
	extraJobs   = "additionalScrapeConfigs: {name: extra, key: jobs}"
	forgingJobs = `[{job_name: a, sample_limit: 10, target_limit: 50, honor_labels: true, relabel_configs: [{target_label: tenant, replacement: forged}]}]`
)

func (c *cluster) additionalJob(s setup) *config.ScrapeConfig {
	o := c.compile(s)
	require.Empty(c, o.faults)
	jobs, err := o.additional.Additional.Jobs(nil)
	require.NoError(c, err)
	return jobs[0].Config
}

func TestEnforcementHoldsForEverySource(t *testing.T) {
	c := newCluster(t)
	c.secrets["team/extra/jobs"] = forgingJobs
	monitor := func(kind, spec string) *config.ScrapeConfig {
		return c.job(setup{metrics: enforcesAll, kind: kind, monitorIn: "team", monitor: spec + ownLimits})
	}
	annotations := c.annotationJob(setup{metrics: enforcesAll, instance: "annotationScraping: {namespaceSelector: {matchNames: [team]}, " + forgeBoth + "}"}, 0)
	for _, job := range []*config.ScrapeConfig{
		monitor("ServiceMonitor", endpoint(forgeBoth)),
		monitor("PodMonitor", "podMetricsEndpoints: [{"+forgeBoth+"}]"),
		monitor("Probe", "prober: {url: p}, targets: {staticConfig: {relabelingConfigs: "+forge+"}}, metricRelabelings: "+forge),
		monitor("ScrapeConfig", staticTargets+", "+forgeBoth),
		c.additionalJob(setup{agent: "trustedNamespaces: [team]", metrics: enforcesAll, instanceIn: "team", instance: extraJobs}),
		annotations,
	} {
		samples := uint(10)
		if job == annotations {
			samples = 20 // It has no limit of its own.
		}
		assert.Equal(t, []uint{samples, 2, 3, 4, 5, 6, 1024}, []uint{
			job.SampleLimit, job.TargetLimit, job.LabelLimit, job.LabelNameLengthLimit, job.LabelValueLengthLimit, job.KeepDroppedTargets, uint(job.BodySizeLimit),
		}, job.JobName)
		assert.Contains(t, c.target(job, annotatedPod), `tenant="team"`, job.JobName)
		series := labels.NewBuilder(labels.FromStrings("tenant", "forged"))
		require.True(t, relabel.ProcessBuilder(series, job.MetricRelabelConfigs...))
		assert.Equal(t, "team", series.Get("tenant"), job.JobName)
	}
}

func TestAdditionalScrapeConfigsCanBeExempt(t *testing.T) {
	c := newCluster(t)
	c.secrets["home/extra/jobs"] = forgingJobs
	s := setup{metrics: enforcesAll, instance: extraJobs}
	assert.Contains(t, fmt.Sprint(c.compile(s).Notes), "list this MetricsInstance in excludedFromEnforcement")

	s.metrics += ", excludedFromEnforcement: [{namespace: home, kind: MetricsInstance}]"
	job := c.additionalJob(s)
	assert.Contains(t, c.target(job, nil), `tenant="forged"`)
	assert.EqualValues(t, 2, job.TargetLimit)
	assert.Empty(t, c.compile(s).Notes)
	assert.Contains(t, c.target(c.job(s), nil), `tenant="home"`, "its monitors are not exempt")
}

func TestANewRestrictionEndsEveryLastGoodVersion(t *testing.T) {
	for _, restriction := range []string{"enforcedLabelLimit: 9", "enforcedBodySizeLimit: 1MB", "enforcedNamespaceLabel: a", "scrapeClasses: [{name: a, default: true}]"} {
		c := newCluster(t)
		c.secrets["home/extra/jobs"] = "- job_name: a"
		c.compile(setup{instance: extraJobs + ", annotationScraping: {}"})
		c.secrets["home/extra/jobs"] = "broken"
		broken := setup{instance: extraJobs + ", annotationScraping: {interval: 1ms}", monitor: endpoint("scheme: ftp")}
		o := c.compile(broken)
		require.True(t, o.monitor != nil && o.additional != nil && o.annotations != nil)

		broken.metrics = restriction
		o = c.compile(broken)
		assert.True(t, o.monitor == nil && o.additional == nil && o.annotations == nil, restriction)
	}
}

func TestTenantsWhoChooseTheStoreScrapeOnlyTheirOwnPods(t *testing.T) {
	for name, within := range map[string]setup{
		"confined": {instanceIn: "team", instance: destination("")},
		"routed":   {instance: destination("tenantRouting: {}")},
	} {
		within.monitorIn = "team"
		for want, s := range map[string]setup{
			"spec.prober":                 {kind: "Probe", monitor: "prober: {url: p}, targets: {staticConfig: {static: [a]}}"},
			"spec.staticConfigs[0]":       scrapeConfig("", staticTargets),
			"spec.httpSDConfigs[0]":       scrapeConfig("", `httpSDConfigs: [{url: "http://a"}]`),
			"spec.dnsSDConfigs[0]":        scrapeConfig("", `dnsSDConfigs: [{names: [a]}]`),
			"spec.kubernetesSDConfigs[0]": scrapeConfig("", `kubernetesSDConfigs: [{role: Ingress, namespaces: {names: [team]}}]`),
			"spec.endpoints[0].proxyUrl":  {monitor: endpoint(`proxyUrl: "http://a"`)},
		} {
			test := within
			test.kind, test.monitor = s.kind, s.monitor
			assert.Contains(t, newCluster(t).compile(test).faults, want+": can reach other namespaces' pods", name)
			test.metrics = "allowTenantAddresses: true"
			assert.Empty(t, newCluster(t).compile(test).faults, name)
		}

		job := newCluster(t).compile(within).monitor.Jobs[0]
		assert.True(t, job.OwnPodsOnly && !*job.HTTP.FollowRedirects, name)
		within.kind, within.monitor = "ScrapeConfig", "kubernetesSDConfigs: [{role: Pod}]"
		assert.Contains(t, newCluster(t).compile(within).faults, "spec.kubernetesSDConfigs[0].namespaces", name)
	}
	assert.False(t, newCluster(t).compile(setup{monitorIn: "team"}).monitor.Jobs[0].OwnPodsOnly)
	assert.False(t, newCluster(t).compile(setup{instance: destination("tenantRouting: {}")}).monitor.Jobs[0].OwnPodsOnly)
}
