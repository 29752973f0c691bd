# An application with no Service and no monitor of its own. The MetricsTrait finds its pods and
# their port, and makes both. The operator needs the chart's metricsTraits.enabled=true.
apiVersion: standard.oam.dev/v1alpha1
kind: MetricsTrait
metadata:
  name: greeter
  namespace: sample
spec:
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: greeter}
  scrapeService: {interval: 15s}
  monitorLabels: {instance: primary}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: greeter
  namespace: sample
spec:
  selector:
    matchLabels: {app: greeter}
  template:
    metadata:
      labels: {app: greeter}
    spec:
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: app
          image: localhost/sample-app:dev
          ports: [{name: http, containerPort: 8080}]
          readinessProbe: {httpGet: {path: /, port: http}, periodSeconds: 2}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      automountServiceAccountToken: false
