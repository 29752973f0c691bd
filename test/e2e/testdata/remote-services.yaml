# The remote cluster has no kubelet. Its API server passes requests only to an endpoint that is a pod's.
apiVersion: v1
kind: Pod
metadata: {name: programs, namespace: monitoring}
spec:
  containers: [{name: programs, image: none}]
---
apiVersion: v1
kind: Service
metadata: {name: prometheus, namespace: monitoring}
spec:
  ports: [{name: web, port: 9090}]
---
apiVersion: v1
kind: Endpoints
metadata: {name: prometheus, namespace: monitoring}
subsets:
  - addresses: [{ip: 10.200.0.1, targetRef: {kind: Pod, namespace: monitoring, name: programs}}]
    ports: [{name: web, port: 29090}]
---
apiVersion: v1
kind: Service
metadata: {name: alertmanager, namespace: monitoring}
spec:
  ports: [{name: web, port: 9093}]
---
apiVersion: v1
kind: Endpoints
metadata: {name: alertmanager, namespace: monitoring}
subsets:
  - addresses: [{ip: 10.200.0.1, targetRef: {kind: Pod, namespace: monitoring, name: programs}}]
    ports: [{name: web, port: 29093}]
