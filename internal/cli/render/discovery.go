package render

import (
	"regexp"
	"strings"

	common "github.com/prometheus/common/config"
	"github.com/prometheus/prometheus/util/strutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// kubernetesSD is an entry of kubernetes_sd_configs. Prometheus's own type comes with its discoverer.
type kubernetesSD struct {
	Role       metricsplan.Role `yaml:"role"`
	Namespaces struct {
		Names []string `yaml:"names,flow,omitempty"`
	} `yaml:"namespaces,omitempty"`
	Selectors      []sdSelector `yaml:"selectors,omitempty"`
	AttachMetadata struct {
		Node bool `yaml:"node,omitempty"`
	} `yaml:"attach_metadata,omitempty"`
	APIServer string                  `yaml:"api_server,omitempty"`
	HTTP      common.HTTPClientConfig `yaml:",inline"`
}

type sdSelector struct {
	Role  metricsplan.Role `yaml:"role"`
	Label string           `yaml:"label"`
}

// discoverers stand in for the collector's shared discovery. Only a ScrapeConfig's get their selectors.
func discoverers(job *metricsplan.Job, server *commonplan.APIServer, env commonplan.Env) (entries []kubernetesSD, err error) {
	for _, query := range job.Queries() {
		entry := kubernetesSD{Role: query.Role, HTTP: common.DefaultHTTPClientConfig}
		entry.Namespaces.Names, entry.AttachMetadata.Node = query.Namespaces, query.NodeMetadata
		if job.Discovery == nil && query.Selector.Size() > 0 {
			entry.Selectors = []sdSelector{{query.Role, metav1.FormatLabelSelector(&query.Selector)}}
		}
		if server != nil {
			entry.APIServer = env.Expand(server.URL)
			if entry.HTTP, err = server.HTTP.Config(entry.HTTP, env); err != nil {
				return nil, err
			}
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// selectorRules keep what a monitor's selector matches. Kubernetes's own selectors would not do:
// to a monitor, an absent label has the empty value.
func selectorRules(query *metricsplan.Discovery) (rules []commonplan.Rule, err error) {
	if query == nil {
		return nil, nil
	}
	selector, err := kubemeta.CompileSelector(query.Selector)
	prefix := kubemeta.Prefix + string(query.Role)
	if query.Role == metricsplan.RoleEndpoints {
		prefix = kubemeta.Prefix + "service"
	}
	for _, term := range selector {
		name := strutil.SanitizeLabelName(term.Key)
		rule := commonplan.Rule{Action: "keep", Source: []string{prefix + "_labelpresent_" + name}, Regex: "true"}
		if term.Values != nil {
			values := make([]string, len(term.Values))
			for i, value := range term.Values {
				values[i] = regexp.QuoteMeta(value)
			}
			rule.Source, rule.Regex = []string{prefix + "_label_" + name}, "("+strings.Join(values, "|")+")"
		}
		if term.Negated {
			rule.Action = "drop"
		}
		rules = append(rules, rule)
	}
	return rules, err
}
