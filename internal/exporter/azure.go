package exporter

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
)

var _ = register(Entry{
	Name: "azure", Job: "azure_exporter", State: Untested, Instance: hashedInstance,
	Image: Image{"quay.io/webdevops/azure-metrics-exporter", "25.12.0"},
	Docs:  cloudLogin + " A scrape's query cannot override the config, as it could in the Grafana Agent.",
	defaults: func() config {
		return &azureConfig{
			Timespan: "PT1M", Tags: []string{"owner"}, Cloud: "azurecloud",
			NameTemplate: "azure_{type}_{metric}_{aggregation}_{unit}",
			// The text is a part of the instance label's hash.
			HelpTemplate: "Azure metric {metric} for {type} with aggregation {aggregation} as {unit}",
		}
	},
})

type azureConfig struct {
	Subscriptions      []string `json:"subscriptions"`
	Filter             string   `json:"resource_graph_query_filter"`
	Regions            []string `json:"regions"`
	ResourceType       string   `json:"resource_type"`
	Metrics            []string `json:"metrics"`
	Aggregations       []string `json:"metric_aggregations"`
	Timespan           string   `json:"timespan"`
	Dimensions         []string `json:"included_dimensions"`
	Tags               []string `json:"included_resource_tags" flag:"azure.resource-tag"`
	Namespace          string   `json:"metric_namespace"`
	NameTemplate       string   `json:"metric_name_template"`
	HelpTemplate       string   `json:"metric_help_template"`
	ValidateDimensions bool     `json:"validate_dimensions"`
	Cloud              string   `json:"azure_cloud_environment" flag:"azure-environment"`
}

func (c *azureConfig) build(b *builder) {
	c.check(b)
	b.cloudIdentity()
	b.hashInstance(c, yamlV3)
	b.flag("server.bind", b.address())
	b.flag("server.timeout.write", "0s") // The scrape's own timeout governs.
	b.flag("azure.servicediscovery.cache", "0s")
	b.run.Targets = []Target{c.target()}
}

func (c *azureConfig) check(b *builder) {
	b.requireList("subscriptions", c.Subscriptions, "the subscriptions' IDs")
	b.require("resource_type", c.ResourceType, "a type such as Microsoft.Storage/storageAccounts")
	b.requireList("metrics", c.Metrics, "the metrics' names")
	for i, aggregation := range c.Aggregations {
		b.oneOf(fmt.Sprintf("metric_aggregations[%d]", i), strings.ToLower(aggregation), "minimum", "maximum", "average", "total", "count")
	}
	if len(c.Regions) > 0 && c.Filter != "" {
		b.fail("regions", "is set, and so is resource_graph_query_filter: remove one, or choose regions in the filter")
	}
	if len(c.Tags) == 0 {
		b.note("included_resource_tags", "is empty, and the exporter then adds tag_owner: drop that label in autoscrape.metric_relabel_configs")
	}
}

// target is the probe that asks what the Grafana Agent asked: by region if there are any, else by resource.
func (c *azureConfig) target() Target {
	params := map[string]string{
		"subscription": strings.Join(c.Subscriptions, ","), "region": strings.Join(c.Regions, ","),
		"resourceType": c.ResourceType, "filter": c.Filter,
		"metric": strings.Join(c.Metrics, ","), "aggregation": strings.Join(c.Aggregations, ","), "metricNamespace": c.Namespace,
		"timespan": c.Timespan, "interval": c.Timespan,
		"template": c.NameTemplate, "help": c.HelpTemplate, "validateDimensions": strconv.FormatBool(c.ValidateDimensions),
	}
	maps.DeleteFunc(params, func(_, value string) bool { return value == "" })
	if len(c.Dimensions) > 0 {
		params["metricFilter"] = strings.Join(c.Dimensions, " eq '*' and ") + " eq '*'"
		params["metricTop"] = "100000000" // Azure would return ten values of a dimension.
	}
	if len(c.Regions) > 0 {
		return Target{Path: "/probe/metrics", Params: params}
	}
	return Target{Path: "/probe/metrics/resourcegraph", Params: params}
}
