#!/usr/bin/env bash
# Puts the programs that tests and the demo need in .tools/bin. It installs nothing
# system-wide and starts no service. To change a version, edit it here.
#
#   hack/tools.sh lint      the linter and Helm
#   hack/tools.sh release   Helm
#   hack/tools.sh test      what the unit and controller tiers run
#   hack/tools.sh cluster   what the sealed cluster runs (Linux only)
#   hack/tools.sh servers   what the end-to-end tier's exporters watch (where there is apt)
#   hack/tools.sh browser   the Chromium that tests the web page (the machine's, or where there is apt)
set -euo pipefail

kubernetes=1.34.3 etcd=3.4.16 helm=4.2.0 golangci_lint=2.12.2 setup_envtest=0.25.3
apache_exporter=0.12.0 # As internal/exporter pins it.
# With apt, these five come at the distribution's version instead.
prometheus=3.5.0 containerd=1.7.28 runc=1.3.3 cni=1.8.0 alertmanager=0.28.1

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
bin=$tools/bin
os=$(go env GOHOSTOS) arch=$(go env GOHOSTARCH)
PATH=$PATH:/usr/sbin:/sbin

have() { command -v "$1" >/dev/null; }
have_conda() { [[ $os/$arch == linux/amd64 ]] && have micromamba; }
have_apt() { have apt-get && have dpkg; }

# link PROGRAM FOLDER finds the program below the folder.
link() {
  local path
  path=$(find "$2" -name "$1" -type f -perm -u+x ! -path "$2/etc/*" | sed -n 1p)
  [[ -n $path ]] || { echo "$2 holds no program named $1" >&2; exit 1; }
  ln -sf "$path" "$bin/$1"
}

# from_conda PROGRAM PACKAGE VERSION
from_conda() {
  local prefix=$tools/conda/$2
  [[ -x $prefix/bin/$1 ]] ||
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$2=$3"
  link "$1" "$prefix/bin"
}

# Package lists and downloads are our own, so this needs no root and no earlier `apt-get update`.
private_apt() {
  apt-get -qq -o Dir::State::Lists="$tools/apt/lists" -o Dir::Cache="$tools/apt" \
    -o Dir::Cache::Archives="$tools/apt/archives" -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" "$@"
}

update_lists() {
  mkdir -p "$tools"/apt/{lists,archives}/partial
  [[ -n ${apt_updated:-} ]] || private_apt update
  apt_updated=1
}

# unpack PACKAGE unpacks the package, and those it depends on that the machine lacks.
unpack() {
  local root=$tools/deb/$1 deb
  [[ ! -d $root ]] || return 0
  update_lists
  rm -f "$tools"/apt/archives/*.deb
  mkdir -p "$root.partial"
  private_apt install --download-only --reinstall --no-install-recommends "$1"
  for deb in "$tools"/apt/archives/*.deb; do dpkg -x "$deb" "$root.partial"; done
  mv "$root.partial" "$root"
}

# from_apt PROGRAM PACKAGE
from_apt() {
  unpack "$2"
  link "$1" "$tools/deb/$2"
}

# Debian's build reads its templates from a fixed folder in /usr/share. A copy reads them through
# a descriptor instead, whose name is just as long.
alertmanager_from_apt() {
  local root=$tools/deb/prometheus-alertmanager
  unpack prometheus-alertmanager
  LC_ALL=C sed 's,/usr/share\(/prometheus/alertmanager\),/dev/fd/9/\1,g' "$root/usr/bin/prometheus-alertmanager" >"$root/alertmanager"
  printf '#!/usr/bin/env bash\nexec %q "$@" 9<%q\n' "$root/alertmanager" "$root/usr/share" >"$bin/alertmanager"
  chmod +x "$root/alertmanager" "$bin/alertmanager"
}

# Its Go module has no release that the Go tool can fetch, and the version must be exact.
apache_exporter_from_apt() {
  local package=prometheus-apache-exporter
  unpack $package
  [[ $("$tools/deb/$package/usr/bin/$package" --version 2>&1) == *"version $apache_exporter "* ]] &&
    ln -sf "$tools/deb/$package/usr/bin/$package" "$bin/apache_exporter"
}

# servers leaves each in .tools/deb, for hack/lab/server.sh.
servers() {
  local package
  for package in redis-server memcached apache2-bin mariadb-server-core; do unpack $package; done
  [[ ! -e $tools/deb/postgresql ]] || return 0
  update_lists
  package=$(private_apt -qq --print-uris download postgresql | sed -n "s/.*' postgresql_\([0-9]*\).*/postgresql-\1/p")
  unpack "$package"
  ln -s "$package" "$tools/deb/postgresql"
}

libraries_in() { find "$1" -type d \( -path '*/lib/*-linux-gnu' -o -name pulseaudio \) | paste -sd:; }

# Debian's launcher has fixed paths, and a machine without a browser may have no fonts.
chromium_from_apt() {
  local root=$tools/deb/chromium
  unpack chromium
  printf '<fontconfig><dir>%s</dir><dir>/usr/share/fonts</dir><cachedir>%s</cachedir></fontconfig>\n' \
    "$root/usr/share/fonts" "$root/font-cache" >"$root/fonts.conf"
  printf '#!/usr/bin/env bash\nFONTCONFIG_FILE=%q LD_LIBRARY_PATH=%q exec %q "$@"\n' \
    "$root/fonts.conf" "$(libraries_in "$root")" "$root/usr/lib/chromium/chromium" >"$bin/chromium"
  chmod +x "$bin/chromium"
}

browser() {
  local program
  [[ ! -x $bin/chromium ]] || return 0
  rm -f "$bin/chromium" # It may be a link to a browser that is gone.
  for program in chromium google-chrome chromium-browser; do
    have $program || continue
    ln -s "$(command -v $program)" "$bin/chromium"
    return
  done
  # Ubuntu has it only as a snap.
  if have_apt && update_lists && private_apt --print-uris download chromium >/dev/null 2>&1; then
    echo "==> Fetching chromium into .tools/bin"
    chromium_from_apt
  fi
}

# from_system PROGRAM PACKAGE prefers the machine's own copy of a program that needs shared libraries.
from_system() {
  if have "$1"; then
    ln -sf "$(command -v "$1")" "$bin/$1"
  elif have_apt; then
    from_apt "$1" "$2"
    local path libraries
    path=$(readlink "$bin/$1")
    libraries=$(libraries_in "$tools/deb/$2")
    rm "$bin/$1"
    printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$libraries" "$path" >"$bin/$1"
    chmod +x "$bin/$1"
  else
    echo "The sealed cluster needs $1: install your distribution's $2 package." >&2
    exit 1
  fi
}

# from_release PROGRAM URL downloads the program, or a gzipped archive that holds it, from its makers.
from_release() {
  local folder=$tools/release/${2##*/}
  if [[ ! -d $folder ]]; then
    mkdir -p "$folder.partial"
    case $2 in
    *gz) curl --fail --location --progress-bar "$2" | tar -xz -C "$folder.partial" ;;
    *) curl --fail --location --progress-bar --output "$folder.partial/$1" "$2" && chmod +x "$folder.partial/$1" ;;
    esac || exit 1
    mv "$folder.partial" "$folder"
  fi
  link "$1" "$folder"
}

from_setup_envtest() {
  local assets
  assets=$(go run "sigs.k8s.io/controller-runtime/tools/setup-envtest@v$setup_envtest" \
    use "${kubernetes%.*}.x" --bin-dir "$tools/envtest" -p path)
  link "$1" "$assets"
}

# fetch PROGRAM [SOURCE]
fetch() {
  local source=release github=https://github.com
  case $1 in
  kube* | etcd | helm | golangci-lint) if have_conda; then source=conda; fi ;;
  *) if have_apt; then source=apt; fi ;;
  esac
  case $1:${2:-$source} in
  kubectl:conda) from_conda "$1" kubernetes-client $kubernetes ;;
  kube*:conda) from_conda "$1" kubernetes-server $kubernetes ;;
  etcd:conda) from_conda "$1" etcd $etcd ;;
  helm:conda) from_conda "$1" kubernetes-helm $helm ;;
  golangci-lint:conda) from_conda "$1" golangci-lint $golangci_lint ;;

  # Neither conda-forge nor Debian has it. tools/logpeers pins its version.
  victoria-logs:*) CGO_ENABLED=0 go build -C "$tools/../tools/logpeers" -ldflags '-s -w' -o "$bin/" github.com/VictoriaMetrics/VictoriaLogs/app/victoria-logs ;;
  ip:*) from_system ip iproute2 ;;
  nft:*) from_system nft nftables ;;
  openssl:*) from_system openssl openssl ;;
  prometheus:apt | runc:apt) from_apt "$1" "$1" ;;
  promtool:apt) from_apt "$1" prometheus ;;
  alertmanager:apt) alertmanager_from_apt ;;
  amtool:apt) from_apt "$1" prometheus-alertmanager ;;
  apache_exporter:apt) apache_exporter_from_apt || fetch "$1" release ;;
  containerd*:apt | ctr:apt) from_apt "$1" containerd ;;
  bridge:apt | host-local:apt | loopback:apt) from_apt "$1" containernetworking-plugins ;;

  kube-apiserver:* | etcd:*) from_setup_envtest "$1" ;;
  helm:*) GOBIN=$bin go install helm.sh/helm/v4/cmd/helm@v$helm ;;
  golangci-lint:*) GOBIN=$bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_lint ;;
  kube*) from_release "$1" "https://dl.k8s.io/release/v$kubernetes/bin/$os/$arch/$1" ;;
  prometheus:* | promtool:*) from_release "$1" "$github/prometheus/prometheus/releases/download/v$prometheus/prometheus-$prometheus.$os-$arch.tar.gz" ;;
  alertmanager:* | amtool:*) from_release "$1" "$github/prometheus/alertmanager/releases/download/v$alertmanager/alertmanager-$alertmanager.$os-$arch.tar.gz" ;;
  apache_exporter:*) from_release "$1" "$github/Lusitaniae/$1/releases/download/v$apache_exporter/$1-$apache_exporter.$os-$arch.tar.gz" ;;
  runc:*) from_release "$1" "$github/opencontainers/runc/releases/download/v$runc/runc.$arch" ;;
  containerd* | ctr:*) from_release "$1" "$github/containerd/containerd/releases/download/v$containerd/containerd-$containerd-linux-$arch.tar.gz" ;;
  bridge:* | host-local:* | loopback:*) from_release "$1" "$github/containernetworking/plugins/releases/download/v$cni/cni-plugins-linux-$arch-v$cni.tgz" ;;
  esac
}

need() {
  for program; do
    [[ ! -x $bin/$program ]] || continue
    echo "==> Fetching $program into .tools/bin"
    fetch "$program"
  done
}

versions="$kubernetes $etcd $helm $golangci_lint $setup_envtest $prometheus $containerd $runc $cni $alertmanager $apache_exporter $tools"
if [[ $(cat "$tools/versions" 2>/dev/null) != "$versions" ]]; then
  [[ ! -d $tools ]] || chmod -R u+w "$tools" # setup-envtest leaves read-only folders.
  rm -rf "$tools"
  mkdir -p "$bin"
  echo "$versions" >"$tools/versions"
fi

for group; do
  case $group in
  lint) need golangci-lint helm ;;
  release) need helm ;;
  test)
    need helm kubectl prometheus promtool alertmanager amtool victoria-logs
    [[ -z ${KUBEBUILDER_ASSETS:-} ]] || continue
    need kube-apiserver etcd
    [[ $os != linux ]] || need kube-controller-manager # Its makers build it for Linux only.
    ;;
  cluster)
    need etcd kube-apiserver kube-controller-manager kube-scheduler kubelet kube-proxy kubectl helm prometheus promtool alertmanager amtool \
      containerd containerd-shim-runc-v2 ctr runc bridge host-local loopback ip nft openssl victoria-logs
    ;;
  servers)
    need apache_exporter
    if have_apt; then servers; fi
    ;;
  browser) browser ;;
  *) echo "unknown group $group: use lint, release, test, cluster, servers or browser" >&2; exit 2 ;;
  esac
done
