{{- /*
Only the operator removes a RemoteCluster's finalizer. Once Helm has deleted the operator, this Job does, so that
those objects and their namespaces can still be deleted. The gateway's plan shows that the feature was once on.
*/}}
{{- if or .Values.remoteClusters.enabled (lookup "v1" "Secret" .Release.Namespace (printf "%s-plan" (include "gleaner.gateway.name" .))) }}
{{- $name := printf "%s-uninstall" .Release.Name }}
{{- $namespaces := .Values.remoteClusters.namespaces | default (list .Release.Namespace) | uniq }}
{{- $labels := merge (dict "app.kubernetes.io/name" "gleaner-uninstall") (include "gleaner.labels" . | fromYaml) }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" }}
{{- $metadata := dict "name" $name "namespace" .Release.Namespace "labels" $labels "annotations" $hook }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- toYaml $metadata | nindent 2 }}

{{- /* A Role would fail the uninstall if its namespace is gone, so only a confined operator gets them elsewhere. */}}
{{- range $namespace := ternary (list "") $namespaces (and (empty .Values.namespaces) (not (empty (without $namespaces .Release.Namespace)))) }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $grant := dict "name" (printf "%s:%s" $.Release.Namespace $name) "labels" $labels "annotations" $hook }}
{{- if $namespace }}{{ $_ := set $grant "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $grant | nindent 2 }}
rules:
  - apiGroups: [gleaner.dev]
    resources: [remoteclusters]
    verbs: [list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $grant | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $grant.name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata: {{- merge (dict "annotations" (dict "helm.sh/hook-weight" "1")) (deepCopy $metadata) | toYaml | nindent 2 }}
spec:
  activeDeadlineSeconds: 240
  template:
    metadata:
      labels: {{- toYaml $labels | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: OnFailure
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
      {{- with index $.Values $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: uninstall
          image: {{ include "gleaner.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "gleaner.flags" (dict
              "remote-remove-finalizers" "true"
              "remote-namespaces" (join "," $namespaces)
              "log.format" .Values.log.format
            ) | trim | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
{{- end }}
