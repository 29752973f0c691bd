package bundle

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	stream "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

const (
	// name is that of the release and of its namespace.
	name = "gleaner"
	// keepLabel marks what the guard protects.
	keepLabel      = "gleaner.dev/keep"
	managedByLabel = "app.kubernetes.io/managed-by"
)

const header = `# Gleaner %s, with the chart's default values. It runs the image %s:%[1]s.
#
#   Install or upgrade:  kubectl apply --filename install.yaml
#   Uninstall:           kubectl delete --filename install.yaml --selector app.kubernetes.io/instance=gleaner
`

// preamble has the namespace, and the guard that keeps it and the CRDs from `kubectl delete`.
//
//go:embed preamble.yaml
var preamble []byte

type object = *unstructured.Unstructured

// install renders the archive, so that it cannot differ from what Helm would install.
func (b Bundle) install(chart string) ([]byte, error) {
	rendered, err := b.helm("template", name, chart, "--namespace", name, "--include-crds", "--no-hooks")
	if err != nil {
		return nil, err
	}
	objects, err := decode(slices.Concat(preamble, []byte("\n---\n"), rendered))
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		if kind := o.GetKind(); kind == "CustomResourceDefinition" || kind == "Namespace" {
			o.SetLabels(labels.Merge(o.GetLabels(), labels.Set{keepLabel: "true"}))
		}
		unstructured.RemoveNestedField(o.Object, "metadata", "labels", managedByLabel) // It would say Helm.
		unstructured.RemoveNestedField(o.Object, "spec", "template", "metadata", "labels", managedByLabel)
	}
	text, err := marshal(objects)
	return append(fmt.Appendf(nil, header, b.Version, b.Repository), text...), err
}

// readObjects reads the folder's own files.
func readObjects(folder string) (objects []object, err error) {
	files, err := fs.Glob(os.DirFS(folder), "*.yaml")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := fs.ReadFile(os.DirFS(folder), file)
		if err != nil {
			return nil, err
		}
		more, err := decode(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		objects = append(objects, more...)
	}
	return objects, nil
}

func decode(text []byte) (objects []object, err error) {
	for decoder := stream.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
		var next object
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		case next != nil:
			objects = append(objects, next)
		}
	}
}

func marshal(objects []object) (text []byte, err error) {
	for _, o := range objects {
		document, err := yaml.Marshal(o)
		if err != nil {
			return nil, err
		}
		text = append(append(text, "---\n"...), document...)
	}
	return text, nil
}
