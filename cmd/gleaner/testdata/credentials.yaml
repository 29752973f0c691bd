# Every kind of monitor and credential. The test adds the Secret s.
apiVersion: monitoring.grafana.com/v1alpha1
kind: GrafanaAgent
metadata: {name: main}
spec:
  containers:
    - name: grafana-agent
      env:
        - {name: API_TOKEN, value: CANARY}
        - {name: HTTPS_PROXY, value: "http://me:CANARY@proxy"}
        - {name: STORE, valueFrom: {secretKeyRef: {name: s, key: a}}}
    - {name: sidecar, image: i, args: [--password=CANARY, --token, CANARY]}
  apiServer: {host: "https://api", bearerToken: CANARY}
  integrations: {selector: {}}
  logs:
    instanceSelector: {}
    clients: [{url: "http://me:CANARY@loki/push", bearerToken: CANARY}]
  metrics:
    instanceSelector: {}
    shards: 2
    externalLabels: {price: $5}
    remoteWrite:
      - {url: "http://me:CANARY@a/write?key=CANARY", headers: {X-Api: CANARY, X-Scope-OrgID: team}}
      - {url: "http://b/${API_TOKEN}", bearerToken: CANARY, proxyUrl: "http://me:CANARY@proxy"}
      - {url: "http://c", basicAuth: {username: &a {name: s, key: a}, password: *a}, tenantRouting: {}}
      - {url: "http://d", sigv4: {region: r, accessKey: *a, secretKey: *a}}
      - {url: "${STORE}"}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: primary}
spec:
  serviceMonitorSelector: {}
  podMonitorSelector: {}
  probeSelector: {}
  scrapeConfigSelector: {}
  additionalScrapeConfigs: {name: s, key: jobs}
  annotationScraping: {services: false}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: LogsInstance
metadata: {name: primary}
spec: {}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: Integration
metadata: {name: db}
spec:
  name: mysql
  type: {}
  secrets: [{name: s, key: a}]
  config:
    data_source_name: me:CANARY@(db:3306)/
    autoscrape: {enable: true, metrics_instance: default/primary}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: all}
spec:
  selector: {}
  endpoints:
    - {basicAuth: {username: &a {name: s, key: a}, password: *a}, params: {token: [CANARY]}}
    - {bearerTokenSecret: *a, proxyUrl: "http://me:CANARY@proxy", proxyConnectHeader: {Key: [*a]}}
    - {bearerTokenFile: /var/run/token, tlsConfig: {caFile: /tls/ca, certFile: /tls/cert, keyFile: /tls/key}}
    - oauth2: {clientId: {secret: *a}, clientSecret: *a, tokenUrl: "http://t?key=CANARY", endpointParams: {assertion: CANARY}}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: tls}
spec:
  selector: {}
  podMetricsEndpoints:
    - authorization: {type: Custom, credentials: {name: s, key: a}}
      tlsConfig: {ca: &cert {secret: {name: s, key: cert}}, cert: *cert, keySecret: {name: s, key: key}}
---
apiVersion: monitoring.coreos.com/v1
kind: Probe
metadata: {name: page}
spec:
  prober: {url: prober}
  targets: {staticConfig: {static: ["https://me:CANARY@site/?key=CANARY"]}}
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata: {name: outside}
spec:
  kubernetesSDConfigs: [{role: Pod, selectors: [{role: Pod, label: a=b}]}]
  httpSDConfigs: [{url: "http://sd?key=CANARY", basicAuth: {username: &a {name: s, key: a}, password: *a}}]
  ec2SDConfigs: [{region: r, accessKey: *a, secretKey: *a}]
