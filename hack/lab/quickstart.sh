#!/usr/bin/env bash
# Inside a sealed cluster: loads the images, installs the chart and applies the quick start.
# Arguments go to Helm.
set -euo pipefail
cd "$(dirname "$0")/../.."
: "${GLEANER_LAB:?run this through cluster.sh run}"
trap 'kubectl get pods --all-namespaces; kubectl get grafanaagents,integrations --all-namespaces --output wide' ERR

echo "==> Loading images"
for archive in dist/gleaner.tar dist/sample-app.tar dist/lab/{store,log-store,lines,exporters/node_exporter}.tar; do
  ctr --namespace k8s.io images import "$archive" >/dev/null
done

echo "==> Installing the chart"
kubectl apply --server-side --filename deploy/crds/prometheus >/dev/null
kubectl create namespace gleaner >/dev/null
kubectl label namespace gleaner pod-security.kubernetes.io/enforce=restricted >/dev/null
helm install gleaner deploy/chart --namespace gleaner --set kubeletService.enabled=true,metricsTraits.enabled=true --hide-notes "$@"
kubectl --namespace gleaner rollout status deployment/gleaner-operator --timeout 3m

echo "==> Applying examples/quickstart"
kubectl apply --filename examples/quickstart
kubectl --namespace monitoring rollout status deployment/store --timeout 3m
kubectl --namespace monitoring wait --for condition=Ready grafanaagent/main --timeout 3m
kubectl --namespace logging rollout status deployment/log-store --timeout 3m
kubectl --namespace logging wait --for condition=Ready grafanaagent/node --timeout 3m
kubectl --namespace exporters wait --for condition=Ready integration/node-exporter --timeout 3m
