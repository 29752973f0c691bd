{{- define "gleaner.gateway.name" -}}
{{ .Release.Name }}-gateway
{{- end }}

{{- define "gleaner.gateway.url" -}}
{{ if .Values.gateway.tls.secretName }}https{{ else }}http{{ end }}://{{ include "gleaner.gateway.name" . }}.{{ .Release.Namespace }}.svc:8080
{{- end }}

{{- define "gleaner.gateway.selector" -}}
app.kubernetes.io/name: gleaner-gateway
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- if .Values.remoteClusters.enabled }}
{{- $gateway := .Values.gateway }}
{{- $name := include "gleaner.gateway.name" . }}
{{- $selector := include "gleaner.gateway.selector" . | fromYaml }}
{{- $labels := merge (dict) $selector (include "gleaner.labels" . | fromYaml) }}
{{- $metadata := dict "name" $name "namespace" .Release.Namespace "labels" $labels }}
{{- /* The operator binds this account to a Role that names the plan's Secrets. It gets nothing else. */}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- toYaml $metadata | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  selector: {{- toYaml $selector | nindent 4 }}
  ports:
    - {name: gateway, port: 8080, targetPort: gateway, appProtocol: {{ if $gateway.tls.secretName }}https{{ else }}http{{ end }}}
    - {name: metrics, port: 8081, targetPort: metrics, appProtocol: http}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  replicas: {{ $gateway.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (dict) $labels ($gateway.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with $gateway.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      {{- /* The default -shutdown-delay and -shutdown-timeout, and a little. */}}
      terminationGracePeriodSeconds: 130
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- range $field := list "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with index $gateway $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      {{- $spread := dict "maxSkew" 1 "topologyKey" "kubernetes.io/hostname" "whenUnsatisfiable" "ScheduleAnyway" "labelSelector" (dict "matchLabels" $selector) }}
      topologySpreadConstraints: {{- $gateway.topologySpreadConstraints | default (list $spread) | toYaml | nindent 8 }}
      containers:
        - name: gateway
          image: {{ include "gleaner.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [/usr/local/bin/gleaner-gateway]
          args:
            {{- include "gleaner.flags" (dict
              "plan.secret" (printf "%s/%s-plan" .Release.Namespace $name)
              "plan.key-file" "/etc/gleaner/plan/plan.key"
              "storage.path" "/var/lib/gleaner"
              "listen-address" ":8080"
              "web.listen-address" ":8081"
              "tls.cert-file" (and $gateway.tls.secretName "/etc/gleaner/tls/tls.crt")
              "tls.key-file" (and $gateway.tls.secretName "/etc/gleaner/tls/tls.key")
              "log.level" .Values.log.level
              "log.format" .Values.log.format
            ) | trim | nindent 12 }}
            {{- with $gateway.extraArgs }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with $gateway.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: gateway, containerPort: 8080}
            - {name: metrics, containerPort: 8081}
          readinessProbe:
            httpGet: {path: /-/ready, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /-/healthy, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          volumeMounts:
            - {name: plan-key, mountPath: /etc/gleaner/plan, readOnly: true}
            - {name: storage, mountPath: /var/lib/gleaner}
            {{- if $gateway.tls.secretName }}
            - {name: tls, mountPath: /etc/gleaner/tls, readOnly: true}
            {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{- toYaml $gateway.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
      volumes:
        {{- /* The operator makes this Secret, and the pods wait for it. */}}
        - name: plan-key
          secret: {secretName: {{ $name }}-plan-key}
        - name: storage
          emptyDir: {}
        {{- with $gateway.tls.secretName }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}

{{- if gt (int $gateway.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
{{- end }}

{{- if $gateway.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080, protocol: TCP}]
      from:
        - podSelector:
            matchLabels: {{- include "gleaner.selector" . | nindent 14 }}
        {{- with $gateway.networkPolicy.from }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - podSelector: {}
        {{- if and .Values.remoteClusters.grafana.enabled .Values.remoteClusters.grafana.namespace }}
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ .Values.remoteClusters.grafana.namespace | quote }}
        {{- end }}
        {{- end }}
    - ports: [{port: 8081, protocol: TCP}]
      {{- with $gateway.networkPolicy.metricsFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
{{- end }}
