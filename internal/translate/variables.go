package translate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

var alwaysSet = []string{
	metricsplan.ShardVariable, metricsplan.ShardsVariable, metricsplan.OrdinalVariable, "POD_NAME", "HOSTNAME", "AGENT_DEPLOY_MODE",
}

// expandable reports whether text names a variable of the collector's environment.
func (r *reader) expandable(at *field.Path, text string) bool {
	if !metricsplan.HasVariable(text) {
		return false
	}
	r.needTrust(at, "reads the collector's environment")
	// Only a note: a webhook may yet add the variable to the pod.
	if metricsplan.HasVariable(metricsplan.Env(r.declared).Expand(text)) {
		r.note(at, fmt.Sprintf("names a variable that is not set, and so stays as written: set it in the %s container's env", workload.ContainerName))
	}
	return true
}

func (r *reader) declared(name string) (string, bool) {
	sets := func(c corev1.Container) bool {
		return c.Name == workload.ContainerName &&
			(len(c.EnvFrom) > 0 || slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == name }))
	}
	return "", slices.Contains(alwaysSet, name) || slices.ContainsFunc(r.agentSpec.Containers, sets)
}

// exampleShard stands in for a collector's environment.
var exampleShard = metricsplan.Env(nil).
	With(metricsplan.ShardVariable, "0").With(metricsplan.ShardsVariable, "1").With(metricsplan.OrdinalVariable, "0")

// exampleURL stands in for an address that only the collector's environment can complete.
func exampleURL(text string) string {
	if metricsplan.HasVariable(text) {
		return "http://example.invalid"
	}
	return text
}

func exampleHTTP(client metricsplan.HTTP) metricsplan.HTTP {
	client.Proxy.URL = exampleURL(client.Proxy.URL)
	return client
}
