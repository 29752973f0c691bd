{{- define "gleaner.remoteClusters.grafanaNamespace" -}}
{{- .Values.remoteClusters.grafana.namespace | default .Release.Namespace }}
{{- end }}

{{- define "gleaner.remoteClusters.args" -}}
{{- with .Values.remoteClusters }}
{{- if .enabled }}
{{- include "gleaner.flags" (dict
  "remote-gateway" (printf "%s/%s" $.Release.Namespace (include "gleaner.gateway.name" $))
  "remote-gateway-url" (include "gleaner.gateway.url" $)
  "remote-gateway-tls-secret" $.Values.gateway.tls.secretName
  "remote-namespaces" (join "," .namespaces)
  "remote-seeds" (toString .seeds)
  "remote-workers" (toString (int .workers))
  "remote-interval" .interval
  "remote-timeout" .timeout
  "remote-cleanup-timeout" .cleanupTimeout
) | trim }}
{{- with .grafana }}
{{- if .enabled }}
{{- include "gleaner.flags" (dict
  "remote-grafana-configmap" (printf "%s/%s" (include "gleaner.remoteClusters.grafanaNamespace" $) .configMap)
  "remote-grafana-labels" (include "gleaner.pairs" .labels)
  "remote-grafana-org-id" (toString (int .orgID))
  "remote-grafana-secret-path" .secretPath
) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* In every namespace whose RemoteClusters are read. */}}
{{- define "gleaner.rules.remote-clusters" }}
- apiGroups: [gleaner.dev]
  resources: [remoteclusters]
  verbs: [get, list, watch, patch{{ if .Values.remoteClusters.seeds }}, create, delete{{ end }}]
- apiGroups: [gleaner.dev]
  resources: [remoteclusters/status]
  verbs: [patch]
{{- if .Values.remoteClusters.seeds }}
- apiGroups: [kubermatic.k8c.io, kubermatic.k8s.io]
  resources: [seeds]
  verbs: [list, watch]
{{- end }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end }}

{{/* A namespace that is deleted loses its Roles at once, and would wait for ever for its RemoteClusters' finalizers. */}}
{{- define "gleaner.rules.remote-finalizers" }}
- apiGroups: [gleaner.dev]
  resources: [remoteclusters]
  verbs: [get, list, watch, patch]
- apiGroups: [gleaner.dev]
  resources: [remoteclusters/status]
  verbs: [patch]
{{- end }}

{{/* The gateway's plan, the Role by which it reads that, and its callers' tokens. */}}
{{- define "gleaner.rules.gateway-plan" }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [roles, rolebindings]
  resourceNames: [{{ include "gleaner.gateway.name" . }}-plan]
  verbs: [get, create, patch]
{{- end }}

{{- define "gleaner.rules.grafana" }}
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [{{ .Values.remoteClusters.grafana.configMap | quote }}]
  verbs: [get, list, watch, create, patch]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [{{ include "gleaner.gateway.name" . }}-grafana]
  verbs: [get, create, patch]
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [{{ include "gleaner.remoteClusters.grafanaNamespace" . | quote }}]
  verbs: [get]
{{- end }}

{{- with .Values.remoteClusters }}
{{- if .enabled }}
{{- include "gleaner.grant" (list $ "gateway-plan" $.Release.Namespace) }}
{{- range .namespaces | default (list $.Release.Namespace) | uniq }}
{{- include "gleaner.grant" (list $ "remote-clusters" .) }}
{{- end }}
{{- if and (empty $.Values.namespaces) (without .namespaces $.Release.Namespace) }}
{{- include "gleaner.grant" (list $ "remote-finalizers" "") }}
{{- end }}
{{- if .grafana.enabled }}
{{- /* A Role would fail the install while another namespace is missing, so only a confined operator gets one there. */}}
{{- $namespace := include "gleaner.remoteClusters.grafanaNamespace" $ }}
{{- include "gleaner.grant" (list $ "grafana" (ternary "" $namespace (and (empty $.Values.namespaces) (ne $namespace $.Release.Namespace)))) }}
{{- end }}
{{- end }}
{{- end }}
