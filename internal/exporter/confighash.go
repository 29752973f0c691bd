package exporter

import (
	"crypto/md5" //nolint:gosec // A label's value, which must be the Grafana Agent's.
	"encoding/hex"
	"reflect"

	"go.yaml.in/yaml/v3"
)

// hashedInstance describes the instance label of a cloud's exporter.
const hashedInstance = "A hash of the config, as the Grafana Agent made it"

// yamlStyle is the layout that a version of the YAML library gives by default.
type yamlStyle int

const (
	yamlV2 yamlStyle = iota
	yamlV3
)

// hashInstance sets the instance label to the MD5 of a config written as YAML, defaults included.
// The struct must have the Grafana Agent's keys in the Grafana Agent's order.
func (b *builder) hashInstance(keys config, style yamlStyle) {
	sum := md5.New() //nolint:gosec // See the import.
	encoder := yaml.NewEncoder(sum)
	if style == yamlV2 {
		encoder.SetIndent(2)
		encoder.CompactSeqIndent()
	}
	if encoder.Encode(orderedKeys{reflect.ValueOf(keys).Elem()}) != nil || encoder.Close() != nil {
		b.fail("", "cannot be written as YAML: remove control characters from its text")
	}
	b.run.Instance = hex.EncodeToString(sum.Sum(nil))
}

// orderedKeys writes config structs by their keys, in order, without unset pointers.
type orderedKeys struct{ value reflect.Value }

// MarshalYAML implements yaml.Marshaler.
func (o orderedKeys) MarshalYAML() (any, error) {
	switch o.value.Kind() {
	case reflect.Slice:
		items := []orderedKeys{}
		for _, item := range o.value.Seq2() {
			items = append(items, orderedKeys{item})
		}
		return items, nil
	case reflect.Struct:
		object := &yaml.Node{Kind: yaml.MappingNode}
		for _, k := range keysOf(o.value) {
			if k.value.Kind() == reflect.Pointer && k.value.IsNil() {
				continue
			}
			var value yaml.Node
			if err := value.Encode(orderedKeys{k.value}); err != nil {
				return nil, err
			}
			object.Content = append(object.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: k.name}, &value)
		}
		return object, nil
	}
	return o.value.Interface(), nil
}
