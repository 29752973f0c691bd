{{- with .Values.monitoring.rules }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $.Release.Name }}-alerts
  namespace: {{ .namespace | default $.Release.Namespace | quote }}
  labels: {{- merge (include "gleaner.labels" $ | fromYaml) (.labels | default dict) | toYaml | nindent 4 }}
spec: {{- $.Files.Get "monitoring/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- end }}

{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-dashboard
  namespace: {{ .namespace | default $.Release.Namespace | quote }}
  labels: {{- merge (include "gleaner.labels" $ | fromYaml) (.labels | default dict) | toYaml | nindent 4 }}
data:
  gleaner.json: {{ $.Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
{{- end }}
