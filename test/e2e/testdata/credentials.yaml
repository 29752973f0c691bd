# Every value that starts with "c4nary" is a credential. Those that go on with "Sent" must reach a
# server. ECHO is the address of one that quotes requests back, in the way that the path names.
apiVersion: v1
kind: Secret
metadata: {name: credentials}
stringData:
  user: gleaner
  scrapePassword: c4narySentScrapePassword+/=
  scrapeToken: c4narySentScrapeToken
  podToken: c4naryPodToken
  probeToken: c4narySentProbeToken
  configToken: c4narySentConfigToken
  discoveryToken: c4narySentDiscoveryToken
  consulToken: c4narySentConsulToken
  clientSecret: c4narySentClientSecret
  connectHeader: c4narySentConnectHeader
  storePassword: c4narySentStorePassword
  storeClientSecret: c4narySentStoreClientSecret
  accessKey: AKIDEXAMPLE
  secretKey: c4narySigningKey
  twoLines: "c4naryFirstLine\nc4narySecondLine"
  notPEM: c4naryNotPEM
  badKey: "-----BEGIN PRIVATE KEY-----\nYzRuYXJ5QmFkS2V5\n-----END PRIVATE KEY-----\n"
  jobs: |
    - job_name: inline
      scrape_interval: 1s
      metrics_path: /200
      basic_auth: {username: gleaner, password: c4narySentJobPassword}
      params: {key: [c4narySentJobParam]}
      http_headers: {X-Key: {secrets: [c4narySentJobHeader]}, X-Plain: {values: [c4narySentJobPlainHeader]}}
      static_configs: [{targets: ["ECHO"]}]
    - job_name: discovered
      http_sd_configs:
        - {url: "http://gleaner:c4narySentListUser@ECHO/200?key=c4narySentListQuery", refresh_interval: 1s}
        - {url: "http://ECHO/garbage?key=c4narySentGarbageListQuery", refresh_interval: 1s}
        - {url: "http://ECHO/type", refresh_interval: 1s, authorization: {credentials: c4narySentListToken}}
    - {job_name: address, static_configs: [{targets: ["gleaner:c4naryAddress@ECHO"]}]}
  address: '- {job_name: a, static_configs: [{targets: ["http://gleaner:c4naryAddressURL@ECHO/?key=c4naryAddressQuery"]}]}'
  wrongType: "- {job_name: a, basic_auth: c4naryType}"
  noColon: "- {job_name: a, basic_auth: {username: gleaner, password c4naryNoColon}}"
  proxy: '- {job_name: a, proxy_url: "http://gleaner:c4naryJobProxy/x@ECHO"}'
  alias: "- {job_name: alias, bearer_token: *c4naryAlias}"
  notJobs: c4naryNotJobs
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: stores}
spec:
  probeSelector: {matchLabels: {feeds: stores}}
  remoteWrite:
    - url: http://ECHO/400?key=c4narySentStoreQuery
      basicAuth: {username: {name: credentials, key: user}, password: {name: credentials, key: storePassword}}
    - {url: "http://ECHO/500", bearerToken: c4narySentStoreToken}
    - {url: "http://ECHO/429", headers: {Api-Key: c4narySentStoreHeader}}
    - {url: "http://gleaner:c4narySentStoreUser@ECHO/503"}
    - {url: "http://ECHO/401", bearerToken: c4narySentRefusedToken}
    - {url: "http://ECHO/garbage?key=c4narySentGarbageStoreQuery"}
    - {url: "http://ECHO/redirect?key=c4narySentRedirectedStoreQuery"}
    - {url: "http://gleaner:c4naryClosedUser@CLOSED/?key=c4naryClosedQuery"}
    - {url: "http://ECHO/502", proxyUrl: "http://gleaner:c4narySentStoreProxy@ECHO"}
    - url: http://ECHO/500/oauth2
      oauth2:
        tokenUrl: http://ECHO/400?key=c4narySentStoreTokenQuery
        clientId: {secret: {name: credentials, key: user}}
        clientSecret: {name: credentials, key: storeClientSecret}
        endpointParams: {assertion: c4narySentStoreAssertion}
    - url: http://ECHO/500/sigv4
      sigv4: {region: eu-west-1, accessKey: {name: credentials, key: accessKey}, secretKey: {name: credentials, key: secretKey}}
---
apiVersion: monitoring.coreos.com/v1
kind: Probe
metadata: {name: sites, labels: {feeds: stores}}
spec:
  interval: 1s
  prober: {url: "ECHO", path: /200}
  bearerTokenSecret: {name: credentials, key: probeToken}
  targets: {staticConfig: {static: ["https://gleaner:c4narySentSiteUser@site.invalid/?key=c4narySentSiteQuery"]}}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: targets}
spec:
  selector: {matchLabels: {app: echo}}
  endpoints:
    - port: http
      path: /200
      basicAuth: {username: {name: credentials, key: user}, password: {name: credentials, key: scrapePassword}}
    - {port: http, path: /200, authorization: {credentials: {name: credentials, key: scrapeToken}}}
    - {port: http, path: /500, bearerTokenSecret: {name: credentials, key: scrapeToken}}
    - {port: http, path: /type, bearerTokenSecret: {name: credentials, key: scrapeToken}}
    - {port: http, path: /garbage, params: {key: [c4narySentGarbageParam]}}
    - {port: http, path: /redirect, params: {key: [c4narySentRedirectedParam]}}
    - {port: http, path: /502, proxyUrl: "http://gleaner:c4narySentScrapeProxy@ECHO"}
    - {port: http, proxyUrl: "http://gleaner:c4naryClosedProxy@CLOSED/?key=c4naryProxyQuery"}
    - port: http
      scheme: https
      proxyUrl: http://ECHO
      proxyConnectHeader: {X-Key: [{name: credentials, key: connectHeader}]}
    - port: http
      scheme: https
      tlsConfig: {cert: {secret: {name: tls, key: cert}}, keySecret: {name: tls, key: key}}
    - port: http
      oauth2:
        tokenUrl: http://ECHO/401?key=c4narySentTokenQuery
        clientId: {secret: {name: credentials, key: user}}
        clientSecret: {name: credentials, key: clientSecret}
        endpointParams: {assertion: c4narySentAssertion}
    - port: http
      path: /200
      oauth2:
        tokenUrl: http://ECHO/token
        clientId: {secret: {name: credentials, key: user}}
        clientSecret: {name: credentials, key: clientSecret}
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata: {name: discovery}
spec:
  metricsPath: /200
  authorization: {credentials: {name: credentials, key: configToken}}
  staticConfigs: [{targets: ["ECHO"]}]
  httpSDConfigs:
    - url: http://ECHO/500?key=c4narySentDiscoveryQuery
      authorization: {credentials: {name: credentials, key: discoveryToken}}
  consulSDConfigs:
    - {server: "ECHO", pathPrefix: /500, tokenRef: {name: credentials, key: consulToken}}

# The names of objects that must be rejected start with "bad".
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: bad-two-methods}
spec:
  selector: {}
  podMetricsEndpoints:
    - port: http
      bearerTokenSecret: {name: credentials, key: podToken}
      authorization: {credentials: {name: credentials, key: podToken}}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: bad-token}
spec: {selector: {}, endpoints: [{port: http, bearerTokenSecret: {name: credentials, key: twoLines}}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: bad-ca}
spec: {selector: {}, endpoints: [{port: http, tlsConfig: {ca: {secret: {name: credentials, key: notPEM}}}}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: bad-key}
spec:
  selector: {}
  endpoints: [{port: http, tlsConfig: {cert: {secret: {name: tls, key: cert}}, keySecret: {name: credentials, key: badKey}}}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: bad-proxy}
spec: {selector: {}, endpoints: [{port: http, proxyUrl: "http://gleaner:c4naryBadProxy/x@ECHO"}]}
---
apiVersion: monitoring.coreos.com/v1
kind: Probe
metadata: {name: bad-prober}
spec: {prober: {url: "gleaner:c4naryProber@ECHO/probe?key=c4naryProberQuery"}, targets: {staticConfig: {static: [site]}}}
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata: {name: bad-list}
spec: {httpSDConfigs: [{url: "http://gleaner:c4naryBadDiscovery/x@ECHO/?key=c4naryBadDiscoveryQuery"}]}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: bad-url}
spec: {remoteWrite: [{url: "http://gleaner:c4naryBadURL/x@ECHO/?key=c4naryBadURLQuery"}]}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: bad-scheme}
spec: {remoteWrite: [{url: "gleaner:c4naryNoScheme@ECHO/?key=c4naryNoSchemeQuery"}]}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: bad-header}
spec: {remoteWrite: [{url: "http://ECHO/", headers: {Authorization: Bearer c4naryReservedHeader, Api-Key: "c4naryHeader\nc4naryLine"}}]}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: bad-twins}
spec: {remoteWrite: [{url: "http://gleaner:c4naryTwin@ECHO/?key=c4naryTwinQuery"}, {url: "http://gleaner:c4naryTwin@ECHO/?key=c4naryTwinQuery"}]}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: bad-token-url}
spec:
  remoteWrite:
    - url: http://ECHO/
      oauth2:
        tokenUrl: http://gleaner:c4naryBadTokenURL/x@ECHO/
        clientId: {secret: {name: credentials, key: user}}
        clientSecret: {name: credentials, key: clientSecret}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: bad-alias}
spec: {remoteWrite: [{url: "http://ECHO/200"}], additionalScrapeConfigs: {name: credentials, key: alias}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: bad-jobs}
spec: {remoteWrite: [{url: "http://ECHO/200"}], additionalScrapeConfigs: {name: credentials, key: notJobs}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: bad-address}
spec: {remoteWrite: [{url: "http://ECHO/200"}], additionalScrapeConfigs: {name: credentials, key: address}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: bad-type}
spec: {remoteWrite: [{url: "http://ECHO/200"}], additionalScrapeConfigs: {name: credentials, key: wrongType}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: bad-colon}
spec: {remoteWrite: [{url: "http://ECHO/200"}], additionalScrapeConfigs: {name: credentials, key: noColon}}
---
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata: {name: bad-job-proxy}
spec: {remoteWrite: [{url: "http://ECHO/200"}], additionalScrapeConfigs: {name: credentials, key: proxy}}
