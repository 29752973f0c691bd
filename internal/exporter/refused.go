package exporter

var _ = register(Entry{
	Name: "app_agent_receiver", State: Refused,
	Reason:      "it is no exporter, but a server for browsers' logs, traces and measurements that exists only inside the Grafana Agent and Alloy",
	Alternative: "run Grafana Alloy with its faro.receiver",
})

var _ = register(Entry{
	Name: "windows", State: Refused,
	Reason:      "Gleaner's pods run on Linux alone",
	Alternative: "run windows_exporter as a DaemonSet on the Windows nodes, and scrape it with a PodMonitor",
})

var (
	_ = register(withoutImage("dnsmasq", "github.com/google/dnsmasq_exporter"))
	_ = register(withoutImage("snowflake", "github.com/grafana/snowflake-prometheus-exporter"))
	_ = register(withoutImage("vsphere", "github.com/grafana/vmware_exporter"))
)

func withoutImage(name, source string) Entry {
	return Entry{
		Name: name, State: Refused,
		Reason:      "its exporter's makers name no published image",
		Alternative: "build one from " + source + ", and name it in spec.exporter",
	}
}
