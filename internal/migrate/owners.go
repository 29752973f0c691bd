package migrate

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// tool is something that applies manifests, and may take them back.
type tool string

const (
	helm              tool = "Helm release"
	argoCD            tool = "Argo CD Application"
	fluxKustomization tool = "Flux Kustomization"
	fluxHelmRelease   tool = "Flux HelmRelease"
)

const (
	instanceLabel = "app.kubernetes.io/instance"
	chartLabel    = "helm.sh/chart"
	// fluxKeeps is the one field manager of kubectl's whose changes Flux does not undo.
	fluxKeeps     = "--field-manager=flux-client-side-apply"
	fluxReconcile = "kustomize.toolkit.fluxcd.io/reconcile"
)

// owner is a release, Application or the like. Argo CD's may have no name, as it does not mark CRDs.
type owner struct {
	tool            tool
	namespace, name string
}

func (o owner) String() string {
	if o.name == "" {
		return "an " + string(o.tool)
	}
	return Object{Kind: string(o.tool), Namespace: o.namespace, Name: o.name}.String()
}

// ownersOf reads the marks that each tool leaves on what it applies.
func ownersOf(object metav1.Object) (owners []owner) {
	labels, annotations := object.GetLabels(), object.GetAnnotations()
	for _, o := range []owner{
		{helm, annotations["meta.helm.sh/release-namespace"], annotations["meta.helm.sh/release-name"]},
		{fluxHelmRelease, labels["helm.toolkit.fluxcd.io/namespace"], labels["helm.toolkit.fluxcd.io/name"]},
		{fluxKustomization, labels["kustomize.toolkit.fluxcd.io/namespace"], labels["kustomize.toolkit.fluxcd.io/name"]},
	} {
		if o.name != "" {
			owners = append(owners, o)
		}
	}
	application, _, _ := strings.Cut(annotations["argocd.argoproj.io/tracking-id"], ":")
	application = cmp.Or(application, labels["argocd.argoproj.io/instance"])
	if application != "" || writtenBy(object, "argocd-", "") {
		o := owner{tool: argoCD, name: cmp.Or(application, labels[instanceLabel])}
		if namespace, name, qualified := strings.Cut(o.name, "_"); qualified {
			o.namespace, o.name = namespace, name
		}
		owners = append(owners, o)
	}
	return owners
}

// isHelmsAlone reports whether `helm upgrade` would take an object, and no other tool would change it back.
func isHelmsAlone(object metav1.Object) bool {
	owners := ownersOf(object)
	return len(owners) == 1 && owners[0].tool == helm
}

// writtenBy reports whether a field manager with the prefix holds a field whose name has the text.
func writtenBy(object metav1.Object, manager, text string) bool {
	return slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return strings.HasPrefix(entry.Manager, manager) && (text == "" || entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(text)))
	})
}
