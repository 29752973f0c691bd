package translate

import (
	"regexp"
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
	agent   *v1alpha1.GrafanaAgent
	env     []corev1.EnvVar
	sources []corev1.EnvFromSource
	// values holds those of env that have been worked out, by index.
	values map[int]string
	// guessed is set once a value came from a Source that could not be looked at.
	guessed bool
	// secret is set once a value came from a Secret.
	secret bool
}

func newConfigExpander(r *reader, agent *v1alpha1.GrafanaAgent) *configExpander {
	e := &configExpander{reader: r, agent: agent, values: map[int]string{}}
	for _, container := range workload.Containers(&agent.Spec, agent.Spec.Integrations.Pod) {
		if container.Name == workload.ContainerName {
			e.env, e.sources = append(e.env, container.Env...), append(e.sources, container.EnvFrom...)
		}
	}
	return e
}

func (e *configExpander) expand(at *field.Path, text string) string {
	if !e.trust.trusted {
		return commonplan.Env(nil).Expand(text)
	}
	// The variables' Secrets are in the agent's namespace.
	namespace, unknown := e.namespace, e.unknown
	e.namespace, e.unknown = e.agent.Namespace, false
	defer func() { e.namespace, e.guessed, e.unknown = namespace, e.guessed || e.unknown, unknown }()
	return commonplan.Env(func(name string) (string, bool) { return e.lookup(at, name, len(e.env)) }).Expand(text)
}

// lookup sees envFrom and the first entries of env. The last of a name wins, and env over envFrom.
func (e *configExpander) lookup(at *field.Path, name string, entries int) (string, bool) {
	for i, variable := range slices.Backward(e.env[:entries]) {
		if variable.Name == name {
			return e.declared(at, i)
		}
	}
	for _, source := range slices.Backward(e.sources) {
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

func (e *configExpander) declared(at *field.Path, index int) (string, bool) {
	variable := e.env[index]
	switch from := variable.ValueFrom; {
	case from == nil:
		return e.composed(at, index), true
	case from.SecretKeyRef != nil || from.ConfigMapKeyRef != nil:
		value := e.keyRef(at, from.SecretKeyRef, from.ConfigMapKeyRef)
		e.secret = e.secret || from.SecretKeyRef != nil
		return string(value), value != nil
	default:
		e.refuse(at, variable.Name)
		return "", false
	}
}

var kubeletReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// maxComposedBytes is Linux's limit on a variable. Each entry of env could double the last.
const maxComposedBytes = 128 << 10

// composed returns a value of env with $(NAME) replaced from what comes before it, as the kubelet does.
func (e *configExpander) composed(at *field.Path, index int) string {
	if value, known := e.values[index]; known {
		return value
	}
	size := 0
	e.values[index] = kubeletReference.ReplaceAllStringFunc(e.env[index].Value, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		value, set := e.lookup(at, reference[2:len(reference)-1], index)
		if size += len(value); !set || size > maxComposedBytes {
			return reference
		}
		return value
	})
	if size > maxComposedBytes {
		e.fail(at, "depends on the variable %s, which has over %d KiB: shorten it", e.env[index].Name, maxComposedBytes>>10)
	}
	return e.values[index]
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
