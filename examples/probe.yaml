# Asks a blackbox exporter, which you run, to check the sample application's front page.
apiVersion: monitoring.coreos.com/v1
kind: Probe
metadata:
  name: front-page
  namespace: sample
  labels: {instance: primary}
spec:
  prober:
    url: blackbox-exporter.monitoring.svc:9115
  module: http_2xx
  interval: 30s
  targets:
    staticConfig:
      static:
        - http://sample-app.sample.svc:8080/
      labels: {team: web}
