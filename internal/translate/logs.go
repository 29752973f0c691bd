package translate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// minSyncPeriod is the least that a collector takes.
const minSyncPeriod = time.Second

var (
	logsPath     = specPath.Child("logs")
	agentClients = logsPath.Child("clients")
)

// logRules are the settings of an agent that shape every unit of logs.
type logRules struct {
	authority
	logsDecoder
	logs *v1alpha1.LogsSpec
	// externalLabels go under those of each client.
	externalLabels map[string]string
}

func (r *reader) logRules(under authority) *logRules {
	rules := &logRules{authority: under, logs: &under.agent.Spec.Logs, externalLabels: map[string]string{}}
	if name := ptr.Deref(rules.logs.LogsExternalLabelName, "cluster"); name != "" {
		rules.externalLabels[r.labelName(logsPath.Child("logsExternalLabelName"), name)] = under.agent.Namespace + "/" + under.agent.Name
	}
	if name := rules.logs.EnforcedNamespaceLabel; name != "" {
		r.labelName(logsPath.Child("enforcedNamespaceLabel"), name)
	}
	if rules.logs.InstanceSelector == nil && (len(rules.logs.Clients) > 0 || rules.logs.Pod != nil) {
		r.note(logsPath.Child("instanceSelector"), "is unset, so spec.logs has no effect: {} selects every LogsInstance")
	}
	return rules
}

// enforcedLabels are what every stream of an object in the namespace must have.
func (r authority) enforcedLabels(namespace string) map[string]string {
	if label := r.agent.Spec.Logs.EnforcedNamespaceLabel; label != "" {
		return map[string]string{label: namespace}
	}
	return nil
}

type logsUnit struct{ *logsplan.Unit }

func (h header) logsUnit() logsUnit {
	return logsUnit{&logsplan.Unit{UID: h.uid, Policy: h.policy, Trusted: h.trusted, InstanceID: h.instanceID}}
}

func (u logsUnit) origin() header {
	return header{uid: u.UID, policy: u.Policy, trusted: u.Trusted, instanceID: u.InstanceID}
}

func (u logsUnit) summary() summary {
	s := summary{header: u.origin()}
	watch := func(role metricsplan.Role, namespaces ...string) {
		if len(namespaces) == 0 {
			namespaces = []string{metav1.NamespaceAll}
		}
		for _, namespace := range namespaces {
			s.needs = append(s.needs, Need{Role: role, Namespace: namespace, Trusted: u.Trusted})
		}
	}
	switch {
	case u.Instance != nil:
		s.scope.instanceID = u.InstanceID
	case u.Job != nil:
		s.jobs = []string{u.Job.Name}
		watch(metricsplan.RolePod, u.Job.Namespaces...)
	case u.Additional != nil:
		// A list that only its pod's environment makes valid has no jobs to tell of.
		sources, _ := u.Additional.Sources(nil, true)
		for _, source := range sources {
			s.jobs = append(s.jobs, source.Name)
			for _, query := range source.Pods {
				watch(metricsplan.RolePod, query.Namespaces...)
			}
		}
	case u.Events != nil:
		s.instanceID = "" // Connect sets it afresh.
		if u.Events.KubeconfigPath == "" {
			watch(RoleEvents, u.Events.Namespace)
		}
	}
	return s
}

type logsDecoder struct{}

func (logsDecoder) decode(encoded []byte) (unit, error) {
	decoded, err := logsplan.Decode(encoded)
	return logsUnit{decoded}, err
}

func (r *logRules) scope(instance v1alpha1.Selectable) scope {
	return scope{instanceID: r.instanceID(instance, len(instance.(*v1alpha1.LogsInstance).Spec.Clients) > 0)}
}

func (r *logRules) policy(object subject, _ scope) string {
	restrictions := []any{r.trust(object.GetNamespace())}
	if object.kind != v1alpha1.LogsInstanceKind || object.part != "" {
		restrictions = append(restrictions, r.logs.EnforcedNamespaceLabel, r.logs.IgnoreNamespaceSelectors)
	}
	return fingerprint(restrictions...)
}

func (r *logRules) instance(read *reader, from v1alpha1.Selectable, _ scope, with header) unit {
	spec, u := &from.(*v1alpha1.LogsInstance).Spec, with.logsUnit()
	u.Instance = &logsplan.Instance{PromtailPositions: path.Join(from.GetNamespace(), from.GetName()+".yml")}
	if at := specPath.Child("targetConfig", "syncPeriod"); spec.TargetConfig != nil {
		if u.Instance.SyncPeriod = read.duration(at, spec.TargetConfig.SyncPeriod); u.Instance.SyncPeriod != 0 && u.Instance.SyncPeriod < minSyncPeriod {
			read.note(at, fmt.Sprintf("is raised to %s: new files are seen at once in any case", minSyncPeriod))
		}
	}
	switch {
	case len(spec.Clients) > 0:
		u.Instance.Untrusted = !read.trust.trusted
		u.Instance.Clients = read.clients(specPath.Child("clients"), spec.Clients, r.externalLabels)
	case len(r.logs.Clients) > 0:
		read.inherited(r.agent, agentClients, func(at *field.Path) { u.Instance.Clients = read.clients(at, r.logs.Clients, r.externalLabels) })
	default:
		read.note(specPath.Child("clients"), "is empty, as is the GrafanaAgent's: no line is read until there is one")
	}
	return u
}

func (r *reader) clients(at *field.Path, from []v1alpha1.LogsClient, externalLabels map[string]string) []logsplan.Client {
	if len(from) > maxDestinations {
		r.fail(at, "has %d entries: keep at most %d", len(from), maxDestinations)
		return nil
	}
	var clients []logsplan.Client
	for i := range from {
		client := r.logsClient(at.Index(i), &from[i])
		client.ExternalLabels = labels.Merge(externalLabels, client.ExternalLabels)
		if r.sound() {
			example := client
			example.URL, example.HTTP = r.exampleURL(client.URL), r.exampleHTTP(client.HTTP)
			_, err := example.Endpoint(nil)
			r.check(at.Index(i), err)
		}
		clients = append(clients, client)
	}
	return clients
}

func (r *reader) logsClient(at *field.Path, from *v1alpha1.LogsClient) logsplan.Client {
	client := logsplan.Client{
		URL: r.url(at.Child("url"), from.URL), TenantID: from.TenantID, ExternalLabels: from.ExternalLabels,
		HTTP: r.connection(at, &from.Connection), BearerToken: strings.TrimSpace(from.BearerToken),
		Pacing: logsplan.Pacing{
			BatchWait: r.duration(at.Child("batchWait"), from.BatchWait),
			BatchSize: int(r.count(at.Child("batchSize"), int64(from.BatchSize))),
			Timeout:   r.duration(at.Child("timeout"), from.Timeout),
		},
	}
	r.expandable(at.Child("tenantId"), from.TenantID)
	r.expandable(at.Child("bearerToken"), from.BearerToken)
	for _, name := range slices.Sorted(maps.Keys(from.ExternalLabels)) {
		r.labelName(at.Child("externalLabels"), name)
		r.expandable(at.Child("externalLabels").Key(name), from.ExternalLabels[name])
	}
	if backoff, at := from.BackoffConfig, at.Child("backoffConfig"); backoff != nil {
		client.MinBackoff, client.MaxBackoff = r.duration(at.Child("minPeriod"), backoff.MinPeriod), r.duration(at.Child("maxPeriod"), backoff.MaxPeriod)
		if backoff.MaxRetries != 0 {
			r.note(at.Child("maxRetries"), "has no effect: a push is retried for as long as its lines are kept")
		}
	}
	return client
}

func (r *logRules) parts(of v1alpha1.Selectable, _ scope) []instancePart {
	selector := of.(*v1alpha1.LogsInstance).Spec.AdditionalScrapeConfigs
	if selector == nil {
		return nil
	}
	return []instancePart{{"additional/", additionalField, func(read *reader, with header) unit {
		at, u := specPath.Child(additionalField), with.logsUnit()
		if read.needTrust(at, "can read any of a node's log files"); !read.sound() {
			return nil
		}
		text := read.secret(at, selector)
		u.Additional = &logsplan.Additional{}
		if !read.sound() || read.unknown {
			return u
		}
		u.Additional.YAML = withoutBOM(text)
		if err := read.withAnyGuess(func(env commonplan.Env) error {
			_, err := u.Additional.Sources(env, true)
			return err
		}); err != nil {
			read.fail(at, "key %q of Secret %s/%s: %v", selector.Key, read.namespace, selector.Name, err)
		}
		return u
	}}}
}
