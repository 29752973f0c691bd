{{/* In every watched namespace. */}}
{{- define "gleaner.rules.agents" }}
- apiGroups: [monitoring.grafana.com]
  resources: [grafanaagents, metricsinstances, logsinstances, podlogs, integrations]
  verbs: [get, list, watch]
- apiGroups: [monitoring.grafana.com]
  resources: [grafanaagents/status, metricsinstances/status, logsinstances/status, podlogs/status, integrations/status]
  verbs: [patch]
# Some clusters ask this of whoever sets a blocking owner reference.
- apiGroups: [monitoring.grafana.com]
  resources: [grafanaagents/finalizers]
  verbs: [update]
- apiGroups: [monitoring.coreos.com]
  resources: [servicemonitors, podmonitors, probes, scrapeconfigs]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [secrets, services]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [apps]
  resources: [statefulsets, daemonsets, deployments]
  verbs: [get, list, watch, create, patch, delete]
# To grow the claims that a StatefulSet made.
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get, list, watch, patch]
# Each collector gets a Role that names only the Secrets of its plan.
- apiGroups: [rbac.authorization.k8s.io]
  resources: [roles, rolebindings]
  verbs: [get, list, watch, create, patch, delete]
# Pods are only ever created as a dry run, to vet a template before a rollout.
- apiGroups: [""]
  resources: [pods, events]
  verbs: [list, watch, create]
{{- if not .Values.rbac.clusterWide }}
# In a Role, these reach only its own namespace.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
- apiGroups: [authorization.k8s.io]
  resources: [localsubjectaccessreviews]
  verbs: [create]
{{- end }}
{{- end }}

{{/* To match namespace selectors, and to follow what each agent's ServiceAccount may do. */}}
{{- define "gleaner.rules.cluster" }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterroles, clusterrolebindings]
  verbs: [list, watch]
# To name the nodes that have no log collector. Only their metadata is read.
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
# To see that new claims can get a volume before running pods are given up for them.
- apiGroups: [storage.k8s.io]
  resources: [storageclasses]
  verbs: [list]
- apiGroups: [""]
  resources: [persistentvolumes]
  verbs: [list]
{{- end }}

{{- define "gleaner.rules.leader-election" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [gleaner-operator]
  verbs: [get, update]
{{- end }}

{{- define "gleaner.rules.kubelet-nodes" }}
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
{{- end }}

{{/* A kind that is switched off can still be read and deleted, so that what it left behind goes. */}}
{{- define "gleaner.rules.kubelet-service" }}
{{- with .Values.kubeletService }}
- apiGroups: [""]
  resources: [services{{ if .endpoints }}, endpoints{{ end }}]
  verbs: [create]
- apiGroups: [""]
  resources: [services]
  resourceNames: [{{ .name | quote }}]
  verbs: [get, list, watch, update]
- apiGroups: [""]
  resources: [endpoints]
  resourceNames: [{{ .name | quote }}]
  verbs: [get, list, watch, delete{{ if .endpoints }}, update{{ end }}]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [get, list, watch, delete{{ if .endpointSlices }}, create, update{{ end }}]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
{{- end }}
{{- end }}
