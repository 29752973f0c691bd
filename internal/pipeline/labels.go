package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/delivery"
)

// labelRule joins an edit of the labels to an extracted key.
type labelRule struct {
	edit *labelEdit
	slot int
}

// setter checks that a stage may set a label. The value is empty if lines decide it.
func (c *compiler) setter(at *field.Path, name, value string) *labelEdit {
	c.labelName(at, name)
	if _, enforced := c.options.EnforcedLabels[name]; enforced {
		c.note(at, "has no effect on the stream: "+name+" is enforced")
	} else if name == TenantLabel {
		c.checkTenant(at, value)
	} else if isInternal(name) {
		c.note(at, "is seen by later stages only: labels that start with __ are not sent")
	}
	// Entering a match extracts the label.
	c.slot(name)
	return &labelEdit{name: name}
}

func (c *compiler) checkTenant(at *field.Path, tenant string) {
	o := &c.options
	switch {
	case tenant != "" && !delivery.ValidLogTenant(tenant):
		c.fail(at, "is not a tenant ID: %s", delivery.LogTenantRule)
	case o.allowsTenant(tenant):
	case len(o.Tenants) == 0:
		c.fail(at, "an untrusted pipeline cannot choose a tenant: remove it, or have the namespace trusted")
	case tenant != "":
		c.fail(at, "this pipeline cannot choose tenant %q: use one of %s", tenant, strings.Join(o.Tenants, ", "))
	}
}

func (c *compiler) labels(at *field.Path, keys map[string]string) action {
	var rules []labelRule
	for _, name := range sortedKeys(keys) {
		rules = append(rules, labelRule{c.setter(at.Key(name), name, ""), c.slot(cmp.Or(keys[name], name))})
	}
	return labelsFrom(rules)
}

func labelsFrom(rules []labelRule) action {
	return func(r *Run, e *entry) Outcome {
		for _, rule := range rules {
			if text, ok := e.read(rule.slot); ok {
				r.edit(e, rule.edit, text)
			}
		}
		return Passed
	}
}

func (c *compiler) staticLabels(at *field.Path, labels map[string]string) action {
	var edits []*labelEdit
	var values []string
	for _, name := range sortedKeys(labels) {
		if labels[name] == "" {
			c.note(at.Key(name), "has no effect: it is empty (labelDrop removes a label)")
			continue
		}
		edits, values = append(edits, c.setter(at.Key(name), name, labels[name])), append(values, labels[name])
	}
	return func(r *Run, e *entry) Outcome {
		for i, edit := range edits {
			r.edit(e, edit, values[i])
		}
		return Passed
	}
}

func (c *compiler) labelAllow(_ *field.Path, names []string) action {
	return removeLabels(func(l Label) bool { return !slices.Contains(names, l.Name) })
}

func (c *compiler) labelDrop(at *field.Path, names []string) action {
	for i, name := range names {
		if _, enforced := c.options.EnforcedLabels[name]; enforced {
			c.note(at.Index(i), "has no effect on the stream: "+name+" is enforced")
		}
	}
	return removeLabels(func(l Label) bool { return slices.Contains(names, l.Name) })
}

func removeLabels(unwanted func(Label) bool) action {
	edit := &labelEdit{removes: unwanted}
	return func(r *Run, e *entry) Outcome {
		r.edit(e, edit, "")
		return Passed
	}
}

func (c *compiler) tenant(at *field.Path, s *v1alpha1.TenantStage) action {
	if given := slices.DeleteFunc([]string{s.Label, s.Source, s.Value}, func(v string) bool { return v == "" }); len(given) != 1 {
		c.fail(at, "must set exactly one of label, source and value")
		return nil
	}
	edit, source := c.setter(at, TenantLabel, s.Value), c.source(s.Source)
	return func(r *Run, e *entry) Outcome {
		tenant := s.Value
		if s.Source != "" {
			tenant, _ = e.read(source)
		} else if s.Label != "" {
			tenant, _ = e.labels.get(s.Label)
		}
		if tenant != "" {
			r.edit(e, edit, tenant)
		}
		return Passed
	}
}

func (c *compiler) structuredMetadata(at *field.Path, keys map[string]string) action {
	type rule struct {
		labelRule
		name, key string
	}
	var rules []rule
	for _, name := range sortedKeys(keys) {
		c.labelName(at.Key(name), name)
		if _, enforced := c.options.EnforcedLabels[name]; enforced {
			c.note(at.Key(name), "has no effect: "+name+" is an enforced label")
			continue
		}
		key := cmp.Or(keys[name], name)
		rules = append(rules, rule{labelRule{removal(key), c.slot(key)}, name, key})
	}
	return func(r *Run, e *entry) Outcome {
		labels := e.labels
		for _, rule := range rules {
			text, ok := labels.get(rule.key)
			if ok {
				r.edit(e, rule.edit, "")
			} else if text, ok = e.read(rule.slot); !ok {
				continue
			}
			if r.budget.charge(len(text)) {
				e.setMetadata(rule.name, validText(text, maxTextBytes))
			}
		}
		return Passed
	}
}
