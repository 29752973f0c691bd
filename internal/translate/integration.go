package translate

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/exporter"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

var configPath = specPath.Child("config")

// integrationRules read Integrations. Each becomes one unit, which Connect makes a plan of.
type integrationRules struct {
	// metrics has no classes. A fault in it, metricsErr, stops no eventhandler.
	metrics    *rules
	metricsErr error
}

func newIntegrationRules(under authority) *integrationRules {
	read := under.newReader(nil, hierarchy.Integrations, under.agent.Namespace)
	return &integrationRules{metrics: read.jobRules(under), metricsErr: read.err()}
}

func (*integrationRules) scope(v1alpha1.Selectable) scope { return scope{} }

func (r *integrationRules) policy(object subject, _ scope) string {
	return fingerprint(r.metrics.trust(object.GetNamespace()), r.metrics.agent.Spec.Logs.EnforcedNamespaceLabel)
}

func (*integrationRules) parts(v1alpha1.Selectable, scope) []instancePart { return nil }

func (*integrationRules) monitor(*reader, hierarchy.Selected, scope, header) unit { return nil }

func (*integrationRules) decode(encoded []byte) (unit, error) {
	if decoded, err := metricsplan.Decode(encoded); err == nil && decoded.Exporter != nil {
		decoded.InstanceID = "" // Connect sets it afresh.
		return metricsUnit{decoded}, nil
	}
	return logsDecoder{}.decode(encoded)
}

func (r *integrationRules) instance(read *reader, from v1alpha1.Selectable, _ scope, with header) unit {
	integration := from.(*v1alpha1.Integration)
	spec := &integration.Spec
	if !read.sound() {
		return nil
	}
	pod := read.integrationPod(spec)
	if spec.Name == exporter.EventHandler && spec.Exporter == nil {
		u := with.logsUnit()
		u.Events = r.events(read, spec, pod)
		u.Pod = read.encodePod(pod)
		return u
	}
	u := with.metricsUnit()
	if u.Exporter = r.exporter(read, integration, pod); u.Exporter == nil {
		return nil
	}
	u.Pod = read.encodePod(pod)
	return u
}

// integrationPod reads the fields that every Integration has.
func (r *reader) integrationPod(spec *v1alpha1.IntegrationSpec) *workload.IntegrationPod {
	if len(spec.Volumes) > 0 {
		r.needTrust(specPath.Child("volumes"), "mounts something in a pod of the agent's namespace")
	} else if len(spec.VolumeMounts) > 0 {
		r.needTrust(specPath.Child("volumeMounts"), "mounts something in a pod of the agent's namespace")
	}
	if spec.Resources != nil {
		r.needTrust(specPath.Child("resources"), "draws on the quota of the agent's namespace")
	}
	r.checkVolumes(spec)
	return &workload.IntegrationPod{
		Name: spec.Name, AllNodes: spec.Type.AllNodes, Unique: spec.Type.Unique, Trusted: r.trust.trusted,
		Volumes: spec.Volumes, VolumeMounts: spec.VolumeMounts, Resources: spec.Resources, Files: r.integrationFiles(spec),
	}
}

func (r *reader) checkVolumes(spec *v1alpha1.IntegrationSpec) {
	volumes, folders := sets.New[string](), sets.New[string]()
	for i, volume := range spec.Volumes {
		if volumes.Has(volume.Name) {
			r.fail(specPath.Child("volumes").Index(i).Child("name"), "%q is used twice: rename one", volume.Name)
		}
		volumes.Insert(volume.Name)
	}
	if len(spec.Secrets)+len(spec.ConfigMaps) > 0 {
		folders.Insert(workload.IntegrationFiles)
	}
	for i, mount := range spec.VolumeMounts {
		at := specPath.Child("volumeMounts").Index(i)
		if !volumes.Has(mount.Name) {
			r.fail(at.Child("name"), "there is no volume %q: add it to spec.volumes", mount.Name)
		}
		if folders.Has(path.Clean(mount.MountPath)) {
			r.fail(at.Child("mountPath"), "%q is taken: choose another", mount.MountPath)
		}
		folders.Insert(path.Clean(mount.MountPath))
	}
}

// secretFiles begins the paths of spec.secrets below workload.IntegrationFiles.
const secretFiles = "secrets"

func (r *reader) integrationFiles(spec *v1alpha1.IntegrationSpec) map[string][]byte {
	files := map[string][]byte{}
	add := func(at *field.Path, folder, kind, name, key string, optional *bool) {
		ref := Ref{kind, r.namespace, name}
		// An empty value may be nil too.
		if content := r.value(at, ref, key, ptr.Deref(optional, false)); content != nil || !ptr.Deref(optional, false) {
			files[path.Join(folder, r.namespace, name, key)] = append([]byte{}, content...)
		}
	}
	for i, s := range spec.Secrets {
		add(specPath.Child("secrets").Index(i), secretFiles, SecretKind, s.Name, s.Key, s.Optional)
	}
	for i, c := range spec.ConfigMaps {
		add(specPath.Child("configMaps").Index(i), "configMaps", ConfigMapKind, c.Name, c.Key, c.Optional)
	}
	return files
}

// mounted refuses a path among the Integration's files that is none of them. The Grafana Agent's
// pod also had those of all other Integrations.
func (r *reader) mounted(at *field.Path, name string, pod *workload.IntegrationPod) {
	below, isBelow := strings.CutPrefix(path.Clean(name), workload.IntegrationFiles+"/")
	if !isBelow || strings.ContainsAny(name, "*?[") || slices.ContainsFunc(pod.VolumeMounts, func(m corev1.VolumeMount) bool { return within(m.MountPath, name) }) {
		return
	}
	for file := range pod.Files {
		if within(below, file) {
			return
		}
	}
	r.fail(at, "names a file that this Integration does not mount: list its key in spec.secrets or spec.configMaps, which appear as %s/{secrets,configMaps}/%s/<name>/<key>",
		workload.IntegrationFiles, r.namespace)
}

// maxPodFiles leaves room in the pod's Secret for a tenant's hosts.
const maxPodFiles = corev1.MaxSecretSize - 16<<10

func (r *reader) encodePod(pod *workload.IntegrationPod) json.RawMessage {
	size := 0
	for _, content := range pod.Files {
		size += len(content)
	}
	if pod.Exporter != nil {
		for _, values := range []map[string]string{pod.Exporter.Files, pod.Exporter.SecretEnv} {
			for _, value := range values {
				size += len(value)
			}
		}
	}
	if size > maxPodFiles {
		r.fail(specPath, "gives its pod over %d KiB of files, which no Secret holds: mount the largest with spec.volumes", maxPodFiles>>10)
	}
	encoded, err := json.Marshal(pod)
	r.check(specPath, err)
	return encoded
}
