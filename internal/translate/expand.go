package translate

import (
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/workload"
)

// configExpander replaces variables in an exporter's keys, as the Grafana Agent did from its own
// environment. The exporter has another, so their values are read where the agent's spec says.
type configExpander struct {
	*reader
	agent *v1alpha1.GrafanaAgent
	// guessed is set once a value came from a Source that could not be looked at.
	guessed bool
	// secret is set once a value came from a Secret.
	secret bool
}

func (e *configExpander) expand(at *field.Path, text string) string {
	if !e.trust.trusted {
		return commonplan.Env(nil).Expand(text)
	}
	// The variables' Secrets are in the agent's namespace.
	namespace, unknown := e.namespace, e.unknown
	e.namespace, e.unknown = e.agent.Namespace, false
	defer func() { e.namespace, e.guessed, e.unknown = namespace, e.guessed || e.unknown, unknown }()
	return commonplan.Env(func(name string) (string, bool) { return e.lookup(at, name) }).Expand(text)
}

func (e *configExpander) lookup(at *field.Path, name string) (string, bool) {
	var env []corev1.EnvVar
	var sources []corev1.EnvFromSource
	for _, container := range workload.Containers(e.agentSpec, e.agentSpec.Integrations.Pod) {
		if container.Name == workload.ContainerName {
			env, sources = append(env, container.Env...), append(sources, container.EnvFrom...)
		}
	}
	// The last of a name wins, and env over envFrom.
	for _, variable := range slices.Backward(env) {
		if variable.Name == name {
			return e.declared(at, variable)
		}
	}
	for _, source := range slices.Backward(sources) {
		if key, prefixed := strings.CutPrefix(name, source.Prefix); prefixed {
			if value := e.fromSource(at, source, key); value != nil {
				return string(value), true
			}
		}
	}
	if _, isBuiltIn := builtIn[name]; isBuiltIn || isServiceLink(name) {
		e.refuse(at, name)
	}
	return "", false
}

func (e *configExpander) declared(at *field.Path, variable corev1.EnvVar) (string, bool) {
	switch from := variable.ValueFrom; {
	case from == nil && !strings.Contains(variable.Value, "$("):
		return variable.Value, true
	case from != nil && (from.SecretKeyRef != nil || from.ConfigMapKeyRef != nil):
		value := e.keyRef(at, from.SecretKeyRef, from.ConfigMapKeyRef)
		e.secret = e.secret || from.SecretKeyRef != nil
		return string(value), value != nil
	default:
		e.refuse(at, variable.Name)
		return "", false
	}
}

func (e *configExpander) fromSource(at *field.Path, source corev1.EnvFromSource, key string) (value []byte) {
	switch {
	case source.SecretRef != nil:
		value = e.value(at, Ref{SecretKind, e.namespace, source.SecretRef.Name}, key, true)
		e.secret = e.secret || value != nil
	case source.ConfigMapRef != nil:
		value = e.value(at, Ref{ConfigMapKind, e.namespace, source.ConfigMapRef.Name}, key, true)
	}
	return value
}

func (e *configExpander) refuse(at *field.Path, name string) {
	e.fail(at, "names the variable %s, which only a running pod knows: write the value out. It works in instance, extra_labels and a rule's replacement", name)
}

// keyRef reads the source of a variable. It returns nil for an optional one that is absent.
func (r *reader) keyRef(at *field.Path, secret *corev1.SecretKeySelector, configMap *corev1.ConfigMapKeySelector) []byte {
	return r.secretOrConfigMap(at, promv1.SecretOrConfigMap{Secret: secret, ConfigMap: configMap})
}
