package kubesd

import (
	"maps"
	"slices"
	"strconv"
	"weak"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery/targetgroup"
)

// podTargetLabels is about how many labels a pod's target has besides metadata.
const podTargetLabels = 20

// group returns the entry's targets, building them unless some job still holds the last result.
func (h *Hub) group(e *entry, withNodes bool) *targetgroup.Group {
	cached := &e.plain
	if withNodes {
		cached = &e.withNodes
	}
	if group := cached.Value(); group != nil {
		return group
	}
	b := builder{entry: e, names: h.names, withNodes: withNodes, shared: labelSet{}}
	if withNodes {
		b.nodes = h.views[nodeView].selected
	}
	switch o := e.view.selected.get(e.ref).(type) {
	case *service:
		b.addService(o)
	case *pod:
		b.addPod(o)
	case *ingress:
		b.addIngress(o)
	}
	b.shared.set(prefix+"namespace", e.namespace)
	group := &targetgroup.Group{Source: e.source(e.view.role), Labels: model.LabelSet(b.shared), Targets: b.targets}
	*cached = weak.Make(group)
	return group
}

// builder makes one group, with the labels that Prometheus gives the same role.
type builder struct {
	*entry
	names     nameCache
	withNodes bool
	// nodes is nil while they are forbidden.
	nodes   *feed
	shared  labelSet
	targets []model.LabelSet
}

func (b *builder) newTarget(size int) labelSet {
	target := make(model.LabelSet, size)
	b.targets = append(b.targets, target)
	return labelSet(target)
}

func (b *builder) addIngress(i *ingress) {
	b.shared.set(prefix+"ingress_name", i.name)
	b.shared.setIfAny(prefix+"ingress_class_name", i.class)
	b.names.setMetadata(b.shared, "ingress", i.meta())
	for _, r := range i.routes {
		target := b.newTarget(0)
		target.set(model.AddressLabel, r.host)
		target.set(prefix+"ingress_scheme", r.scheme)
		target.set(prefix+"ingress_host", r.host)
		target.set(prefix+"ingress_path", r.path)
	}
}

func (b *builder) addPod(p *pod) {
	if p.ip == "" {
		return
	}
	if found := b.setNode(b.shared, p.node); !found && b.nodes != nil {
		return // As in Prometheus, a pod waits for the Node whose labels it is to carry.
	}
	b.setPod(b.shared, p)
	for i := range p.containers {
		c := &p.containers[i]
		base := labelSet{}
		base.setContainer(c)
		base.set(prefix+"pod_container_id", c.id)
		if len(c.ports) == 0 {
			base.set(model.AddressLabel, p.ip)
			b.targets = append(b.targets, model.LabelSet(base))
		}
		for _, declared := range c.ports {
			target := b.newTarget(0)
			maps.Copy(target, base)
			target.setAddress(p.ip, declared.number)
			target.setContainerPort(declared)
		}
	}
}

func (b *builder) addService(s *service) {
	sockets, meta := b.view.backendsOf(s)
	if len(sockets) == 0 {
		return
	}
	b.shared.set(prefix+"service_name", s.name)
	b.shared.set(prefix+"endpoints_name", s.name)
	b.names.setMetadata(b.shared, "service", s.meta())
	b.names.setMetadata(b.shared, "endpoints", meta)

	var members []*pod
	served := map[*pod][]int32{}
	for _, socket := range sockets {
		p := b.podBehind(socket.owner)
		b.addSocket(socket, p)
		if p != nil {
			if served[p] == nil {
				members = append(members, p)
			}
			served[p] = append(served[p], socket.port.number)
		}
	}
	for _, p := range members {
		b.addOtherPorts(p, served[p])
	}
}

// podBehind stays within the namespace, or a hand-written reference would expose another team's pod.
func (b *builder) podBehind(o owner) *pod {
	if o.kind != "Pod" || o.namespace != b.namespace {
		return nil
	}
	b.view.noteRead(b.entry, o.ref)
	p, _ := b.view.pods.get(o.ref).(*pod)
	return p
}

func (b *builder) addSocket(s socket, p *pod) {
	var target labelSet
	if p == nil {
		target = b.newTarget(0)
	} else {
		target = b.newPodTarget(p)
		setServingContainer(target, p, s.port)
	}
	target.setAddress(s.ip, s.port.number)
	target.set(prefix+"endpoint_port_name", s.port.name)
	target.set(prefix+"endpoint_port_protocol", s.port.protocol)
	target.set(prefix+"endpoint_ready", strconv.FormatBool(s.ready))
	target.setIfAny(prefix+"endpoint_hostname", s.hostname)
	target.setIfAny(prefix+"endpoint_node_name", s.node)
	target.setIfAny(prefix+"endpoint_address_target_kind", s.owner.kind)
	target.setIfAny(prefix+"endpoint_address_target_name", s.owner.name)
	if s.node == "" && s.owner.kind == "Node" {
		b.setNode(target, s.owner.name)
	} else {
		b.setNode(target, s.node)
	}
}

// setServingContainer names the last container that declares the port's number, as Prometheus does.
func setServingContainer(target labelSet, p *pod, served port) {
	for i := range slices.Backward(p.containers) {
		for _, declared := range p.containers[i].ports {
			if declared.number == served.number {
				declared.protocol = served.protocol
				target.setContainer(&p.containers[i])
				target.setContainerPort(declared)
				return
			}
		}
	}
}

// addOtherPorts adds the container ports that the Service does not expose, for a monitor's targetPort.
func (b *builder) addOtherPorts(p *pod, served []int32) {
	if p.ip == "" {
		return
	}
	for i := range p.containers {
		for _, declared := range p.containers[i].ports {
			if !slices.Contains(served, declared.number) {
				target := b.newPodTarget(p)
				target.setAddress(p.ip, declared.number)
				target.setContainer(&p.containers[i])
				target.setContainerPort(declared)
			}
		}
	}
}

func (b *builder) newPodTarget(p *pod) labelSet {
	target := b.newTarget(podTargetLabels + p.labelCount())
	b.setPod(target, p)
	return target
}

func (b *builder) setPod(l labelSet, p *pod) {
	l.set(prefix+"pod_name", p.name)
	l.set(prefix+"pod_uid", p.uid)
	l.set(prefix+"pod_ip", p.ip)
	l.set(prefix+"pod_host_ip", p.hostIP)
	l.set(prefix+"pod_node_name", p.node)
	l.set(prefix+"pod_phase", p.phase)
	l.set(prefix+"pod_ready", p.ready)
	l.setIfAny(prefix+"pod_controller_kind", p.controllerKind)
	l.setIfAny(prefix+"pod_controller_name", p.controllerName)
	b.names.setMetadata(l, "pod", p.meta())
}

func (b *builder) setNode(l labelSet, name string) (found bool) {
	if !b.withNodes || name == "" {
		return false
	}
	b.view.noteRead(b.entry, ref{name: name})
	node := b.nodes.get(ref{name: name})
	if node == nil {
		return false
	}
	l.set(prefix+"node_name", name)
	b.names.setMetadata(l, "node", node.meta())
	return true
}
