package translate

import "strings"

// These notes are on what worked under the Grafana Agent, is accepted, and collects nothing.
const (
	noteOldSecrets  = "names a file in /var/lib/grafana-agent/secrets, which is empty: list the Secret in the GrafanaAgent's spec.secrets and name its file in /var/lib/grafana-agent/extra-secrets"
	notePortPattern = "matches nothing: it is a port's name, not a regular expression; list each port as an endpoint"
)

// StopsWork reports whether the Grafana Agent collected something by the field, and Gleaner does not.
func (n Note) StopsWork() bool {
	return strings.HasSuffix(n.Text, noteOldSecrets) || strings.HasSuffix(n.Text, notePortPattern)
}
