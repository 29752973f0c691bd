# Three common mistakes, for the demo to explain.
#
# The Service's port is named http.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: wrong-port
  namespace: sample
  labels: {instance: primary}
spec:
  selector:
    matchLabels: {app: sample-app}
  endpoints:
    - port: metrics
---
# There is no such Secret.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: missing-secret
  namespace: sample
  labels: {instance: primary}
spec:
  selector:
    matchLabels: {app: greeter}
  podMetricsEndpoints:
    - port: http
      authorization:
        credentials: {name: greeter-token, key: token}
---
# The instance selects instance=primary.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: wrong-label
  namespace: sample
  labels: {release: prometheus}
spec:
  selector:
    matchLabels: {app: sample-app}
  endpoints:
    - port: http
