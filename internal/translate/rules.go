package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

const (
	defaultInterval = time.Minute
	defaultTimeout  = 10 * time.Second
	// minInterval keeps one monitor from occupying a shared collector.
	minInterval = 100 * time.Millisecond
)

var (
	specPath          = field.NewPath("spec")
	metricsPath       = specPath.Child("metrics")
	agentDestinations = metricsPath.Child("remoteWrite")
)

// rules are the settings of an agent that shape every unit.
type rules struct {
	agent   *v1alpha1.GrafanaAgent
	metrics *v1alpha1.MetricsSpec
	options Options

	timing                   metricsplan.Timing
	externalLabels           map[string]string
	sampleLimit, targetLimit uint
}

func (r *reader) rules(agent *v1alpha1.GrafanaAgent, options Options) *rules {
	metrics := &agent.Spec.Metrics
	if name := metrics.EnforcedNamespaceLabel; name != "" {
		r.labelName(metricsPath.Child("enforcedNamespaceLabel"), name)
	}
	return &rules{
		agent: agent, metrics: metrics, options: options,
		timing: r.timing(metricsPath.Child("scrapeInterval"), metricsPath.Child("scrapeTimeout"),
			metrics.ScrapeInterval, metrics.ScrapeTimeout, metricsplan.Timing{Interval: defaultInterval, Timeout: defaultTimeout}),
		externalLabels: r.externalLabels(agent),
		sampleLimit:    r.count(metricsPath.Child("enforcedSampleLimit"), ptr.Deref(metrics.EnforcedSampleLimit, 0)),
		targetLimit:    r.count(metricsPath.Child("enforcedTargetLimit"), ptr.Deref(metrics.EnforcedTargetLimit, 0)),
	}
}

// timing shortens an inherited timeout to the interval, and refuses an explicit one that is longer.
func (r *reader) timing(intervalAt, timeoutAt *field.Path, interval, timeout string, inherited metricsplan.Timing) metricsplan.Timing {
	timing := metricsplan.Timing{
		Interval: cmp.Or(r.duration(intervalAt, interval), inherited.Interval),
		Timeout:  r.duration(timeoutAt, timeout),
	}
	if timing.Interval < minInterval {
		r.fail(intervalAt, "must be at least %s", minInterval)
	}
	if timing.Timeout > timing.Interval {
		r.fail(timeoutAt, "%s is longer than the interval, %s: shorten it or leave it out", timeout, model.Duration(timing.Interval))
	}
	timing.Timeout = cmp.Or(timing.Timeout, min(inherited.Timeout, timing.Interval))
	return timing
}

func (r *reader) externalLabels(agent *v1alpha1.GrafanaAgent) map[string]string {
	metrics := &agent.Spec.Metrics
	labels := map[string]string{}
	if name := ptr.Deref(metrics.MetricsExternalLabelName, "cluster"); name != "" {
		labels[r.labelName(metricsPath.Child("metricsExternalLabelName"), name)] = agent.Namespace + "/" + agent.Name
	}
	for _, name := range slices.Sorted(maps.Keys(metrics.ExternalLabels)) {
		labels[r.labelName(metricsPath.Child("externalLabels"), name)] = metrics.ExternalLabels[name]
		r.expandable(metricsPath.Child("externalLabels").Key(name), metrics.ExternalLabels[name])
	}
	if name := ptr.Deref(metrics.ReplicaExternalLabelName, "__replica__"); name != "" {
		labels[r.labelName(metricsPath.Child("replicaExternalLabelName"), name)] = "replica-$(" + metricsplan.OrdinalVariable + ")"
	}
	return labels
}

func (r *reader) labelName(at *field.Path, name string) string {
	if !model.LegacyValidation.IsValidLabelName(name) {
		r.fail(at, "%q is not a label name: use letters, digits and underscores, and no digit first", name)
	}
	return name
}

func (r *reader) apiServer(from *v1alpha1.APIServer) *metricsplan.APIServer {
	if from == nil {
		return nil
	}
	at := specPath.Child("apiServer")
	host := from.Host
	if !strings.Contains(host, "://") && len(metricsplan.Variables(host)) == 0 {
		host = "https://" + host
	}
	server := &metricsplan.APIServer{
		URL:  r.url(at.Child("host"), host),
		HTTP: metricsplan.HTTP{BasicAuth: r.basicAuth(at.Child("basicAuth"), from.BasicAuth), TLS: r.tls(at.Child("tlsConfig"), from.TLSConfig)},
	}
	if a := from.Authorization; a != nil {
		header := r.authorization(at.Child("authorization"), &a.SafeAuthorization)
		header.File = a.CredentialsFile
		r.authorize(at.Child("authorization"), &server.HTTP, *header)
	}
	if from.BearerToken != "" {
		r.authorize(at.Child("bearerToken"), &server.HTTP, metricsplan.Authorization{Credentials: []byte(strings.TrimSpace(from.BearerToken))})
	}
	r.tokenFile(at.Child("bearerTokenFile"), &server.HTTP, from.BearerTokenFile)
	if r.sound() {
		_, err := server.HTTP.Config(config.DefaultHTTPClientConfig, nil)
		r.check(at, err)
	}
	return server
}

// enforcedLabel returns the label that must hold the monitor's namespace, or "".
func (r *rules) enforcedLabel(monitor subject) string {
	for _, exempt := range r.metrics.ExcludedFromEnforcement {
		if exempt.Namespace == monitor.GetNamespace() &&
			cmp.Or(exempt.Kind, monitor.kind) == monitor.kind && cmp.Or(exempt.Name, monitor.GetName()) == monitor.GetName() {
			return ""
		}
	}
	return r.metrics.EnforcedNamespaceLabel
}

// policy is a fingerprint of every restriction on an object.
func (r *rules) policy(object subject, within scope) string {
	trust := r.trust(object.GetNamespace())
	restrictions := []any{trust, within.routed && !trust.trusted, within.byNamespace && !trust.trusted}
	if m := r.metrics; object.kind != v1alpha1.MetricsInstanceKind {
		restrictions = append(restrictions, r.enforcedLabel(object), r.sampleLimit, r.targetLimit,
			m.OverrideHonorLabels, m.OverrideHonorTimestamps, m.IgnoreNamespaceSelectors, m.ArbitraryFSAccessThroughSMs.Deny)
	}
	return strconv.FormatUint(xxhash.Sum64String(fmt.Sprintln(restrictions...)), 36)
}
