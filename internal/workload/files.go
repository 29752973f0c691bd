package workload

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/internal/plan"
)

// Whatever an Integration's pod reads that may be a credential is copied to one Secret, as it may
// come from another namespace. No Role names that Secret.

const (
	// IntegrationFiles is where the Grafana Agent Operator mounted an Integration's secrets and configMaps.
	IntegrationFiles = "/etc/grafana-agent/integrations"
	// These volumes hold those files, the exporter's own, and a tenant's stand-in for DNS.
	filesVolume, generatedVolume, resolverVolume = "gleaner-files", "gleaner-exporter", "gleaner-resolver"
	// ContentAnnotation changes with the Secret, so that the pods restart.
	ContentAnnotation = "gleaner.dev/content"
)

func (b *integrationBuilder) secretName() string { return b.name + "-files" }

// storeFiles adds a volume that holds files by their paths.
func (b *integrationBuilder) storeFiles(volume string, files map[string][]byte) {
	source := secretVolume(b.secretName())
	for _, name := range slices.Sorted(maps.Keys(files)) {
		key := fmt.Sprintf("file-%.8x", sha256.Sum256([]byte(path.Join(volume, name))))
		b.stored[key] = files[name]
		source.Secret.Items = append(source.Secret.Items, corev1.KeyToPath{Key: key, Path: name})
	}
	b.ownVolumes = append(b.ownVolumes, corev1.Volume{Name: volume, VolumeSource: source})
}

func (b *integrationBuilder) mountFiles(volume, folder string, files map[string][]byte) {
	if len(files) > 0 {
		b.storeFiles(volume, files)
		b.ownMounts = append(b.ownMounts, corev1.VolumeMount{Name: volume, MountPath: folder, ReadOnly: true})
	}
}

func (b *integrationBuilder) storeVariable(name, value string) corev1.EnvVar {
	key := "env-" + name
	b.stored[key] = []byte(value)
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: b.secretName()}, Key: key,
	}}}
}

// addSecret uses a keyed digest: with a plain one, whoever can read pods could try passwords.
func (b *integrationBuilder) addSecret(template *corev1.PodTemplateSpec, key plan.Key) {
	if len(b.stored) == 0 {
		return
	}
	digest := hmac.New(sha256.New, append([]byte(ContentAnnotation), key[:]...))
	_ = json.NewEncoder(digest).Encode(b.stored) // Neither can fail.
	template.Annotations[ContentAnnotation] = hex.EncodeToString(digest.Sum(nil)[:16])
	b.built.Supports = append(b.built.Supports, &corev1.Secret{ObjectMeta: b.meta(b.secretName(), integrationLabels(b.name)), Data: b.stored})
}
