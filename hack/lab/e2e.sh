#!/usr/bin/env bash
# Runs test/e2e in fresh sealed clusters that have the quick start.
# With no arguments, the TestAlone* tests run one by one in a second cluster, beside the others.
# Arguments go to the test binary, in one cluster.
set -euo pipefail
cd "$(dirname "$0")/../.."

# lane runs the tests that its arguments pick, in a cluster of the given name.
lane() {
  local name=$1
  shift
  echo "==> Starting a sealed one-node cluster; logs go to .lab/$name/log"
  hack/lab/cluster.sh up "$name"
  # Any UID must do, as on OpenShift. A test searches the fullest log for credentials.
  hack/lab/cluster.sh run "$name" hack/lab/quickstart.sh --set podSecurityContext.runAsUser=1000680000 --set log.level=debug \
    --set remoteClusters.enabled=true --set remoteClusters.interval=2s,remoteClusters.timeout=5s,remoteClusters.cleanupTimeout=20s
  hack/lab/cluster.sh run "$name" dist/lab/e2e.test -test.timeout 20m -test.parallel 8 -test.v "$@"
  hack/lab/cluster.sh down "$name"
}

hack/lab/exporters.sh
go test -c -tags e2e -o dist/lab/e2e.test ./test/e2e
trap 'hack/lab/cluster.sh down e2e; hack/lab/cluster.sh down e2e-alone' EXIT
if (($# > 0)); then
  lane e2e "$@"
  exit
fi

lane e2e-alone -test.run '^TestAlone' >dist/lab/alone.log 2>&1 &
alone=$!
lane e2e -test.skip '^TestAlone' &
status=0
wait $! || status=$?
wait $alone || status=$?
cat dist/lab/alone.log
exit $status
