package kubesd

import (
	"slices"
	"strconv"
	"weak"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery/targetgroup"

	"gleaner.dev/gleaner/internal/kubemeta"
)

const prefix = kubemeta.Prefix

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
	b := builder{entry: e, names: h.names, withNodes: withNodes, shared: kubemeta.LabelSet{}}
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
	b.shared.Set(prefix+"namespace", e.namespace)
	group := &targetgroup.Group{Source: e.source(e.view.role), Labels: model.LabelSet(b.shared), Targets: b.targets}
	*cached = weak.Make(group)
	return group
}

// builder makes one group, with the labels that Prometheus gives the same role.
type builder struct {
	*entry
	names     kubemeta.NameCache
	withNodes bool
	// nodes is nil while they are forbidden.
	nodes   *feed
	shared  kubemeta.LabelSet
	targets []model.LabelSet
}

func (b *builder) newTarget(size int) kubemeta.LabelSet {
	target := make(model.LabelSet, size)
	b.targets = append(b.targets, target)
	return kubemeta.LabelSet(target)
}

func (b *builder) addIngress(i *ingress) {
	b.shared.Set(prefix+"ingress_name", i.name)
	b.shared.SetIfAny(prefix+"ingress_class_name", i.class)
	b.setMetadata(b.shared, "ingress", i.meta())
	for _, r := range i.routes {
		target := b.newTarget(0)
		target.Set(model.AddressLabel, r.host)
		target.Set(prefix+"ingress_scheme", r.scheme)
		target.Set(prefix+"ingress_host", r.host)
		target.Set(prefix+"ingress_path", r.path)
	}
}

func (b *builder) addPod(p *pod) {
	if p.IP == "" {
		return
	}
	if found := b.setNode(b.shared, p.Node); !found && b.nodes != nil {
		return // As in Prometheus, a pod waits for the Node whose labels it is to carry.
	}
	b.setPod(b.shared, p)
	for i := range p.Containers {
		b.targets = append(b.targets, p.Containers[i].Targets(p.IP)...)
	}
}

func (b *builder) addService(s *service) {
	sockets, meta := b.view.backendsOf(s)
	if len(sockets) == 0 {
		return
	}
	b.shared.Set(prefix+"service_name", s.name)
	b.shared.Set(prefix+"endpoints_name", s.name)
	b.setMetadata(b.shared, "service", s.meta())
	b.setMetadata(b.shared, "endpoints", meta)

	var members []*pod
	served := map[*pod][]int32{}
	for _, socket := range sockets {
		p := b.podBehind(socket.owner)
		b.addSocket(socket, p)
		if p != nil {
			if served[p] == nil {
				members = append(members, p)
			}
			served[p] = append(served[p], socket.port.Number)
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
	var target kubemeta.LabelSet
	if p == nil {
		target = b.newTarget(0)
	} else {
		target = b.newPodTarget(p)
		setServingContainer(target, p, s.port)
	}
	target.SetAddress(s.ip, s.port.Number)
	target.Set(prefix+"endpoint_port_name", s.port.Name)
	target.Set(prefix+"endpoint_port_protocol", s.port.Protocol)
	target.Set(prefix+"endpoint_ready", strconv.FormatBool(s.ready))
	target.SetIfAny(prefix+"endpoint_hostname", s.hostname)
	target.SetIfAny(prefix+"endpoint_node_name", s.node)
	target.SetIfAny(prefix+"endpoint_address_target_kind", s.owner.kind)
	target.SetIfAny(prefix+"endpoint_address_target_name", s.owner.name)
	if s.node == "" && s.owner.kind == "Node" {
		b.setNode(target, s.owner.name)
	} else {
		b.setNode(target, s.node)
	}
}

// setServingContainer names the last container that declares the port's number, as Prometheus does.
func setServingContainer(target kubemeta.LabelSet, p *pod, served kubemeta.Port) {
	for i := range slices.Backward(p.Containers) {
		for _, declared := range p.Containers[i].Ports {
			if declared.Number == served.Number {
				declared.Protocol = served.Protocol
				target.SetContainer(&p.Containers[i])
				target.SetContainerPort(declared)
				return
			}
		}
	}
}

// addOtherPorts adds the container ports that the Service does not expose, for a monitor's targetPort.
func (b *builder) addOtherPorts(p *pod, served []int32) {
	if p.IP == "" {
		return
	}
	for i := range p.Containers {
		for _, declared := range p.Containers[i].Ports {
			if !slices.Contains(served, declared.Number) {
				target := b.newPodTarget(p)
				target.SetAddress(p.IP, declared.Number)
				target.SetContainer(&p.Containers[i])
				target.SetContainerPort(declared)
			}
		}
	}
}

func (b *builder) newPodTarget(p *pod) kubemeta.LabelSet {
	target := b.newTarget(podTargetLabels + p.labelCount())
	b.setPod(target, p)
	return target
}

func (b *builder) setPod(l kubemeta.LabelSet, p *pod) {
	l.SetPod(p.name, &p.Pod)
	b.setMetadata(l, "pod", p.meta())
}

func (b *builder) setMetadata(l kubemeta.LabelSet, kind string, m *metadata) {
	b.names.SetMetadata(l, kind, m.labels, m.annotations)
}

func (b *builder) setNode(l kubemeta.LabelSet, name string) (found bool) {
	if !b.withNodes || name == "" {
		return false
	}
	b.view.noteRead(b.entry, ref{name: name})
	node := b.nodes.get(ref{name: name})
	if node == nil {
		return false
	}
	l.Set(prefix+"node_name", name)
	b.setMetadata(l, "node", node.meta())
	return true
}
