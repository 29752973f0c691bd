# Scrapes every pod and Service that has the annotation prometheus.io/scrape: "true".
apiVersion: monitoring.grafana.com/v1alpha1
kind: MetricsInstance
metadata:
  name: annotated
  namespace: monitoring
  labels: {agent: main}
spec:
  remoteWrite:
    - url: http://store.monitoring.svc:9090/api/v1/write
  annotationScraping:
    namespaceSelector: {any: true}
    interval: 30s
