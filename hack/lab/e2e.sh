#!/usr/bin/env bash
# Runs test/e2e in a fresh sealed cluster that has the quick start. Arguments go to the test binary.
set -euo pipefail
cd "$(dirname "$0")/../.."

hack/lab/exporters.sh
go test -c -tags e2e -o dist/lab/e2e.test ./test/e2e
trap 'hack/lab/cluster.sh down e2e' EXIT
echo "==> Starting a sealed one-node cluster; logs go to .lab/e2e/log"
hack/lab/cluster.sh up e2e
# Any UID must do, as on OpenShift. A test searches the fullest log for credentials.
hack/lab/cluster.sh run e2e hack/lab/quickstart.sh --set podSecurityContext.runAsUser=1000680000 --set log.level=debug \
  --set remoteClusters.enabled=true --set remoteClusters.interval=2s,remoteClusters.timeout=5s,remoteClusters.cleanupTimeout=20s
hack/lab/cluster.sh run e2e dist/lab/e2e.test -test.timeout 20m -test.parallel 8 "$@"
