package migrate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Values are those of Gleaner's chart that a takeover sets.
type Values struct {
	Image             Image                         `json:"image,omitzero"`
	ImagePullSecrets  []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	Exporters         Exporters                     `json:"exporters,omitzero"`
	Namespaces        []string                      `json:"namespaces,omitempty"`
	AgentSelector     string                        `json:"agentSelector,omitempty"`
	GeneratedLabels   map[string]string             `json:"generatedLabels,omitempty"`
	KubeletService    KubeletService                `json:"kubeletService,omitzero"`
	TrustedNamespaces []string                      `json:"trustedNamespaces,omitempty"`
	TenantFilePaths   []string                      `json:"tenantFilePaths,omitempty"`
	Log               Log                           `json:"log,omitzero"`
	NodeSelector      map[string]string             `json:"nodeSelector,omitempty"`
	Tolerations       []corev1.Toleration           `json:"tolerations,omitempty"`
	Affinity          *corev1.Affinity              `json:"affinity,omitempty"`
	PriorityClassName string                        `json:"priorityClassName,omitempty"`
}

// Image is the chart's value image.
type Image struct {
	Repository string `json:"repository"`
	Tag        string `json:"tag,omitempty"`
	Digest     string `json:"digest,omitempty"`
}

// Exporters is the chart's value exporters.
type Exporters struct {
	Registry string `json:"registry"`
}

// KubeletService is the chart's value kubeletService.
type KubeletService struct {
	Enabled   bool   `json:"enabled"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Log is the chart's value log.
type Log struct {
	Level  string `json:"level,omitempty"`
	Format string `json:"format,omitempty"`
}

// asFlags uses JSON, as --set gives commas and dots a meaning.
func (v Values) asFlags() (args []string) {
	var byName map[string]json.RawMessage
	_ = json.Unmarshal([]byte(asJSON(v)), &byName) // It is an object.
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		args = append(args, "--set-json", name+"="+string(byName[name]))
	}
	return args
}

// oldValues are those of the old operator's chart that have a counterpart.
type oldValues struct {
	file Object

	Image struct {
		Registry    string                        `json:"registry"`
		Repository  string                        `json:"repository"`
		Tag         string                        `json:"tag"`
		PullSecrets []corev1.LocalObjectReference `json:"pullSecrets"`
	} `json:"image"`
	KubeletService struct {
		Namespace   *string `json:"namespace"`
		ServiceName *string `json:"serviceName"`
	} `json:"kubeletService"`
	ExtraArgs         []string            `json:"extraArgs"`
	NodeSelector      map[string]string   `json:"nodeSelector"`
	Tolerations       []corev1.Toleration `json:"tolerations"`
	Affinity          *corev1.Affinity    `json:"affinity"`
	PriorityClassName string              `json:"priorityClassName"`
	HostAliases       []corev1.HostAlias  `json:"hostAliases"`
}

// areOldCharts needs a value that other charts do not have, as a folder may hold theirs too.
func (v *oldValues) areOldCharts() bool {
	return v.KubeletService.ServiceName != nil || strings.HasSuffix(v.Image.Repository, "grafana/agent-operator") ||
		slices.ContainsFunc(v.ExtraArgs, func(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-"), "agent-selector") })
}

// operator is what that chart makes of them.
func (v *oldValues) operator() *oldOperator {
	old := &oldOperator{
		Object: v.file, args: v.ExtraArgs,
		image: cmp.Or(v.Image.Registry, "docker.io") + "/" + cmp.Or(v.Image.Repository, "grafana/agent-operator") + ":" + cmp.Or(v.Image.Tag, "latest"),
		pod: &corev1.PodSpec{
			NodeSelector: v.NodeSelector, Tolerations: v.Tolerations, Affinity: v.Affinity, PriorityClassName: v.PriorityClassName,
			HostAliases: v.HostAliases, ImagePullSecrets: v.Image.PullSecrets,
		},
	}
	namespace, name := *cmp.Or(v.KubeletService.Namespace, new("default")), *cmp.Or(v.KubeletService.ServiceName, new("kubelet"))
	if namespace != "" && name != "" {
		old.args = append([]string{"--kubelet-service=" + namespace + "/" + name}, old.args...)
	}
	return old
}
