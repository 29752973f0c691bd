package scrape

import (
	"cmp"
	"errors"
	"net/netip"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
)

var errNotOwnPod = errors.New("a target's address is not that of a running pod in the namespace where it was found, " +
	"as a tenant's must be under its own remoteWrite or tenantRouting; rules may change only its port")

// checkOwnPod compares a target's final labels with what discovery said, which no rule can alter.
func checkOwnPod(final labels.Labels, target, group model.LabelSet) error {
	discovered := func(name model.LabelName) string { return string(cmp.Or(target[name], group[name])) }
	address := final.Get(model.AddressLabel)
	host, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(address, "["), "]"))
	if withPort, portErr := netip.ParseAddrPort(address); portErr == nil {
		host, err = withPort.Addr(), nil
	}
	pod, podErr := netip.ParseAddr(discovered("__meta_kubernetes_pod_ip"))
	// A finished pod still shows an address, which may be another's by now. And the scheme is
	// pasted into the URL, so it could carry a host.
	phase, scheme := discovered("__meta_kubernetes_pod_phase"), final.Get(model.SchemeLabel)
	if err != nil || podErr != nil || host != pod || phase == "Succeeded" || phase == "Failed" || scheme != "http" && scheme != "https" {
		return errNotOwnPod
	}
	return nil
}
