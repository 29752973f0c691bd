#!/usr/bin/env bash
# Runs TestSoak in a fresh sealed cluster, on programs built with the race detector. `make lab` comes first.
#
#   soak.sh DURATION
set -euo pipefail
cd "$(dirname "$0")/../.."
duration=${1:?give a duration, such as 20m}

echo "==> Building the programs with the race detector"
CGO_ENABLED=1 go build -race -ldflags '-s -w' -o dist/race/ ./cmd/...
hack/lab/pack.sh localhost/gleaner:race dist/lab/race.tar dist/race/gleaner-operator dist/race/gleaner-{metrics,logs,gateway}
go test -c -tags e2e,soak -o dist/lab/soak.test ./test/e2e

echo "==> Starting a sealed one-node cluster; logs go to .lab/soak/log"
trap 'hack/lab/cluster.sh down soak' EXIT
hack/lab/cluster.sh up soak
hack/lab/cluster.sh run soak ctr --namespace k8s.io images import dist/lab/race.tar >/dev/null
hack/lab/cluster.sh run soak hack/lab/quickstart.sh --set image.tag=race,remoteClusters.enabled=true,remoteClusters.interval=5s
hack/lab/cluster.sh run soak dist/lab/soak.test -test.run '^TestSoak$' -test.timeout 0 -test.v -soak.duration "$duration"
