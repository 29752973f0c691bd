{{- define "gleaner.rules.node-labels" }}
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch{{ if not .Values.nodeLabels.dryRun }}, patch{{ end }}]
{{- end }}

{{- define "gleaner.rules.node-labels-events" }}
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
{{- end }}

{{- define "gleaner.rules.node-labels-machines" }}
- apiGroups: [cluster.x-k8s.io]
  resources: [machines]
  verbs: [list, watch]
{{- end }}

{{/* The operator's Deployment includes the next four. Each is a list, and empty while the labeller is off. */}}
{{- define "gleaner.nodeLabels.args" }}
{{- with .Values.nodeLabels }}{{ if .provider }}
{{- include "gleaner.flags" (dict
  "node-labels-provider" .provider
  "node-labels-cluster" .cluster
  "node-labels-scope" (join "," .scope)
  "node-labels-endpoint" .endpoint
  "node-labels-allow" (join "," .allow)
  "node-labels-domains" (join "," .domains)
  "node-labels-resync" .resync
  "node-labels-dry-run" (ternary "true" "" .dryRun)
  "node-labels-inventory" (ternary "" "/etc/gleaner/inventory/inventory.yaml" (empty .inventoryConfigMap))
  "node-labels-kubeconfig" (ternary "/etc/gleaner/cloud/kubeconfig" "" (and (eq .provider "clusterapi") (not (empty .credentialsSecret))))
) }}
{{- end }}{{ end }}
{{- end }}

{{/* The Secret and the ConfigMap are optional, so that the rest of the operator starts without them. */}}
{{- define "gleaner.nodeLabels.envFrom" }}
{{- with .Values.nodeLabels }}{{ if and .provider .credentialsSecret }}
- secretRef: {name: {{ .credentialsSecret | quote }}, optional: true}
{{- end }}{{ end }}
{{- end }}

{{- define "gleaner.nodeLabels.volumes" }}
{{- with .Values.nodeLabels }}{{ if .provider }}
{{- with .credentialsSecret }}
- name: cloud
  secret: {secretName: {{ quote . }}, optional: true}
{{- end }}
{{- with .inventoryConfigMap }}
- name: inventory
  configMap: {name: {{ quote . }}, optional: true}
{{- end }}
{{- end }}{{ end }}
{{- end }}

{{- define "gleaner.nodeLabels.volumeMounts" }}
{{- range include "gleaner.nodeLabels.volumes" . | fromYamlArray }}
- {name: {{ .name }}, mountPath: /etc/gleaner/{{ .name }}, readOnly: true}
{{- end }}
{{- end }}

{{- with .Values.nodeLabels }}{{ if .provider }}
{{- $static := eq .provider "static" }}
{{- if not $.Values.rbac.clusterWide }}
{{- fail "nodeLabels needs to watch Nodes, which only a ClusterRole allows: turn it off, or rbac.clusterWide on" }}
{{- else if eq $static (empty .inventoryConfigMap) }}
{{- fail "nodeLabels.provider=static and nodeLabels.inventoryConfigMap go together: set both or neither" }}
{{- else if and $static (or .cluster .scope .endpoint .credentialsSecret) }}
{{- fail "nodeLabels.provider=static has no use for cluster, scope, endpoint or credentialsSecret: leave them out" }}
{{- else if not (or $static .cluster) }}
{{- fail "nodeLabels.cluster is missing: give the name that the cluster's instances are tagged with" }}
{{- else if and (has .provider (list "gce" "azure" "scaleway" "clusterapi")) (not .scope) }}
{{- fail "nodeLabels.scope is missing: give the project (gce), subscription/resourceGroup (azure), zones (scaleway) or namespace (clusterapi)" }}
{{- end }}
{{- include "gleaner.grant" (list $ "node-labels" "") }}
{{- /* Events about Nodes are kept in the default namespace. */}}
{{- include "gleaner.grant" (list $ "node-labels-events" "default") }}
{{- if and (eq .provider "clusterapi") (not .credentialsSecret) }}
{{- include "gleaner.grant" (list $ "node-labels-machines" (first .scope)) }}
{{- end }}
{{- end }}{{ end }}
