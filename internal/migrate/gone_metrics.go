package migrate

import (
	"maps"
	"strings"
)

// catalogue says what to do about each metric that is gone. A name that ends in _ stands for all that
// begin with it, the longest match wins, and no advice marks a metric that still exists.
type catalogue map[string]string

const (
	noCounterpart = "nothing takes its place"
	remote        = "prometheus_remote_storage_"
	useLag        = "use the lag, " + remote + "queue_highest_timestamp_seconds - " + remote + "queue_highest_sent_timestamp_seconds"
	useProblems   = "use gleaner_collector_problems, and gleaner_agent_rejected_objects of the operator"
)

var selfMetrics = catalogue{
	"agent_build_info":                "use up, or gleaner_plan_info",
	"agent_config_":                   useProblems,
	"agent_config_hash":               "use gleaner_plan_info",
	"agent_inflight_requests":         noCounterpart,
	"agent_metrics_":                  noCounterpart,
	"agent_metrics_active_configs":    "use gleaner_agent_ready of the operator",
	"agent_metrics_active_instances":  "use gleaner_agent_ready of the operator",
	"agent_request_duration_seconds_": noCounterpart,
	"agent_request_message_bytes_":    noCounterpart,
	"agent_response_message_bytes_":   noCounterpart,
	"agent_tcp_connections":           noCounterpart,
	"agent_tcp_connections_limit":     noCounterpart,

	"agent_metrics_instance_abnormal_exits_total":    "use gleaner_jobs_failing",
	"agent_metrics_integration_abnormal_exits_total": "use up of the Integration's job",

	"agent_wal_":                           noCounterpart,
	"agent_wal_exemplars_appended_total":   "use " + remote + "exemplars_total",
	"agent_wal_out_of_order_samples_total": "use prometheus_target_scrapes_sample_out_of_order_total",
	"agent_wal_samples_appended_total":     "use " + remote + "samples_in_total",
	"agent_wal_storage_active_series":      "use sum(scrape_samples_post_metric_relabeling)",
	"reloader_":                            useProblems,

	"prometheus_wal_watcher_":                 "use " + remote + "samples_pending",
	"prometheus_wal_watcher_current_segment":  "use " + remote + "samples_pending",
	remote + "shards_desired":                 useLag,
	remote + "shards_min":                     useLag,
	remote + "shard_capacity":                 "use gleaner_queue_max_bytes",
	remote + "enqueue_retries_total":          "use gleaner_queue_bytes",
	remote + "succeeded_samples_total":        "use " + remote + "samples_total",
	remote + "failed_samples_total":           "use " + remote + "samples_failed_total",
	remote + "dropped_samples_total":          "use " + remote + "samples_dropped_total",
	remote + "retried_samples_total":          "use " + remote + "samples_retried_total",
	remote + "pending_samples":                "use " + remote + "samples_pending",
	remote + "exemplars_pending":              "use " + remote + "samples_pending",
	remote + "histograms_pending":             "use " + remote + "samples_pending",
	remote + "exemplars_in_total":             "use " + remote + "exemplars_total",
	remote + "histograms_in_total":            "use " + remote + "samples_in_total",
	remote + "string_interner_":               noCounterpart,
	"prometheus_sd_kubernetes_http_":          "use gleaner_collector_problems",
	"prometheus_sd_kubernetes_workqueue_":     noCounterpart,
	"prometheus_sd_failed_configs":            "use gleaner_jobs_failing",
	"prometheus_target_metadata_cache_":       "use gleaner_scrape_cache_entries",
	"prometheus_target_reload_length_seconds": "use prometheus_target_sync_length_seconds_sum",
	"prometheus_target_scrape_pool_reloads_":  "use gleaner_jobs_failing",

	"promtail_":                          noCounterpart,
	"promtail_batch_retries_total":       "",
	"promtail_custom_":                   "",
	"promtail_dropped_entries_total":     "",
	"promtail_encoded_bytes_total":       "",
	"promtail_request_duration_seconds":  "",
	"promtail_request_duration_seconds_": "",
	"promtail_sent_bytes_total":          "",
	"promtail_sent_entries_total":        "",
	"promtail_dropped_bytes_total":       "use promtail_dropped_entries_total",
	"promtail_file_bytes_total":          "use gleaner_logs_unread_bytes",
	"promtail_files_active_total":        "use gleaner_logs_files",
	"promtail_read_bytes_total":          "use gleaner_logs_read_bytes_total",
	"promtail_read_lines_total":          "use gleaner_logs_read_lines_total",
	"promtail_stream_lag_seconds":        "use gleaner_logs_pending_age_seconds",
	"promtail_targets_active_total":      "use gleaner_logs_containers_tailed",
	"promtail_targets_failed_total":      "compare gleaner_logs_containers_tailed with gleaner_logs_containers_expected",
}

// exporterMetrics are gone from an Integration, by its spec.name.
var exporterMetrics = map[string]catalogue{
	"kafka":         {"kafka_consumer_lag_": "use kafka_consumergroup_uncommitted_offsets"},
	"node_exporter": {"node_memory_Hugetlb_bytes": noCounterpart, "node_memory_KReclaimable_bytes": "use node_memory_SReclaimable_bytes"},
}

func goneMetrics(integrations []string) catalogue {
	gone := maps.Clone(selfMetrics)
	for _, name := range integrations {
		maps.Copy(gone, exporterMetrics[name])
	}
	return gone
}

// advice is empty unless the metric is gone. A name with a colon is a recording rule's, and the user's own.
func (g catalogue) advice(metric string) string {
	if advice, listed := g[metric]; listed || strings.Contains(metric, ":") {
		return advice
	}
	for end := len(metric) - 1; end > 0; end-- {
		if advice, listed := g[metric[:end]]; listed && metric[end-1] == '_' {
			return advice
		}
	}
	return ""
}
