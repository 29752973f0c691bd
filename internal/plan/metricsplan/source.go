package metricsplan

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"

	common "github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"go.yaml.in/yaml/v2"

	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/yamlhint"
)

// Sources are the places where a ScrapeConfig finds targets.
type Sources struct {
	Static     []Static    `json:"static,omitempty"`
	Kubernetes []Discovery `json:"kubernetes,omitempty"`
	Mechanisms []Mechanism `json:"mechanisms,omitempty"`
}

// Static is a fixed list of targets.
type Static struct {
	Targets []string          `json:"targets"`
	Labels  map[string]string `json:"labels,omitempty"`
}

// Mechanism is one of Prometheus's own discoverers. The program that reads it must have registered the kind.
type Mechanism struct {
	// YAML has one key, such as consul_sd_configs, with one entry. It holds credentials.
	YAML string          `json:"yaml"`
	HTTP commonplan.HTTP `json:"http,omitzero"`
}

// Config returns the discoverer's configuration, validated. It does no I/O.
func (m Mechanism) Config(env commonplan.Env) (discovery.Config, error) {
	var configs discovery.Configs
	err := yaml.UnmarshalStrict([]byte(m.YAML), &configs)
	switch {
	case err != nil:
		return nil, errors.New(yamlhint.Redact(err, []byte(m.YAML)))
	case len(configs) != 1:
		return nil, errors.New("must be exactly one discoverer")
	}
	if err := m.connect(configs[0], env); err != nil {
		return nil, err
	}
	return configs[0], checkRefresh(configs[0])
}

// connect adds the client's settings, and has the kind's own decoder judge the result.
func (m Mechanism) connect(config discovery.Config, env commonplan.Env) error {
	decoder, ok := config.(yaml.Unmarshaler)
	if !ok || reflect.ValueOf(m.HTTP).IsZero() {
		return nil
	}
	value := reflect.ValueOf(config).Elem()
	connected := reflect.New(value.Type()).Elem()
	connected.Set(value)
	var err error
	if client := fieldOf[common.HTTPClientConfig](connected, "HTTPClientConfig"); client != nil {
		*client, err = m.HTTP.Config(*client, env)
	} else if tls := fieldOf[common.TLSConfig](connected, "TLSConfig"); tls != nil {
		*tls, err = m.HTTP.TLS.Config()
	} else {
		err = fmt.Errorf("%s discovery has no HTTP settings", config.Name())
	}
	if err != nil {
		return err
	}
	return decoder.UnmarshalYAML(func(any) error {
		value.Set(connected)
		return nil
	})
}

// checkRefresh refuses the interval that would make a discoverer's ticker panic.
func checkRefresh(config discovery.Config) error {
	if config.Name() == "aws" {
		return nil // It alone takes zero for its default.
	}
	if interval := fieldOf[model.Duration](reflect.Indirect(reflect.ValueOf(config)), "RefreshInterval"); interval != nil && *interval <= 0 {
		return fmt.Errorf("%s discovery: refresh_interval must be above zero", config.Name())
	}
	return nil
}

// fieldOf reaches a field that the kinds of discovery share by name, or returns nil.
func fieldOf[T any](config reflect.Value, name string) *T {
	if config.Kind() != reflect.Struct {
		return nil
	}
	field := config.FieldByName(name)
	if !field.CanAddr() {
		return nil
	}
	pointer, _ := reflect.TypeAssert[*T](field.Addr())
	return pointer
}

// discoverers leaves out the job's Queries.
func (j *Job) discoverers(env commonplan.Env) (discovery.Configs, error) {
	lists := j.Sources.Static
	if j.Static != nil {
		lists = append([]Static{*j.Static}, lists...)
	}
	var configs discovery.Configs
	if len(lists) > 0 {
		configs = append(configs, staticConfig(lists))
	}
	for _, mechanism := range j.Sources.Mechanisms {
		config, err := mechanism.Config(env)
		if err != nil {
			return nil, err
		}
		configs = append(configs, config)
	}
	return configs, nil
}

// Queries returns what the job asks of the collector's shared Kubernetes discovery.
func (j *Job) Queries() []Discovery {
	if j.Discovery == nil {
		return j.Sources.Kubernetes
	}
	return append([]Discovery{*j.Discovery}, j.Sources.Kubernetes...)
}

func staticConfig(lists []Static) discovery.StaticConfig {
	var groups discovery.StaticConfig
	for i, list := range lists {
		group := &targetgroup.Group{Source: strconv.Itoa(i), Labels: model.LabelSet{}}
		for name, value := range list.Labels {
			group.Labels[model.LabelName(name)] = model.LabelValue(value)
		}
		for _, target := range list.Targets {
			group.Targets = append(group.Targets, model.LabelSet{model.AddressLabel: model.LabelValue(target)})
		}
		groups = append(groups, group)
	}
	return groups
}
