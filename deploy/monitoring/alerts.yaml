# Alert rules for Gleaner itself, for Prometheus or Mimir. They need the labels that
# examples/quickstart/10-gleaner.yaml sets. See docs/alerts.md.
groups:
  - name: gleaner-delivery
    rules:
      # Gleaner delivers its own metrics, so an outage can silence every other rule.
      - alert: GleanerSilent
        expr: |
          group by (cluster) (present_over_time(up{job=~"gleaner-(operator|collector)"}[1d]))
            unless group by (cluster) (up{job=~"gleaner-(operator|collector)"})
          or absent_over_time(up{job=~"gleaner-(operator|collector)"}[1d])
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Gleaner's own metrics do not arrive.
          description: >-
            The collector that scrapes Gleaner{{ with $labels.cluster }} in {{ . }}{{ end }} is down or cannot deliver, or no monitor selects it.
            No other Gleaner alert can fire meanwhile. Run `gleaner status -A`.

      # The second half of each pair sees a counter whose first sample is already above zero.
      - alert: GleanerDataLost
        expr: |
          sum by (cluster, namespace, pod, reason) (
            increase(prometheus_remote_storage_samples_dropped_total{job="gleaner-collector", reason!="dropped_series"}[10m]) > 0
            or prometheus_remote_storage_samples_dropped_total{job="gleaner-collector", reason!="dropped_series"} > 0
              unless prometheus_remote_storage_samples_dropped_total{job="gleaner-collector"} offset 10m
            or increase(promtail_dropped_entries_total{job="gleaner-collector", reason!~"ingester_error|line_too_long|ingestion_blocked"}[10m]) > 0
            or promtail_dropped_entries_total{job="gleaner-collector", reason!~"ingester_error|line_too_long|ingestion_blocked"} > 0
              unless promtail_dropped_entries_total{job="gleaner-collector"} offset 10m
          )
        labels: {severity: critical}
        annotations:
          summary: A collector has dropped samples or log lines before sending them.
          description: >-
            {{ $labels.namespace }}/{{ $labels.pod }} has dropped data, for the reason {{ $labels.reason }}.
            Run `gleaner status -n {{ $labels.namespace }}`. docs/reference/delivery.md and docs/reference/logs-delivery.md explain each reason.

      - alert: GleanerDataRefused
        expr: |
          sum by (cluster, namespace, agent, url) (increase(prometheus_remote_storage_samples_failed_total{job="gleaner-collector"}[10m])) > 0
          or sum by (cluster, namespace, agent, url) (increase(prometheus_remote_storage_histograms_failed_total{job="gleaner-collector"}[10m])) > 0
          or sum by (cluster, namespace, agent, host) (
            increase(promtail_dropped_entries_total{job="gleaner-collector", reason=~"ingester_error|line_too_long|ingestion_blocked"}[10m])
          ) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A store keeps refusing samples or log lines, which are lost.
          description: >-
            {{ $labels.url }}{{ $labels.host }} refuses part of what the agent {{ $labels.namespace }}/{{ $labels.agent }} sends.
            `gleaner status -n {{ $labels.namespace }}` and the collectors' logs have the store's answer.

      - alert: GleanerDeliveryBehind
        expr: |
          max by (cluster, namespace, agent, url) (
            prometheus_remote_storage_queue_highest_timestamp_seconds{job="gleaner-collector"}
              - prometheus_remote_storage_queue_highest_sent_timestamp_seconds{job="gleaner-collector"}
            and prometheus_remote_storage_samples_pending{job="gleaner-collector"} > 0
          ) > 300
          or max by (cluster, namespace, agent, host) (gleaner_logs_pending_age_seconds{job="gleaner-collector"}) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A store is down, slow or denies access, and data waits on disk.
          description: >-
            The agent {{ $labels.namespace }}/{{ $labels.agent }} is more than 5 minutes behind with {{ $labels.url }}{{ $labels.host }}.
            `gleaner status -n {{ $labels.namespace }}` has the backlog and the last error.

      # A log collector stops reading for a failed store at 72%.
      - alert: GleanerQueueFilling
        expr: |
          max by (cluster, namespace, pod) (gleaner_queue_bytes{job="gleaner-collector"} / gleaner_queue_max_bytes{job="gleaner-collector"}) > 0.6
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A collector's queues are filling, and it will lose data when they are full.
          description: >-
            The queues of {{ $labels.namespace }}/{{ $labels.pod }} are at {{ $value | humanizePercentage }} of their cap.
            Repair the store that `gleaner status -n {{ $labels.namespace }}` shows failing, or grow the volume (docs/scaling.md).

      - alert: GleanerDiskFailing
        expr: |
          max by (cluster, namespace, pod) (increase(gleaner_queue_write_errors_total{job="gleaner-collector"}[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: A collector cannot write its queues to disk.
          description: >-
            Free or replace the volume of {{ $labels.namespace }}/{{ $labels.pod }}.
            `kubectl logs -n {{ $labels.namespace }} {{ $labels.pod }}` has the error.

  - name: gleaner-collection
    rules:
      - alert: GleanerPodDown
        expr: |
          max by (cluster, namespace, pod) (up{job=~"gleaner-(operator|collector|gateway)"}) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One of Gleaner's pods does not answer.
          description: >-
            {{ $labels.namespace }}/{{ $labels.pod }} cannot be scraped. Run `kubectl describe pod -n {{ $labels.namespace }} {{ $labels.pod }}`.

      # The revision is kept, so a collector that follows a plan in constant change starts anew each time.
      - alert: GleanerPlanStale
        expr: |
          group by (cluster, namespace, agent, pod, revision) (gleaner_plan_info{job="gleaner-collector"})
          unless on (cluster, revision) gleaner_agent_plan_info{job="gleaner-operator"}
          and on (cluster, namespace, agent)
            label_replace(gleaner_agent_plan_info{job="gleaner-operator"}, "namespace", "$1", "agent_namespace", "(.+)")
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A collector runs an old plan, so edits and new credentials do not reach it.
          description: >-
            {{ $labels.namespace }}/{{ $labels.pod }} cannot reach the API server, or cannot read the newest plan.
            `kubectl logs -n {{ $labels.namespace }} {{ $labels.pod }}` says which.

      - alert: GleanerPlanPartlyRunning
        expr: |
          max by (cluster, namespace, pod) (
            gleaner_collector_problems{job="gleaner-collector"} > 0
            or gleaner_jobs_failing{job="gleaner-collector"} > 0
            or gleaner_gateway_unusable_units{job="gleaner-gateway"} > 0
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A collector or gateway cannot run, watch or read part of what it was given.
          description: >-
            `gleaner status -n {{ $labels.namespace }}` and `kubectl logs -n {{ $labels.namespace }} {{ $labels.pod }}` name the part.

      # Every shard knows a job's whole count. What the shards that answer do not add up to has no owner.
      - alert: GleanerTargetsUnowned
        expr: |
          sum by (cluster, namespace, agent) (
            max by (cluster, namespace, agent, instance_name, scrape_job) (
              prometheus_target_scrape_pool_targets{job="gleaner-collector"} + gleaner_scrape_pool_other_shards_targets{job="gleaner-collector"}
            )
            - sum by (cluster, namespace, agent, instance_name, scrape_job) (
              max by (cluster, namespace, agent, instance_name, scrape_job, shard) (prometheus_target_scrape_pool_targets{job="gleaner-collector"})
            ) > 0
          )
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No shard scrapes some targets.
          description: >-
            {{ $value }} targets of the agent {{ $labels.namespace }}/{{ $labels.agent }} belong to a shard that is down or disagrees with the others.
            Run `gleaner status -n {{ $labels.namespace }}`.

      - alert: GleanerLogsUnread
        expr: |
          group by (cluster, namespace, pod, scrape_job) (
            gleaner_logs_containers_tailed{job="gleaner-collector"} < gleaner_logs_containers_expected{job="gleaner-collector"}
            or gleaner_logs_unread_bytes{job="gleaner-collector"} > 1e6
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Log files are not read, or not fast enough, and rotation will take them.
          description: >-
            {{ $labels.namespace }}/{{ $labels.pod }} lacks a container's file, or is over 1 MB behind, for {{ $labels.scrape_job }}.
            Run `gleaner status -n {{ $labels.namespace }}`, and `gleaner explain` on that PodLogs.

      - alert: GleanerLogFilesLost
        expr: |
          sum by (cluster, namespace, pod, scrape_job) (increase(gleaner_logs_lost_files_total{job="gleaner-collector"}[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Log files were rotated away before they were read.
          description: >-
            {{ $labels.namespace }}/{{ $labels.pod }} has lost files of {{ $labels.scrape_job }}. If `gleaner status -n {{ $labels.namespace }}`
            shows no failing store, find the loudest pod with `gleaner top`, or have the kubelet keep more (docs/reference/log-files.md).

  - name: gleaner-operator
    rules:
      # An operator with -leader-elect=false has no such metric, and leads if it is up.
      - alert: GleanerNoLeader
        expr: |
          group by (cluster) (up{job=~"gleaner-(operator|collector)"})
          unless on (cluster) (
            up{job="gleaner-operator"} == 1
            unless on (cluster, instance) leader_election_master_status{job="gleaner-operator"} == 0
          )
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No Gleaner operator is at work.
          description: >-
            Collectors go on with their last plan, but no edit takes effect and remote clusters' tokens run out.
            Run `kubectl get pods -A -l app.kubernetes.io/name=gleaner-operator`, and read their logs.

      - alert: GleanerAgentNotReady
        expr: |
          max by (cluster, agent_namespace, agent) (gleaner_agent_ready{job="gleaner-operator"}) == 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: A GrafanaAgent is not ready.
          description: >-
            `gleaner status -n {{ $labels.agent_namespace }}` says what stops {{ $labels.agent }}. docs/troubleshooting.md lists the reasons.

      - alert: GleanerObjectsRejected
        expr: |
          max by (cluster, agent_namespace, agent) (gleaner_agent_rejected_objects{job="gleaner-operator"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Monitors or other objects are rejected, and collect nothing or run an older version.
          description: >-
            The agent {{ $labels.agent }} rejects {{ $value }} of its objects. `gleaner status -n {{ $labels.agent_namespace }}` names each, with the remedy.

      - alert: GleanerControllerFailing
        expr: |
          sum by (cluster, namespace, controller) (rate(controller_runtime_reconcile_errors_total{job="gleaner-operator"}[20m]))
            / sum by (cluster, namespace, controller) (rate(controller_runtime_reconcile_total{job="gleaner-operator"}[20m])) > 0.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Most of a controller's passes fail.
          description: >-
            `kubectl logs -n {{ $labels.namespace }} -l app.kubernetes.io/name=gleaner-operator` has the errors of the controller {{ $labels.controller }}.

      - alert: GleanerKubeletsUnlisted
        expr: |
          max by (cluster) (gleaner_kubelet_skipped_nodes{job="gleaner-operator"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Nodes are left out of the kubelet Service, and so are not scraped.
          description: >-
            {{ $value }} Nodes have no address of their own. Compare them in `kubectl get nodes -o wide`, and see docs/reference/kubelet.md.

      - alert: GleanerNodeLabelsStale
        expr: |
          max by (cluster, namespace) (increase(gleaner_node_labels_lookup_failures_total{job="gleaner-operator"}[20m])) > 0
          and time() - max by (cluster, namespace) (gleaner_node_labels_last_listing_timestamp_seconds{job="gleaner-operator"}) > 1800
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The cloud's instances cannot be listed, so Nodes keep their last labels.
          description: >-
            `kubectl logs -n {{ $labels.namespace }} -l app.kubernetes.io/name=gleaner-operator` has the cloud's answer.

  - name: gleaner-remote-clusters
    rules:
      - alert: GleanerRemoteServiceDown
        expr: |
          max by (cluster, remote_cluster, remote_service) (gleaner_remote_service_up{job="gleaner-operator"}) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A remote cluster's service cannot be reached through the gateway.
          description: >-
            {{ $labels.remote_service }} in {{ $labels.remote_cluster }} does not answer. `kubectl describe remoteclusters -A` names the link that fails.

      # A token with a short life is always near its end, but keeps changing.
      - alert: GleanerRemoteTokenExpiring
        expr: |
          min by (cluster, remote) (
            gleaner_gateway_token_expiry_timestamp_seconds{job="gleaner-gateway"} - time() < 1200
            and changes(gleaner_gateway_token_expiry_timestamp_seconds{job="gleaner-gateway"}[15m]) == 0
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The gateway's token for a remote cluster is not renewed.
          description: >-
            {{ $labels.remote }} is cut off once its token ends. `kubectl describe remoteclusters -A` says why, under Connected.
