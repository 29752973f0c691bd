package inventory

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"gleaner.dev/gleaner/internal/cloud"
)

const (
	formatVersion = "1"
	// maxKeys bounds a mapping, whose keys the YAML library compares each with each.
	maxKeys = 200
)

// document's values are all strings, which keeps 01, 1.10 and no as they were typed.
type document struct {
	Version string   `yaml:"version"`
	Nodes   *[]entry `yaml:"nodes"`
}

type entry struct {
	Name      string            `yaml:"name"`
	Role      string            `yaml:"role"`
	Group     string            `yaml:"group"`
	Addresses []string          `yaml:"addresses"`
	Labels    map[string]string `yaml:"labels"`
}

func parse(text []byte) (map[string]cloud.Instance, error) {
	if err := checkShape(text); err != nil {
		return nil, err
	}
	var file document
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	var mistyped *yaml.TypeError
	switch err := decoder.Decode(&file); {
	case errors.As(err, &mistyped):
		return nil, fmt.Errorf("%.300s; the file has version and nodes, and a node has name, role, group, addresses and labels", mistyped.Errors[0])
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case file.Version != formatVersion:
		return nil, fmt.Errorf("version is %.20q: write version: %s", file.Version, formatVersion)
	case file.Nodes == nil:
		return nil, errors.New("nodes is missing: to list none, write nodes: []")
	}
	listed := make(map[string]cloud.Instance, len(*file.Nodes))
	for i, e := range *file.Nodes {
		instance, err := e.instance()
		if _, twice := listed[instance.ID]; twice {
			err = errors.New("it is listed twice: merge the entries")
		}
		if err != nil {
			return nil, fmt.Errorf("node %d, %.100q: %w", i+1, e.Name, err)
		}
		listed[instance.ID] = instance
	}
	return listed, nil
}

// checkShape refuses what decoding would ignore, or be slow on.
func checkShape(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for first := true; ; first = false {
		var root yaml.Node
		switch err := decoder.Decode(&root); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !first && root.Content[0].Tag != "!!null":
			return fmt.Errorf("line %d: a second document: list every node in the first", root.Line)
		}
		if err := checkKeys(&root); err != nil {
			return err
		}
	}
}

func checkKeys(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys {
		return fmt.Errorf("line %d: over the limit of %d keys", node.Line, maxKeys)
	}
	for _, child := range node.Content {
		if err := checkKeys(child); err != nil {
			return err
		}
	}
	return nil
}

func (e entry) instance() (cloud.Instance, error) {
	// A kubelet puts its host's name in lower case too.
	instance := cloud.Instance{ID: strings.ToLower(strings.TrimSpace(e.Name)), State: cloud.Alive, Labels: e.Labels}
	instance.AddNames(instance.ID)
	instance.AddAddresses(e.Addresses...)
	instance.SetGroup(e.Group)
	switch {
	case len(validation.IsDNS1123Subdomain(instance.ID)) > 0:
		return instance, errors.New("name must be the Node's, as kubectl get nodes shows it")
	case len(instance.Addresses) < len(e.Addresses):
		return instance, fmt.Errorf("addresses %.60q: write IP addresses, such as 10.0.0.5", e.Addresses)
	case e.Role != "" && !instance.AddRole(e.Role):
		return instance, fmt.Errorf("role %.60q: use control-plane, api-server or node, and put any other in labels", e.Role)
	}
	return instance, nil
}
