package translate

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan"
)

// maxFaults is how many of an object's mistakes are named at once.
const maxFaults = 5

// reader translates the fields of one object, gathering their faults as it goes.
type reader struct {
	inputs    Inputs
	namespace string
	trust     trust
	agentSpec *v1alpha1.GrafanaAgentSpec
	side      hierarchy.Side
	// names is the rule for label names.
	names model.ValidationScheme

	// unknown is set once a value came from a Source that could not be looked at.
	unknown bool
	notes   []string
	errs    []error
}

func (a authority) newReader(inputs Inputs, side hierarchy.Side, namespace string) *reader {
	return &reader{inputs: inputs, agentSpec: &a.agent.Spec, side: side, namespace: namespace, trust: a.trust(namespace), names: model.LegacyValidation}
}

func (r *reader) fail(at *field.Path, format string, args ...any) {
	r.errs = append(r.errs, fmt.Errorf("%s: %s", at, fmt.Sprintf(format, args...)))
}

func (r *reader) check(at *field.Path, err error) {
	if err != nil {
		r.fail(at, "%v", err)
	}
}

func (r *reader) note(at *field.Path, text string) {
	// A monitor's endpoints can each lead to the same note.
	if note := at.String() + " " + text; len(r.notes) == 0 || r.notes[len(r.notes)-1] != note {
		r.notes = append(r.notes, note)
	}
}

// sound reports whether no fault was found so far. Checks of a whole wait for it, as they would
// only repeat the faults of the parts.
func (r *reader) sound() bool { return len(r.errs) == 0 }

func (r *reader) err() error {
	if r.sound() {
		return nil
	}
	var texts []string
	for _, err := range r.errs[:min(len(r.errs), maxFaults)] {
		texts = append(texts, err.Error())
	}
	if more := len(r.errs) - maxFaults; more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	return errors.New(strings.Join(texts, "; "))
}

func (r *reader) encode(unit unit) (json.RawMessage, error) {
	if err := r.err(); err != nil || unit == nil {
		return nil, err
	}
	encoded, err := json.Marshal(unit)
	if err == nil {
		err = plan.CheckSize(encoded)
	}
	if err != nil {
		return nil, err
	}
	return encoded, nil
}

// duration returns zero for an empty text.
func (r *reader) duration(at *field.Path, text string) time.Duration {
	if text == "" {
		return 0
	}
	if parsed, err := model.ParseDuration(text); err == nil {
		return time.Duration(parsed)
	}
	// The Grafana Agent read some of these fields in Go's notation, which has fractions.
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		r.fail(at, "%q is not a duration: write one such as 30s, 5m or 1h30m", text)
		return 0
	}
	return parsed
}

func (r *reader) count(at *field.Path, value int64) uint {
	if value < 0 {
		r.fail(at, "must not be negative")
		return 0
	}
	return uint(value)
}

// secret returns nil for a selector without a name: Go clients store one for an unset field.
func (r *reader) secret(at *field.Path, selector *corev1.SecretKeySelector) []byte {
	if selector == nil || selector.Name == "" && selector.Key == "" {
		return nil
	}
	return r.value(at, Ref{SecretKind, r.namespace, selector.Name}, selector.Key, ptr.Deref(selector.Optional, false))
}

func (r *reader) secretOrConfigMap(at *field.Path, from promv1.SecretOrConfigMap) []byte {
	r.check(at, from.Validate())
	if selector := from.ConfigMap; selector != nil {
		return r.value(at.Child("configMap"), Ref{ConfigMapKind, r.namespace, selector.Name}, selector.Key, ptr.Deref(selector.Optional, false))
	}
	return r.secret(at.Child("secret"), from.Secret)
}

func (r *reader) value(at *field.Path, ref Ref, key string, optional bool) []byte {
	if ref.Name == "" {
		r.fail(at.Child("name"), "is required: name the %s that holds key %q", ref.Kind, key)
		return nil
	}
	if r.trust.central {
		r.fail(at, centralRefusal)
		return nil
	}
	source := r.inputs.Lookup(ref)
	value, found := source.Data[key]
	absent := errors.Is(source.Err, ErrAbsent)
	switch {
	case source.Unknown:
		r.unknown = true
		r.note(at, fmt.Sprintf("was not checked: %s %s/%s is not in the input", ref.Kind, ref.Namespace, ref.Name))
		return []byte("unknown")
	case source.Err != nil && !absent:
		r.fail(at, "cannot read %s %s/%s: %v", ref.Kind, ref.Namespace, ref.Name, source.Err)
	case found || optional:
	case absent:
		r.fail(at, "%s %s/%s does not exist: create it with key %q", ref.Kind, ref.Namespace, ref.Name, key)
	default:
		r.fail(at, "%s %s/%s has no key %q: add it, or name another", ref.Kind, ref.Namespace, ref.Name, key)
	}
	return value
}
