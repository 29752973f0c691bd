package exporter

// cloudLogin describes what cloudIdentity does.
const cloudLogin = "It logs in with the identity of the agent's ServiceAccount or of the node, or with the variables of the agent's container."

// cloudIdentity lets a cloud's SDK find the credentials that it found in the Grafana Agent's pod.
func (b *builder) cloudIdentity() {
	b.privilege("", "uses the cloud identity of the agent or of the node")
	b.run.CloudIdentity = true
}
