#!/usr/bin/env bash
# Builds what the sealed cluster cannot pull, into dist/lab.
set -euo pipefail
cd "$(dirname "$0")/../.."

go build -ldflags '-s -w' -o dist/lab/ ./hack/lab/...
go run ./hack/image -tag localhost/pause:lab -output dist/lab/pause.tar -entrypoint pause dist/lab/pause
go run ./hack/image -tag localhost/lines:lab -output dist/lab/lines.tar -entrypoint lines dist/lab/lines

# The stores are this machine's programs, under the names that the quick start asks for,
# so that the example is applied as it stands.
tag=$(sed -n 's/^ *image: //p' examples/quickstart/1-store.yaml)
mapfile -t libraries < <(ldd .tools/bin/prometheus 2>/dev/null | grep -o '[[:space:]]/[^ ]*' | sed 's/^./-library=/')
go run ./hack/image -tag "$tag" -output dist/lab/store.tar -entrypoint prometheus "${libraries[@]}" .tools/bin/prometheus
tag=$(sed -n 's/^ *image: //p' examples/quickstart/6-log-store.yaml)
go run ./hack/image -tag "$tag" -output dist/lab/log-store.tar -entrypoint victoria-logs .tools/bin/victoria-logs
