# An install of the Grafana Agent Operator with one of most things that a takeover must mend.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: old}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: bank}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: grafana-agent-operator
  namespace: old
spec:
  selector:
    matchLabels: {name: grafana-agent-operator}
  template:
    metadata:
      labels: {name: grafana-agent-operator}
    spec:
      nodeSelector: {example.com/pool: system}
      containers:
        - name: operator
          image: grafana/agent-operator:v0.44.2
          args: [--kubelet-service=default/kubelet, -labels, "team=a,example.com/tier=1", -namespace=old]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: old-agent
rules:
  - {apiGroups: [""], resources: [services, endpoints, pods], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: old-agent
  namespace: old
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: old-agent}
subjects:
  - {kind: ServiceAccount, name: agent, namespace: old}
---
apiVersion: v1
kind: Secret
metadata:
  name: extra
  namespace: old
stringData:
  password: canary-in-a-secret
  jobs: |
    - job_name: extra
      basic_auth: {username: me, password: canary-in-a-secret}
      static_configs: [{targets: [example.invalid:80]}]
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: GrafanaAgent
metadata:
  name: main
  namespace: old
spec:
  image: registry.example.com/observability/agent:v0.44.2
  serviceAccountName: agent
  containers:
    - {name: grafana-agent, image: registry.example.com/observability/agent:v0.44.3}
  metrics:
    enforcedNamespaceLabel: namespace
    instanceSelector: {}
  integrations:
    selector: {}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata:
  name: primary
  namespace: old
spec:
  remoteWrite:
    - url: http://example.invalid/write
      basicAuth:
        username: {name: extra, key: password}
        password: {name: extra, key: password}
  additionalScrapeConfigs: {name: extra, key: jobs}
  serviceMonitorSelector: {}
  serviceMonitorNamespaceSelector: {}
  probeSelector: {}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata:
  name: cache
  namespace: old
spec:
  name: redis
  type: {}
  config:
    redis_addr: cache.shop.svc:6379
    redis_password: canary-in-a-secret
    autoscrape: {enable: true, metrics_instance: old/primary}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: with-token
  namespace: shop
spec:
  selector: {}
  endpoints:
    - {port: web, bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: plain
  namespace: bank
spec:
  selector: {}
  endpoints:
    - {port: web}
---
apiVersion: monitoring.coreos.com/v1
kind: Probe
metadata:
  name: front
  namespace: old
spec:
  prober: {url: blackbox:9115}
  targets:
    ingress:
      namespaceSelector: {any: true}
  metricRelabelings:
    - {targetLabel: team, replacement: blue}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: rules
  namespace: old
data:
  agent.yaml: |
    groups:
      - name: agent
        rules:
          - {alert: NoSamples, expr: "rate(agent_wal_samples_appended_total[5m]) == 0"}
