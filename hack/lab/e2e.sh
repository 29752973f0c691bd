#!/usr/bin/env bash
# Runs test/e2e in fresh sealed clusters that have the quick start.
# With no arguments, the TestAlone* tests run one by one in a second cluster, beside the others. The longest
# of them follows the others in the first, so that both end at about the same time.
# Arguments go to the test binary, in one cluster.
set -euo pipefail
cd "$(dirname "$0")/../.."

# start NAME
start() {
  local name=$1
  echo "==> Starting a sealed one-node cluster; logs go to .lab/$name/log"
  hack/lab/cluster.sh up "$name"
  # Any UID must do, as on OpenShift. A test searches the fullest log for credentials.
  hack/lab/cluster.sh run "$name" hack/lab/quickstart.sh --set podSecurityContext.runAsUser=1000680000 --set log.level=debug \
    --set remoteClusters.enabled=true --set remoteClusters.interval=2s,remoteClusters.timeout=5s,remoteClusters.cleanupTimeout=20s
}

# tests NAME FLAG...
tests() { hack/lab/cluster.sh run "$1" dist/lab/e2e.test -test.timeout 20m -test.parallel 8 -test.v "${@:2}"; }

hack/lab/exporters.sh
go test -c -tags e2e -o dist/lab/e2e.test ./test/e2e
trap 'hack/lab/cluster.sh down e2e; hack/lab/cluster.sh down e2e-alone' EXIT
if (($# > 0)); then
  start e2e
  tests e2e "$@"
  exit
fi

longest='^TestAloneUpgrade'
{
  start e2e-alone
  tests e2e-alone -test.run '^TestAlone' -test.skip "$longest"
} >dist/lab/alone.log 2>&1 &
alone=$!
{
  start e2e
  tests e2e -test.skip '^TestAlone'
  tests e2e -test.run "$longest"
} &
status=0
wait $! || status=$?
wait $alone || status=$?
cat dist/lab/alone.log
exit $status
