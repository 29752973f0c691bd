package metricsplan

import (
	"fmt"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/relabel"
	"k8s.io/utils/lru"
)

// names is the rule for metric and label names: the one that the Grafana Agent applied, so that
// series keep their names and stores that predate UTF-8 names accept them.
const names = model.LegacyValidation

// Rule is a relabelling rule. Empty fields take Prometheus's defaults.
type Rule struct {
	Action      string   `json:"action,omitempty"`
	Source      []string `json:"source,omitempty"`
	Separator   string   `json:"separator,omitempty"`
	Regex       string   `json:"regex,omitempty"`
	Modulus     uint64   `json:"modulus,omitempty"`
	Target      string   `json:"target,omitempty"`
	Replacement string   `json:"replacement,omitempty"`
	// Text is a replacement in which a dollar sign refers to nothing.
	Text string `json:"text,omitempty"`
}

// regexps shares compiled expressions, since every monitor has the same dozen.
var regexps = lru.New(2048)

// Config returns the rule, validated.
func (r Rule) Config(env Env) (*relabel.Config, error) {
	config := relabel.DefaultRelabelConfig
	config.TargetLabel, config.Modulus = r.Target, r.Modulus
	if r.Action != "" {
		// Only the library's decoder knows the list of actions.
		err := config.Action.UnmarshalYAML(func(into any) error {
			if action, ok := into.(*string); ok {
				*action = r.Action
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for _, name := range r.Source {
		config.SourceLabels = append(config.SourceLabels, model.LabelName(name))
	}
	if r.Separator != "" {
		config.Separator = r.Separator
	}
	if r.Replacement != "" {
		config.Replacement = env.Expand(r.Replacement)
	}
	if r.Text != "" {
		config.Replacement = strings.ReplaceAll(r.Text, "$", "$$")
	}
	if r.Regex != "" {
		var err error
		if config.Regex, err = compileRegexp(r.Regex); err != nil {
			return nil, fmt.Errorf("regex: %w", err)
		}
	}
	return &config, config.Validate(names)
}

func compileRegexp(expression string) (relabel.Regexp, error) {
	cached, _ := regexps.Get(expression)
	if compiled, ok := cached.(relabel.Regexp); ok {
		return compiled, nil
	}
	compiled, err := relabel.NewRegexp(expression)
	if err == nil {
		regexps.Add(expression, compiled)
	}
	return compiled, err
}

func ruleConfigs(rules []Rule, env Env) ([]*relabel.Config, error) {
	var configs []*relabel.Config
	for _, rule := range rules {
		config, err := rule.Config(env)
		if err != nil {
			return nil, err
		}
		configs = append(configs, config)
	}
	return configs, nil
}
