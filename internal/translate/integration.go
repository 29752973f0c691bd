package translate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// eventHandler is the name of the Integration that sends Kubernetes Events to a LogsInstance.
const eventHandler = "eventhandler"

const notRunYet = "is not run by this version of Gleaner, whose only integration is " + eventHandler

// oldIntegrationFiles is where the Grafana Agent Operator mounted an Integration's secrets and configMaps.
const oldIntegrationFiles = "/etc/grafana-agent/integrations/"

var configPath = specPath.Child("config")

// IsSupported is false for an Integration that this version does not run.
func IsSupported(instance v1alpha1.Selectable) bool {
	integration, is := instance.(*v1alpha1.Integration)
	return !is || integration.Spec.Name == eventHandler
}

// integrationRules read Integrations. Each becomes one unit, which Connect makes a plan of.
type integrationRules struct {
	authority
	logsDecoder
	duplicates map[types.UID]string
}

// newIntegrationRules settles which of several Integrations of one name run: the trusted before
// tenants', then the older. A tenant's displaces none outside its namespace.
func newIntegrationRules(under authority, selected []hierarchy.Instance) *integrationRules {
	r := &integrationRules{authority: under, duplicates: map[types.UID]string{}}
	var trusted, tenants []*v1alpha1.Integration
	for _, instance := range selected {
		if integration := instance.Selectable.(*v1alpha1.Integration); under.trust(integration.Namespace).trusted {
			trusted = append(trusted, integration)
		} else {
			tenants = append(tenants, integration)
		}
	}
	byAge := func(a, b *v1alpha1.Integration) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }
	slices.SortStableFunc(trusted, byAge)
	slices.SortStableFunc(tenants, byAge)

	// The first of a name is the only rival that matters: if it is not unique, no later one that runs is.
	type place struct{ name, tenant string }
	first := map[place]*v1alpha1.Integration{}
	for i, one := range slices.Concat(trusted, tenants) {
		shared, own := place{name: one.Spec.Name}, place{name: one.Spec.Name}
		if i >= len(trusted) {
			own.tenant = one.Namespace
		}
		switch rival := first[shared]; {
		case rival != nil && (rival.Spec.Type.Unique || one.Spec.Type.Unique):
			r.duplicates[one.UID] = rival.Namespace + "/" + rival.Name
		case first[own] == nil:
			first[own] = one
		case own != shared: // Each is a pod in the agent's namespace, so a tenant gets one.
			r.duplicates[one.UID] = first[own].Namespace + "/" + first[own].Name
		}
	}
	return r
}

func (r *integrationRules) scope(instance v1alpha1.Selectable) scope {
	return scope{duplicateOf: r.duplicates[instance.GetUID()]}
}

func (r *integrationRules) policy(object subject, within scope) string {
	return fingerprint(r.trust(object.GetNamespace()), r.agent.Spec.Logs.EnforcedNamespaceLabel, within.duplicateOf)
}

func (*integrationRules) parts(v1alpha1.Selectable, scope) []instancePart { return nil }

func (*integrationRules) monitor(*reader, hierarchy.Selected, scope, header) unit { return nil }

func (r *integrationRules) instance(read *reader, from v1alpha1.Selectable, within scope, with header) unit {
	spec := &from.(*v1alpha1.Integration).Spec
	if !read.sound() {
		return nil
	}
	if spec.Name != eventHandler {
		read.note(specPath.Child("name"), fmt.Sprintf("%q %s", spec.Name, notRunYet))
		return nil
	}
	if within.duplicateOf != "" {
		read.fail(specPath.Child("type", "unique"), "Integration %s is an earlier %s, and one of the two is unique or they share an untrusted namespace: remove one",
			within.duplicateOf, spec.Name)
	}
	if len(spec.Volumes) > 0 {
		read.needTrust(specPath.Child("volumes"), "mounts something in a pod of the agent's namespace")
	} else if len(spec.VolumeMounts) > 0 {
		read.needTrust(specPath.Child("volumeMounts"), "mounts something in a pod of the agent's namespace")
	}
	u := with.logsUnit()
	u.Events = r.events(read, spec)
	u.Volumes, u.VolumeMounts = spec.Volumes, spec.VolumeMounts
	return u
}

func (r *integrationRules) events(read *reader, spec *v1alpha1.IntegrationSpec) *logsplan.Events {
	events, notes, err := logsplan.ParseEvents(spec.Config.Raw, configPath)
	if err != nil {
		read.errs = append(read.errs, err)
		return nil
	}
	read.notes = append(read.notes, notes...)
	if spec.Type.AllNodes {
		read.note(specPath.Child("type", "allNodes"), "has no effect: each node would send every Event")
	}
	if len(spec.Secrets)+len(spec.ConfigMaps) > 0 {
		read.note(specPath, "has secrets or configMaps, which eventhandler does not mount: for a kubeconfig, use volumes")
	}
	if strings.HasPrefix(events.KubeconfigPath, oldIntegrationFiles) && len(spec.VolumeMounts) == 0 {
		read.fail(configPath.Child("kubeconfig_path"), "names a file of spec.secrets or spec.configMaps, which are not mounted: use spec.volumes and spec.volumeMounts")
	}
	for _, name := range slices.Sorted(maps.Keys(events.Labels)) {
		read.expandable(configPath.Child("extra_labels").Key(name), events.Labels[name])
	}
	if read.trust.trusted {
		return &events
	}

	if events.Namespace != read.namespace {
		read.fail(configPath.Child("namespace"), "an untrusted Integration may read only its own namespace's Events: set it to %s, or %s", read.namespace, trustRemedy)
	}
	if !strings.HasPrefix(events.LogsInstance, read.namespace+"/") {
		read.needTrust(configPath.Child("logs_instance"), "writes to another namespace's LogsInstance")
	}
	if events.KubeconfigPath != "" {
		read.needTrust(configPath.Child("kubeconfig_path"), "names a file of the collector")
	}
	if events.CachePath != "" {
		read.needTrust(configPath.Child("cache_path"), "names a file of the collector")
	}
	if events.Tenant != "" {
		read.needTrust(configPath.Child("extra_labels"), "chooses the store's tenant")
	}
	maps.Copy(events.Labels, r.enforcedLabels(read.namespace))
	return &events
}

// ReasonUntrustedInstance is that of a Connection which would give a tenant what is not its own.
const ReasonUntrustedInstance = "UntrustedLogsInstance"

// Connection is an Integration joined to the instance that it sends to.
type Connection struct {
	// Units is its whole plan, or nil if it cannot run. Reason and Message then say why.
	Units           plan.Units
	Reason, Message string
	Trusted         bool
	// CachePath is where the Grafana Agent kept its position.
	CachePath string
	// Volumes and VolumeMounts are those of the version that runs, which may be the last good one.
	Volumes      []corev1.Volume
	VolumeMounts []corev1.VolumeMount
	// Awaits is the namespace of the LogsInstance, if that is why it cannot run.
	Awaits string
}

// Connect makes the plan of one of the Result's Integrations. Logs holds the agent's units of logs,
// of which the plan gets only the one instance.
func (r *Result) Connect(integration InstanceResult, logs Published) Connection {
	name := subject{kind: v1alpha1.IntegrationKind, Object: integration.Instance}.key()
	own, err := logsplan.Decode(r.Units[name])
	switch {
	case err != nil && len(integration.Rejected) > 0:
		return Connection{Reason: "Rejected", Message: integration.Rejected[0].Message}
	case err != nil:
		return Connection{Reason: "NotSupported", Message: "this integration " + notRunYet}
	}

	at, wanted := configPath.Child("logs_instance"), own.Events.LogsInstance
	namespace, _, _ := strings.Cut(wanted, "/")
	instanceName := v1alpha1.LogsInstanceKind + "/" + wanted
	instance, err := logsplan.Decode(logs.Unit(instanceName))
	switch {
	case err != nil:
		return Connection{CachePath: own.Events.CachePath, Awaits: namespace, Reason: "NoLogsInstance", Message: fmt.Sprintf(
			"%s: this agent does not run a LogsInstance %s: create it, have spec.logs.instanceSelector match it, or see its status", at, wanted)}
	case isConfined(instance.InstanceID) && !strings.HasPrefix(wanted, own.Events.Namespace+"/"):
		return Connection{CachePath: own.Events.CachePath, Awaits: namespace, Reason: ReasonUntrustedInstance, Message: fmt.Sprintf(
			"%s: LogsInstance %s is untrusted and has clients of its own, which may get only its own namespace's Events: set spec.config.namespace, or %s", at, wanted, trustRemedy)}
	}
	own.InstanceID, instance.Instance.PromtailPositions = instance.InstanceID, ""
	units := plan.Units{}
	for name, unit := range map[string]*logsplan.Unit{name: own, instanceName: instance, logsplan.SettingsUnit: {Trusted: true, Settings: &logsplan.Settings{}}} {
		units[name], _ = json.Marshal(unit) // They were JSON a moment ago.
	}
	return Connection{Units: units, Trusted: own.Trusted, CachePath: own.Events.CachePath, Volumes: own.Volumes, VolumeMounts: own.VolumeMounts}
}
