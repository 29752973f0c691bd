# An install of the Grafana Agent Operator in HOME, with a team in TEAM. The operator's pod fits no
# node, and the agent is paused, so nothing runs.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: old-operator
  namespace: HOME
  labels: {kustomize.toolkit.fluxcd.io/name: infra, kustomize.toolkit.fluxcd.io/namespace: flux-system}
spec:
  selector:
    matchLabels: {name: old-operator}
  template:
    metadata:
      labels: {name: old-operator}
    spec:
      nodeSelector: {example.com/pool: none}
      tolerations: [{key: example.com/pool, operator: Exists}]
      containers:
        - name: operator
          image: grafana/agent-operator:v0.44.2
          args: [--kubelet-service=default/kubelet, "-labels=team=a,example.com/tier=1", -namespace=HOME]
---
apiVersion: v1
kind: Secret
metadata: {name: extra, namespace: HOME}
stringData:
  jobs: |
    - job_name: extra
      basic_auth: {username: me, password: canary-of-migrate}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: rules, namespace: HOME}
data:
  agent.yaml: |
    groups:
      - name: agent
        rules:
          - {alert: Gone, expr: absent(agent_build_info)}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: GrafanaAgent
metadata: {name: old, namespace: HOME}
spec:
  paused: true
  image: registry.example.com/agent:v0.44.2
  containers:
    - {name: grafana-agent, image: registry.example.com/agent:v0.44.3}
  metrics:
    enforcedNamespaceLabel: namespace
    instanceSelector: {}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: old, namespace: HOME}
spec:
  remoteWrite: [{url: "http://example.invalid"}]
  additionalScrapeConfigs: {name: extra, key: jobs}
  serviceMonitorNamespaceSelector: {}
  serviceMonitorSelector:
    matchLabels: {instance: HOME}
  probeSelector: {}
---
apiVersion: monitoring.coreos.com/v1
kind: Probe
metadata: {name: front, namespace: HOME}
spec:
  prober: {url: "example.invalid:9115"}
  targets:
    ingress:
      namespaceSelector: {any: true}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: with-token
  namespace: TEAM
  labels: {instance: HOME}
spec:
  selector: {}
  endpoints: [{port: web, bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader, namespace: HOME}
rules:
  - {apiGroups: [monitoring.grafana.com, monitoring.coreos.com], resources: ["*"], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader, namespace: HOME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: reader, namespace: HOME}]
