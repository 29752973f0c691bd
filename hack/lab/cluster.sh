#!/usr/bin/env bash
# A real one-node Kubernetes cluster, sealed in its own network, mount, PID and cgroup
# namespaces: nothing inside has a route out, and the host's files and sysctls stay as they are.
#
#   cluster.sh check                 say why no cluster can run here, if so
#   cluster.sh up NAME               start afresh, with state and logs in .lab/NAME
#   cluster.sh run NAME COMMAND...   run a command inside, with kubectl and helm set up
#   cluster.sh down NAME             stop, and keep only the logs
#
# Clusters of different names run side by side. `make lab` prepares what they need.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd -P)
root=${here%/hack/lab}
export PATH=$root/.tools/bin:$PATH:/usr/sbin:/sbin

fail() { echo "$*" >&2; exit 1; }
usage() { sed -n '2,10s/^# \{0,1\}//p' "$0" >&2; exit 2; }

check() {
  [[ $(uname -s) == Linux ]] || fail "The sealed cluster needs Linux, and this is $(uname -s)."
  [[ $EUID == 0 ]] || fail "The sealed cluster needs root. Put this before the command: sudo env \"PATH=\$PATH\""
  unshare --net --mount --cgroup --pid --fork true ||
    fail "The sealed cluster needs to create namespaces with util-linux's unshare, which failed here."
}

# init_pid prints the cluster's first process. The recorded number alone could be another's after a reboot.
init_pid() {
  local pid
  pid=$(cat "$dir/pid" 2>/dev/null) && grep -qsxzF "$dir" "/proc/$pid/cmdline" && echo "$pid"
}

up() {
  check
  down
  rm -rf "$dir"
  mkdir -p "$dir"/{log,var-lib}
  chmod 700 "$dir"
  env -i PATH="$PATH" HOME="$dir" KUBECONFIG="$dir/kubeconfig" \
    setsid unshare --net --mount --uts --ipc --pid --fork --kill-child "$here/init.sh" "$dir" \
    </dev/null >"$dir/log/init.log" 2>&1 &
  until [[ -e $dir/ready ]]; do
    if ! kill -0 $! 2>/dev/null; then
      tail "$dir/log/init.log" >&2
      down
      fail "The cluster did not start. Its logs are in $dir/log."
    fi
    sleep 0.2
  done
}

run() {
  local pid
  pid=$(init_pid) || fail "The cluster $name is not running."
  exec env -u HTTP_PROXY -u HTTPS_PROXY -u ALL_PROXY -u http_proxy -u https_proxy -u all_proxy \
    KUBECONFIG="$dir/kubeconfig" KUBECACHEDIR="$dir/.kube/cache" GLEANER_LAB="$dir" \
    nsenter --target "$pid" --net --mount --uts --ipc --pid -- env --chdir="$PWD" "$@"
}

down() {
  local pid cgroup
  [[ -d $dir ]] || return 0
  [[ $EUID == 0 ]] || check
  if pid=$(init_pid); then
    kill -KILL "$pid" # The kernel then ends every process in its PID namespace.
    for _ in $(seq 300); do [[ -e /proc/$pid ]] && sleep 0.1 || break; done
  fi
  [[ -e $dir/cgroups ]] || return 0
  while read -r cgroup; do
    [[ ! -d $cgroup ]] || find "$cgroup" -depth -type d -exec rmdir {} + || true
  done <"$dir/cgroups"
  find "$dir" -mindepth 1 -maxdepth 1 ! -name log -exec rm -rf --one-file-system {} +
}

verb=${1:-} name=${2:-}
dir=$root/.lab/$name
case $verb in
check) check ;;
up | run | down)
  [[ $name =~ ^[a-z0-9-]+$ ]] || usage
  "$verb" "${@:3}"
  ;;
*) usage ;;
esac
