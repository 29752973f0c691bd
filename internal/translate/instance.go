package translate

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"go.yaml.in/yaml/v2"
	"golang.org/x/net/http/httpguts"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// maxDestinations is far above real use. Each destination has a queue on the shared volume.
const maxDestinations = 64

// tenantFlushDeadline bounds what a tenant's dead store costs everyone: a stopping pod scrapes
// nothing while it drains.
const tenantFlushDeadline = 10 * time.Second

func (r *reader) instance(from *v1alpha1.MetricsInstance, rules *rules) *metricsplan.Instance {
	spec := &from.Spec
	instance := &metricsplan.Instance{
		ExternalLabels:       rules.externalLabels,
		MaxAge:               r.duration(specPath.Child("maxWALTime"), spec.MaxWALTime),
		FlushDeadline:        r.duration(specPath.Child("remoteFlushDeadline"), spec.RemoteFlushDeadline),
		WriteStaleOnShutdown: ptr.Deref(spec.WriteStaleOnShutdown, false),
	}
	if !r.trust.trusted {
		if instance.FlushDeadline > tenantFlushDeadline {
			r.note(specPath.Child("remoteFlushDeadline"), fmt.Sprintf("is cut to %s, as the instance is not trusted", tenantFlushDeadline))
		}
		instance.FlushDeadline = min(instance.FlushDeadline, tenantFlushDeadline)
	}
	const deliveredSamplesLeave = "has no effect: samples leave the disk once delivered"
	if spec.MinWALTime != "" {
		r.note(specPath.Child("minWALTime"), deliveredSamplesLeave)
	}
	if spec.WALTruncateFrequency != "" {
		r.note(specPath.Child("walTruncateFrequency"), deliveredSamplesLeave)
	}

	switch {
	case len(spec.RemoteWrite) > 0:
		if instance.Untrusted = !r.trust.trusted; instance.Untrusted {
			instance.FlushDeadline = cmp.Or(instance.FlushDeadline, tenantFlushDeadline)
		}
		instance.Destinations = r.destinations(specPath.Child("remoteWrite"), spec.RemoteWrite)
	case len(rules.metrics.RemoteWrite) > 0:
		r.inherited(rules.agent, agentDestinations, func(at *field.Path) { instance.Destinations = r.destinations(at, rules.metrics.RemoteWrite) })
	default:
		r.note(specPath.Child("remoteWrite"), "is empty, as is the GrafanaAgent's: samples are scraped and sent nowhere")
	}
	return instance
}

// inherited reads a field of the agent, to which its namespace and its trust apply from here on.
// The notes on it are the agent's.
func (r *reader) inherited(agent *v1alpha1.GrafanaAgent, at *field.Path, read func(*field.Path)) {
	notes := r.notes
	r.namespace, r.trust = agent.Namespace, trust{trusted: true}
	read(field.NewPath(fmt.Sprintf("GrafanaAgent %s/%s: %s", agent.Namespace, agent.Name, at)))
	r.notes = notes
}

func (r *reader) destinations(at *field.Path, from []v1alpha1.RemoteWrite) []metricsplan.Destination {
	if len(from) > maxDestinations {
		r.fail(at, "has %d entries: keep at most %d", len(from), maxDestinations)
		return nil
	}
	var destinations []metricsplan.Destination
	seen := map[string]bool{}
	for i := range from {
		destination := r.destination(at.Index(i), &from[i])
		identity := r.validate(at.Index(i), destination)
		if seen[identity] && r.sound() {
			r.fail(at.Index(i), "repeats an earlier entry's name, or all of its settings but secrets: remove it, or give each its own name")
		}
		seen[identity] = true
		destinations = append(destinations, destination)
	}
	return destinations
}

func (r *reader) destination(at *field.Path, from *v1alpha1.RemoteWrite) metricsplan.Destination {
	destination := metricsplan.Destination{
		Name:        from.Name,
		URL:         r.url(at.Child("url"), from.URL),
		Timeout:     r.duration(at.Child("remoteTimeout"), from.RemoteTimeout),
		Headers:     from.Headers,
		HTTP:        r.connection(at, &from.Connection),
		BearerToken: strings.TrimSpace(from.BearerToken),
		SigV4:       r.sigv4(at.Child("sigv4"), from.SigV4),
		Rules:       r.relabelings(at.Child("writeRelabelConfigs"), from.WriteRelabelConfigs),
	}
	destination.Version2 = from.MessageVersion == "V2.0"
	if routing := from.TenantRouting; routing != nil {
		destination.TenantLabel, destination.TenantHeader = cmp.Or(routing.Label, namespaceLabel), routing.Header
	}
	r.expandable(at.Child("bearerToken"), from.BearerToken)
	for _, name := range slices.Sorted(maps.Keys(from.Headers)) {
		r.expandable(at.Child("headers").Key(name), from.Headers[name])
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(from.Headers[name]) {
			r.fail(at.Child("headers").Key(name), "is not a valid HTTP header: remove spaces from its name and line breaks from its value")
		}
	}
	r.queue(at.Child("queueConfig"), from.QueueConfig, &destination)
	if metadata := from.MetadataConfig; metadata != nil {
		destination.SkipMetadata = !metadata.Send
		destination.MetadataInterval = r.duration(at.Child("metadataConfig", "sendInterval"), metadata.SendInterval)
	}
	return destination
}

// validate returns what a collector tells the destination apart by: its name, or its settings but secrets.
func (r *reader) validate(at *field.Path, destination metricsplan.Destination) (identity string) {
	if !r.sound() {
		return ""
	}
	example := destination
	example.URL, example.HTTP = r.exampleURL(example.URL), r.exampleHTTP(example.HTTP)
	if example.TenantHeader != "" {
		example.Headers = labels.Merge(example.Headers, labels.Set{example.TenantHeader: "tenant"}) // It may be a reserved one.
	}
	write, err := example.Config(nil)
	if r.check(at, err); err != nil || destination.Name != "" {
		return destination.Name
	}
	settings, err := yaml.Marshal(write)
	r.check(at, err)
	return destination.URL + string(settings)
}

func (r *reader) connection(at *field.Path, from *v1alpha1.Connection) commonplan.HTTP {
	client := commonplan.HTTP{
		BasicAuth: r.basicAuth(at.Child("basicAuth"), from.BasicAuth),
		OAuth2:    r.oauth2(at.Child("oauth2"), from.OAuth2),
		TLS:       r.tls(at.Child("tlsConfig"), from.TLSConfig),
		Proxy:     r.proxy(at, promv1.ProxyConfig{ProxyURL: &from.ProxyURL}),
	}
	if client.BasicAuth != nil {
		// The Grafana Agent read this password from a file, which trims it. A monitor's it did not.
		client.BasicAuth.Password = bytes.TrimSpace(client.BasicAuth.Password)
	}
	r.tokenFile(at.Child("bearerTokenFile"), &client, from.BearerTokenFile)
	return client
}

func (r *reader) sigv4(at *field.Path, from *v1alpha1.SigV4) *metricsplan.SigV4 {
	if from == nil {
		return nil
	}
	signing := &metricsplan.SigV4{
		Region: from.Region, Profile: from.Profile, RoleARN: from.RoleARN,
		AccessKey: string(r.token(at.Child("accessKey"), from.AccessKey)),
		SecretKey: string(r.token(at.Child("secretKey"), from.SecretKey)),
	}
	if r.sound() && (signing.AccessKey == "" || signing.Profile != "" || signing.Region == "") {
		r.needTrust(at, "uses the collector's own AWS settings unless it has region, accessKey and secretKey and no profile")
	}
	return signing
}

func (r *reader) queue(at *field.Path, from *v1alpha1.QueueConfig, into *metricsplan.Destination) {
	if from == nil {
		return
	}
	into.MaxLanes, into.MaxSamplesPerSend = from.MaxShards, from.MaxSamplesPerSend
	r.count(at.Child("maxShards"), int64(from.MaxShards))
	r.count(at.Child("maxSamplesPerSend"), int64(from.MaxSamplesPerSend))
	into.BatchDeadline = r.duration(at.Child("batchSendDeadline"), from.BatchSendDeadline)
	into.MinBackoff = r.duration(at.Child("minBackoff"), from.MinBackoff)
	into.MaxBackoff = r.duration(at.Child("maxBackoff"), from.MaxBackoff)
	if from.Capacity != 0 {
		r.note(at.Child("capacity"), "has no effect: the queue is on disk")
	}
	if from.MinShards != 0 {
		r.note(at.Child("minShards"), "has no effect: requests are made as the data needs them")
	}
	if from.MaxRetries != 0 {
		r.note(at.Child("maxRetries"), "has no effect: a request is retried for as long as its data is kept")
	}
	if !ptr.Deref(from.RetryOnRateLimit, true) {
		r.note(at.Child("retryOnRateLimit"), "has no effect: status 429 is always retried")
	}
}
