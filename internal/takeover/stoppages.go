package takeover

import (
	"bytes"
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
)

const addressRemedy = "change that, or have the administrator add the namespace to the GrafanaAgent's spec.trustedNamespaces"

// signsOfRefusal spare most units their decoding.
var signsOfRefusal = [][]byte{[]byte("://"), []byte(model.AddressLabel), []byte("ownPodsOnly")}

// Stoppage is an instance or monitor that is accepted, and yet would not do what it did under the Grafana Agent.
type Stoppage struct {
	hierarchy.Key
	Cause string
}

// Services returns those of a namespace. It is asked only about tenants that are kept to their own pods.
type Services func(namespace string) []corev1.Service

// Stoppages returns those of the metrics or the logs. Besides the translator's notes they cover a
// tenant's addresses, which nothing else judges before a collector dials them.
func Stoppages(side hierarchy.Side, result *translate.Result, services Services) (found []Stoppage) {
	for _, instance := range result.Instances {
		for _, note := range instance.Notes {
			if note.StopsWork() {
				found = append(found, Stoppage{SubjectOf(note), note.Text})
			}
		}
	}
	refusals := func(encoded []byte) []string { return metricsRefusals(encoded, services) }
	if side == hierarchy.Logs {
		refusals = logsRefusals
	}
	for name, encoded := range result.Units {
		if !slices.ContainsFunc(signsOfRefusal, func(sign []byte) bool { return bytes.Contains(encoded, sign) }) {
			continue
		}
		object, _, _ := strings.Cut(name, "@")
		for _, cause := range refusals(encoded) {
			found = append(found, Stoppage{keyOf(object), cause + ": " + addressRemedy})
		}
	}
	slices.SortFunc(found, func(a, b Stoppage) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Cause, b.Cause))
	})
	return slices.Compact(found)
}

// SubjectOf returns the object that a note is about.
func SubjectOf(note translate.Note) hierarchy.Key {
	return keyOf(strings.Replace(note.Subject, " ", "/", 1))
}

func keyOf(path string) (key hierarchy.Key) {
	key.Kind, path, _ = strings.Cut(path, "/")
	key.Namespace, key.Name, _ = strings.Cut(path, "/")
	return key
}

func metricsRefusals(encoded []byte, services Services) (causes []string) {
	unit, err := metricsplan.Decode(encoded)
	if err != nil || unit.Trusted {
		return nil
	}
	if unit.Instance != nil && unit.Instance.Untrusted {
		for i, to := range unit.Instance.Destinations {
			causes = append(causes, refusedDials(fmt.Sprintf("spec.remoteWrite[%d]", i), hostOf(to.URL), to.HTTP)...)
		}
	}
	for _, job := range unit.Jobs {
		host := fixedHost(job.TargetRules)
		if job.OwnPodsOnly && host == "" {
			host = podlessServices(job.Discovery, services)
		}
		if job.OwnPodsOnly && host != "" {
			causes = append(causes, fmt.Sprintf("job %s scrapes %s, and a tenant may scrape only its own pods under its own remoteWrite or under tenantRouting", job.Name, host))
		} else {
			causes = append(causes, refusedDials("job "+job.Name, host, job.HTTP)...)
		}
	}
	return causes
}

// podlessServices describes those that a job selects, and whose endpoints are written by hand or by another program.
func podlessServices(query *metricsplan.Discovery, services Services) string {
	if query == nil || query.Role != metricsplan.RoleEndpoints {
		return ""
	}
	selector, _ := kubemeta.CompileSelector(query.Selector) // The translator has checked it.
	var names []string
	for _, namespace := range query.Scopes() {
		for _, service := range services(namespace) {
			if len(service.Spec.Selector) == 0 && service.Spec.Type != corev1.ServiceTypeExternalName && selector.Matches(kubemeta.PairsOf(service.Labels)) {
				names = append(names, service.Namespace+"/"+service.Name)
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "the endpoints of Service " + slices.Min(names) + ", which selects no pods"
}

func logsRefusals(encoded []byte) (causes []string) {
	unit, err := logsplan.Decode(encoded)
	if err != nil || unit.Instance == nil || !unit.Instance.Untrusted {
		return nil
	}
	for i, to := range unit.Instance.Clients {
		causes = append(causes, refusedDials(fmt.Sprintf("spec.clients[%d]", i), hostOf(to.URL), to.HTTP)...)
	}
	return causes
}

// refusedDials goes by the proxy where there is one, as the collector then dials nothing else.
func refusedDials(who, host string, client commonplan.HTTP) (causes []string) {
	hosts := []string{cmp.Or(hostOf(client.Proxy.URL), host)}
	if oauth2 := client.OAuth2; oauth2 != nil {
		hosts = append(hosts, hostOf(cmp.Or(oauth2.Proxy.URL, oauth2.TokenURL)))
	}
	for _, host := range hosts {
		ip, notAnIP := netip.ParseAddr(host)
		if notAnIP == nil && dial.Forbidden(ip) || strings.HasSuffix("."+strings.TrimSuffix(strings.ToLower(host), "."), ".localhost") {
			causes = append(causes, fmt.Sprintf("%s dials %s, and a tenant may not use a loopback, link-local or cloud metadata address", who, host))
		}
	}
	return causes
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

// fixedHost returns "" unless the last rule that sets the address spells out its host, as in localhost:$1.
func fixedHost(rules []commonplan.Rule) string {
	for _, rule := range slices.Backward(rules) {
		if rule.Target != model.AddressLabel {
			continue
		}
		fixed, _, varies := strings.Cut(cmp.Or(rule.Text, rule.Replacement), "$")
		if varies && !strings.Contains(fixed, ":") {
			return ""
		}
		return hostOf("//" + fixed)
	}
	return ""
}
