include_exporter_metrics: true
enable_collectors: [buddyinfo]
disable_collectors: [arp]
ipvs_backend_labels: [proto]
supervisord_url: http://u:hunter2@localhost:9001/RPC2
procfs_path: /proc/
sysfs_path: /sys/
rootfs_path: /tmp
udev_data_path: /tmp
enable_bcache_priority_stats: true
cpu_bugs_include: x
cpu_flags_include: x
enable_cpu_guest_seconds_metric: true
enable_cpu_info_metric: true
ethtool_device_exclude: x
ethtool_metrics_include: x
filesystem_mount_timeout: 7s
ntp_ip_ttl: 2
ntp_local_offset_tolerance: 7s
ntp_max_distance: 7s
ntp_protocol_version: 3
ntp_server: x
ntp_server_is_local: true
netclass_ignore_invalid_speed_device: true
netclass_ignored_devices: x
netdev_address_info: true
netstat_fields: x
perf_cpus: "0"
perf_tracepoint: [x]
perf_disable_hardware_profilers: true
perf_disable_software_profilers: true
perf_disable_cache_profilers: true
perf_hardware_profilers: [x]
perf_software_profilers: [x]
perf_cache_profilers: [x]
powersupply_ignored_supplies: x
runit_service_dir: /tmp
sysctl_include: [x]
sysctl_include_info: [x]
systemd_enable_restarts_metrics: true
systemd_enable_start_time_metrics: true
systemd_enable_task_metrics: true
tapestats_ignored_devices: x
textfile_directory: /tmp
vmstat_fields: x
netdev_device_exclude: x
systemd_unit_include: x
systemd_unit_exclude: x
filesystem_mount_points_exclude: x
filesystem_fs_types_exclude: x
diskstats_device_exclude: x
---
netdev_device_blacklist: x
systemd_unit_whitelist: x
systemd_unit_blacklist: x
filesystem_ignored_mount_points: x
filesystem_ignored_fs_types: x
diskstats_ignored_devices: x
---
netdev_device_include: x
diskstats_device_include: x
ethtool_device_include: x
---
netdev_device_whitelist: x
set_collectors: [cpu]
---
enable_collectors: [bcachefs, buddyinfo, cgroups, cpu_vulnerabilities, dmmultipath, drbd, drm, ethtool, interrupts, kernel_hung, ksmd,
  lnstat, logind, meminfo_numa, mountstats, network_route, ntp, nvmesubsystem, pcidevice, perf, qdisc, resctrl, runit, slabinfo, softirqs,
  supervisord, swap, sysctl, systemd, tainted, tcpstat, watchdog, wifi, xfrm, zoneinfo]
