package exporter

var _ = register(Entry{
	Name: "agent", Job: "agent", State: Tested, Instance: agentInstance, jobYields: true,
	Docs: "The series are those of the Integration's own `gleaner-metrics`, as they were those of the Grafana Agent " +
		"that ran the integrations. Gleaner's series are named `gleaner_*`, and there are no `agent_*`.",
	defaults: func() config { return &agentConfig{} },
})

var _ = register(Entry{
	Name: EventHandler, Job: "kubernetes/eventhandler", State: Tested, Instance: "`eventhandler`",
	Docs: "Sends Kubernetes Events to a LogsInstance. [Events](../logs.md#kubernetes-events) lists its keys.",
})

// agentInstance describes the instance label of an exporter that has no server.
const agentInstance = "`<node>:8080`"

type agentConfig struct{}

func (*agentConfig) build(b *builder) {
	b.run.BuiltIn, b.run.Port, b.run.Drop = true, SidecarPort, ""
}
