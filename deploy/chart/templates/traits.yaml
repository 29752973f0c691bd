{{/* In every watched namespace. The rules for agents already cover Services, pods, MetricsInstances and the kinds of apps. */}}
{{- define "gleaner.rules.traits" }}
- apiGroups: [standard.oam.dev]
  resources: [metricstraits]
  verbs: [list, watch]
- apiGroups: [standard.oam.dev]
  resources: [metricstraits/status]
  verbs: [patch]
# Delete is needed everywhere, for the monitors that were made before monitorNamespace changed.
- apiGroups: [monitoring.coreos.com]
  resources: [servicemonitors]
  verbs: [list, watch, delete{{ if not .Values.metricsTraits.monitorNamespace }}, get, create, patch{{ end }}]
# A repeated Event is counted, not created again.
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
{{- range .Values.metricsTraits.workloadKinds }}
- apiGroups: [{{ .apiGroup | quote }}]
  resources: {{ toJson .resources }}
  verbs: [list, watch]
{{- end }}
{{- end }}

{{- define "gleaner.rules.trait-monitors" }}
- apiGroups: [monitoring.coreos.com]
  resources: [servicemonitors]
  verbs: [get, create, patch]
{{- end }}

{{- if (.Values.metricsTraits).enabled }}
{{- range .Values.namespaces | default (list "") }}
{{- include "gleaner.grant" (list $ "traits" .) }}
{{- end }}
{{- with .Values.metricsTraits.monitorNamespace }}
{{- if and $.Values.namespaces (not (has . $.Values.namespaces)) }}
{{- fail "metricsTraits.monitorNamespace must be watched: add it to namespaces" }}
{{- end }}
{{- include "gleaner.grant" (list $ "trait-monitors" .) }}
{{- end }}
{{- end }}
