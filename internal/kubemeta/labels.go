package kubemeta

import (
	"maps"
	"net"
	"strconv"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/util/strutil"
)

// Prefix starts the name of every label that Kubernetes discovery gives.
const Prefix = model.MetaLabelPrefix + "kubernetes_"

// maxCachedNames bounds the cache when keys keep changing.
const maxCachedNames = 10_000

// LabelSet is a model.LabelSet that takes strings.
type LabelSet model.LabelSet

// Set sets a label.
func (l LabelSet) Set(name model.LabelName, value string) { l[name] = model.LabelValue(value) }

// SetIfAny sets a label unless the value is empty.
func (l LabelSet) SetIfAny(name model.LabelName, value string) {
	if value != "" {
		l.Set(name, value)
	}
}

// SetAddress sets __address__.
func (l LabelSet) SetAddress(ip string, number int32) {
	l.Set(model.AddressLabel, net.JoinHostPort(ip, strconv.Itoa(int(number))))
}

// SetPod adds the labels that a pod's targets share.
func (l LabelSet) SetPod(name string, p *Pod) {
	l.Set(Prefix+"pod_name", name)
	l.Set(Prefix+"pod_uid", p.UID)
	l.Set(Prefix+"pod_ip", p.IP)
	l.Set(Prefix+"pod_host_ip", p.HostIP)
	l.Set(Prefix+"pod_node_name", p.Node)
	l.Set(Prefix+"pod_phase", p.Phase)
	l.Set(Prefix+"pod_ready", p.Ready)
	l.SetIfAny(Prefix+"pod_controller_kind", p.ControllerKind)
	l.SetIfAny(Prefix+"pod_controller_name", p.ControllerName)
}

// SetContainer adds a container's labels, but for its ID.
func (l LabelSet) SetContainer(c *Container) {
	l.Set(Prefix+"pod_container_name", c.Name)
	l.Set(Prefix+"pod_container_image", c.Image)
	l.Set(Prefix+"pod_container_init", strconv.FormatBool(c.Init))
}

// SetContainerPort adds a port's labels.
func (l LabelSet) SetContainerPort(p Port) {
	l.Set(Prefix+"pod_container_port_name", p.Name)
	l.Set(Prefix+"pod_container_port_number", strconv.Itoa(int(p.Number)))
	l.Set(Prefix+"pod_container_port_protocol", p.Protocol)
}

// Targets returns those of the pod role: one for each port, or one if there is none.
func (c *Container) Targets(ip string) []model.LabelSet {
	base := LabelSet{}
	base.SetContainer(c)
	base.Set(Prefix+"pod_container_id", c.ID)
	if len(c.Ports) == 0 {
		base.Set(model.AddressLabel, ip)
		return []model.LabelSet{model.LabelSet(base)}
	}
	targets := make([]model.LabelSet, len(c.Ports))
	for i, declared := range c.Ports {
		target := maps.Clone(base)
		target.SetAddress(ip, declared.Number)
		target.SetContainerPort(declared)
		targets[i] = model.LabelSet(target)
	}
	return targets
}

// NameCache holds the names made from label and annotation keys, so that
// each is sanitised once and all targets share its bytes.
type NameCache map[nameKey]labelNames

type nameKey struct{ kind, field, key string }

type labelNames struct{ value, present model.LabelName }

func (c NameCache) get(kind, field, key string) labelNames {
	names, ok := c[nameKey{kind, field, key}]
	if !ok {
		if len(c) >= maxCachedNames {
			clear(c)
		}
		stem, suffix := Prefix+kind+"_"+field, "_"+strutil.SanitizeLabelName(key)
		names = labelNames{model.LabelName(stem + suffix), model.LabelName(stem + "present" + suffix)}
		c[nameKey{kind, field, key}] = names
	}
	return names
}

// SetMetadata adds the labels and annotations of an object of some kind, such as "pod".
func (c NameCache) SetMetadata(l LabelSet, kind string, labels, annotations Pairs) {
	add := func(field string, from Pairs) {
		for _, p := range from {
			names := c.get(kind, field, p.Key)
			l.Set(names.value, p.Value)
			l.Set(names.present, "true")
		}
	}
	add("label", labels)
	add("annotation", annotations)
}
