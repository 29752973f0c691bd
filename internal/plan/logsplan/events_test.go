package logsplan

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestParseEvents(t *testing.T) {
	events, notes, err := ParseEvents([]byte(`{"logs_instance": "m/logs", "namespace": "shop", "log_format": "json", "instance": "eu",
		"extra_labels": {"job": "events", "tier": 1, "__tenant_id__": "red"}, "cache_path": "/c", "kubeconfig_path": "/k",
		"send_timeout": 60, "informer_resync": 0, "flush_interval": 10}`), field.NewPath("spec", "config"))
	require.NoError(t, err)
	require.Equal(t, Events{
		LogsInstance: "m/logs", Namespace: "shop", Format: EventsJSON, Tenant: "red", CachePath: "/c", KubeconfigPath: "/k",
		Labels: map[string]string{"job": "events", "instance": "eu", "agent_hostname": "eu", "tier": "1"},
	}, events)
	require.Len(t, notes, 3)
	require.Contains(t, notes[0], "spec.config.send_timeout has no effect")
}

func TestParseEventsNamesWhatIsWrong(t *testing.T) {
	for config, want := range map[string]string{
		``:                             "spec.config.logs_instance",
		`{"logs_instance": "default"}`: "namespace/name",
		`{"logs_instance": "a/b", "Namespace": "x"}`:             `unknown field "Namespace"`,
		`{"logs_instance": "a/b", "autoscrape": {}}`:             `unknown field "autoscrape"`,
		`{"logs_instance": "a/b", "namespace": "a,b"}`:           "spec.config.namespace",
		`{"logs_instance": "a/b", "log_format": "xml"}`:          "spec.config.log_format",
		`{"logs_instance": "a/b", "send_timeout": "1m"}`:         "send_timeout",
		`{"logs_instance": "a/b", "extra_labels": {"a.b": "c"}}`: "spec.config.extra_labels",
		`{"logs_instance": "a/b", "extra_labels": {"a": []}}`:    "extra_labels",
	} {
		_, _, err := ParseEvents([]byte(config), field.NewPath("spec", "config"))
		require.ErrorContains(t, err, want, config)
	}
}
