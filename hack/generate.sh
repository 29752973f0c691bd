#!/usr/bin/env bash
# Writes the deep-copy code, the CRDs and the API reference from the Go types.
set -euo pipefail
cd "$(dirname "$0")/.."
controller_gen() { go tool -modfile=tools/go.mod controller-gen "$@"; }

rm -rf deploy/crds
# Short descriptions keep each CRD within the 256 KiB that a client-side `kubectl apply` can record.
controller_gen object crd:maxDescLen=100,generateEmbeddedObjectMeta=true paths=./api/... output:crd:dir=deploy/crds
# A pod may set one variable twice, and so could a GrafanaAgent. Kubernetes's markers would forbid it.
perl -0pi -e 's/ {22}x-kubernetes-list-map-keys:\n {22}- name\n {22}x-kubernetes-list-type: map\n(?= {20}envFrom:)//g' \
  deploy/crds/*_grafanaagents.yaml

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
controller_gen crd:maxDescLen=0 output:crd:dir="$scratch" \
  paths=github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/{v1,v1alpha1}
mkdir deploy/crds/prometheus
cp "$scratch"/*_{servicemonitors,podmonitors,probes,scrapeconfigs}.yaml deploy/crds/prometheus

mkdir -p docs/reference
go tool -modfile=tools/go.mod crd-ref-docs --source-path=api --config=hack/reference/api.yaml --max-depth=20 --log-level=warn \
  --renderer=markdown --templates-dir=hack/reference/templates --output-path=docs/reference/api.md
