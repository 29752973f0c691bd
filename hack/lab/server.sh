#!/usr/bin/env bash
# Inside a sealed cluster: runs a real server on the node's address, until killed.
#
#   PASSWORD=... server.sh redis|postgres|mysql|memcached|apache PORT
#
# The user is "gleaner", where there are users. `hack/tools.sh servers` fetches the programs.
set -euo pipefail
: "${GLEANER_LAB:?run this through cluster.sh run}"
# Namespaces of its own take the server's processes and data away with it.
[[ $$ == 1 ]] || exec unshare --mount --pid --mount-proc --fork --kill-child "$0" "$@"

address=10.200.0.1 port=${2:?name a server and a port} home=/run/server
packages=$(cd "$(dirname "$0")/../../.tools/deb" && pwd)
umask 022
mkdir -p $home
mount -t tmpfs tmpfs $home
cd $home

# use PACKAGE mounts it at ./root, where a server that is not root can read it.
use() {
  mkdir root
  mount --bind "$packages/$1" root
  LD_LIBRARY_PATH=$(find $home/root -type d -path '*/lib/*-linux-gnu' | paste -sd:)
  export LD_LIBRARY_PATH
}

as_nobody() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }

case $1 in
redis)
  use redis-server
  root/usr/bin/redis-server - <<<"bind $address
port $port
requirepass '$PASSWORD'
save ''"
  ;;
postgres)
  use postgresql
  programs=$(echo $home/root/usr/lib/postgresql/*/bin)
  echo "$PASSWORD" >password
  as_nobody "$programs/initdb" --pgdata data --username gleaner --pwfile password --auth scram-sha-256 --no-locale --no-sync
  echo "host all gleaner all scram-sha-256" >data/pg_hba.conf
  as_nobody "$programs/postgres" -D data -h $address -p "$port" -k $home -c shared_buffers=8MB
  ;;
mysql)
  use mariadb-server-core
  mkdir data
  server=(root/usr/sbin/mariadbd --no-defaults --user=root --basedir="$home/root/usr" --datadir="$home/data"
    --innodb-buffer-pool-size=16M --innodb-log-file-size=4M --innodb-use-native-aio=0)
  # mariadb-install-db would also load the help pages and the sys schema, which takes far longer.
  { printf "CREATE DATABASE mysql;\nUSE mysql;\n" && cat root/usr/share/*/*_{system,performance}_tables.sql; } | "${server[@]}" --bootstrap
  echo "GRANT PROCESS, REPLICATION CLIENT, SLAVE MONITOR, SELECT ON *.* TO gleaner IDENTIFIED BY '$PASSWORD';" >user.sql
  "${server[@]}" --bind-address=$address --port="$port" --socket=$home/socket --skip-name-resolve --init-file=$home/user.sql
  ;;
memcached)
  use memcached
  as_nobody root/usr/bin/memcached --listen $address --port "$port" --threads 1 --memory-limit 32
  ;;
apache)
  use apache2-bin
  echo "gleaner:$(openssl passwd -apr1 -stdin <<<"$PASSWORD")" >users
  for module in mpm_event status auth_basic authn_core authn_file authz_core authz_user; do
    echo "LoadModule ${module}_module root/usr/lib/apache2/modules/mod_$module.so"
  done >apache.conf
  cat >>apache.conf <<CONF
ServerName node-0
Listen $address:$port
User #65534
Group #65534
StartServers 1
PidFile pid
ErrorLog "|/bin/cat"
DefaultRuntimeDir $home
<Location /server-status>
  SetHandler server-status
  AuthType Basic
  AuthName status
  AuthUserFile users
  Require valid-user
</Location>
CONF
  root/usr/sbin/apache2 -d $home -f apache.conf -D FOREGROUND
  ;;
*) sed -n '2,6s/^# \{0,1\}//p' "$0" >&2; exit 2 ;;
esac
