#!/usr/bin/env bash
# Packs real exporters into dist/lab/exporters, under the image names that the catalogue gives them.
#
#   exporters.sh [NAME]   the one of that Integration name, or all that the tests run
#
# tools/exporters pins their versions, which must be the catalogue's. images.sh comes first.
set -euo pipefail
cd "$(dirname "$0")/../.."
programs=$PWD/.tools/exporters
mkdir -p "$programs" dist/lab/exporters

# As in their makers' images.
declare -A entrypoint_and_user=(
  [node_exporter]="/bin/node_exporter nobody"
  [process]="/bin/process-exporter root"
  [blackbox]="/bin/blackbox_exporter root"
  [redis]="/redis_exporter 59000:59000"
  [postgres]="/bin/postgres_exporter nobody"
  [mysql]="/bin/mysqld_exporter nobody"
  [memcached]="/bin/memcached_exporter nobody"
  [statsd]="/bin/statsd_exporter 65534"
  [apache_http]="/bin/apache_exporter root"
)

# build MODULE PROGRAM builds the module's tool of that name, and prints its version.
build() {
  CGO_ENABLED=0 go build -C "$1" -ldflags '-s -w' -o "$programs/" "$(grep -om1 "github.com/[^ ]*/$2$" "$1/go.mod")" &&
    go version -m "$programs/$2" | awk '$1 == "mod" {print $3}'
}

# provide PROGRAM puts it among the programs, and prints its version.
provide() {
  case $1 in
  apache_exporter)
    hack/tools.sh servers >&2 && ln -sf ../bin/apache_exporter "$programs/" &&
      "$programs/$1" --version 2>&1 | awk 'NR == 1 {print $3}'
    ;;
  process-exporter) build tools/exporters/process "$1" ;; # It needs older libraries than the others.
  *) build tools/exporters "$1" ;;
  esac
}

pack() {
  local name=$1 image=$2 tag=${2##*:} entrypoint user version
  read -r entrypoint user <<<"${entrypoint_and_user[$name]:?the catalogue says that tests run it, so add it here}"
  version=$(provide "${entrypoint##*/}")
  [[ ${version#v} == "${tag#v}" ]] || { echo "The catalogue has $image, but tests would run $version: make them agree." >&2; exit 1; }
  hack/lab/pack.sh "$image" "dist/lab/exporters/$name.tar" "$programs/${entrypoint##*/}" -entrypoint "$entrypoint" -user "$user"
}

catalogue=$(dist/lab/catalogue | grep "^${1:-[^ ]*} ")
while read -r -u 3 name image; do pack "$name" "$image"; done 3<<<"$catalogue"
