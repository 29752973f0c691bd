# A manifest as written for the Grafana Agent Operator. It runs unchanged:
#   - the pinned agent image, its arguments and the config-reloader patch are set aside, and
#     status.notes says so; the rest of the grafana-agent patch is kept;
#   - the role has endpoints but not endpointslices, so discovery reads Endpoints.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: grafana-agent
  namespace: monitoring
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: grafana-agent
rules:
  - apiGroups: [""]
    resources: [nodes, nodes/metrics, services, endpoints, pods]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: grafana-agent
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: grafana-agent
subjects:
  - kind: ServiceAccount
    name: grafana-agent
    namespace: monitoring
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: GrafanaAgent
metadata:
  name: grafana-agent
  namespace: monitoring
spec:
  image: grafana/agent:v0.44.2
  version: v0.44.2
  logLevel: info
  serviceAccountName: grafana-agent
  containers:
    - name: config-reloader
      resources:
        requests: {cpu: 1m, memory: 5Mi}
    - name: grafana-agent
      args:
        - -config.file=/var/lib/grafana-agent/config/agent.yml
        - -config.expand-env=true
        - -server.http.address=0.0.0.0:8080
      env:
        - {name: GOGC, value: "50"}
  metrics:
    instanceSelector:
      matchLabels: {agent: grafana-agent}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata:
  name: grafana-agent
  namespace: monitoring
  labels: {agent: grafana-agent}
spec:
  remoteWrite:
    - url: http://store.monitoring.svc:9090/api/v1/write
  serviceMonitorNamespaceSelector: {}
  serviceMonitorSelector:
    matchLabels: {app: sample-app}
