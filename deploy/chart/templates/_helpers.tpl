{{- define "gleaner.name" -}}
{{ .Release.Name }}-operator
{{- end }}

{{- define "gleaner.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end }}

{{- define "gleaner.selector" -}}
app.kubernetes.io/name: gleaner-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "gleaner.labels" -}}
{{ include "gleaner.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* A map as k=v,k=v. */}}
{{- define "gleaner.pairs" -}}
{{- $pairs := list -}}
{{- range $key, $value := . }}{{ $pairs = append $pairs (printf "%s=%v" $key $value) }}{{ end -}}
{{ join "," $pairs }}
{{- end }}

{{/* A map of flags as list items, leaving out the empty ones. */}}
{{- define "gleaner.flags" -}}
{{- range $flag, $value := . }}
{{- if $value }}
- {{ printf "-%s=%s" $flag $value | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/*
A role and its binding to the operator. Takes (list ROOT PURPOSE NAMESPACE); the rules are the
template "gleaner.rules.PURPOSE", and an empty NAMESPACE means the whole cluster.
The name holds the release's namespace, so that releases of one name do not collide.
*/}}
{{- define "gleaner.grant" -}}
{{- $root := index . 0 }}{{ $purpose := index . 1 }}{{ $namespace := index . 2 }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $name := printf "%s:%s:%s" $root.Release.Namespace (include "gleaner.name" $root) $purpose }}
{{- $metadata := dict "name" $name "labels" (include "gleaner.labels" $root | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- include (print "gleaner.rules." $purpose) $root | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ include "gleaner.name" $root }}
    namespace: {{ $root.Release.Namespace | quote }}
{{- end }}
