subscriptions: [one, two]
resource_graph_query_filter: where location == "westeurope"
resource_type: Microsoft.Storage/storageAccounts
metrics: [Availability, Egress]
metric_aggregations: [Average, total]
timespan: PT1H
included_dimensions: [ApiName, GeoType]
included_resource_tags: [team, "on"]
metric_namespace: Microsoft.Storage/storageAccounts/blobServices
metric_name_template: "{metric}_{aggregation}"
metric_help_template: "{metric}"
validate_dimensions: true
azure_cloud_environment: azurechinacloud
---
subscriptions: [one]
regions: [westeurope, eastus]
resource_type: Microsoft.Compute/virtualMachines
metrics: [Percentage CPU]
