store_container_labels: false
allowlisted_container_labels: [app, team]
env_metadata_allowlist: [APP_]
raw_cgroup_prefix_allowlist: [/system.slice]
perf_events_config: /perf.json
resctrl_interval: 2000000000
disabled_metrics: [disk, percpu]
enabled_metrics: [cpu, memory]
storage_duration: 1m
containerd: /run/k3s/containerd/containerd.sock
containerd_namespace: moby
docker: tcp://docker.example:2376
docker_tls: true
docker_tls_cert: /tls/tls.crt
docker_tls_key: /tls/tls.key
docker_tls_ca: /tls/ca.crt
docker_only: true
disable_root_cgroup_stats: true
