// Package check validates manifests without a cluster, with the code that the operator runs.
package check

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	gleanerv1 "gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/translate"
)

// Options stand for what a cluster would supply.
type Options struct {
	// Namespace is that of the objects which name none.
	Namespace string
	Translate translate.Options
}

// checker gathers the input into what the operator would find in a cluster.
type checker struct {
	options Options
	crds    map[string]*crd
	report  Report

	// manifests holds each object's origin, under a made-up UID.
	manifests map[types.UID]*manifest
	agents    []*v1alpha1.GrafanaAgent
	objects   hierarchy.Objects
	sources   map[translate.Ref]translate.Source
	// units holds those of the agent at hand, to which its Integrations send.
	units map[hierarchy.Side]translate.Unpublished
}

// Paths checks files, folders and, for "-", stdin. It fails only if one cannot be read.
func Paths(paths []string, stdin io.Reader, options Options) (*Report, error) {
	known, err := crds()
	if err != nil {
		return nil, err
	}
	c := &checker{
		options: options, crds: known, manifests: map[types.UID]*manifest{}, sources: map[translate.Ref]translate.Source{},
		objects: hierarchy.Objects{Monitors: map[string][]*hierarchy.Monitor{}, NamespaceLabels: map[string]labels.Set{}},
	}
	var files []string
	for _, path := range paths {
		found, err := filesIn(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		text, err := readFile(file, stdin)
		if err != nil {
			return nil, err
		}
		manifests, err := parse(file, text)
		if err != nil {
			c.report.Findings = append(c.report.Findings, Finding{File: file, Text: err.Error(), Error: true})
		} else if len(manifests) == 0 {
			c.report.Findings = append(c.report.Findings, Finding{File: file, Text: "it holds no object"})
		}
		for _, m := range manifests {
			if err := c.add(m); err != nil {
				c.report.fail(m, err.Error())
			}
		}
	}
	c.translateAll()
	c.report.tidy()
	return &c.report, nil
}

func (c *checker) add(m *manifest) error {
	kind := m.object.GroupVersionKind()
	if m.object.GetNamespace() == "" {
		m.object.SetNamespace(c.options.Namespace)
	}
	definition := c.crds[kind.Kind]
	ours := kind.Group == v1alpha1.GroupVersion.Group || kind.Group == gleanerv1.GroupVersion.Group
	switch {
	case definition != nil && kind == definition.kind:
		return c.addOurs(m, definition)
	case definition != nil && (ours || kind.Group == "" || kind.Group == promv1.SchemeGroupVersion.Group):
		return fmt.Errorf("apiVersion: must be %s", definition.kind.GroupVersion())
	case ours:
		return fmt.Errorf("kind: %s has no such kind: check its spelling", kind.Group)
	case kind.GroupVersion() == corev1.SchemeGroupVersion:
		c.addCore(m)
	}
	return nil
}

func (c *checker) addOurs(m *manifest, definition *crd) error {
	c.report.Objects++
	faults := definition.admit(m)
	for _, fault := range faults {
		c.report.fail(m, fault)
	}
	if len(faults) > 0 {
		return nil
	}
	uid := types.UID(strconv.Itoa(len(c.manifests)))
	m.object.SetUID(uid)
	c.manifests[uid] = m
	c.addNamespace(m.object.GetNamespace(), nil)

	kind := definition.kind.Kind
	switch _, isMonitor := hierarchy.KindNamed(kind); {
	case kind == v1alpha1.GrafanaAgentKind:
		return appendDecoded(&c.agents, m)
	case isMonitor:
		monitors := c.objects.Monitors[kind]
		err := appendDecoded(&monitors, m)
		c.objects.Monitors[kind] = monitors
		return err
	default:
		side := slices.IndexFunc(hierarchy.Sides, func(side hierarchy.Side) bool { return side.InstanceKind() == kind })
		if side < 0 {
			return nil // No agent selects this kind, and its schema holds all of its rules.
		}
		instance := hierarchy.Sides[side].NewInstance()
		err := decodeInto(instance, m)
		if err == nil {
			c.objects.Instances = append(c.objects.Instances, instance)
		}
		return err
	}
}

// addCore takes what our kinds refer to. One that does not decode, such as an encrypted Secret,
// counts as outside the input.
func (c *checker) addCore(m *manifest) {
	ref := translate.Ref{Kind: m.object.GetKind(), Namespace: m.object.GetNamespace(), Name: m.object.GetName()}
	switch ref.Kind {
	case "Namespace":
		c.addNamespace(ref.Name, m.object.GetLabels())
	case translate.SecretKind:
		if secret, err := decode[corev1.Secret](m); err == nil {
			c.sources[ref] = translate.FromSecret(secret)
		}
	case translate.ConfigMapKind:
		if configMap, err := decode[corev1.ConfigMap](m); err == nil {
			c.sources[ref] = translate.FromConfigMap(configMap)
		}
	}
}

func (c *checker) addNamespace(name string, set labels.Set) {
	c.objects.NamespaceLabels[name] = labels.Merge(labels.Merge(c.objects.NamespaceLabels[name], set), labels.Set{corev1.LabelMetadataName: name})
}

func decode[T any](m *manifest) (*T, error) {
	object := new(T)
	return object, decodeInto(object, m)
}

func decodeInto(object any, m *manifest) error {
	encoded, err := json.Marshal(m.object.Object)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, object)
}

func appendDecoded[T any](list *[]*T, m *manifest) error {
	object, err := decode[T](m)
	if err == nil {
		*list = append(*list, object)
	}
	return err
}
