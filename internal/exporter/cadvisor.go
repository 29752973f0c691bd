package exporter

import (
	"fmt"
	"strconv"
	"time"
)

var _ = register(Entry{
	Name: "cadvisor", Job: "cadvisor", State: Untested, Instance: agentInstance, goFlags: true,
	Image: Image{"ghcr.io/google/cadvisor", "0.60.5"},
	Docs: "It runs as root in a privileged container, with the node's `/` at `/rootfs`, and its `/sys` and `/run/containerd`. " +
		"Mount another runtime's socket with `volumes`. Every kubelet serves much the same series at `/metrics/cadvisor`, with no such pod.",
	defaults: func() config {
		return &cadvisorConfig{StoreLabels: true, StorageDuration: duration(2 * time.Minute), ContainerdNamespace: "k8s.io"}
	},
})

type cadvisorConfig struct {
	StoreLabels         bool     `json:"store_container_labels" flag:"store_container_labels"`
	Labels              []string `json:"allowlisted_container_labels" flag:"whitelisted_container_labels,comma"`
	Variables           []string `json:"env_metadata_allowlist" flag:"env_metadata_whitelist,comma"`
	Cgroups             []string `json:"raw_cgroup_prefix_allowlist" flag:"raw_cgroup_prefix_whitelist,comma"`
	PerfEvents          file     `json:"perf_events_config" flag:"perf_events_config"`
	ResctrlNanoseconds  int64    `json:"resctrl_interval"`
	Disabled            []string `json:"disabled_metrics" flag:"disable_metrics,comma"`
	Enabled             []string `json:"enabled_metrics" flag:"enable_metrics,comma"`
	StorageDuration     duration `json:"storage_duration" flag:"storage_duration"`
	Containerd          file     `json:"containerd" flag:"containerd"`
	ContainerdNamespace string   `json:"containerd_namespace" flag:"containerd-namespace"`
	Docker              string   `json:"docker" flag:"docker"`
	DockerTLS           bool     `json:"docker_tls" flag:"docker-tls"`
	DockerCert          file     `json:"docker_tls_cert" flag:"docker-tls-cert"`
	DockerKey           file     `json:"docker_tls_key" flag:"docker-tls-key"`
	DockerCA            file     `json:"docker_tls_ca" flag:"docker-tls-ca"`
	DockerOnly          bool     `json:"docker_only" flag:"docker_only"`
	NoRootCgroup        bool     `json:"disable_root_cgroup_stats" flag:"disable_root_cgroup_stats"`
}

func (c *cadvisorConfig) build(b *builder) {
	b.privilege("", "reads the node and controls its container runtime")
	b.run.User = 0
	// Not all of /run, where the kubelet could then not mount the ServiceAccount's token.
	b.run.Host = Host{Privileged: true, Mounts: []Mount{{"/", "/rootfs"}, {"/sys", "/sys"}, {"/run/containerd", "/run/containerd"}}}
	b.flag("listen_ip", "127.0.0.1")
	b.flag("port", strconv.Itoa(int(b.run.Port)))
	if c.ResctrlNanoseconds != 0 {
		b.flag("resctrl_interval", time.Duration(c.ResctrlNanoseconds).String())
	}
	cadvisorKinds(b, "disabled_metrics", c.Disabled)
	cadvisorKinds(b, "enabled_metrics", c.Enabled)
}

func cadvisorKinds(b *builder, key string, kinds []string) {
	for i, kind := range kinds {
		b.oneOf(fmt.Sprintf("%s[%d]", key, i), kind, "advtcp", "app", "cpu", "cpuLoad", "cpu_topology", "cpuset", "disk", "diskIO",
			"hugetlb", "memory", "memory_numa", "network", "oom_event", "percpu", "perf_event", "pressure", "process",
			"referenced_memory", "resctrl", "sched", "tcp", "udp")
	}
}
