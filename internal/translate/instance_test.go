package translate_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

func TestExternalLabels(t *testing.T) {
	const replica = "replica-$(STATEFULSET_ORDINAL_NUMBER)"
	for metrics, want := range map[string]map[string]string{
		``: {"cluster": "home/main", "__replica__": replica},
		`externalLabels: {cluster: prod, __replica__: lost}`:            {"cluster": "prod", "__replica__": replica},
		`shardExternalLabelName: cluster`:                               {"cluster": "home/main/shard-$(SHARD)", "__replica__": replica},
		`shardExternalLabelName: pair, externalLabels: {cluster: prod}`: {"cluster": "prod", "pair": "prod/shard-$(SHARD)", "__replica__": replica},
		`metricsExternalLabelName: c, replicaExternalLabelName: r`:      {"c": "home/main", "r": replica},
		`metricsExternalLabelName: "", replicaExternalLabelName: ""`:    nil,
	} {
		assert.Equal(t, want, newCluster(t).compile(setup{metrics: metrics}).instance.Instance.ExternalLabels, metrics)
	}
}

func TestDestination(t *testing.T) {
	o := newCluster(t).compile(setup{agent: `containers: [{name: grafana-agent, envFrom: [{}]}]`, instance: `maxWALTime: 1.5h, remoteFlushDeadline: 5s, writeStaleOnShutdown: true, minWALTime: 1m,
  remoteWrite: [{url: "https://${STORE}/push", name: a, messageVersion: V2.0, remoteTimeout: 3s, headers: {X-Scope-OrgID: "$(SHARD)"}, ` + basicAuth + `, metadataConfig: {},
    writeRelabelConfigs: [{action: labeldrop, regex: a}], queueConfig: {maxShards: 2, maxSamplesPerSend: 9, minBackoff: 10s, capacity: 5}}]`})
	require.Empty(t, o.faults)
	instance := o.instance.Instance
	assert.Equal(t, []time.Duration{90 * time.Minute, 5 * time.Second}, []time.Duration{instance.MaxAge, instance.FlushDeadline})
	assert.True(t, instance.WriteStaleOnShutdown)
	require.Len(t, instance.Destinations, 1, "its own list replaces the agent's")

	write, err := instance.Destinations[0].Config(commonplan.Env(nil).With("STORE", "store").With("SHARD", "1"))
	require.NoError(t, err)
	assert.Equal(t, "a https://store/push 3s map[X-Scope-OrgID:1] 2 9 10s 10s false true", fmt.Sprintf("%v %v %v %v %v %v %v %v %v %v",
		write.Name, write.URL, write.RemoteTimeout, write.Headers, write.QueueConfig.MaxShards, write.QueueConfig.MaxSamplesPerSend,
		write.QueueConfig.MinBackoff, write.QueueConfig.MaxBackoff, write.MetadataConfig.Send, write.SendExemplars))
	assert.EqualValues(t, "hunter2", write.HTTPClientConfig.BasicAuth.Password)
	assert.Len(t, write.WriteRelabelConfigs, 1)
	assert.EqualValues(t, "io.prometheus.write.v2.Request", write.ProtobufMessage)
	require.Len(t, o.Notes, 2)
	for _, field := range []string{"minWALTime", "queueConfig.capacity"} {
		assert.Contains(t, fmt.Sprint(o.Notes), field)
	}
}

func TestInheritedDestinationUsesAgentsSecrets(t *testing.T) {
	o := newCluster(t).compile(setup{metrics: destination(basicAuth + ", tlsConfig: {caFile: /ca}"), instanceIn: "team"})
	require.Empty(t, o.faults)
	assert.Equal(t, "admin", string(o.instance.Instance.Destinations[0].HTTP.BasicAuth.Username))
	assert.False(t, o.instance.Instance.Untrusted)
}

func TestInstanceMistakes(t *testing.T) {
	for spec, want := range map[string]string{
		`remoteWrite: [{url: "store/push"}]`:                                                  "spec.remoteWrite[0].url: must be a URL",
		`remoteWrite: [{url: "http://a", bearerToken: a}, {url: "http://a", bearerToken: b}]`: "spec.remoteWrite[1]: repeats",
		destination(`headers: {Authorization: x}`):                                            "authorization header",
		destination(`tenantRouting: {header: Host}`):                                          "reserved header",
		`remoteWrite: [{url: "${UNSET}"}]`:                                                    "set it in the grafana-agent container's env",
		destination(`headers: {"a b": x}`):                                                    "headers[a b]",
		destination(`bearerToken: x, ` + basicAuth):                                           "at most one",
		destination(`sigv4: {accessKey: ` + userRef + `}`):                                    "sigv4: set both",
		destination(`sigv4: {}, ` + basicAuth):                                                "at most one",
		destination(`remoteTimeout: "30"`):                                                    `remoteTimeout: "30" is not a duration`,
		destination(`queueConfig: {maxShards: -1}`):                                           "queueConfig.maxShards: must not be negative",
		`probeSelector: {matchLabels: {"a b": c}}`:                                            "spec.probeSelector",
	} {
		o := newCluster(t).compile(setup{instance: spec})
		assert.Contains(t, o.faults, want)
		assert.False(t, o.Running)
	}
}

func TestAdditionalScrapeConfigs(t *testing.T) {
	c := newCluster(t)
	s := setup{instance: "additionalScrapeConfigs: {name: extra, key: jobs}"}
	c.secrets["home/extra/jobs"] = "- job_name: a"
	require.NotNil(t, c.compile(s).additional)

	c.secrets["home/extra/jobs"] = "- job_nam: a"
	o := c.compile(s)
	assert.Contains(t, o.faults, `spec.additionalScrapeConfigs: key "jobs" of Secret home/extra`)
	assert.Equal(t, "- job_name: a", o.additional.Additional.YAML)
	assert.NotNil(t, o.monitor)
	assert.NotEmpty(t, o.Rejected[0].Part)

	c.secrets["home/extra/jobs"] = "- job_name: serviceMonitor/home/app/0"
	o = c.compile(s)
	assert.Contains(t, o.faults, "is also in the instance's additionalScrapeConfigs")
	assert.Nil(t, o.monitor)
}

func TestBrokenSelectorKeepsMonitors(t *testing.T) {
	c := newCluster(t)
	good := c.compile(setup{})
	broken := c.compile(setup{instance: `probeSelector: {matchLabels: {"a b": c}}`})
	assert.True(t, broken.Rejected[0].LastGoodRunning)
	assert.Equal(t, good.monitor, broken.monitor)
}

func TestVariablesAreJudgedAsThePodHasThem(t *testing.T) {
	c := newCluster(t)
	c.secrets["home/extra/jobs"] = "- job_name: a\n  scrape_interval: ${PLAIN}\n  sample_limit: ${OPAQUE}"
	o := c.compile(setup{
		agent:    `containers: [{name: grafana-agent, env: [{name: PLAIN, value: 30s}, {name: OPAQUE, valueFrom: {}}]}]`,
		instance: `additionalScrapeConfigs: {name: extra, key: jobs}, remoteWrite: [{url: "${OPAQUE}", headers: {A: "${UNSET}", B: "${UNSET:-x}"}}]`,
		monitor:  endpoint(`port: ".*", relabelings: [{action: keep, regex: "$(SHARD)"}]`),
	})
	require.Empty(t, o.faults)
	require.Len(t, o.Notes, 3)
	for _, note := range []string{"headers[A] names a variable that is not set", "port matches nothing", "regex names a variable"} {
		assert.Contains(t, fmt.Sprint(o.Notes), note)
	}
}
