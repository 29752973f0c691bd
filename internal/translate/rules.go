package translate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/commonplan"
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

// rules are the settings of an agent that shape every unit of metrics.
type rules struct {
	authority
	metrics *v1alpha1.MetricsSpec

	timing metricsplan.Timing
	// externalLabels add those of the shard and the replica to agentLabels.
	agentLabels, externalLabels map[string]string
	limits                      metricsplan.Limits
	classes                     map[string]*class
	// restrictions is a fingerprint of the settings that restrict every job.
	restrictions uint64
}

func (r *reader) rules(under authority) *rules {
	rules := r.jobRules(under)
	rules.externalLabels, rules.classes = r.externalLabels(under.agent, rules.agentLabels), r.classes(rules.metrics.ScrapeClasses)
	return rules
}

// jobRules are those that hold for an Integration too. They read no Secret.
func (r *reader) jobRules(under authority) *rules {
	agent := under.agent
	metrics := &agent.Spec.Metrics
	if name := metrics.EnforcedNamespaceLabel; name != "" {
		r.labelName(metricsPath.Child("enforcedNamespaceLabel"), name)
	}
	limits := r.enforcedLimits(metrics)
	restrictions, err := json.Marshal([]any{
		limits, metrics.ScrapeClasses, metrics.OverrideHonorLabels, metrics.OverrideHonorTimestamps,
		metrics.IgnoreNamespaceSelectors, metrics.ArbitraryFSAccessThroughSMs.Deny, metrics.AllowTenantAddresses, metrics.EnforcedNamespaceLabel,
	})
	r.check(metricsPath, err)
	return &rules{
		authority: under, metrics: metrics,
		timing: r.timing(metricsPath.Child("scrapeInterval"), metricsPath.Child("scrapeTimeout"),
			metrics.ScrapeInterval, metrics.ScrapeTimeout, metricsplan.Timing{Interval: defaultInterval, Timeout: defaultTimeout}),
		agentLabels: r.agentLabels(agent), limits: limits, restrictions: xxhash.Sum64(restrictions),
	}
}

func (r *reader) enforcedLimits(from *v1alpha1.MetricsSpec) metricsplan.Limits {
	return metricsplan.Limits{
		Samples:          r.limit(metricsPath, "enforcedSampleLimit", from.EnforcedSampleLimit),
		Targets:          r.limit(metricsPath, "enforcedTargetLimit", from.EnforcedTargetLimit),
		Labels:           r.limit(metricsPath, "enforcedLabelLimit", from.EnforcedLabelLimit),
		LabelNameLength:  r.limit(metricsPath, "enforcedLabelNameLengthLimit", from.EnforcedLabelNameLengthLimit),
		LabelValueLength: r.limit(metricsPath, "enforcedLabelValueLengthLimit", from.EnforcedLabelValueLengthLimit),
		DroppedTargets:   r.limit(metricsPath, "enforcedKeepDroppedTargets", from.EnforcedKeepDroppedTargets),
		BodyBytes:        r.size(metricsPath, "enforcedBodySizeLimit", from.EnforcedBodySizeLimit),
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

func (r *reader) agentLabels(agent *v1alpha1.GrafanaAgent) map[string]string {
	metrics := &agent.Spec.Metrics
	labels := map[string]string{}
	if name := ptr.Deref(metrics.MetricsExternalLabelName, "cluster"); name != "" {
		labels[r.labelName(metricsPath.Child("metricsExternalLabelName"), name)] = agent.Namespace + "/" + agent.Name
	}
	for _, name := range slices.Sorted(maps.Keys(metrics.ExternalLabels)) {
		labels[r.labelName(metricsPath.Child("externalLabels"), name)] = metrics.ExternalLabels[name]
		r.expandable(metricsPath.Child("externalLabels").Key(name), metrics.ExternalLabels[name])
	}
	return labels
}

func (r *reader) externalLabels(agent *v1alpha1.GrafanaAgent, agentLabels map[string]string) map[string]string {
	metrics, labels := &agent.Spec.Metrics, maps.Clone(agentLabels)
	replica := ptr.Deref(metrics.ReplicaExternalLabelName, "__replica__")
	if name, at := metrics.ShardExternalLabelName, metricsPath.Child("shardExternalLabelName"); name != "" {
		// A store elects one replica for each value, so it must differ between agents as well.
		cluster := cmp.Or(labels[ptr.Deref(metrics.MetricsExternalLabelName, "cluster")], agent.Namespace+"/"+agent.Name)
		labels[r.labelName(at, name)] = cluster + "/shard-$(" + metricsplan.ShardVariable + ")"
		if name == replica {
			r.fail(at, "is also the replica's label: choose another")
		}
	}
	if name := replica; name != "" {
		labels[r.labelName(metricsPath.Child("replicaExternalLabelName"), name)] = "replica-$(" + metricsplan.OrdinalVariable + ")"
	}
	return labels
}

func (r *reader) labelName(at *field.Path, name string) string {
	if !r.names.IsValidLabelName(name) {
		r.fail(at, "%q is not a label name: use letters, digits and underscores, and no digit first", name)
	}
	return name
}

func (r *reader) apiServer(from *v1alpha1.APIServer) *commonplan.APIServer {
	if from == nil {
		return nil
	}
	at := specPath.Child("apiServer")
	host := from.Host
	if !strings.Contains(host, "://") && len(commonplan.Variables(host)) == 0 {
		host = "https://" + host
	}
	server := &commonplan.APIServer{
		URL:  r.url(at.Child("host"), host),
		HTTP: commonplan.HTTP{BasicAuth: r.basicAuth(at.Child("basicAuth"), from.BasicAuth), TLS: r.tls(at.Child("tlsConfig"), from.TLSConfig)},
	}
	if a := from.Authorization; a != nil {
		header := r.authorization(at.Child("authorization"), &a.SafeAuthorization)
		header.File = a.CredentialsFile
		r.authorize(at.Child("authorization"), &server.HTTP, *header)
	}
	if from.BearerToken != "" {
		r.authorize(at.Child("bearerToken"), &server.HTTP, commonplan.Authorization{Credentials: []byte(strings.TrimSpace(from.BearerToken))})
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
		if exempt.Namespace == monitor.home() &&
			cmp.Or(exempt.Kind, monitor.kind) == monitor.kind && cmp.Or(exempt.Name, monitor.GetName()) == monitor.GetName() {
			return ""
		}
	}
	return r.metrics.EnforcedNamespaceLabel
}

// policy is a fingerprint of every restriction on an object.
func (r *rules) policy(object subject, within scope) string {
	trust := r.trust(object.home())
	restrictions := []any{trust, within.routed && !trust.trusted, within.byNamespace && !trust.trusted}
	if object.kind != v1alpha1.MetricsInstanceKind || object.part != "" {
		restrictions = append(restrictions, r.enforcedLabel(object), r.restrictions)
	}
	if object.part != "" {
		// Annotated pods are tenants, whoever's the instance is.
		restrictions = append(restrictions, within.routed, within.byNamespace)
	}
	if object.isCentral() {
		restrictions = append(restrictions, object.home())
	}
	return fingerprint(restrictions...)
}
