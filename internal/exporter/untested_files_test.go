package exporter

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestAzureProbes(t *testing.T) {
	assert.Equal(t, []Target{{Path: "/probe/metrics/resourcegraph", Params: map[string]string{
		"subscription": "one,two", "filter": `where location == "westeurope"`, "resourceType": "Microsoft.Storage/storageAccounts",
		"metric": "Availability,Egress", "aggregation": "Average,total", "timespan": "PT1H", "interval": "PT1H",
		"metricFilter": "ApiName eq '*' and GeoType eq '*'", "metricTop": "100000000", "validateDimensions": "true",
		"metricNamespace": "Microsoft.Storage/storageAccounts/blobServices", "template": "{metric}_{aggregation}", "help": "{metric}",
	}}}, runOfSample(t, "azure", sample(t, "azure", 0)).Targets)

	byRegion := runOfSample(t, "azure", sample(t, "azure", 1))
	assert.Equal(t, "1ec755a48a7863aec9d5a2a90f31645b", byRegion.Instance)
	assert.Equal(t, "/probe/metrics", byRegion.Targets[0].Path)
	assert.Subset(t, byRegion.Targets[0].Params, map[string]string{"region": "westeurope,eastus", "validateDimensions": "false"})
}

func TestCloudWatchFile(t *testing.T) {
	run := runOfSample(t, "cloudwatch", sample(t, "cloudwatch", 0))
	assert.YAMLEq(t, `
apiVersion: v1alpha1
sts-region: eu-west-1
discovery:
  exportedTagsOnMetrics: {AWS/ApplicationELB: [team]}
  jobs:
  - type: AWS/ApplicationELB
    regions: [eu-west-1]
    roles: [{roleArn: "arn:aws:iam::1:role/read", externalId: hunter2}]
    customTags: [{key: stage, value: "true"}]
    searchTags: [{key: team, value: ^shop$}]
    dimensionNameRequirements: [LoadBalancer]
    metrics:
    - {name: HTTPCode_ELB_5XX_Count, statistics: [Sum, p99.9], period: 60, length: 300, nilToZero: true}
    - {name: RequestCount, statistics: [Sum], period: 300, length: 300, nilToZero: false}
static:
- name: brokers
  namespace: AWS/Kafka
  regions: [us-east-1]
  roles: [{roleArn: "arn:aws:iam::2:role/read", externalId: hunter2}]
  customTags: [{key: stage, value: test}]
  dimensions: [{name: Broker ID, value: "1"}]
  metrics:
  - {name: KafkaDataLogsDiskUsed, statistics: [Maximum], period: 120, length: 240, nilToZero: true}
  - {name: CpuUser, statistics: [Average], period: 120, length: 120, nilToZero: false}
`, run.Files["yace.yaml"])
	assert.Equal(t, map[string]string{
		"aws_applicationelb_httpcode_elb_5_xx_count_sum":   "aws_alb_httpcode_elb_5_xx_count_sum",
		"aws_applicationelb_httpcode_elb_5_xx_count_p99_9": "aws_alb_httpcode_elb_5_xx_count_p99_9",
		"aws_applicationelb_request_count_sum":             "aws_alb_request_count_sum",
		"aws_applicationelb_info":                          "aws_alb_info",
		"aws_kafka_data_logs_disk_used_maximum":            "aws_kafka_kafka_data_logs_disk_used_maximum",
	}, run.Renames)
}

func TestSNMPFileAndTargets(t *testing.T) {
	run := runOfSample(t, "snmp", sample(t, "snmp", 0))
	assert.Equal(t, []Target{{
		Path: "/snmp", Labels: map[string]string{"snmp_target": "192.0.2.1"},
		Params: map[string]string{"target": "192.0.2.1", "module": "ports", "auth": "private", "snmp_context": "vlan-2"},
	}}, run.Targets)
	assert.Contains(t, run.Files["snmp.yaml"], `
  ports:
    allow_nonincreasing_oids: true
    max_repetitions: 5
    metrics:
    - enum_values:
        1: up
        2: down
      name: ifOperStatus
      oid: 1.3.6.1.2.1.2.2.1.8
      type: gauge
    retries: 0
    timeout: 20s
`)
}

func TestMSSQLFiles(t *testing.T) {
	own := runOfSample(t, "mssql", sample(t, "mssql", 0))
	assert.YAMLEq(t, `
global: {scrape_timeout: 1s500ms, max_connections: 2, max_idle_connections: 1}
target: {data_source_name: "${MSSQL_CONNECTION}", collectors: ["*"]}
collector_files: [/etc/gleaner-exporter/queries.yaml]
`, own.Files["sql_exporter.yaml"])
	_, given, _ := strings.Cut(sample(t, "mssql", 0), "query_config:")
	assert.YAMLEq(t, given, own.Files["queries.yaml"])

	var standard sqlCollector
	require.NoError(t, yaml.UnmarshalStrict([]byte(runOfSample(t, "mssql", "connection_string: sqlserver://db").Files["queries.yaml"]), &standard))
	queries := map[string]string{}
	for _, query := range standard.Queries {
		queries[query.Name] = query.Query
	}
	require.Len(t, standard.Metrics, 20)
	for _, metric := range standard.Metrics {
		for _, column := range append(metric.KeyLabels, metric.Values...) {
			assert.Contains(t, queries[metric.QueryRef], "as ["+column+"]", metric.Name)
		}
	}
}
