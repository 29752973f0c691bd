package kubelet

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	priorityInternal = "internal"
	priorityExternal = "external"

	familyAny  = "any"
	familyIPv4 = "ipv4"
	familyIPv6 = "ipv6"
)

// Options configure the controller. AddFlags gives them their defaults.
type Options struct {
	// Labels go on every object that the controller writes, and win over the built-in ones.
	Labels map[string]string

	service     types.NamespacedName
	selector    labels.Selector
	priority    string
	family      string
	ports       []corev1.ServicePort
	noEndpoints bool
	noSlices    bool
}

// AddFlags registers the -kubelet-* flags. Parsing refuses bad values.
func (o *Options) AddFlags(flags *flag.FlagSet) {
	o.selector, o.priority, o.family = labels.Everything(), priorityInternal, familyAny
	o.ports = []corev1.ServicePort{tcpPort("https-metrics", 10250), tcpPort("http-metrics", 10255), tcpPort("cadvisor", 4194)}

	flags.Func("kubelet-service",
		"Keep a headless Service of this `namespace/name` that lists every kubelet. (default off)",
		o.setService)
	flags.Func("kubelet-selector",
		"List only the Nodes that match this label `selector`. (default all)",
		o.setSelector)
	flags.Func("kubelet-node-address-priority",
		"The `type` of Node address to prefer: internal or external. The other is the fallback. (default internal)",
		oneOf(&o.priority, priorityInternal, priorityExternal))
	flags.Func("kubelet-address-family",
		"The IP `family` to list: ipv4, ipv6, or any for each Node's first address. (default any)",
		oneOf(&o.family, familyAny, familyIPv4, familyIPv6))
	flags.Func("kubelet-ports",
		"The kubelet's ports, as `name=port,...`. (default https-metrics=10250,http-metrics=10255,cadvisor=4194)",
		o.setPorts)
	flags.BoolFunc("kubelet-endpoints",
		"Write the kubelet Service's Endpoints. (default true)",
		kindSwitch(&o.noEndpoints, &o.noSlices))
	flags.BoolFunc("kubelet-endpointslice",
		"Write the kubelet Service's EndpointSlices. (default true)",
		kindSwitch(&o.noSlices, &o.noEndpoints))
}

// Enabled reports whether -kubelet-service was given.
func (o *Options) Enabled() bool {
	return o.service.Name != ""
}

func (o *Options) setService(value string) error {
	if value == "" {
		o.service = types.NamespacedName{}
		return nil
	}
	namespace, name, ok := strings.Cut(value, "/")
	if !ok {
		return errors.New("write it as namespace/name, such as default/kubelet")
	}
	if faults := validation.IsDNS1123Label(namespace); len(faults) > 0 {
		return fmt.Errorf("namespace %q: %s", namespace, faults[0])
	}
	if faults := validation.IsDNS1035Label(name); len(faults) > 0 {
		return fmt.Errorf("name %q: %s", name, faults[0])
	}
	o.service = types.NamespacedName{Namespace: namespace, Name: name}
	return nil
}

func (o *Options) setSelector(value string) error {
	selector, err := labels.Parse(value)
	if err != nil {
		return fmt.Errorf("write a label selector, such as kubernetes.io/os=linux: %w", err)
	}
	o.selector = selector
	return nil
}

func (o *Options) setPorts(value string) error {
	var ports []corev1.ServicePort
	for item := range strings.SplitSeq(value, ",") {
		name, digits, _ := strings.Cut(strings.TrimSpace(item), "=")
		number, err := strconv.ParseUint(digits, 10, 16)
		if err != nil || number == 0 {
			return fmt.Errorf("%q: write name=port with a port from 1 to 65535, such as https-metrics=10250", item)
		}
		if faults := validation.IsDNS1123Label(name); len(faults) > 0 {
			return fmt.Errorf("port name %q: %s", name, faults[0])
		}
		port := tcpPort(name, int32(number))
		if slices.ContainsFunc(ports, func(p corev1.ServicePort) bool { return p.Name == name || p.Port == port.Port }) {
			return fmt.Errorf("%q: give each name and each port once", item)
		}
		ports = append(ports, port)
	}
	o.ports = ports
	return nil
}

func tcpPort(name string, number int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: number, Protocol: corev1.ProtocolTCP, TargetPort: intstr.FromInt32(number)}
}

func oneOf(target *string, allowed ...string) func(string) error {
	return func(value string) error {
		value = strings.ToLower(value)
		if !slices.Contains(allowed, value) {
			return fmt.Errorf("use one of: %s", strings.Join(allowed, ", "))
		}
		*target = value
		return nil
	}
}

// kindSwitch sets whether one kind of object is off, and refuses to leave both off.
func kindSwitch(off, otherOff *bool) func(string) error {
	return func(value string) error {
		on, err := strconv.ParseBool(value)
		if err != nil {
			return errors.New("use true or false")
		}
		if !on && *otherOff {
			return errors.New("the Service would have no addresses: leave -kubelet-endpoints or -kubelet-endpointslice on")
		}
		*off = !on
		return nil
	}
}
