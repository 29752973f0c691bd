package logsplan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"
)

// The formats of an Event's line.
const (
	EventsLogfmt = "logfmt"
	EventsJSON   = "json"
)

const tenantLabel = "__tenant_id__"

// Events says how Kubernetes Events become log lines.
type Events struct {
	// LogsInstance is the namespace/name of the instance whose clients get them.
	LogsInstance string `json:"logsInstance"`
	// Namespace is empty for all.
	Namespace string `json:"namespace,omitempty"`
	Format    string `json:"format"`
	// Labels are those of every stream. They win over an Event's own namespace label.
	Labels map[string]string `json:"labels"`
	Tenant string            `json:"tenant,omitempty"`
	// CachePath is where Grafana Agent noted its last Event. It is only read.
	CachePath string `json:"cachePath,omitempty"`
	// KubeconfigPath, if set, names the cluster to watch.
	KubeconfigPath string `json:"kubeconfigPath,omitempty"`
}

// eventHandlerConfig is the eventhandler Integration's config.
type eventHandlerConfig struct {
	LogsInstance   string                `json:"logs_instance"`
	Namespace      string                `json:"namespace"`
	LogFormat      string                `json:"log_format"`
	Instance       *string               `json:"instance"`
	ExtraLabels    map[string]labelValue `json:"extra_labels"`
	CachePath      string                `json:"cache_path"`
	KubeconfigPath string                `json:"kubeconfig_path"`
	SendTimeout    *int                  `json:"send_timeout"`
	InformerResync *int                  `json:"informer_resync"`
	FlushInterval  *int                  `json:"flush_interval"`
}

// labelValue may be written without quotes in YAML.
type labelValue string

func (v *labelValue) UnmarshalJSON(data []byte) error {
	if strings.ContainsAny(string(data[:1]), `"{[n`) {
		return json.Unmarshal(data, (*string)(v))
	}
	*v = labelValue(data)
	return nil
}

// ParseEvents reads the JSON config of an eventhandler Integration, found at the given path. Each note
// names a setting that has no effect, and says why.
func ParseEvents(config []byte, at *field.Path) (events Events, notes []string, err error) {
	var c eventHandlerConfig
	if len(config) == 0 {
		config = []byte("{}")
	}
	unknown, err := strictjson.UnmarshalStrict(config, &c)
	if err != nil {
		return events, nil, fmt.Errorf("%s: %w", at, err)
	}
	if len(unknown) > 0 {
		return events, nil, fmt.Errorf("%s: %w; eventhandler takes logs_instance, namespace, log_format, instance, extra_labels, cache_path and kubeconfig_path", at, unknown[0])
	}
	instance := "eventhandler"
	if c.Instance != nil {
		instance = *c.Instance
	}
	events = Events{
		LogsInstance: c.LogsInstance, Namespace: c.Namespace, Format: cmp.Or(c.LogFormat, EventsLogfmt),
		CachePath: c.CachePath, KubeconfigPath: c.KubeconfigPath, Tenant: string(c.ExtraLabels[tenantLabel]),
		Labels: map[string]string{"job": "integrations/kubernetes/eventhandler", "instance": instance, "agent_hostname": instance},
	}
	delete(c.ExtraLabels, tenantLabel)
	for name, value := range c.ExtraLabels {
		events.Labels[name] = string(value)
	}
	return events, c.notes(at), events.validate(at).ToAggregate()
}

func (e Events) validate(at *field.Path) (errs field.ErrorList) {
	if namespace, name, _ := strings.Cut(e.LogsInstance, "/"); namespace == "" || name == "" || strings.Contains(name, "/") {
		errs = append(errs, field.Invalid(at.Child("logs_instance"), e.LogsInstance, "must be the namespace/name of a LogsInstance"))
	}
	if e.Namespace != "" && len(validation.IsDNS1123Label(e.Namespace)) > 0 {
		errs = append(errs, field.Invalid(at.Child("namespace"), e.Namespace, "must be the name of one namespace, or absent for all"))
	}
	if formats := []string{EventsLogfmt, EventsJSON}; !slices.Contains(formats, e.Format) {
		errs = append(errs, field.NotSupported(at.Child("log_format"), e.Format, formats))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Labels)) {
		if !model.LegacyValidation.IsValidLabelName(name) || strings.HasPrefix(name, "__") {
			errs = append(errs, field.Invalid(at.Child("extra_labels"), name, "a name has letters, digits and underscores, and starts with neither a digit nor __"))
		}
	}
	return errs
}

func (c eventHandlerConfig) notes(at *field.Path) (notes []string) {
	note := func(name string, value *int, why string) {
		if value != nil {
			notes = append(notes, fmt.Sprintf("%s has no effect: %s", at.Child(name), why))
		}
	}
	note("send_timeout", c.SendTimeout, "Events wait in a queue on disk")
	note("informer_resync", c.InformerResync, "no copy of the Events is kept")
	note("flush_interval", c.FlushInterval, "the position is stored every second")
	return notes
}
