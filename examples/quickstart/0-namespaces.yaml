# All but what reads the nodes pass the strictest Pod Security level.
apiVersion: v1
kind: Namespace
metadata:
  name: monitoring
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: Namespace
metadata:
  name: sample
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Log collectors mount folders of their node, which only this level allows.
apiVersion: v1
kind: Namespace
metadata:
  name: logging
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
# So does node_exporter. Most other exporters pass the restricted level.
apiVersion: v1
kind: Namespace
metadata:
  name: exporters
  labels:
    pod-security.kubernetes.io/enforce: privileged
