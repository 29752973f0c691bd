apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "gleaner.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gleaner.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "gleaner.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "gleaner.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "gleaner.name" . }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with index $.Values $field }}
      {{ $field }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      {{- with include "gleaner.nodeLabels.volumes" . | trim }}
      volumes: {{- . | nindent 8 }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "gleaner.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "gleaner.flags" (dict
              "collector-image" (include "gleaner.image" .)
              "collector-image-pull-policy" .Values.image.pullPolicy
              "metrics-listen-address" ":8080"
              "health-listen-address" ":8081"
              "log.level" .Values.log.level
              "log.format" .Values.log.format
              "namespace" (join "," .Values.namespaces)
              "cluster-wide" (ternary "" "false" .Values.rbac.clusterWide)
              "agent-selector" .Values.agentSelector
              "labels" (include "gleaner.pairs" .Values.generatedLabels)
              "trusted-namespaces" (join "," .Values.trustedNamespaces)
              "tenant-file-paths" (join "," .Values.tenantFilePaths)
              "exporter-registry" .Values.exporters.registry
              "exporter-images" (include "gleaner.pairs" .Values.exporters.images)
            ) | trim | nindent 12 }}
            {{- with .Values.kubeletService }}
            {{- if .enabled }}
            {{- include "gleaner.flags" (dict
              "kubelet-service" (printf "%s/%s" .namespace .name)
              "kubelet-selector" .selector
              "kubelet-node-address-priority" .addressPriority
              "kubelet-address-family" .addressFamily
              "kubelet-ports" (include "gleaner.pairs" .ports)
              "kubelet-endpoints" (toString .endpoints)
              "kubelet-endpointslice" (toString .endpointSlices)
            ) | trim | nindent 12 }}
            {{- end }}
            {{- end }}
            {{- with .Values.metricsTraits }}
            {{- if .enabled }}
            {{- include "gleaner.flags" (dict
              "metrics-traits" "true"
              "trait-monitor-namespace" .monitorNamespace
              "trait-monitor-labels" (include "gleaner.pairs" .monitorLabels)
              "trait-open-labels" (join "," .openLabels)
            ) | trim | nindent 12 }}
            {{- end }}
            {{- end }}
            {{- include "gleaner.nodeLabels.args" . | nindent 12 }}
            {{- include "gleaner.remoteClusters.args" . | nindent 12 }}
            {{- with .Values.extraArgs }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- range $field := list "envFrom" "volumeMounts" }}
          {{- with include (print "gleaner.nodeLabels." $field) $ | trim }}
          {{ $field }}: {{- . | nindent 12 }}
          {{- end }}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          readinessProbe:
            httpGet: {path: /-/ready, port: health}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /-/healthy, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
