#!/usr/bin/env bash
# The first process inside the sealed cluster's namespaces. cluster.sh starts it.
set -euo pipefail
[[ $$ == 1 && $HOME == "${1:-}" ]] || { echo "This would change the host's mounts and network: use cluster.sh." >&2; exit 2; }
dir=$1 root=${0%/hack/lab/init.sh}
node_ip=10.200.0.1 pod_range=10.201.0.0/16

start() { "$@" >"$dir/log/${1##*/}.log" 2>&1 & }

await() {
  local deadline=$((SECONDS + 180))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "timed out: $*" >&2; return 1; }
    sleep 0.5
  done
}

seal_network() {
  echo node-0 >/proc/sys/kernel/hostname
  ip link set lo up
  # Each pod's link would get an IPv6 address, and Chromium drops its requests whenever an address comes or goes.
  [[ ! -d /proc/sys/net/ipv6 ]] || echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
  ip link add host0 type bridge
  ip addr add $node_ip/24 dev host0
  ip link set host0 up
  ip route add default dev host0 # Kubernetes wants a default route; this one ends at a bridge with no ports.
}

seal_files() {
  local outer_pid pair file
  read -r outer_pid _ </proc/self/stat # /proc is still the host's.
  echo "$outer_pid" >"$dir/pid"
  mount -t proc proc /proc
  mount --make-rshared /
  # Sockets live under these, so their paths stay short wherever the repository is.
  mount -t tmpfs tmpfs /run
  mount --bind "$dir/var-lib" /var/lib
  mount --bind "$dir/log" /var/log
  # The kubelet sets these machine-wide sysctls unless they already read as it wants.
  for pair in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    file=/run/sysctl-${pair//\//-}
    echo "${pair#*=}" >"$file"
    mount --bind "$file" "/proc/sys/${pair%=*}"
  done
}

cgroup_v2() { [[ $(stat -fc %T /sys/fs/cgroup) == cgroup2fs ]]; }
hand_down_controllers() { sed 's/[a-z_]\+/+&/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control; }

# join_cgroups moves into a cgroup of this cluster's own in each hierarchy, so that no two kubelets share one.
join_cgroups() {
  local leaf controllers path cgroup file
  leaf=gleaner-lab-$(cksum <<<"$dir" | cut -d' ' -f1)
  if cgroup_v2; then
    hand_down_controllers
    echo "/sys/fs/cgroup/$leaf"
  else
    while IFS=: read -r _ controllers path; do
      [[ -z $controllers ]] || echo "/sys/fs/cgroup/${controllers#name=}${path%/}/$leaf"
    done </proc/self/cgroup
  fi >"$dir/cgroups"
  while read -r cgroup; do
    mkdir -p "$cgroup"
    for file in cpuset.cpus cpuset.mems; do # Under v1, a new cpuset admits nobody until these are set.
      cgroup_v2 || [[ ! -e $cgroup/$file ]] || cat "$cgroup/../$file" >"$cgroup/$file"
    done
    echo 0 >"$cgroup/cgroup.procs"
  done <"$dir/cgroups"
}

enter_init_cgroup() {
  mkdir "$1/init"
  echo 0 >"$1/init/cgroup.procs"
}

# Inside a cgroup namespace a fresh mount shows only our own subtree, so pods stay below it.
seal_cgroups() {
  local controllers
  if cgroup_v2; then
    umount -R /sys/fs/cgroup
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    # Only a cgroup with no processes of its own may hand controllers down to pods.
    enter_init_cgroup /sys/fs/cgroup
    hand_down_controllers
    return
  fi
  umount -R /sys/fs/cgroup
  mount -t tmpfs tmpfs /sys/fs/cgroup
  for controllers in $(cut -d: -f2 /proc/self/cgroup); do
    mkdir "/sys/fs/cgroup/${controllers#name=}"
    mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "/sys/fs/cgroup/${controllers#name=}"
    # Left at the root, each thread of the control plane would weigh half as much as all pods together.
    [[ ,$controllers, != *,cpu,* ]] || enter_init_cgroup "/sys/fs/cgroup/$controllers"
  done
}

control_plane() {
  local token
  openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=sealed -keyout "$dir/tls.key" -out "$dir/tls.crt" \
    -addext "subjectAltName=IP:127.0.0.1,IP:$node_ip,IP:10.96.0.1,DNS:kubernetes.default.svc" 2>/dev/null
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >"$dir/tokens.csv"
  kubectl config set-cluster sealed --server https://$node_ip:6443 --certificate-authority "$dir/tls.crt" --embed-certs
  kubectl config set-credentials admin --token "$token"
  kubectl config set-context sealed --cluster sealed --user admin
  kubectl config use-context sealed

  cat >"$dir/audit.yaml" <<YAML
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: Metadata, userGroups: ["system:serviceaccounts"], verbs: [create, update, patch, delete, deletecollection]}
YAML

  start etcd --data-dir "$dir/etcd"
  # The extra admission plugin is on in OpenShift, and asks more of whoever sets owner references.
  start kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address $node_ip \
    --service-cluster-ip-range 10.96.0.0/16 --authorization-mode RBAC --token-auth-file "$dir/tokens.csv" \
    --enable-admission-plugins OwnerReferencesPermissionEnforcement --allow-privileged \
    --audit-policy-file "$dir/audit.yaml" --audit-log-path "$dir/log/audit.log" \
    --tls-cert-file "$dir/tls.crt" --tls-private-key-file "$dir/tls.key" \
    --kubelet-client-certificate "$dir/tls.crt" --kubelet-client-key "$dir/tls.key" \
    --kubelet-preferred-address-types InternalIP --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$dir/tls.key" --service-account-signing-key-file "$dir/tls.key"
  await kubectl get --raw /readyz
  start kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 \
    --service-account-private-key-file "$dir/tls.key" --root-ca-file "$dir/tls.crt" --flex-volume-plugin-dir "$dir/flex"
  start kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
  start "$root/dist/lab/dns" -listen $node_ip:53
}

container_runtime() {
  mkdir "$dir/cni"
  cat >"$dir/cni/10-pods.conflist" <<JSON
{"cniVersion":"0.4.0","name":"pods","plugins":[{"type":"bridge","bridge":"pods0","isGateway":true,"hairpinMode":true,
 "ipam":{"type":"host-local","subnet":"$pod_range","routes":[{"dst":"0.0.0.0/0"}]}}]}
JSON
  cat >"$dir/containerd.toml" <<TOML
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:lab"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
cni = { bin_dir = "$root/.tools/bin", conf_dir = "$dir/cni" }
TOML
  start containerd --config "$dir/containerd.toml"
  await ctr version
  ctr --namespace k8s.io images import "$root/dist/lab/pause.tar"
}

node() {
  local oom_score
  oom_score=$(cat /proc/self/oom_score_adj)
  mkdir -p "$dir/static"
  cat >"$dir/kubelet.yaml" <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
failSwapOn: false
failCgroupV1: false
oomScoreAdj: $oom_score
resolvConf: ""
clusterDomain: cluster.local
clusterDNS: [$node_ip]
volumePluginDir: $dir/flex
staticPodPath: $dir/static
# Small, so that a test sees rotations within seconds.
containerLogMaxSize: 1Mi
containerLogMaxFiles: 10
containerLogMonitorInterval: 3s
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: "0%", imagefs.available: "0%"}
authentication: {x509: {clientCAFile: $dir/tls.crt}}
YAML
  kubectl create clusterrolebinding apiserver-to-kubelet --clusterrole system:kubelet-api-admin --user sealed
  start kubelet --config "$dir/kubelet.yaml" --kubeconfig "$KUBECONFIG" --node-ip $node_ip
  # Masquerading everything lets pods reach each other's Services on hosts without br_netfilter.
  start kube-proxy --kubeconfig "$KUBECONFIG" --proxy-mode nftables --cluster-cidr $pod_range --masquerade-all \
    --conntrack-max-per-core 0 --oom-score-adj "$oom_score"
  await kubectl wait --for condition=Ready node/node-0 --timeout 10s
}

if [[ ! -e $dir/cgroups ]]; then
  seal_network
  seal_files
  join_cgroups
  exec unshare --cgroup "$0" "$dir" # A cgroup namespace is rooted where its maker stands.
fi
seal_cgroups
control_plane
container_runtime
node
await kubectl get serviceaccount default
touch "$dir/ready"
wait
