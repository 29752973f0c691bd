package migrate

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
)

var nowApplies = Topic{Change, "field-now-applies", "The old operator ignored these fields, and Gleaner applies them.", "Remove those that you do not want."}

// known is the fields of an object that the old operator read. Those with fields that it ignored have their own.
type known map[string]known

func fields(names string, nested known) known {
	all := known{}
	for name := range strings.FieldsSeq(names) {
		all[name] = nil
	}
	for name, below := range nested {
		all[name] = below
	}
	return all
}

var (
	oldTLS      = fields("ca cert keySecret serverName insecureSkipVerify caFile certFile keyFile", nil)
	oldEndpoint = fields("port targetPort path scheme params interval scrapeTimeout bearerTokenFile bearerTokenSecret basicAuth honorLabels "+
		"honorTimestamps proxyUrl enableHttp2 filterRunning relabelings metricRelabelings", known{"tlsConfig": oldTLS})
	oldMonitor = "selector namespaceSelector jobLabel podTargetLabels sampleLimit targetLimit"

	oldSpecs = map[string]known{
		promv1.ServiceMonitorsKind: fields(oldMonitor+" targetLabels", known{"endpoints": oldEndpoint}),
		promv1.PodMonitorsKind:     fields(oldMonitor, known{"podMetricsEndpoints": oldEndpoint}),
		promv1.ProbesKind: fields("jobName module targets interval scrapeTimeout bearerTokenSecret basicAuth",
			known{"prober": fields("url scheme path", nil), "tlsConfig": oldTLS}),
	}

	// effects says what a field does to series, where that is more than its name tells.
	effects = map[string]string{
		"metricRelabelings":     "will rewrite or drop series",
		"portNumber":            "will keep one port where all were scraped, and add the label endpoint",
		"attachMetadata":        "gives relabelings the node's labels",
		"params":                "will be sent to the prober",
		"sampleLimit":           overLimit,
		"targetLimit":           overLimit,
		"labelLimit":            overLimit,
		"labelNameLengthLimit":  overLimit,
		"labelValueLengthLimit": overLimit,
		"bodySizeLimit":         overLimit,
	}
	// onByDefault are the switches for which false is the change.
	onByDefault = []string{"followRedirects", "enableHttp2"}
	// withoutEffect alter neither targets nor series.
	withoutEffect = []string{"keepDroppedTargets", "serviceDiscoveryRole"}

	keepsTimestamps = regexp.MustCompile(`(?i)\bingestTimestamp"?\s*:\s*false\b`)
)

const overLimit = "will fail scrapes that pass it"

// checkIgnored passes over the fields that the operator's notes say have no effect here either.
func (a *analysis) checkIgnored(monitor hierarchy.Selected, notes []string) {
	var spec any
	if oldSpecs[monitor.Kind] == nil || json.Unmarshal(monitor.Spec, &spec) != nil {
		return
	}
	oldSpecs[monitor.Kind].walk("spec", spec, func(path, name string) {
		idle := func(note string) bool {
			return strings.HasPrefix(note, path+" has no effect") || strings.Contains(note, `"`+strings.TrimPrefix(path, "spec.")+`"`) ||
				name == "portNumber" && strings.HasPrefix(note, strings.TrimSuffix(path, "Number")+" decides alone")
		}
		if !slices.ContainsFunc(notes, idle) {
			a.add(nowApplies, objectOf(monitor.Kind, monitor), path, effects[name])
		}
	})
}

// walk visits each field that is not known, unless it has its default.
func (k known) walk(path string, value any, visit func(path, name string)) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			k.walk(fmt.Sprintf("%s[%d]", path, i), item, visit)
		}
	case map[string]any:
		for name, field := range value {
			below, read := k[name]
			if below != nil {
				below.walk(path+"."+name, field, visit)
			} else if !read && !isDefault(name, field) && !slices.Contains(withoutEffect, name) {
				visit(path+"."+name, name)
			}
		}
	}
}

func isDefault(name string, value any) bool {
	switch value := value.(type) {
	case bool:
		return value == slices.Contains(onByDefault, name)
	case []any:
		return len(value) == 0
	case map[string]any:
		for name, field := range value {
			if !isDefault(name, field) {
				return false
			}
		}
		return true
	}
	return value == nil || value == "" || value == 0.0
}

func (a *analysis) checkIgnoredStages(object Object, stages []v1alpha1.PipelineStage) {
	const effect = "will keep each line's own time, where it got the time of packing"
	for i, stage := range stages {
		at := fmt.Sprintf("spec.pipelineStages[%d]", i)
		if stage.Pack != nil && stage.Pack.IngestTimestamp != nil && !*stage.Pack.IngestTimestamp {
			a.add(nowApplies, object, at+".pack.ingestTimestamp", effect)
		}
		if stage.Match != nil && keepsTimestamps.MatchString(stage.Match.Stages) {
			a.add(nowApplies, object, at+".match.stages", "has a pack.ingestTimestamp that "+effect)
		}
	}
}

func (a *analysis) checkIgnoredOfAgent(agent *agent) {
	spec := &agent.Spec
	if spec.APIServer != nil && spec.APIServer.Authorization != nil {
		a.add(nowApplies, agent.object(), "spec.apiServer.authorization", "")
	}
	if spec.Storage != nil && spec.Storage.Ephemeral != nil && spec.Storage.EmptyDir == nil {
		a.add(nowApplies, agent.object(), "spec.storage.ephemeral", "gives each pod a volume that ends with it")
	}
	a.checkClientIDs(agent.object(), "spec.metrics.", spec.Metrics.RemoteWrite, "spec.logs.", spec.Logs.Clients)
	for _, tree := range agent.trees {
		for _, instance := range tree.Instances {
			switch object := objectOf(tree.Side.InstanceKind(), instance); instance := instance.Selectable.(type) {
			case *v1alpha1.MetricsInstance:
				a.checkClientIDs(object, "spec.", instance.Spec.RemoteWrite, "", nil)
			case *v1alpha1.LogsInstance:
				a.checkClientIDs(object, "", nil, "spec.", instance.Spec.Clients)
			}
		}
	}
}

func (a *analysis) checkClientIDs(object Object, writesAt string, writes []v1alpha1.RemoteWrite, clientsAt string, clients []v1alpha1.LogsClient) {
	check := func(list string, i int, oauth2 *promv1.OAuth2) {
		if oauth2 != nil && oauth2.ClientID.ConfigMap != nil {
			a.add(nowApplies, object, fmt.Sprintf("%s[%d].oauth2.clientId.configMap", list, i), "")
		}
	}
	for i := range writes {
		check(writesAt+"remoteWrite", i, writes[i].OAuth2)
	}
	for i := range clients {
		check(clientsAt+"clients", i, clients[i].OAuth2)
	}
}
