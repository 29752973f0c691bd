package translate

import (
	"crypto/sha256"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/exporter"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

const (
	// maxTenantServers is far above real use. Each has a listener in the collector.
	maxTenantServers = 32
	// firstOpenPort is the lowest that any user may listen on.
	firstOpenPort = 1024
)

// endsInLetters tells a name from the numbers, such as 0x7f.1, that some resolvers take for an address.
var endsInLetters = regexp.MustCompile(`(^|\.)[a-z][^.]*$`)

// confineExporter holds a tenant's exporter to the trust rules.
func (r *reader) confineExporter(spec *v1alpha1.IntegrationSpec, parsed *exporter.Integration, planned *metricsplan.Exporter, container *workload.Exporter) {
	if spec.Exporter != nil {
		r.needTrust(customPath, "runs an image of its choice")
	}
	if spec.Image != "" {
		r.needTrust(specPath.Child("image"), "runs an image of its choice")
	}
	if spec.Type.AllNodes {
		r.needTrust(specPath.Child("type", "allNodes"), "runs a pod on every node")
	}
	for _, privilege := range parsed.Reach.Privileges {
		r.needTrust(privilege.Field, privilege.Value)
	}
	if run := parsed.Run; len(parsed.Reach.Privileges) == 0 && (run.User == 0 && spec.Exporter == nil || run.CloudIdentity || run.Host.Privileged || run.Host.PID || len(run.Host.Mounts) > 0) {
		r.needTrust(specPath.Child("name"), "needs more than a restricted container")
	}
	for _, file := range parsed.Reach.Files {
		if !within(workload.IntegrationFiles, file.Value) {
			r.needTrust(file.Field, "names a file other than those of spec.secrets and spec.configMaps")
		}
	}
	if scrape := planned.Autoscrape; scrape != nil && !strings.HasPrefix(scrape.Instance, r.namespace+"/") {
		r.needTrust(autoscrapePath.Child("metrics_instance"), "writes to another namespace's MetricsInstance")
	}
	if len(parsed.Reach.Addresses) > maxTenantServers {
		r.fail(configPath, "names over %d servers: split it into several Integrations", maxTenantServers)
		return
	}
	container.Hosts = map[string]string{}
	for _, address := range parsed.Reach.Addresses {
		r.guardAddress(address, planned, container)
	}
	planned.DialsForTenant = len(parsed.Reach.Addresses) > 0
}

// guardAddress judges an IP address here. A name is given a relay, which judges what it resolves to at each dial.
func (r *reader) guardAddress(address exporter.Mention, planned *metricsplan.Exporter, container *workload.Exporter) {
	host, portText, _ := net.SplitHostPort(strings.ToLower(address.Value))
	port, err := strconv.ParseUint(portText, 10, 16)
	ip, notAnIP := netip.ParseAddr(host)
	name := strings.TrimSuffix(host, ".")
	switch {
	case err != nil || notAnIP != nil && (len(validation.IsDNS1123Subdomain(name)) > 0 || !endsInLetters.MatchString(name)):
		r.fail(address.Field, "must have a host's name or IP address, and a port's number, in an untrusted Integration")
	case notAnIP == nil && dial.Forbidden(ip), name == "localhost", strings.HasSuffix(name, ".localhost"):
		r.needTrust(address.Field, "dials a loopback, link-local or cloud metadata address")
	case notAnIP == nil:
	case port < firstOpenPort || port == exporter.SidecarPort:
		r.fail(address.Field, "has a port that cannot be relayed for an untrusted Integration: use the server's IP address, or a port above %d other than %d", firstOpenPort-1, exporter.SidecarPort)
	default:
		// It follows from the name, so that an exporter which is about to be replaced reaches no other server.
		sum := sha256.Sum256([]byte(name))
		container.Hosts[name] = netip.AddrFrom4([4]byte{127, 1 + sum[0]%254, sum[1], sum[2]}).String()
		relay := metricsplan.Relay{Listen: net.JoinHostPort(container.Hosts[name], portText), To: net.JoinHostPort(host, portText)}
		if !slices.Contains(planned.Relays, relay) {
			planned.Relays = append(planned.Relays, relay)
		}
	}
}
