#!/usr/bin/env bash
# Runs the quick start in a sealed cluster, and shows what reached the stores.
set -euo pipefail
cd "$(dirname "$0")/../.."
inside() { hack/lab/cluster.sh run demo "$@"; }

show() {
  printf '\n%s\n  %s\n' "$1" "$2"
  inside dist/lab/query "http://$store:9090" "$2"
}

show_lines() {
  printf '\n%s\n  %s\n' "$1" "$2"
  inside dist/lab/logquery "http://$log_store:9428" "$2"
}

echo "==> Starting a sealed one-node cluster"
hack/lab/cluster.sh up demo
trap 'echo "The demo failed. Its logs are in .lab/demo/log, and make demo-stop ends its cluster." >&2' ERR
set -E
inside hack/lab/quickstart.sh

echo "==> Waiting for samples from after the pods have started"
store=$(inside kubectl --namespace monitoring get service store --output 'jsonpath={.spec.clusterIP}')
inside dist/lab/query "http://$store:9090" \
  'count(count_over_time(container_memory_working_set_bytes{container!=""}[5m]) >= 2) >= 4' >/dev/null
show "The sample application: requests served" 'sum by (job, pod) (sample_requests_total{job="sample-app"})'
inside kubectl --namespace sample wait --for condition=Ready metricstrait/greeter --timeout 3m >/dev/null
show "An application with only a MetricsTrait" 'sum by (job, pod, service) (sample_requests_total{job="greeter"})'
inside kubectl --namespace sample get metricstraits | sed 's/^/  /'
show "The kubelet: pods running" 'sum by (job, node) (kubelet_running_pods)'
show "cAdvisor: memory in use, in MiB" \
  'sort_desc(round(sum by (namespace, pod) (container_memory_working_set_bytes{container!=""}) / 2^20))'
show "The node_exporter Integration: load, and memory available" '{__name__=~"node_load1|node_memory_MemAvailable_bytes"}'
show "Every target: 1 means that the last scrape worked" 'sum by (cluster, job, instance, metrics_path) (up)'

log_store=$(inside kubectl --namespace logging get service log-store --output 'jsonpath={.spec.clusterIP}')
show_lines "The sample application: its first lines, with the level that its pipeline found" \
  '{job="sample/sample-app"} | sort by (_time) limit 3'
show_lines "Kubernetes Events in its namespace" \
  '{job="integrations/kubernetes/eventhandler", namespace="sample"} | sort by (_time) limit 5'

cat <<TEXT

The cluster keeps running. It has no route out, so commands run inside it, as root:

  hack/lab/cluster.sh run demo kubectl get grafanaagents,integrations,pods --all-namespaces
  hack/lab/cluster.sh run demo dist/lab/query http://$store:9090 'count by (job) (up)'
  hack/lab/cluster.sh run demo dist/lab/logquery http://$log_store:9428 'Warning | limit 10'
  hack/lab/cluster.sh run demo bash      # a shell where kubectl and helm point at it

Stop it with:

  make demo-stop
TEXT
