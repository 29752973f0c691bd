# Scrapes every node through the Service that the chart's kubeletService.enabled maintains.
# It names the collector's token file, which only monitors in the agent's own namespace may do.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: kubelet
  namespace: monitoring
  labels: {instance: primary}
spec:
  namespaceSelector:
    matchNames: [kube-system]
  selector:
    matchLabels: {app.kubernetes.io/name: kubelet}
  endpoints:
    - port: https-metrics
      scheme: https
      path: /metrics
      interval: 15s
      honorLabels: true
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      # Most kubelets sign their own certificates. If your cluster's CA signs them, use
      # caFile: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt instead.
      tlsConfig: {insecureSkipVerify: true}
      relabelings:
        - {sourceLabels: [__metrics_path__], targetLabel: metrics_path}
    - port: https-metrics
      scheme: https
      path: /metrics/cadvisor
      interval: 15s
      honorLabels: true
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig: {insecureSkipVerify: true}
      relabelings:
        - {sourceLabels: [__metrics_path__], targetLabel: metrics_path}
