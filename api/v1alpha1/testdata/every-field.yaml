# Sets every field that the Grafana Agent Operator v0.44.8 accepted.
apiVersion: monitoring.grafana.com/v1alpha1
kind: GrafanaAgent
metadata: {name: every-field}
spec:
  affinity: {nodeAffinity: {}}
  apiServer:
    authorization: {type: x, credentialsFile: x, credentials: {name: x, key: x}}
    basicAuth: {username: {name: x, key: x}, password: {name: x, key: x}}
    bearerToken: x
    bearerTokenFile: x
    host: x
    tlsConfig: {ca: {secret: {name: x, key: x}}, cert: {configMap: {name: x, key: x}}, keyFile: x}
  configMaps: [x]
  configReloaderImage: x
  configReloaderVersion: x
  containers: [{name: x, resources: {}, env: [{name: A}, {name: A}]}]
  disableReporting: true
  disableSupportBundle: true
  enableConfigReadAPI: true
  image: x
  imagePullSecrets: [{name: x}]
  initContainers: [{name: x, resources: {}, env: [{name: A}, {name: A}]}]
  integrations: {namespaceSelector: {matchLabels: {x: x}}, selector: {matchLabels: {x: x}}}
  logFormat: x
  logLevel: x
  logs:
    clients:
      - backoffConfig: {maxPeriod: x, maxRetries: 1, minPeriod: x}
        basicAuth: {username: {name: x, key: x}, password: {name: x, key: x}}
        batchSize: 1
        batchWait: x
        bearerToken: x
        bearerTokenFile: x
        externalLabels: {x: x}
        oauth2:
          clientId: {secret: {name: x, key: x}}
          clientSecret: {name: x, key: x}
          tokenUrl: "https://x"
        proxyUrl: x
        tenantId: x
        timeout: x
        tlsConfig:
          ca: {secret: {name: x, key: x}}
          cert: {configMap: {name: x, key: x}}
          keyFile: x
        url: x
    enforcedNamespaceLabel: x
    ignoreNamespaceSelectors: true
    instanceNamespaceSelector: {matchLabels: {x: x}}
    instanceSelector: {matchLabels: {x: x}}
    logsExternalLabelName: x
  metrics:
    arbitraryFSAccessThroughSMs: {deny: true}
    enforcedNamespaceLabel: x
    enforcedSampleLimit: 1
    enforcedTargetLimit: 1
    externalLabels: {x: x}
    ignoreNamespaceSelectors: true
    instanceNamespaceSelector: {matchLabels: {x: x}}
    instanceSelector: {matchLabels: {x: x}}
    metricsExternalLabelName: x
    overrideHonorLabels: true
    overrideHonorTimestamps: true
    remoteWrite:
      - basicAuth: {username: {name: x, key: x}, password: {name: x, key: x}}
        bearerToken: x
        bearerTokenFile: x
        headers: {x: x}
        metadataConfig: {send: true, sendInterval: x}
        name: x
        oauth2:
          clientId: {secret: {name: x, key: x}}
          clientSecret: {name: x, key: x}
          tokenUrl: "https://x"
        proxyUrl: x
        queueConfig:
          batchSendDeadline: x
          capacity: 1
          maxBackoff: x
          maxRetries: 1
          maxSamplesPerSend: 1
          maxShards: 1
          minBackoff: x
          minShards: 1
          retryOnRateLimit: true
        remoteTimeout: x
        sigv4:
          accessKey: {name: x, key: x}
          profile: x
          region: x
          roleARN: x
          secretKey: {name: x, key: x}
        tlsConfig:
          ca: {secret: {name: x, key: x}}
          cert: {configMap: {name: x, key: x}}
          keyFile: x
        url: x
        writeRelabelConfigs: [{action: drop, regex: x}]
    replicaExternalLabelName: x
    replicas: 1
    scrapeInterval: x
    scrapeTimeout: x
    shards: 1
  nodeSelector: {x: x}
  paused: true
  podMetadata: {labels: {x: x}}
  portName: x
  priorityClassName: x
  resources: {limits: {cpu: "1"}}
  runtimeClassName: x
  secrets: [x]
  securityContext: {fsGroup: 1}
  serviceAccountName: x
  storage:
    volumeClaimTemplate:
      metadata: {name: x, labels: {x: x}}
      spec: {resources: {requests: {storage: 1Gi}}}
      status: {}
  tolerations: [{key: x}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: x, whenUnsatisfiable: x}]
  version: x
  volumeMounts: [{name: x, mountPath: x}]
  volumes: [{name: x, emptyDir: {}}]
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: every-field}
spec:
  config: {anything: [{at: all}]}
  configMaps: [{name: x, key: x}]
  name: x
  secrets: [{name: x, key: x}]
  type: {allNodes: true, unique: true}
  volumeMounts: [{name: x, mountPath: x}]
  volumes: [{name: x, emptyDir: {}}]
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: LogsInstance
metadata: {name: every-field}
spec:
  additionalScrapeConfigs: {name: x, key: x}
  clients:
    - backoffConfig: {maxPeriod: x, maxRetries: 1, minPeriod: x}
      basicAuth: {username: {name: x, key: x}, password: {name: x, key: x}}
      batchSize: 1
      batchWait: x
      bearerToken: x
      bearerTokenFile: x
      externalLabels: {x: x}
      oauth2:
        clientId: {secret: {name: x, key: x}}
        clientSecret: {name: x, key: x}
        tokenUrl: "https://x"
      proxyUrl: x
      tenantId: x
      timeout: x
      tlsConfig: {ca: {secret: {name: x, key: x}}, cert: {configMap: {name: x, key: x}}, keyFile: x}
      url: x
  podLogsNamespaceSelector: {matchLabels: {x: x}}
  podLogsSelector: {matchLabels: {x: x}}
  targetConfig: {syncPeriod: x}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: every-field}
spec:
  additionalScrapeConfigs: {name: x, key: x}
  maxWALTime: x
  minWALTime: x
  podMonitorNamespaceSelector: {matchLabels: {x: x}}
  podMonitorSelector: {matchLabels: {x: x}}
  probeNamespaceSelector: {matchLabels: {x: x}}
  probeSelector: {matchLabels: {x: x}}
  remoteFlushDeadline: x
  remoteWrite:
    - basicAuth: {username: {name: x, key: x}, password: {name: x, key: x}}
      bearerToken: x
      bearerTokenFile: x
      headers: {x: x}
      metadataConfig: {send: true, sendInterval: x}
      name: x
      oauth2:
        clientId: {secret: {name: x, key: x}}
        clientSecret: {name: x, key: x}
        tokenUrl: "https://x"
      proxyUrl: x
      queueConfig:
        batchSendDeadline: x
        capacity: 1
        maxBackoff: x
        maxRetries: 1
        maxSamplesPerSend: 1
        maxShards: 1
        minBackoff: x
        minShards: 1
        retryOnRateLimit: true
      remoteTimeout: x
      sigv4:
        accessKey: {name: x, key: x}
        profile: x
        region: x
        roleARN: x
        secretKey: {name: x, key: x}
      tlsConfig: {ca: {secret: {name: x, key: x}}, cert: {configMap: {name: x, key: x}}, keyFile: x}
      url: x
      writeRelabelConfigs: [{action: drop, regex: x}]
  serviceMonitorNamespaceSelector: {matchLabels: {x: x}}
  serviceMonitorSelector: {matchLabels: {x: x}}
  walTruncateFrequency: x
  writeStaleOnShutdown: true
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata: {name: every-field}
spec:
  jobLabel: x
  namespaceSelector: {any: true, matchNames: [x]}
  pipelineStages:
    - cri: {}
      docker: {}
      drop: {dropCounterReason: x, expression: x, longerThan: x, olderThan: x, source: x, value: x}
      json: {expressions: {x: x}, source: x}
      labelAllow: [x]
      labelDrop: [x]
      labels: {x: x}
      limit: {burst: 1, drop: true, rate: 1}
      match: {action: x, dropCounterReason: x, pipelineName: x, selector: x, stages: x}
      metrics:
        x:
          action: x
          buckets: [x]
          countEntryBytes: true
          description: x
          matchAll: true
          maxIdleDuration: x
          prefix: x
          source: x
          type: x
          value: x
      multiline: {firstLine: x, maxLines: 1, maxWaitTime: x}
      output: {source: x}
      pack: {ingestTimestamp: true, labels: [x]}
      regex: {expression: x, source: x}
      replace: {expression: x, replace: x, source: x}
      template: {source: x, template: x}
      tenant: {label: x, source: x, value: x}
      timestamp: {actionOnFailure: x, fallbackFormats: [x], format: x, location: x, source: x}
  podTargetLabels: [x]
  relabelings: [{action: drop, regex: x}]
  selector: {matchLabels: {x: x}}
