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

exporters:
  # A mirror that replaces the registry of every known exporter's image, such as registry.example.com/mirror.
  registry: ""
  # Whole images by an Integration's spec.name. The mirror does not apply to them.
  images: {}

# Other clusters' Prometheus and Alertmanager, served by the gateway and provisioned in Grafana.
remoteClusters:
  enabled: false
  # Namespaces whose RemoteClusters and Seeds are read. Empty means the release's. Each must exist already.
  namespaces: []
  # Read Kubermatic Seeds, where that CRD exists.
  seeds: true
  # Clusters worked on at once. One that waits for a remote answer takes no worker.
  workers: 4
  # Between checks of a cluster's access and health.
  interval: 30s
  # For each request to a remote cluster or a service.
  timeout: 10s
  # How long to try to clean up in a cluster that does not answer.
  cleanupTimeout: 5m
  grafana:
    enabled: true
    # Empty means the release's. Kubermatic's is monitoring-master.
    namespace: ""
    configMap: grafana-seed-proxies
    # For the ConfigMap, such as the label that Grafana's sidecar looks for.
    labels: {}
    orgID: 1
    # Where Grafana mounts the Secret <release>-gateway-grafana.
    secretPath: /etc/gleaner-gateway

# Serves the remote clusters' services when remoteClusters.enabled is set.
gateway:
  replicas: 2
  tls:
    # A kubernetes.io/tls Secret for <release>-gateway.<namespace>.svc, with ca.crt if its issuer is private. Empty means plain HTTP.
    secretName: ""
  networkPolicy:
    enabled: true
    # NetworkPolicy peers that may call the gateway, beside the operator. Empty means the pods of the release's namespace and of Grafana's.
    from: []
    # Peers that may scrape its metrics. Empty means all.
    metricsFrom: []
  extraArgs: []
  env: []
  podLabels: {}
  podAnnotations: {}
  resources:
    requests:
      cpu: 20m
      memory: 48Mi
  priorityClassName: ""
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  affinity: {}
  # Empty prefers one replica a node.
  topologySpreadConstraints: []

# Makes a ServiceMonitor, and if need be a Service, for each MetricsTrait.
metricsTraits:
  enabled: false
  # One namespace for all those monitors, which the agents must trust. Empty means each trait's own.
  monitorNamespace: ""
  # Labels for every such monitor, such as those that your MetricsInstance selects.
  monitorLabels: {}
  # Label keys that a trait may set on a monitor in monitorNamespace.
  openLabels: []
  # Workloads that traits may name, beside Deployments, StatefulSets and DaemonSets.
  # For example [{apiGroup: argoproj.io, resources: [rollouts]}].
  workloadKinds: []

# Labels for Nodes, from their instances' tags. docs/node-labels.md has each provider's needs.
nodeLabels:
  # aws, gce, azure, openstack, hetzner, digitalocean, scaleway, linode, clusterapi or static. Empty means off.
  provider: ""
  # The name that the cluster's instances are tagged with.
  cluster: ""
  # A region (aws, openstack), a project (gce), subscription/resourceGroup pairs (azure), zones (scaleway) or a namespace (clusterapi).
  scope: []
  # URL of the cloud's API. Empty means the SDK's.
  endpoint: ""
  # A Secret whose keys become the operator's environment, and files in /etc/gleaner/cloud.
  credentialsSecret: ""
  # For static: a ConfigMap with the key inventory.yaml.
  inventoryConfigMap: ""
  # Label keys that may be set. A key may end in *, and "default" stands for the built-in list.
  allow: [default]
  # Domains that may follow an instance's name in its Node's name.
  domains: []
  resync: 5m
  dryRun: false

# For Gleaner's own metrics. docs/alerts.md says how to scrape them. An empty namespace means the release's.
monitoring:
  # A PrometheusRule, which needs prometheus-operator's CRD.
  rules:
    enabled: false
    namespace: ""
    labels: {}
  # A ConfigMap, with the label that Grafana's sidecar looks for.
  dashboard:
    enabled: false
    namespace: ""
    labels:
      grafana_dashboard: "1"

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
