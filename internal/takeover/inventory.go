package takeover

import (
	"bytes"
	"compress/gzip"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
)

const (
	configKey = "agent.yml"
	// maxConfigBytes is far more than real configs that fit a Secret unpack to.
	maxConfigBytes = 64 << 20
)

// jobKinds holds the kinds of monitor that the Grafana Agent ran, by the start of their jobs' names.
var jobKinds = map[string]string{"serviceMonitor": "ServiceMonitor", "podMonitor": "PodMonitor", "probe": "Probe", "podLogs": v1alpha1.PodLogsKind}

// Inventory is what the old pods of one Part were told to run.
type Inventory struct {
	// objects holds instances and monitors.
	objects map[hierarchy.Key]bool
	// integrations is a count, as the config does not name them.
	integrations int
}

type oldConfig struct {
	Metrics, Logs struct {
		Configs []struct {
			Name string
			Jobs []struct {
				Name string `yaml:"job_name"`
			} `yaml:"scrape_configs"`
		}
	}
	Integrations map[string]yaml.Node
}

// ReadInventory takes a part's ConfigSecret. It returns nil if that is not as the old operator
// writes it, and gives no cause, which could quote a credential.
func ReadInventory(side hierarchy.Side, secret *corev1.Secret) *Inventory {
	var text io.Reader = bytes.NewReader(secret.Data[configKey])
	if unpacked, err := gzip.NewReader(bytes.NewReader(secret.Data[configKey])); err == nil {
		text = io.LimitReader(unpacked, maxConfigBytes)
	}
	var config oldConfig
	if yaml.NewDecoder(text).Decode(&config) != nil {
		return nil
	}
	ran := &Inventory{objects: map[hierarchy.Key]bool{}}
	instances := config.Metrics.Configs
	switch side {
	case hierarchy.Logs:
		instances = config.Logs.Configs
	case hierarchy.Integrations:
		instances = nil
		for name, entries := range config.Integrations {
			if strings.HasSuffix(name, "_configs") {
				ran.integrations += len(entries.Content)
			}
		}
	}
	for _, instance := range instances {
		ran.add(side.InstanceKind(), instance.Name)
		for _, job := range instance.Jobs {
			prefix, rest, _ := strings.Cut(job.Name, "/")
			ran.add(jobKinds[prefix], rest)
		}
	}
	if len(ran.objects)+ran.integrations == 0 {
		return nil
	}
	return ran
}

// add takes a path that starts with a namespace and a name.
func (i *Inventory) add(kind, path string) {
	if parts := strings.Split(path, "/"); kind != "" && len(parts) >= 2 {
		i.objects[hierarchy.Key{Kind: kind, Namespace: parts[0], Name: parts[1]}] = true
	}
}

// mayHold takes every object of a kind that the Grafana Agent knew to have run, if there is no Inventory.
func (i *Inventory) mayHold(key hierarchy.Key) bool {
	if i != nil {
		return i.objects[key]
	}
	for _, kind := range jobKinds {
		if kind == key.Kind {
			return true
		}
	}
	return key.Kind == v1alpha1.MetricsInstanceKind || key.Kind == v1alpha1.LogsInstanceKind
}
