# An application, its monitor and its log pipeline, as a team would ship them in its own namespace.
# `make image` builds the image as dist/sample-app.tar.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sample-app
  namespace: sample
spec:
  selector:
    matchLabels: {app: sample-app}
  template:
    metadata:
      labels: {app: sample-app}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: app
          image: localhost/sample-app:dev
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /, port: http}
            periodSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: sample-app
  namespace: sample
  labels: {app: sample-app}
spec:
  selector: {app: sample-app}
  ports:
    - {name: http, port: 8080}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: sample-app
  namespace: sample
  labels: {instance: primary, app: sample-app}
spec:
  selector:
    matchLabels: {app: sample-app}
  endpoints:
    - port: http
      interval: 15s
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata:
  name: sample-app
  namespace: sample
  labels: {instance: primary, app: sample-app}
spec:
  selector:
    matchLabels: {app: sample-app}
  pipelineStages:
    - cri: {}
    - json:
        expressions: {level: level}
    - labels: {level: level}
