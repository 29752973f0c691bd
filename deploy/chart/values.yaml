# One image holds the operator and the collectors that it starts.
image:
  repository: localhost/gleaner
  # Defaults to the chart's appVersion.
  tag: ""
  # Wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
# For the operator's pod. Collectors take theirs from the GrafanaAgent's spec.imagePullSecrets.
imagePullSecrets: []

# One replica leads; the others stand by.
replicas: 1

# Namespaces to watch. Empty means all. With a list, the operator can read and write
# namespaced objects only there. Each must exist already.
namespaces: []
rbac:
  # With false, and namespaces set, the chart makes no ClusterRole and the operator needs none.
  clusterWide: true
# Label selector of the GrafanaAgents to manage. Empty means all.
agentSelector: ""
# Labels for every generated object. They enter workload selectors: when taking over from the
# Grafana Agent Operator, use the value of its -labels flag.
generatedLabels: {}
# Namespaces whose monitors every agent trusts as it does those in its own.
trustedNamespaces: []
# Files in a collector that any namespace's monitors may name.
tenantFilePaths: []

log:
  level: info
  format: logfmt

# A headless Service with every node's kubelet behind it, for ServiceMonitors to select.
kubeletService:
  enabled: false
  namespace: kube-system
  name: kubelet
  # Label selector of the nodes to include. Empty means all.
  selector: ""
  # The node address to prefer: internal or external.
  addressPriority: internal
  # ipv4, ipv6, or any for each node's first address.
  addressFamily: any
  # Port numbers by name. Empty means https-metrics 10250, http-metrics 10255 and cadvisor 4194.
  ports: {}
  endpoints: true
  endpointSlices: true

extraArgs: []
env: []

serviceAccount:
  annotations: {}

podLabels: {}
podAnnotations: {}
# No UID is set, so the platform may assign any.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
resources:
  requests:
    cpu: 50m
    memory: 128Mi
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
topologySpreadConstraints: []
