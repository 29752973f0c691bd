package chart

import "strings"

// alertCase has series in promtool's notation, a line each, with a sample a minute. The alert is read at minute 40.
type alertCase struct {
	alert string
	// Beside the given series, those in fires make one alert with the labels, and those in quiet make none.
	given, fires, quiet, labels string
}

var shorthands = strings.NewReplacer(
	"COLLECTOR", `cluster="c", job="gleaner-collector", namespace="n", agent="a", pod="p"`,
	"SIBLING", `cluster="c", job="gleaner-collector", namespace="n", agent="a", pod="q"`,
	"OPERATOR", `cluster="c", job="gleaner-operator", namespace="g", pod="o", instance="o"`,
	"STANDBY", `cluster="c", job="gleaner-operator", namespace="g", pod="s", instance="s"`,
	"GATEWAY", `cluster="c", job="gleaner-gateway", namespace="n", pod="p"`,
	"OF_AGENT", `agent_namespace="n", agent="a"`,
	"AGENT", `cluster="c", namespace="n", agent="a"`,
	"POD", `cluster="c", namespace="n", pod="p"`,
	"REMOTE_", "prometheus_remote_storage_",
)

var alertCases = []alertCase{
	{
		alert: "GleanerSilent", labels: `{cluster="c"}`, given: `up{cluster="other", job="gleaner-operator"} 1x40`,
		fires: `up{COLLECTOR} 1x20`, quiet: `up{COLLECTOR} 1x30`,
	},
	{alert: "GleanerSilent", fires: `up{job="node"} 1x40`, quiet: `up{COLLECTOR} 1x40`},
	{
		alert: "GleanerDataLost", labels: `{POD, reason="disk_cap"}`,
		fires: `REMOTE_samples_dropped_total{COLLECTOR, reason="disk_cap"} 2x37 5 5 5`,
		quiet: `REMOTE_samples_dropped_total{COLLECTOR, reason="disk_cap"} 0x10 5x30
			REMOTE_samples_dropped_total{COLLECTOR, reason="dropped_series"} 0+9x40`,
	},
	{
		alert: "GleanerDataLost", labels: `{POD, reason="not_queued"}`,
		fires: `REMOTE_samples_dropped_total{COLLECTOR, reason="not_queued"} _x35 5x5`,
		quiet: `REMOTE_samples_dropped_total{COLLECTOR, reason="not_queued"} _x35 0x5`,
	},
	{
		alert: "GleanerDataLost", labels: `{POD, reason="disk_cap"}`,
		fires: `promtail_dropped_entries_total{COLLECTOR, reason="disk_cap"} 0+1x40`,
		quiet: `promtail_dropped_entries_total{COLLECTOR, reason="line_too_long"} 0+1x40`,
	},
	{
		alert: "GleanerDataLost", labels: `{POD, reason="no_client"}`,
		fires: `promtail_dropped_entries_total{COLLECTOR, reason="no_client"} _x35 5x5`,
		quiet: `promtail_dropped_entries_total{COLLECTOR, reason="no_client"} _x20 5x20`,
	},
	{
		alert: "GleanerDataRefused", labels: `{AGENT, url="u"}`,
		fires: `REMOTE_samples_failed_total{COLLECTOR, url="u"} 0+1x40`,
		quiet: `REMOTE_samples_failed_total{COLLECTOR, url="u"} 0x31 900x9
			REMOTE_samples_failed_total{job="prometheus", url="u"} 0+1x40`,
	},
	{
		alert: "GleanerDataRefused", labels: `{AGENT, url="u"}`,
		fires: `REMOTE_histograms_failed_total{COLLECTOR, url="u"} 0+1x40`, quiet: `REMOTE_histograms_failed_total{COLLECTOR, url="u"} 7x40`,
	},
	{
		alert: "GleanerDataRefused", labels: `{AGENT, host="h"}`,
		fires: `promtail_dropped_entries_total{COLLECTOR, host="h", reason="ingester_error"} 0+1x40`,
		quiet: `promtail_dropped_entries_total{COLLECTOR, host="h", reason="disk_cap"} 0+1x40`,
	},
	{
		alert: "GleanerDeliveryBehind", labels: `{AGENT, url="u"}`,
		given: `REMOTE_queue_highest_timestamp_seconds{COLLECTOR, url="u"} 0+60x40
			REMOTE_queue_highest_sent_timestamp_seconds{COLLECTOR, url="u"} 0+60x20 1200x20`,
		fires: `REMOTE_samples_pending{COLLECTOR, url="u"} 9x40`, quiet: `REMOTE_samples_pending{COLLECTOR, url="u"} 0x40`,
	},
	{
		alert: "GleanerDeliveryBehind", labels: `{AGENT, host="h"}`,
		fires: `gleaner_logs_pending_age_seconds{COLLECTOR, host="h"} 301x40`, quiet: `gleaner_logs_pending_age_seconds{COLLECTOR, host="h"} 290x40`,
	},
	{
		alert: "GleanerQueueFilling", labels: `{POD}`, given: `gleaner_queue_max_bytes{COLLECTOR} 100x40`,
		fires: `gleaner_queue_bytes{COLLECTOR} 61x40`, quiet: `gleaner_queue_bytes{COLLECTOR} 59x40`,
	},
	{
		alert: "GleanerDiskFailing", labels: `{POD}`,
		fires: `gleaner_queue_write_errors_total{COLLECTOR} 0+1x40`, quiet: `gleaner_queue_write_errors_total{COLLECTOR} 0x36 3x4`,
	},
	{alert: "GleanerPodDown", labels: `{POD}`, fires: `up{GATEWAY} 1x20 0x20`, quiet: `up{GATEWAY} 1x30 0x10`},
	{
		alert: "GleanerPlanStale", labels: `{AGENT, pod="p", revision="old"}`,
		given: `gleaner_agent_plan_info{OPERATOR, OF_AGENT, revision="new"} 1x40
			gleaner_agent_plan_info{OPERATOR, OF_AGENT, revision="logs"} 1x40
			gleaner_plan_info{SIBLING, revision="logs"} 1x40`,
		fires: `gleaner_plan_info{COLLECTOR, revision="old"} 1x40`,
		quiet: `gleaner_plan_info{COLLECTOR, revision="old"} _x25 1x7 stale
			gleaner_plan_info{COLLECTOR, revision="newer"} _x33 1x7`,
	},
	{
		// An operator that says nothing of the agent is no evidence.
		alert: "GleanerPlanStale", labels: `{AGENT, pod="p", revision="old"}`, given: `gleaner_plan_info{COLLECTOR, revision="old"} 1x40`,
		fires: `gleaner_agent_plan_info{OPERATOR, OF_AGENT, revision="new"} 1x40`,
		quiet: `gleaner_agent_plan_info{OPERATOR, agent_namespace="other", agent="a", revision="new"} 1x40`,
	},
	{alert: "GleanerPlanPartlyRunning", labels: `{POD}`, fires: `gleaner_collector_problems{COLLECTOR} 1x40`, quiet: `gleaner_collector_problems{COLLECTOR} 0x30 1x10`},
	{
		alert: "GleanerPlanPartlyRunning", labels: `{POD}`, given: `gleaner_collector_problems{COLLECTOR} 0x40`,
		fires: `gleaner_jobs_failing{COLLECTOR} 1x40`, quiet: `gleaner_jobs_failing{COLLECTOR} 0x40`,
	},
	{alert: "GleanerPlanPartlyRunning", labels: `{POD}`, fires: `gleaner_gateway_unusable_units{GATEWAY} 1x40`, quiet: `gleaner_gateway_unusable_units{GATEWAY} 0x40`},
	{
		// A second replica of one shard does not stand in for the other shard.
		alert: "GleanerTargetsUnowned", labels: `{AGENT}`,
		given: `prometheus_target_scrape_pool_targets{COLLECTOR, shard="0", scrape_job="j"} 6x40
			gleaner_scrape_pool_other_shards_targets{COLLECTOR, shard="0", scrape_job="j"} 4x40`,
		fires: `prometheus_target_scrape_pool_targets{SIBLING, shard="0", scrape_job="j"} 6x40`,
		quiet: `prometheus_target_scrape_pool_targets{SIBLING, shard="1", scrape_job="j"} 4x40`,
	},
	{
		alert: "GleanerLogsUnread", labels: `{POD, scrape_job="j"}`, given: `gleaner_logs_containers_expected{COLLECTOR, scrape_job="j"} 3x40`,
		fires: `gleaner_logs_containers_tailed{COLLECTOR, scrape_job="j"} 2x40`, quiet: `gleaner_logs_containers_tailed{COLLECTOR, scrape_job="j"} 3x35 2x5`,
	},
	{
		alert: "GleanerLogsUnread", labels: `{POD, scrape_job="j"}`,
		fires: `gleaner_logs_unread_bytes{COLLECTOR, scrape_job="j"} 2000000x40`,
		quiet: `gleaner_logs_unread_bytes{COLLECTOR, scrape_job="j"} 2000000x30 0 2000000x9`,
	},
	{
		alert: "GleanerLogFilesLost", labels: `{POD, scrape_job="j"}`,
		fires: `gleaner_logs_lost_files_total{COLLECTOR, scrape_job="j"} 0x38 1 1`, quiet: `gleaner_logs_lost_files_total{COLLECTOR, scrape_job="j"} 0x20 1x20`,
	},
	{
		alert: "GleanerNoLeader", labels: `{cluster="c"}`,
		given: `up{OPERATOR} 1x40
			up{STANDBY} 1x40
			leader_election_master_status{STANDBY} 0x40`,
		fires: `leader_election_master_status{OPERATOR} 0x40`, quiet: `leader_election_master_status{OPERATOR} 1x40`,
	},
	{
		// The operator has no pod, or else runs without an election.
		alert: "GleanerNoLeader", labels: `{cluster="c"}`, given: `up{COLLECTOR} 1x40`,
		fires: `up{OPERATOR} 1x20`, quiet: `up{OPERATOR} 1x40`,
	},
	{
		alert: "GleanerAgentNotReady", labels: `{cluster="c", OF_AGENT}`,
		fires: `gleaner_agent_ready{OPERATOR, OF_AGENT} 1x20 0x20`, quiet: `gleaner_agent_ready{OPERATOR, OF_AGENT} 1x30 0x10`,
	},
	{
		alert: "GleanerObjectsRejected", labels: `{cluster="c", OF_AGENT}`,
		fires: `gleaner_agent_rejected_objects{OPERATOR, OF_AGENT} 2x40`, quiet: `gleaner_agent_rejected_objects{OPERATOR, OF_AGENT} 2x38 0 0`,
	},
	{
		alert: "GleanerControllerFailing", labels: `{cluster="c", namespace="g", controller="k"}`,
		given: `controller_runtime_reconcile_errors_total{OPERATOR, controller="k"} 0+3x40
			controller_runtime_reconcile_total{OPERATOR, controller="k", result="error"} 0+3x40`,
		fires: `controller_runtime_reconcile_total{OPERATOR, controller="k", result="success"} 0+2x40`,
		quiet: `controller_runtime_reconcile_total{OPERATOR, controller="k", result="success"} 0+4x40`,
	},
	{
		alert: "GleanerKubeletsUnlisted", labels: `{cluster="c"}`,
		fires: `gleaner_kubelet_skipped_nodes{OPERATOR} 1x40`, quiet: `gleaner_kubelet_skipped_nodes{OPERATOR} 0x20 1x20`,
	},
	{
		alert: "GleanerNodeLabelsStale", labels: `{cluster="c", namespace="g"}`,
		given: `gleaner_node_labels_lookup_failures_total{OPERATOR} 0+1x40
			gleaner_node_labels_last_listing_timestamp_seconds{STANDBY} -9000x40`,
		fires: `gleaner_node_labels_last_listing_timestamp_seconds{OPERATOR} -600x40`,
		quiet: `gleaner_node_labels_last_listing_timestamp_seconds{OPERATOR} 0+60x40`,
	},
	{
		// With the feature off, nothing is ever listed and nothing fails.
		alert: "GleanerNodeLabelsStale", labels: `{cluster="c", namespace="g"}`,
		given: `gleaner_node_labels_last_listing_timestamp_seconds{OPERATOR} -9000x40`,
		fires: `gleaner_node_labels_lookup_failures_total{OPERATOR} 0+1x40`, quiet: `gleaner_node_labels_lookup_failures_total{OPERATOR} 0x40`,
	},
	{
		alert: "GleanerRemoteServiceDown", labels: `{cluster="c", remote_cluster="r", remote_service="s"}`,
		fires: `gleaner_remote_service_up{OPERATOR, remote_cluster="r", remote_service="s"} 1x25 0x15`,
		quiet: `gleaner_remote_service_up{OPERATOR, remote_cluster="r", remote_service="s"} 1x35 0x5`,
	},
	{
		alert: "GleanerRemoteTokenExpiring", labels: `{cluster="c", remote="r"}`,
		fires: `gleaner_gateway_token_expiry_timestamp_seconds{GATEWAY, remote="r"} 2700x40`,
		quiet: `gleaner_gateway_token_expiry_timestamp_seconds{GATEWAY, remote="r"} 600+60x40
			gleaner_gateway_token_expiry_timestamp_seconds{GATEWAY, remote="lasting"} 9000x40`,
	},
}
