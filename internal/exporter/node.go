package exporter

import (
	"cmp"
	"slices"
	"strings"
)

var _ = register(Entry{
	Name: "node_exporter", Job: "node_exporter", State: Tested, Instance: agentInstance,
	Image: Image{"quay.io/prometheus/node-exporter", "v1.13.1"},
	Docs: "As in the Grafana Agent, it sees the node's filesystems through the Integration's own `volumes` and `rootfs_path`, " +
		"and the network series are those of its pod. Collectors and filters default to the Grafana Agent's, so `processes` runs, " +
		"and newer collectors such as `watchdog` run only if enabled. With `allNodes` it runs as root without capabilities, but for `PERFMON` with the `perf` collector. " +
		"`supervisord_url` defaults to the variable `SUPERVISORD_URL`.\n\n" +
		"This version reads a fixed list of the fields of `/proc/meminfo`, so it lacks a few series that the Grafana Agent had, such as " +
		"`node_memory_Hugetlb_bytes` and `node_memory_KReclaimable_bytes`. `node_disk_info` has gained the label `rotational`, and " +
		"`promhttp_metric_handler_errors_total` needs `include_exporter_metrics`.",
	defaults: func() config { return &nodeConfig{NetstatFields: nodeNetstat} },
})

// The Grafana Agent's defaults, where the exporter's have moved on.
const (
	nodeDisks       = `^(ram|loop|fd|(h|s|v|xv)d[a-z]|nvme\d+n\d+p)\d+$`
	nodeMountPoints = `^/(dev|proc|run/credentials/.+|sys|var/lib/docker/.+)($|/)`
	nodeFilesystems = `^(autofs|binfmt_misc|bpf|cgroup2?|configfs|debugfs|devpts|devtmpfs|fusectl|hugetlbfs|iso9660|mqueue|nsfs|overlay|proc|procfs|pstore|rpc_pipefs|securityfs|selinuxfs|squashfs|sysfs|tracefs)$`
	nodeNetstat     = `^(.*_(InErrors|InErrs)|Ip_Forwarding|Ip(6|Ext)_(InOctets|OutOctets)|Icmp6?_(InMsgs|OutMsgs)|TcpExt_(Listen.*|Syncookies.*|TCPSynRetrans|TCPTimeouts)|Tcp_(ActiveOpens|InSegs|OutSegs|OutRsts|PassiveOpens|RetransSegs|CurrEstab)|Udp6?_(InDatagrams|OutDatagrams|NoPorts|RcvbufErrors|SndbufErrors))$`
)

var (
	nodeCollectorsOn = strings.Fields(`arp bcache bonding btrfs conntrack cpu cpufreq diskstats dmi edac entropy fibrechannel filefd
		filesystem hwmon infiniband ipvs loadavg mdadm meminfo netclass netdev netstat nfs nfsd nvme os powersupplyclass pressure
		processes rapl schedstat selinux sockstat softnet stat tapestats textfile thermal_zone time timex udp_queues uname vmstat xfs zfs`)
	nodeCollectorsOff = strings.Fields(`bcachefs buddyinfo cgroups cpu_vulnerabilities dmmultipath drbd drm ethtool interrupts kernel_hung ksmd lnstat
		logind meminfo_numa mountstats network_route ntp nvmesubsystem pcidevice perf qdisc resctrl runit slabinfo softirqs
		supervisord swap sysctl systemd tainted tcpstat watchdog wifi xfrm zoneinfo`)
)

type nodeConfig struct {
	collectorKeys
	ExporterMetrics                  bool     `json:"include_exporter_metrics"`
	IPVSLabels                       []string `json:"ipvs_backend_labels"`
	SupervisordURL                   secret   `json:"supervisord_url" env:"SUPERVISORD_URL"`
	ProcfsPath                       file     `json:"procfs_path" flag:"path.procfs"`
	SysfsPath                        file     `json:"sysfs_path" flag:"path.sysfs"`
	RootfsPath                       file     `json:"rootfs_path" flag:"path.rootfs"`
	UdevDataPath                     file     `json:"udev_data_path" flag:"path.udev.data"`
	EnableBcachePriorityStats        bool     `json:"enable_bcache_priority_stats" flag:"collector.bcache.priorityStats"`
	CPUBugsInclude                   pattern  `json:"cpu_bugs_include" flag:"collector.cpu.info.bugs-include"`
	CPUFlagsInclude                  pattern  `json:"cpu_flags_include" flag:"collector.cpu.info.flags-include"`
	EnableCPUGuestSecondsMetric      bool     `json:"enable_cpu_guest_seconds_metric" flag:"collector.cpu.guest"`
	EnableCPUInfoMetric              bool     `json:"enable_cpu_info_metric" flag:"collector.cpu.info"`
	DiskstatsDeviceInclude           pattern  `json:"diskstats_device_include" flag:"collector.diskstats.device-include"`
	EthtoolDeviceExclude             pattern  `json:"ethtool_device_exclude" flag:"collector.ethtool.device-exclude"`
	EthtoolDeviceInclude             pattern  `json:"ethtool_device_include" flag:"collector.ethtool.device-include"`
	EthtoolMetricsInclude            pattern  `json:"ethtool_metrics_include" flag:"collector.ethtool.metrics-include"`
	FilesystemMountTimeout           duration `json:"filesystem_mount_timeout" flag:"collector.filesystem.mount-timeout"`
	NTPIPTTL                         int      `json:"ntp_ip_ttl" flag:"collector.ntp.ip-ttl"`
	NTPLocalOffsetTolerance          duration `json:"ntp_local_offset_tolerance" flag:"collector.ntp.local-offset-tolerance"`
	NTPMaxDistance                   duration `json:"ntp_max_distance" flag:"collector.ntp.max-distance"`
	NTPProtocolVersion               int      `json:"ntp_protocol_version" flag:"collector.ntp.protocol-version"`
	NTPServer                        string   `json:"ntp_server" flag:"collector.ntp.server"`
	NTPServerIsLocal                 bool     `json:"ntp_server_is_local" flag:"collector.ntp.server-is-local"`
	NetclassIgnoreInvalidSpeedDevice bool     `json:"netclass_ignore_invalid_speed_device" flag:"collector.netclass.ignore-invalid-speed"`
	NetclassIgnoredDevices           pattern  `json:"netclass_ignored_devices" flag:"collector.netclass.ignored-devices"`
	NetdevAddressInfo                bool     `json:"netdev_address_info" flag:"collector.netdev.address-info"`
	NetstatFields                    pattern  `json:"netstat_fields" flag:"collector.netstat.fields"`
	PerfCPUs                         string   `json:"perf_cpus" flag:"collector.perf.cpus"`
	PerfTracepoint                   []string `json:"perf_tracepoint" flag:"collector.perf.tracepoint"`
	PerfDisableHardwareProfilers     bool     `json:"perf_disable_hardware_profilers" flag:"collector.perf.disable-hardware-profilers"`
	PerfDisableSoftwareProfilers     bool     `json:"perf_disable_software_profilers" flag:"collector.perf.disable-software-profilers"`
	PerfDisableCacheProfilers        bool     `json:"perf_disable_cache_profilers" flag:"collector.perf.disable-cache-profilers"`
	PerfHardwareProfilers            []string `json:"perf_hardware_profilers" flag:"collector.perf.hardware-profilers"`
	PerfSoftwareProfilers            []string `json:"perf_software_profilers" flag:"collector.perf.software-profilers"`
	PerfCacheProfilers               []string `json:"perf_cache_profilers" flag:"collector.perf.cache-profilers"`
	PowersupplyIgnoredSupplies       pattern  `json:"powersupply_ignored_supplies" flag:"collector.powersupply.ignored-supplies"`
	RunitServiceDir                  file     `json:"runit_service_dir" flag:"collector.runit.servicedir"`
	SysctlInclude                    []string `json:"sysctl_include" flag:"collector.sysctl.include"`
	SysctlIncludeInfo                []string `json:"sysctl_include_info" flag:"collector.sysctl.include-info"`
	SystemdEnableRestartsMetrics     bool     `json:"systemd_enable_restarts_metrics" flag:"collector.systemd.enable-restarts-metrics"`
	SystemdEnableStartTimeMetrics    bool     `json:"systemd_enable_start_time_metrics" flag:"collector.systemd.enable-start-time-metrics"`
	SystemdEnableTaskMetrics         bool     `json:"systemd_enable_task_metrics" flag:"collector.systemd.enable-task-metrics"`
	TapestatsIgnoredDevices          pattern  `json:"tapestats_ignored_devices" flag:"collector.tapestats.ignored-devices"`
	TextfileDirectory                file     `json:"textfile_directory" flag:"collector.textfile.directory"`
	VmstatFields                     pattern  `json:"vmstat_fields" flag:"collector.vmstat.fields"`

	// Each of these filters is followed by its older name.
	NetdevDeviceInclude          pattern `json:"netdev_device_include"`
	NetdevDeviceWhitelist        pattern `json:"netdev_device_whitelist"`
	NetdevDeviceExclude          pattern `json:"netdev_device_exclude"`
	NetdevDeviceBlacklist        pattern `json:"netdev_device_blacklist"`
	SystemdUnitInclude           pattern `json:"systemd_unit_include"`
	SystemdUnitWhitelist         pattern `json:"systemd_unit_whitelist"`
	SystemdUnitExclude           pattern `json:"systemd_unit_exclude"`
	SystemdUnitBlacklist         pattern `json:"systemd_unit_blacklist"`
	FilesystemMountPointsExclude pattern `json:"filesystem_mount_points_exclude"`
	FilesystemIgnoredMountPoints pattern `json:"filesystem_ignored_mount_points"`
	FilesystemFSTypesExclude     pattern `json:"filesystem_fs_types_exclude"`
	FilesystemIgnoredFSTypes     pattern `json:"filesystem_ignored_fs_types"`
	DiskstatsDeviceExclude       pattern `json:"diskstats_device_exclude"`
	DiskstatsIgnoredDevices      pattern `json:"diskstats_ignored_devices"`
}

func (c *nodeConfig) build(b *builder) {
	b.listen()
	b.privilege("", "reads the node")
	// A textfile may hold series named like the exporter's own, so the flag is safer than a rule.
	b.toggle("web.disable-exporter-metrics", !c.ExporterMetrics)
	if b.run.Drop = ""; c.ExporterMetrics {
		b.exporterMetrics(true)
	}
	// The Grafana Agent read these from procfs_path, and not over netlink.
	b.toggle("collector.arp.netlink", false)
	b.toggle("collector.netdev.netlink", false)
	b.toggle("collector.disable-defaults", true)
	collectors := c.chosen(b, nodeCollectorsOn, nodeCollectorsOff)
	for _, name := range collectors {
		b.toggle("collector."+name, true)
	}
	if c.SupervisordURL == "" && slices.Contains(collectors, "supervisord") {
		b.inherit("SUPERVISORD_URL")
	}
	if len(c.IPVSLabels) > 0 {
		b.flag("collector.ipvs.backend-labels", strings.Join(c.IPVSLabels, ","))
	}
	c.filters(b)
	if b.AllNodes {
		b.run.User = 0 // Energy counters and the kubelet's mounts are root's alone.
		if slices.Contains(collectors, "perf") {
			b.run.Host.Capabilities = []string{"PERFMON"}
		}
	}
}

func (c *nodeConfig) filters(b *builder) {
	renamed := func(flag, olderKey string, value, older, fallback pattern) {
		if value != "" && older != "" {
			b.fail(olderKey, "is set under its newer name too: remove it")
		}
		if value = cmp.Or(value, older, fallback); value != "" {
			b.flag("collector."+flag, string(value))
		}
	}
	renamed("netdev.device-include", "netdev_device_whitelist", c.NetdevDeviceInclude, c.NetdevDeviceWhitelist, "")
	renamed("netdev.device-exclude", "netdev_device_blacklist", c.NetdevDeviceExclude, c.NetdevDeviceBlacklist, "")
	renamed("systemd.unit-include", "systemd_unit_whitelist", c.SystemdUnitInclude, c.SystemdUnitWhitelist, "")
	renamed("systemd.unit-exclude", "systemd_unit_blacklist", c.SystemdUnitExclude, c.SystemdUnitBlacklist, "")
	renamed("filesystem.mount-points-exclude", "filesystem_ignored_mount_points", c.FilesystemMountPointsExclude, c.FilesystemIgnoredMountPoints, nodeMountPoints)
	renamed("filesystem.fs-types-exclude", "filesystem_ignored_fs_types", c.FilesystemFSTypesExclude, c.FilesystemIgnoredFSTypes, nodeFilesystems)
	if c.DiskstatsDeviceInclude == "" {
		renamed("diskstats.device-exclude", "diskstats_ignored_devices", c.DiskstatsDeviceExclude, c.DiskstatsIgnoredDevices, nodeDisks)
	} else if c.DiskstatsDeviceExclude+c.DiskstatsIgnoredDevices != "" {
		b.note("diskstats_device_exclude", "has no effect: diskstats_device_include is set")
	}
	if c.NetdevDeviceInclude+c.NetdevDeviceWhitelist != "" && c.NetdevDeviceExclude+c.NetdevDeviceBlacklist != "" {
		b.fail("netdev_device_exclude", "is set, and so is netdev_device_include: remove one")
	}
}
