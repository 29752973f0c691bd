apiVersion: v2
name: gleaner
description: A Kubernetes monitoring operator that takes Grafana Agent Operator manifests as they are
type: application
version: 0.1.0
appVersion: dev
