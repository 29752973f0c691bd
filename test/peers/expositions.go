//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
)

// dropRules are of the kind that kube-prometheus has: lists of names, and some buckets of a histogram.
var dropRules = []dropRule{
	{name: "kubelet_(pod_worker_latency_microseconds|pod_start_latency_microseconds|cgroup_manager_latency_microseconds|pleg_relist_latency_microseconds|runtime_operations|runtime_operations_errors)"},
	{name: "scheduler_(e2e_scheduling_latency_microseconds|scheduling_algorithm_predicate_evaluation|binding_latency_microseconds|scheduling_latency_seconds)"},
	{name: "apiserver_(request_count|request_latencies|request_latencies_summary|dropped_requests|longrunning_gauge|registered_watchers)"},
	{name: "reflector_(items_per_list|items_per_watch|list_duration_seconds|lists_total|short_watches_total|watches_total)"},
	{name: "etcd_(debugging|disk|server).*"},
	{name: "container_(network_tcp_usage_total|network_udp_usage_total|tasks_state|cpu_load_average_10s)"},
	{name: "go_memstats_(mcache|mspan|buck_hash).*"},
	{name: "http_request_duration_seconds_bucket", le: `0\.025|0\.25|2\.5`},
}

func kindOf(name string) string {
	if strings.HasSuffix(name, "_total") {
		return "counter"
	}
	return "gauge"
}

func unlabelled(p *page, prefix, names string) {
	for name := range strings.FieldsSeq(names) {
		p.family(prefix+name, kindOf(name))
		p.sample(prefix+name, "", "", p.value(name))
	}
}

func processMetrics(p *page) {
	unlabelled(p, "process_", `cpu_seconds_total max_fds open_fds resident_memory_bytes start_time_seconds
		virtual_memory_bytes network_receive_bytes_total network_transmit_bytes_total`)
}

// sidecar has 20 series.
func sidecar(p *page, _ int, _ time.Duration) {
	processMetrics(p)
	p.family("proxy_requests_total", "counter")
	for _, code := range []int{200, 204, 400, 404, 500, 503} {
		for _, direction := range []string{"inbound", "outbound"} {
			p.sample("proxy_requests_total", fmt.Sprintf(`{code="%d",direction=%q}`, code, direction), "", p.value(""))
		}
	}
}

// application is a Go server, with 14 series for each route and 44 others.
func application(p *page, _ int, _ time.Duration) {
	const routes = 54
	unlabelled(p, "go_", "goroutines threads gc_gogc_percent gc_gomemlimit_bytes sched_gomaxprocs_threads")
	unlabelled(p, "go_memstats_", `alloc_bytes allocated_bytes_total buck_hash_sys_bytes frees_total gc_sys_bytes
			heap_alloc_bytes heap_idle_bytes heap_inuse_bytes heap_objects heap_released_bytes heap_sys_bytes
			last_gc_time_seconds mallocs_total mcache_inuse_bytes mcache_sys_bytes mspan_inuse_bytes mspan_sys_bytes
			next_gc_bytes other_sys_bytes stack_inuse_bytes stack_sys_bytes sys_bytes`)
	unlabelled(p, "go_sql_", `idle_connections in_use_connections max_idle_closed_total max_idle_time_closed_total
			max_lifetime_closed_total max_open_connections open_connections wait_count_total wait_duration_seconds_total`)
	route := func(i int) string {
		resource := strings.Fields("carts orders items users payments coupons addresses reviews invoices")[i%9]
		return fmt.Sprintf(`code="200",handler="/api/v%d/%s/:id",method=%q`, 1+i/27, resource, []string{"GET", "PUT", "POST"}[i/9%3])
	}
	const duration = "http_request_duration_seconds"
	p.family(duration, "histogram")
	for i := range routes {
		count := 0.0
		for le := range strings.FieldsSeq("0.005 0.01 0.025 0.05 0.1 0.25 0.5 1 2.5 5 +Inf") {
			count += float64(int(p.value("")) / 100)
			p.sample(duration+"_bucket", fmt.Sprintf("{%s,le=%q}", route(i), le), le, count)
		}
		p.sample(duration+"_sum", "{"+route(i)+"}", "", p.value(duration))
		p.sample(duration+"_count", "{"+route(i)+"}", "", count)
	}
	p.family("http_requests_total", "counter")
	for i := range routes {
		p.sample("http_requests_total", "{"+route(i)+"}", "", p.value(""))
	}
	processMetrics(p)
}

// pod has the random-looking names of a pod with one container.
type pod struct{ namespace, name, app, uid, containerID, image string }

func newPod(node, slot, generation int) pod {
	id := sha256.Sum256(fmt.Append(nil, node, slot, generation))
	uid := sha256.Sum256(id[:])
	app := fmt.Sprint("service-", (node*31+slot)%400)
	return pod{
		namespace: fmt.Sprint("team-", slot%40), app: app, name: fmt.Sprintf("%s-%x-%x", app, uid[16:21], uid[21:24]),
		uid:         fmt.Sprintf("%x-%x-%x-%x-%x", uid[:4], uid[4:6], uid[6:8], uid[8:10], uid[10:16]),
		containerID: fmt.Sprintf("%x", id), image: fmt.Sprintf("registry.example.com/platform/%s:v1.%d.0", app, slot%30),
	}
}

// podFamily is some families that have, for each pod, a series with each of the extra labels.
type podFamily struct {
	names  string
	extras []string
}

func each(label, values string) (extras []string) {
	for v := range strings.FieldsSeq(values) {
		extras = append(extras, fmt.Sprintf("%s=%q,", label, v))
	}
	return extras
}

func writePods(p *page, prefix string, families []podFamily, pods []pod, line func(name, extra string, of pod)) {
	for _, f := range families {
		for name := range strings.FieldsSeq(f.names) {
			name = prefix + name
			p.family(name, kindOf(name))
			for _, of := range pods {
				for _, extra := range f.extras {
					line(name, extra, of)
				}
			}
		}
	}
}

var cadvisorFamilies = []podFamily{
	{`cpu_cfs_periods_total cpu_cfs_throttled_periods_total cpu_system_seconds_total cpu_user_seconds_total
		file_descriptors last_seen memory_cache memory_failcnt memory_mapped_file memory_max_usage_bytes memory_rss
		memory_swap memory_usage_bytes memory_working_set_bytes oom_events_total processes sockets threads
		spec_cpu_shares spec_memory_limit_bytes start_time_seconds`, []string{""}},
	{"cpu_usage_seconds_total", each("cpu", "total")},
	{"fs_reads_bytes_total fs_reads_total fs_writes_bytes_total fs_writes_total", each("device", "/dev/nvme0n1 /dev/nvme1n1")},
	{"memory_failures_total", each("failure_type", "pgfault pgmajfault")},
	{`network_receive_bytes_total network_receive_errors_total network_receive_packets_total network_receive_packets_dropped_total
		network_transmit_bytes_total network_transmit_errors_total network_transmit_packets_total network_transmit_packets_dropped_total`,
		each("interface", "eth0")},
}

// cadvisor has 40 series for each container. Each container is replaced once in its lifetime.
func cadvisor(containers int, lifetime time.Duration) func(*page, int, time.Duration) {
	return func(p *page, node int, elapsed time.Duration) {
		pods := make([]pod, containers)
		for slot := range pods {
			age := lifetime * time.Duration((slot*100+node*37)%(containers*100)) / time.Duration(containers*100)
			pods[slot] = newPod(node, slot, int((age+elapsed)/lifetime))
		}
		writePods(p, "container_", cadvisorFamilies, pods, func(name, extra string, of pod) {
			p.sample(name, `{container="`+of.app+`",`+extra+`id="/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod`+of.uid+
				`.slice/cri-containerd-`+of.containerID+`.scope",image="`+of.image+`",name="`+of.containerID+
				`",namespace="`+of.namespace+`",pod="`+of.name+`"}`, "", p.value(name))
		})
	}
}

var kubeStateFamilies = []podFamily{
	{"created start_time status_scheduled_time", []string{""}},
	{"status_phase", each("phase", "Pending Succeeded Failed Unknown Running")},
	{"status_ready status_scheduled", each("condition", "true false unknown")},
	{"status_qos_class", each("qos_class", "BestEffort Burstable Guaranteed")},
	{"container_status_ready container_status_restarts_total container_status_running", each("container", "server")},
	{"container_resource_requests container_resource_limits", []string{
		`container="server",resource="cpu",unit="core",`, `container="server",resource="memory",unit="byte",`,
	}},
	{"container_info", each("container", "server")},
}

// kubeState is like kube-state-metrics, with 25 series for each pod.
func kubeState(count int) func(*page, int, time.Duration) {
	return func(p *page, _ int, _ time.Duration) {
		pods := make([]pod, count)
		for slot := range pods {
			pods[slot] = newPod(0, slot, 0)
		}
		writePods(p, "kube_pod_", kubeStateFamilies, pods, func(name, extra string, of pod) {
			if strings.HasSuffix(name, "_info") {
				extra += `image="` + of.image + `",container_id="containerd://` + of.containerID + `",`
			}
			labels := strings.TrimSuffix(`{namespace="`+of.namespace+`",pod="`+of.name+`",uid="`+of.uid+`",`+extra, ",") + "}"
			v := p.value(name)
			if strings.Contains(name, "status") {
				v = float64(int(v) % 2)
			}
			p.sample(name, labels, "", v)
		})
	}
}
