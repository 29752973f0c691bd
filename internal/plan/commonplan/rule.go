package commonplan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/relabel"
	"k8s.io/utils/lru"
)

// Rule is a relabelling rule. Empty fields take Prometheus's defaults.
type Rule struct {
	Action      string   `json:"action,omitempty"`
	Source      []string `json:"source,omitempty"`
	Separator   string   `json:"separator,omitempty"`
	Regex       string   `json:"regex,omitempty"`
	Modulus     uint64   `json:"modulus,omitempty"`
	Target      string   `json:"target,omitempty"`
	Replacement string   `json:"replacement,omitempty"`
	// NoSeparator joins the source labels with nothing between them.
	NoSeparator bool `json:"noSeparator,omitempty"`
	// Text is a replacement in which a dollar sign refers to nothing.
	Text string `json:"text,omitempty"`
	// From is the field that holds the rule, if that can drop a target.
	From string `json:"from,omitempty"`
}

// compiled shares rules between jobs, since every monitor has the same dozen.
var compiled = lru.New(4096)

type ruleKey struct {
	action, source, separator, regex, target, replacement string
	sources                                               int
	modulus                                               uint64
	names                                                 model.ValidationScheme
}

// Config returns the rule, validated. Other jobs may hold the same value, so it must not be changed.
func (r Rule) Config(env Env, names model.ValidationScheme) (*relabel.Config, error) {
	replacement := relabel.DefaultRelabelConfig.Replacement
	if r.Replacement != "" {
		replacement = env.Expand(r.Replacement)
	}
	if r.Text != "" {
		replacement = strings.ReplaceAll(r.Text, "$", "$$")
	}
	if r.Separator == "" && !r.NoSeparator {
		r.Separator = relabel.DefaultRelabelConfig.Separator
	}
	// No label's name holds that byte, which is not UTF-8.
	key := ruleKey{r.Action, strings.Join(r.Source, "\xff"), r.Separator, r.Regex, r.Target, replacement, len(r.Source), r.Modulus, names}
	cached, _ := compiled.Get(key)
	if config, ok := cached.(*relabel.Config); ok {
		return config, nil
	}
	config, err := r.compile(replacement, names)
	if err == nil {
		compiled.Add(key, config)
	}
	return config, err
}

func (r Rule) compile(replacement string, names model.ValidationScheme) (*relabel.Config, error) {
	config := relabel.DefaultRelabelConfig
	config.TargetLabel, config.Modulus, config.Replacement = r.Target, r.Modulus, replacement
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
	config.Separator = r.Separator
	if r.Regex != "" {
		var err error
		if config.Regex, err = relabel.NewRegexp(r.Regex); err != nil {
			return nil, fmt.Errorf("regex: %w", err)
		}
	}
	return &config, config.Validate(names)
}

// RuleConfigs is Config for a list.
func RuleConfigs(rules []Rule, env Env, names model.ValidationScheme) ([]*relabel.Config, error) {
	configs := slices.Grow([]*relabel.Config(nil), len(rules))
	for _, rule := range rules {
		config, err := rule.Config(env, names)
		if err != nil {
			return nil, err
		}
		configs = append(configs, config)
	}
	return configs, nil
}
