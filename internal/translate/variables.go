package translate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

// builtIn holds an example of each variable that every collector has.
var builtIn = map[string]string{
	metricsplan.ShardVariable: "0", metricsplan.ShardsVariable: "1", metricsplan.OrdinalVariable: "0",
	"POD_NAME": "pod-0", "HOSTNAME": "pod-0", "AGENT_DEPLOY_MODE": "operator",
}

// variable is what the agent's spec tells of one in the collector's environment.
type variable struct {
	value string
	// set is true if it may be. Opaque is true if only the pod will know its value.
	set, opaque bool
}

func (r *reader) variable(name string) variable {
	if value, ok := builtIn[name]; ok {
		return variable{value: value, set: true}
	}
	opaque := isServiceLink(name)
	for _, container := range workload.Containers(r.agentSpec, r.side.PodSettings(r.agentSpec)) {
		if container.Name != workload.ContainerName {
			continue
		}
		if i := slices.IndexFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == name }); i >= 0 {
			declared := container.Env[i]
			return variable{value: declared.Value, set: true, opaque: declared.ValueFrom != nil || strings.Contains(declared.Value, "$(")}
		}
		opaque = opaque || len(container.EnvFrom) > 0
	}
	return variable{set: opaque, opaque: opaque}
}

// isServiceLink recognises the addresses of Services, which Kubernetes adds.
func isServiceLink(name string) bool {
	return strings.HasSuffix(name, "_SERVICE_HOST") || strings.Contains(name, "_SERVICE_PORT")
}

// exampleEnv stands in for a collector's environment, with a guess for each opaque variable.
func (r *reader) exampleEnv(guess string) commonplan.Env {
	return func(name string) (string, bool) {
		v := r.variable(name)
		if v.opaque {
			return guess, true
		}
		return v.value, v.set
	}
}

// Variable returns what the agent's spec tells of one in a side's collectors. Only the pod will know
// the value of one that is opaque.
func Variable(agent *v1alpha1.GrafanaAgent, side hierarchy.Side, name string) (value string, set, opaque bool) {
	v := (&reader{agentSpec: &agent.Spec, side: side}).variable(name)
	return v.value, v.set, v.opaque
}

// Guesses are values of every type that an opaque variable could have.
var Guesses = []string{"", "1", "1s", "example", "http://example.invalid"}

// expandable checks text that the collector will expand.
func (r *reader) expandable(at *field.Path, text string) {
	if len(commonplan.Variables(text)) == 0 {
		return
	}
	r.needTrust(at, "reads the collector's environment")
	env := r.exampleEnv("")
	if everySet := commonplan.Env(func(name string) (string, bool) {
		value, _ := env(name)
		return value, true
	}); everySet.Expand(text) != env.Expand(text) {
		r.note(at, "names a variable that is not set, and so stays as written: "+declareRemedy)
	}
}

const declareRemedy = "set it in the " + workload.ContainerName + " container's env"

// notExpanded notes a variable in a field where the Grafana Agent replaced it and Gleaner does not.
func (r *reader) notExpanded(at *field.Path, texts ...string) {
	if slices.ContainsFunc(texts, func(text string) bool { return len(commonplan.Variables(text)) > 0 }) {
		r.note(at, "names a variable, and none is expanded here: write the value out")
	}
}

// setVariables returns the variables that text names and the collector may have, but for those that
// are also groups of the regular expressions in groupsIn.
func (r *reader) setVariables(text, groupsIn string) []string {
	return slices.DeleteFunc(commonplan.Variables(text), func(name string) bool {
		return !r.variable(name).set || strings.Contains(groupsIn, "<"+name+">")
	})
}

// noteSetVariable is notExpanded for text in which ${name} has another meaning too.
func (r *reader) noteSetVariable(at *field.Path, text string) {
	if len(r.setVariables(text, text)) > 0 {
		r.notExpanded(at, text)
	}
}

// url checks an address as the collector will see it.
func (r *reader) url(at *field.Path, text string) string {
	r.expandable(at, text)
	_, err := commonplan.ParseURL(r.exampleURL(text), "http", "https")
	if err != nil && len(commonplan.Variables(text)) > 0 {
		r.fail(at, "with its variables expanded it %v: if one is missing, %s", err, declareRemedy)
	} else {
		r.check(at, err)
	}
	return text
}

// exampleURL expands an address, or stands in for one that only the pod can complete.
func (r *reader) exampleURL(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	if slices.ContainsFunc(commonplan.Variables(text), func(name string) bool { return r.variable(name).opaque }) {
		return "http://example.invalid"
	}
	return r.exampleEnv("").Expand(text)
}

func (r *reader) exampleHTTP(client commonplan.HTTP) commonplan.HTTP {
	client.Proxy.URL = r.exampleURL(client.Proxy.URL)
	if client.OAuth2 != nil {
		client.OAuth2 = new(*client.OAuth2)
		client.OAuth2.Proxy.URL = r.exampleURL(client.OAuth2.Proxy.URL)
	}
	return client
}
