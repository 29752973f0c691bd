package kubesd

import (
	"net"
	"strconv"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/util/strutil"
)

const (
	prefix = model.MetaLabelPrefix + "kubernetes_"

	// maxCachedNames bounds the cache when keys keep changing.
	maxCachedNames = 10_000
)

// labelSet is a model.LabelSet that takes strings.
type labelSet model.LabelSet

func (l labelSet) set(name model.LabelName, value string) { l[name] = model.LabelValue(value) }

func (l labelSet) setIfAny(name model.LabelName, value string) {
	if value != "" {
		l.set(name, value)
	}
}

func (l labelSet) setAddress(ip string, number int32) {
	l.set(model.AddressLabel, net.JoinHostPort(ip, strconv.Itoa(int(number))))
}

func (l labelSet) setContainer(c *container) {
	l.set(prefix+"pod_container_name", c.name)
	l.set(prefix+"pod_container_image", c.image)
	l.set(prefix+"pod_container_init", strconv.FormatBool(c.init))
}

func (l labelSet) setContainerPort(p port) {
	l.set(prefix+"pod_container_port_name", p.name)
	l.set(prefix+"pod_container_port_number", strconv.Itoa(int(p.number)))
	l.set(prefix+"pod_container_port_protocol", p.protocol)
}

// nameCache holds the names made from label and annotation keys, so that
// each is sanitised once and all targets share its bytes.
type nameCache map[nameKey]labelNames

type nameKey struct{ kind, field, key string }

type labelNames struct{ value, present model.LabelName }

func (c nameCache) get(kind, field, key string) labelNames {
	names, ok := c[nameKey{kind, field, key}]
	if !ok {
		if len(c) >= maxCachedNames {
			clear(c)
		}
		stem, suffix := prefix+kind+"_"+field, "_"+strutil.SanitizeLabelName(key)
		names = labelNames{model.LabelName(stem + suffix), model.LabelName(stem + "present" + suffix)}
		c[nameKey{kind, field, key}] = names
	}
	return names
}

// setMetadata adds an object's labels and annotations.
func (c nameCache) setMetadata(l labelSet, kind string, m *metadata) {
	add := func(field string, from pairs) {
		for _, p := range from {
			names := c.get(kind, field, p.key)
			l.set(names.value, p.value)
			l.set(names.present, "true")
		}
	}
	add("label", m.labels)
	add("annotation", m.annotations)
}

// labelCount is how many labels setMetadata adds, for sizing a map once.
func (m *metadata) labelCount() int { return 2 * (len(m.labels) + len(m.annotations)) }
