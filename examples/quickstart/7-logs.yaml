# An agent for logs and Events. One agent can run metrics too; this one is apart so that
# `monitoring` can stay at the restricted Pod Security level.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: collector
  namespace: logging
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gleaner-log-collector
rules:
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gleaner-log-collector
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: gleaner-log-collector
subjects:
  - kind: ServiceAccount
    name: collector
    namespace: logging
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: GrafanaAgent
metadata:
  name: node
  namespace: logging
spec:
  serviceAccountName: collector
  logs:
    instanceSelector:
      matchLabels: {agent: node}
    pod:
      tolerations: [{operator: Exists}] # Every node has logs.
  integrations:
    selector:
      matchLabels: {agent: node}
---
# The LogsInstance says where lines go, and selects PodLogs: here, those labelled
# instance=primary in any namespace.
apiVersion: monitoring.grafana.com/v1alpha1
kind: LogsInstance
metadata:
  name: primary
  namespace: logging
  labels: {agent: node}
spec:
  clients:
    - url: http://log-store.logging.svc:9428/insert/loki/api/v1/push
      externalLabels:
        cluster: quickstart
  podLogsNamespaceSelector: {}
  podLogsSelector:
    matchLabels: {instance: primary}
---
# Kubernetes Events, as log lines.
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata:
  name: events
  namespace: logging
  labels: {agent: node}
spec:
  name: eventhandler
  type:
    unique: true
  config:
    logs_instance: logging/primary
