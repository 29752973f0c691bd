# Scrapes the sample application as one would a machine outside the cluster: by a name in DNS.
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
metadata:
  name: by-name
  namespace: sample
  labels: {instance: primary}
spec:
  jobName: by-name
  scrapeInterval: 30s
  dnsSDConfigs:
    - names: [sample-app.sample.svc.cluster.local]
      type: A
      port: 8080
