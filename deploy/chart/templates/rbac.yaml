apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "gleaner.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gleaner.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}

{{- if .Values.rbac.clusterWide }}
{{- include "gleaner.grant" (list . "cluster" "") }}
{{- else if not .Values.namespaces }}
{{- fail "rbac.clusterWide=false needs namespaces: list those that the operator is to watch" }}
{{- else if .Values.kubeletService.enabled }}
{{- fail "kubeletService needs to watch Nodes, which only a ClusterRole allows: turn it off, or rbac.clusterWide on" }}
{{- end }}
{{- include "gleaner.grant" (list . "leader-election" .Release.Namespace) }}
{{- range .Values.namespaces | default (list "") }}
{{- include "gleaner.grant" (list $ "agents" .) }}
{{- end }}

{{- if .Values.kubeletService.enabled }}
{{- include "gleaner.grant" (list . "kubelet-nodes" "") }}
{{- include "gleaner.grant" (list . "kubelet-service" .Values.kubeletService.namespace) }}
{{- end }}
