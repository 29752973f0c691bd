# What TestExplain asks about, in the agents' namespace, HOME. SERVER is the test's own.
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: main, labels: {agent: main}}
spec:
  remoteWrite: [{url: "http://SERVER/store"}]
  serviceMonitorSelector: {matchLabels: {to: main}}
  serviceMonitorNamespaceSelector: {matchLabels: {explain: HOME}}
  podMonitorSelector: {matchLabels: {to: main}}
  probeSelector: {matchLabels: {to: main}}
  scrapeConfigSelector: {matchLabels: {to: main}}
  annotationScraping: {interval: 1s}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: picky, labels: {agent: main}}
spec:
  remoteWrite: [{url: "http://SERVER/store/picky"}]
  serviceMonitorSelector: {matchLabels: {to: picky}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: locked, labels: {agent: main}}
spec:
  remoteWrite: [{url: "http://SERVER/locked"}]
  serviceMonitorSelector: {matchLabels: {to: locked}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: orphan, labels: {agent: mian}}
spec:
  remoteWrite: [{url: "http://SERVER/store"}]
  serviceMonitorSelector: {matchLabels: {to: orphan}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: stuck, labels: {agent: stuck}}
spec:
  remoteWrite: [{url: "http://SERVER/store"}]
  serviceMonitorSelector: {matchLabels: {to: stuck}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: LogsInstance
metadata: {name: main, labels: {agent: main}}
spec: {clients: [{url: "http://SERVER/store"}], podLogsSelector: {matchLabels: {to: main}}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: LogsInstance
metadata: {name: locked, labels: {agent: main}}
spec: {clients: [{url: "http://SERVER/locked"}], podLogsSelector: {matchLabels: {to: locked}}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: LogsInstance
metadata: {name: stuck, labels: {agent: stuck}}
spec: {clients: [{url: "http://SERVER/store"}], podLogsSelector: {matchLabels: {to: stuck}}}
---
# No node suits its pods.
apiVersion: monitoring.grafana.com/v1alpha1
kind: GrafanaAgent
metadata: {name: stuck}
spec:
  serviceAccountName: collector
  nodeSelector: {no-such: node}
  metrics: {instanceSelector: {matchLabels: {agent: stuck}}}
  logs: {instanceSelector: {matchLabels: {agent: stuck}}}
---
apiVersion: v1
kind: Pod
metadata: {name: good, labels: {app: web, pod: good}, annotations: {prometheus.io/scrape: "true"}}
spec:
  terminationGracePeriodSeconds: 0
  containers: [{name: app, image: "localhost/sample-app:dev", ports: [{name: http, containerPort: 8080}]}]
---
# It writes one line, and nothing listens on its port.
apiVersion: v1
kind: Pod
metadata: {name: deaf, labels: {app: web, pod: deaf}, annotations: {note: "HOSTILE"}}
spec:
  terminationGracePeriodSeconds: 0
  containers: [{name: app, image: "localhost/lines:lab", args: [-stay], ports: [{name: http, containerPort: 9}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: waiting, labels: {app: waiting}}
spec:
  terminationGracePeriodSeconds: 0
  nodeSelector: {no-such: node}
  containers: [{name: app, image: "localhost/sample-app:dev", ports: [{name: http, containerPort: 8080}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: lonely, labels: {app: weeb}}
spec:
  terminationGracePeriodSeconds: 0
  nodeSelector: {no-such: node}
  containers: [{name: app, image: "localhost/sample-app:dev", ports: [{name: http, containerPort: 8080}]}]
---
apiVersion: v1
kind: Service
metadata: {name: web, labels: {app: web}}
spec: {clusterIP: None, selector: {app: web}, ports: [{name: http, port: 80, targetPort: http}]}
---
apiVersion: v1
kind: Service
metadata: {name: unlabelled, labels: {team: a}}
spec: {clusterIP: None, selector: {pod: nowhere}, ports: [{name: http, port: 80, targetPort: http}]}
---
apiVersion: v1
kind: Service
metadata: {name: no-pods, labels: {app: no-pods}}
spec: {clusterIP: None, selector: {app: wait}, ports: [{name: http, port: 80, targetPort: http}]}
---
apiVersion: v1
kind: Service
metadata: {name: waiting, labels: {app: waiting}}
spec: {clusterIP: None, selector: {app: waiting}, ports: [{name: http, port: 80, targetPort: http}]}
---
apiVersion: v1
kind: Service
metadata: {name: target-port, labels: {app: target-port}}
spec: {clusterIP: None, selector: {pod: deaf}, ports: [{name: http, port: 80, targetPort: prom}]}
---
apiVersion: v1
kind: Service
metadata: {name: annotated, labels: {app: annotated}, annotations: {prometheus.io/scrape: "HOSTILE"}}
spec: {clusterIP: None, ports: [{name: http, port: 80, targetPort: http}]}
---
apiVersion: v1
kind: Service
metadata: {name: shop, labels: {app: shop-v2}}
spec: {clusterIP: None, ports: [{name: metrics, port: 80}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: healthy, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: web, labels: {to: main}}
spec: {selector: {matchLabels: {app: web}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: unselected, labels: {to: mian}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: orphan, labels: {to: orphan}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: stuck, labels: {to: stuck}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: locked, labels: {to: locked}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: innocent, labels: {to: picky}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s, relabelings: [{targetLabel: job, replacement: innocent}]}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: poisoned, labels: {to: picky}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s, path: /poison}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: no-secret, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s, authorization: {credentials: {name: absent, key: token}}}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: no-key, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s, authorization: {credentials: {name: login, key: absent}}}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: timeout, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s, scrapeTimeout: 5s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: no-file, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s, tlsConfig: {caFile: /no/such/file}}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: forbidden, labels: {to: main}}
spec: {selector: {matchLabels: {app: none}}, namespaceSelector: {matchNames: [kube-public]}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: shop, labels: {to: main}}
spec: {selector: {matchLabels: {app: shop}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: unlabelled, labels: {to: main}}
spec: {selector: {matchLabels: {pod: nowhere}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: elsewhere, labels: {to: main}}
spec: {selector: {matchLabels: {only: HOME-guest}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: no-pods, labels: {to: main}}
spec: {selector: {matchLabels: {app: no-pods}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: waiting, labels: {to: main}}
spec: {selector: {matchLabels: {app: waiting}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: target-port, labels: {to: main}}
spec: {selector: {matchLabels: {app: target-port}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: port, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: metrics, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: unauthorized, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s, path: /locked}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: path, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s, path: /nowhere}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: scheme, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s, scheme: https}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: hostile, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s, path: /hostile}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: samples, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, sampleLimit: 1, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: all-dropped, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s, metricRelabelings: [{action: keep, sourceLabels: [__name__], regex: none}]}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: second-endpoint, labels: {to: main}}
spec: {selector: {matchLabels: {app: server}}, endpoints: [{port: http, interval: 1s}, {port: admin}]}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: one-dropped, labels: {to: main}}
spec: {selector: {matchLabels: {app: web}}, podMetricsEndpoints: [{interval: 1s, port: http, relabelings: [{action: drop, sourceLabels: [__meta_kubernetes_pod_name], regex: deaf}]}]}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: dropped, labels: {to: main}}
spec: {selector: {matchLabels: {pod: deaf}}, podMetricsEndpoints: [{interval: 1s, port: http, relabelings: [{action: keep, sourceLabels: [__meta_kubernetes_pod_annotation_note], regex: wanted}]}]}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: port, labels: {to: main}}
spec: {selector: {matchLabels: {pod: deaf}}, podMetricsEndpoints: [{interval: 1s, port: prom}]}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: waiting, labels: {to: main}}
spec: {selector: {matchLabels: {app: waiting}}, podMetricsEndpoints: [{interval: 1s, port: http}]}
---
apiVersion: monitoring.coreos.com/v1
kind: Probe
metadata: {name: healthy, labels: {to: main}}
spec: {interval: 1s, prober: {url: "SERVER", path: /metrics}, targets: {staticConfig: {static: [somewhere]}}}
---
apiVersion: monitoring.coreos.com/v1
kind: Probe
metadata: {name: no-ingress, labels: {to: main}}
spec: {prober: {url: "SERVER"}, targets: {ingress: {selector: {matchLabels: {app: web}}}}}
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata: {name: healthy, labels: {to: main}}
spec: {scrapeInterval: 1s, staticConfigs: [{targets: ["SERVER"]}]}
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata: {name: targets, labels: {to: main}}
spec: {scrapeInterval: 1s, targetLimit: 1, staticConfigs: [{targets: [a, b, c]}], relabelings: [{sourceLabels: [__address__], targetLabel: name}, {targetLabel: __address__, replacement: "SERVER"}]}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata: {name: healthy, labels: {to: main}}
spec: {selector: {matchLabels: {pod: good}}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata: {name: unselected, labels: {to: mian}}
spec: {selector: {matchLabels: {pod: deaf}}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata: {name: no-pod, labels: {to: main}}
spec: {selector: {matchLabels: {app: webb}}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata: {name: stuck, labels: {to: stuck}}
spec: {selector: {matchLabels: {pod: deaf}}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata: {name: locked, labels: {to: locked}}
spec: {selector: {matchLabels: {pod: deaf}}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata: {name: waiting, labels: {to: main}}
spec: {selector: {matchLabels: {app: waiting}}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata: {name: stage, labels: {to: main}}
spec: {selector: {matchLabels: {pod: deaf}}, pipelineStages: [{regex: {expression: "("}}]}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata: {name: dropped, labels: {to: main}}
spec: {selector: {matchLabels: {pod: deaf}}, relabelings: [{action: drop, sourceLabels: [container], regex: app}]}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: PodLogs
metadata: {name: path, labels: {to: main}}
spec: {selector: {matchLabels: {pod: deaf}}, relabelings: [{targetLabel: __path__, replacement: /var/log/none/*.log}]}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: no-instance, labels: {agent: main}}
spec: {name: redis, type: {}, config: {redis_addr: "redis:6379", autoscrape: {enable: true, metrics_instance: HOME/absent}}}
---
apiVersion: standard.oam.dev/v1alpha1
kind: MetricsTrait
metadata: {name: no-workload}
spec: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: absent}, scrapeService: {}}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {token: CANARY}
