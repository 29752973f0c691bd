# What TestExplain asks about in a tenant's namespace.
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {token: CANARY}
---
apiVersion: v1
kind: Service
metadata: {name: own, labels: {app: own, only: HOME-guest}}
spec: {clusterIP: None, ports: [{name: http, port: 80, targetPort: http}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: own, labels: {kubernetes.io/service-name: own}}
addressType: IPv4
endpoints: [{addresses: [NODE]}]
ports: [{name: http, port: 9}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: fine, labels: {to: main}}
spec: {selector: {matchLabels: {app: own}}, endpoints: [{port: http, interval: 1s, authorization: {credentials: {name: login, key: token}}}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: port, labels: {to: main}}
spec: {selector: {matchLabels: {app: own}}, endpoints: [{port: metrics, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: unselected, labels: {to: nobody}}
spec: {selector: {matchLabels: {app: own}}, endpoints: [{port: http, interval: 1s}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: no-secret, labels: {to: main}}
spec: {selector: {matchLabels: {app: own}}, endpoints: [{port: http, interval: 1s, authorization: {credentials: {name: absent, key: token}}}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: file, labels: {to: main}}
spec: {selector: {matchLabels: {app: own}}, endpoints: [{port: http, interval: 1s, bearerTokenFile: /etc/passwd}]}
