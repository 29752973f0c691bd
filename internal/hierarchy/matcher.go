package hierarchy

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// selectors are the fields <field>Selector and <field>NamespaceSelector.
type selectors struct {
	field               string
	objects, namespaces *metav1.LabelSelector
}

func (s selectors) fields() (objects, namespaces string) {
	if strings.HasSuffix(s.field, ".") {
		return s.field + "selector", s.field + "namespaceSelector"
	}
	return s.field + "Selector", s.field + "NamespaceSelector"
}

// matcher selects nothing without an object selector, and only at home without a namespace selector.
type matcher struct {
	field, home string
	// These are nil where the field is unset.
	objects, namespaces labels.Selector
	namespaceLabels     map[string]labels.Set
}

func (o Objects) matcher(home string, s selectors) (m matcher, err error) {
	m = matcher{field: s.field, home: home, namespaceLabels: o.NamespaceLabels}
	objectsField, namespacesField := s.fields()
	if m.objects, err = parseSelector(s.objects); err != nil {
		return m, fmt.Errorf("%s: %w", objectsField, err)
	}
	if m.namespaces, err = parseSelector(s.namespaces); err != nil {
		return m, fmt.Errorf("%s: %w", namespacesField, err)
	}
	return m, nil
}

func parseSelector(from *metav1.LabelSelector) (parsed labels.Selector, err error) {
	if from != nil {
		parsed, err = metav1.LabelSelectorAsSelector(from)
	}
	return parsed, err
}

func (m matcher) matches(object metav1.Object) bool {
	return m.objects != nil && m.reaches(object.GetNamespace()) && m.objects.Matches(labels.Set(object.GetLabels()))
}

func (m matcher) reaches(namespace string) bool {
	if m.namespaces == nil {
		return namespace == m.home
	}
	// A namespace not yet seen must not pass for one without labels, which NotIn would select.
	namespaceLabels, known := m.namespaceLabels[namespace]
	return m.namespaces.Empty() || known && m.namespaces.Matches(namespaceLabels)
}
