#!/usr/bin/env bash
# Fails if hack/generate.sh would change anything. It works on a copy, so the tree stays as it is.
set -euo pipefail
cd "$(dirname "$0")/.."

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R go.mod go.sum api deploy hack tools "$copy"
# Starting without the outputs also finds those that nothing generates any more.
find "$copy/api" -name 'zz_generated*.go' -delete
find "$copy/deploy/crds" -name '*.yaml' -delete
(cd "$copy" && hack/generate.sh)

if ! diff -ru api "$copy/api" || ! diff -ru deploy/crds "$copy/deploy/crds" || ! diff -u {.,"$copy"}/docs/reference/api.md; then
  echo "Generated files are out of date: run make generate." >&2
  exit 1
fi
