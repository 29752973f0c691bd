image:
  repository: registry.example.com/gleaner
  tag: ignored
  digest: sha256:0000000000000000000000000000000000000000000000000000000000000000
  pullPolicy: Always
imagePullSecrets: [{name: pull}]
agentSelector: tier in (a, b),team!=x
generatedLabels: {a: "1", b: "2"}
trustedNamespaces: [infra, mesh]
tenantFilePaths: [/etc/certs/ca.pem]
log: {format: json}
kubeletService:
  enabled: true
  namespace: nodes
  name: kubelets
  selector: pool=main
  ports: {https-metrics: 10250}
extraArgs: [-leader-elect=false]
env: [{name: GOGC, value: "50"}]
podLabels: {team: platform, app.kubernetes.io/name: other}
priorityClassName: high
tolerations: [{operator: Exists}]
