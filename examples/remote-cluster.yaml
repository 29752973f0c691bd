# Another cluster's Prometheus, Alertmanager and Grafana, as kube-prometheus names them.
#
# It needs the chart's remoteClusters.enabled=true, and a kubeconfig of that cluster:
#   kubectl --namespace gleaner create secret generic europe --from-file kubeconfig=europe.yaml
apiVersion: gleaner.dev/v1alpha1
kind: RemoteCluster
metadata:
  name: europe
  namespace: gleaner
spec:
  kubeconfig:
    name: europe
  displayName: Europe
  services:
    - name: prometheus
      kind: Prometheus
      service: prometheus-k8s
      port: web
    - name: alertmanager
      kind: Alertmanager
      service: alertmanager-main
      port: web
    - name: grafana
      kind: Grafana
      port: 3000
  allow:
    silences: true
