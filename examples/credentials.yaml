# Credentials for a store and for a target. Each Secret sits beside the object that names it.
# Editing a Secret takes effect within seconds and restarts nothing.
apiVersion: v1
kind: Secret
metadata:
  name: store-login
  namespace: monitoring
stringData:
  username: gleaner
  password: change-me
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata:
  name: hosted
  namespace: monitoring
  labels: {agent: main}
spec:
  remoteWrite:
    - url: https://metrics.example.com/api/v1/push
      basicAuth:
        username: {name: store-login, key: username}
        password: {name: store-login, key: password}
      headers:
        X-Scope-OrgID: platform
  serviceMonitorNamespaceSelector: {}
  serviceMonitorSelector:
    matchLabels: {instance: hosted}
---
apiVersion: v1
kind: Secret
metadata:
  name: scrape-token
  namespace: sample
stringData:
  token: change-me
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: sample-app-with-token
  namespace: sample
  labels: {instance: hosted}
spec:
  selector:
    matchLabels: {app: sample-app}
  endpoints:
    - port: http
      authorization:
        credentials: {name: scrape-token, key: token}
