#!/usr/bin/env bash
# Builds what the quick start needs and the sealed cluster cannot pull, into dist/lab.
set -euo pipefail
cd "$(dirname "$0")/../.."

go build -ldflags '-s -w' -o dist/lab/ ./hack/image ./hack/lab/...
hack/lab/pack.sh localhost/pause:lab dist/lab/pause.tar dist/lab/pause
hack/lab/pack.sh localhost/lines:lab dist/lab/lines.tar dist/lab/lines

# These get the names that the quick start asks for, so that the example is applied as it stands.
image_in() { sed -n 's/^ *image: //p' "examples/quickstart/$1"; }
hack/lab/pack.sh "$(image_in 1-store.yaml)" dist/lab/store.tar .tools/bin/prometheus
hack/lab/pack.sh "$(image_in 6-log-store.yaml)" dist/lab/log-store.tar .tools/bin/victoria-logs
hack/lab/exporters.sh node_exporter
