package translate

import (
	"cmp"
	"fmt"
	"slices"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/prometheus/config"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// class is a scrape class, or with the zero value none. Its Secrets are read for each monitor that
// takes it, so that a missing one costs no others.
type class struct {
	promv1.ScrapeClass
	// at names the class in the messages of those monitors.
	at                       *field.Path
	targetRules, metricRules []commonplan.Rule
}

// classes returns the agent's classes by name, with the default one under "" as well.
func (r *reader) classes(from []promv1.ScrapeClass) map[string]*class {
	classes := map[string]*class{}
	for i, spec := range from {
		at := metricsPath.Child("scrapeClasses").Index(i)
		c := &class{
			ScrapeClass: spec, at: field.NewPath("the GrafanaAgent's " + at.String()),
			targetRules: r.classRules(at.Child("relabelings"), spec.Relabelings),
			metricRules: r.classRules(at.Child("metricRelabelings"), spec.MetricRelabelings),
		}
		if spec.Name == "" || classes[spec.Name] != nil {
			r.fail(at.Child("name"), "is empty or repeated: give each class its own")
		}
		if fallback := spec.FallbackScrapeProtocol; fallback != nil {
			r.check(at.Child("fallbackScrapeProtocol"), config.ScrapeProtocol(*fallback).Validate())
		}
		classes[spec.Name] = c
		if ptr.Deref(spec.Default, false) {
			if classes[""] != nil {
				r.fail(at.Child("default"), "is set in a second class: keep one default")
			}
			classes[""] = c
		}
	}
	return classes
}

// classRules refuses variables, which tenants' jobs would run unexpanded.
func (r *reader) classRules(at *field.Path, from []promv1.RelabelConfig) []commonplan.Rule {
	rules := r.relabelings(at, from)
	for i, rule := range rules {
		for _, name := range r.setVariables(rule.Replacement, rule.Regex) {
			r.fail(at.Index(i).Child("replacement"), "names the variable %s, and a class has none, as tenants take it too: write the value out, or use externalLabels", name)
		}
	}
	return rules
}

func (m monitorReader) classNamed(at *field.Path, name string) *class {
	c := m.agent.classes[name]
	switch {
	case c != nil || name == "":
	case len(m.agent.classes) == 0:
		// The Grafana Agent Operator ran such a monitor, whose class may be meant for a Prometheus.
		m.note(at, "has no effect unless the GrafanaAgent has spec.metrics.scrapeClasses")
	default:
		m.fail(at, "%q is not in the GrafanaAgent's spec.metrics.scrapeClasses: remove it, or have the administrator define it", name)
	}
	return cmp.Or(c, &class{})
}

func (c *class) attachesNode(own *promv1.AttachMetadata) bool {
	attach := cmp.Or(own, c.AttachMetadata)
	return attach != nil && ptr.Deref(attach.Node, false)
}

// inherit fills in what the job's client lacks from its class.
//
// A tenant chooses where its jobs connect. It would be sent a class's token, and could present a
// class's certificate to anyone, so it gets them only from files that are open to tenants.
func (m monitorReader) inherit(shared sharedSettings, job *metricsplan.Job) {
	c, client := shared.class, &job.HTTP
	if c.TLSConfig == nil && c.Authorization == nil {
		return
	}
	mayUse := func(what string, files ...string) bool {
		if m.trust.trusted && !job.Guarded || !slices.ContainsFunc(files, func(name string) bool { return !m.trust.opens(name) }) {
			return true
		}
		m.withhold(shared, fmt.Sprintf("class %q has %s, which tenants' targets get only from files in the operator's -tenant-file-paths", c.Name, what))
		return false
	}
	agent := *m.reader
	agent.namespace, agent.trust, agent.errs, agent.notes = m.agent.agent.Namespace, trust{trusted: true}, nil, nil

	if from := c.TLSConfig; from != nil {
		settings := *from
		hasCert := settings.CertFile != "" || settings.KeyFile != "" || settings.KeySecret != nil
		if hasCert && (client.TLS.Cert+client.TLS.CertFile != "" || !mayUse("a client certificate", settings.CertFile, settings.KeyFile)) {
			settings.Cert, settings.KeySecret, settings.CertFile, settings.KeyFile = promv1.SecretOrConfigMap{}, nil, "", ""
		}
		client.TLS = mergeTLS(client.TLS, agent.tls(c.at.Child("tlsConfig"), &settings))
	}
	own := ptr.Deref(client.Authorization, commonplan.Authorization{})
	if from := c.Authorization; from != nil && client.BasicAuth == nil && client.OAuth2 == nil && len(own.Credentials) == 0 && own.File == "" &&
		mayUse("an authorization", from.CredentialsFile) {
		client.Authorization = agent.authorization(c.at.Child("authorization"), &from.SafeAuthorization)
		client.Authorization.Type, client.Authorization.File = cmp.Or(own.Type, from.Type), from.CredentialsFile
	}
	m.errs, m.notes, m.unknown = append(m.errs, agent.errs...), append(m.notes, agent.notes...), agent.unknown
}

// withhold rejects a monitor that asked for the class. A default class must not shut tenants out.
func (m monitorReader) withhold(shared sharedSettings, reason string) {
	if shared.namesClass {
		m.fail(shared.classAt, "%s: take another class, or use credentials of your own", reason)
	} else {
		m.note(shared.classAt, "applies only in part: the default "+reason)
	}
}

// mergeTLS takes the class's settings whole for a job with none, and otherwise only its certificates.
func mergeTLS(own, class commonplan.TLS) commonplan.TLS {
	if own == (commonplan.TLS{}) {
		return class
	}
	if own.CA+own.CAFile == "" {
		own.CA, own.CAFile = class.CA, class.CAFile
	}
	if own.Cert+own.CertFile+own.Key+own.KeyFile == "" {
		own.Cert, own.CertFile, own.Key, own.KeyFile = class.Cert, class.CertFile, class.Key, class.KeyFile
	}
	return own
}
