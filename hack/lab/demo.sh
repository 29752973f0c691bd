#!/usr/bin/env bash
# Runs the quick start in a sealed cluster, shows what reached the stores, and offers the web page.
# DEMO_PORT is the page's port on the host's loopback; by default a free one.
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

gleaner=dist/$(go env GOHOSTARCH)/gleaner

# Exit code 1 means that it found something wrong, as it should here.
show_gleaner() {
  printf '\n$ gleaner %s\n' "$*"
  inside "$gleaner" "$@" || (($? == 1))
}

# await WHAT COMMAND... gives up after three minutes.
await() {
  local deadline=$((SECONDS + 180))
  until "${@:2}"; do
    ((SECONDS < deadline)) || { echo "Timed out waiting for $1." >&2; return 1; }
    sleep 0.5
  done
}

explains_the_port() {
  [[ $(inside "$gleaner" explain --namespace sample servicemonitor/wrong-port --output json || true) =~ \"step\":\ \"port\",[[:space:]]*\"state\":\ \"broken\" ]]
}

# The page runs inside, and so ends with the cluster. Only its listening socket is the host's.
# Neither process keeps our output open, so a pipe or a script that runs the demo ends with it.
offer_page() {
  local printed=.lab/demo/ui-address log=.lab/demo/log/ui.log address
  setsid --fork hack/lab/cluster.sh run demo "$gleaner" ui --port 8747 </dev/null >$printed 2>$log
  await "gleaner ui" test -s $printed
  address=$(setsid --wait dist/lab/relay listen "${DEMO_PORT:-0}" hack/lab/cluster.sh run demo dist/lab/relay pass 127.0.0.1:8747 </dev/null 2>>$log) ||
    { tail -1 $log >&2; return 1; }
  page=$(sed "s/127.0.0.1:8747/$address/" $printed)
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

printf '\n==> Adding three monitors that are wrong on purpose: hack/lab/mistakes.yaml\n'
inside kubectl apply --filename hack/lab/mistakes.yaml >/dev/null
await "the collector to run them" explains_the_port
show_gleaner status --all-namespaces
show_gleaner explain --namespace sample servicemonitor/wrong-port
offer_page

cat <<TEXT

The cluster keeps running. It has no route out, so commands run inside it, as root:

  hack/lab/cluster.sh run demo kubectl get grafanaagents,integrations,pods --all-namespaces
  hack/lab/cluster.sh run demo $gleaner explain --namespace sample podmonitor/missing-secret
  hack/lab/cluster.sh run demo dist/lab/query http://$store:9090 'count by (job) (up)'
  hack/lab/cluster.sh run demo dist/lab/logquery http://$log_store:9428 'Warning | limit 10'
  hack/lab/cluster.sh run demo bash      # a shell where kubectl and helm point at it

make demo-stop ends it. Until then, open its web page in a browser on this machine:

  $page
TEXT
