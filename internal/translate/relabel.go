package translate

import (
	"regexp"
	"slices"
	"strings"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/prometheus/util/strutil"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

const (
	meta           = "__meta_kubernetes_"
	namespaceLabel = "namespace"
	// maxRules is far above real use. Every new series pays for each rule.
	maxRules = 2000
)

// filters are the actions that drop a target or series, and change no label.
var filters = []string{"keep", "drop", "keepequal", "dropequal"}

// relabelings reads an empty separator or replacement as the default, as the Grafana Agent
// Operator did.
func (r *reader) relabelings(at *field.Path, from []promv1.RelabelConfig) []commonplan.Rule {
	if len(from) > maxRules {
		r.fail(at, "has %d rules: keep at most %d, by joining their regular expressions", len(from), maxRules)
		return nil
	}
	var rules []commonplan.Rule
	for i, config := range from {
		rule := commonplan.Rule{
			Action: strings.ToLower(config.Action), Regex: config.Regex, Target: config.TargetLabel,
			Separator: ptr.Deref(config.Separator, ""), Replacement: ptr.Deref(config.Replacement, ""),
			Modulus: uint64(r.count(at.Index(i).Child("modulus"), config.Modulus)),
		}
		r.notExpanded(at.Index(i).Child("regex"), config.Regex)
		if !r.trust.trusted {
			r.noteSetVariable(at.Index(i).Child("replacement"), rule.Replacement+" "+rule.Regex)
		}
		for _, name := range config.SourceLabels {
			rule.Source = append(rule.Source, r.labelName(at.Index(i).Child("sourceLabels"), string(name)))
		}
		if _, err := rule.Config(nil, r.names); err != nil {
			r.fail(at.Index(i), "%s", manifestSpelling.Replace(err.Error()))
		}
		if slices.Contains(filters, rule.Action) {
			rule.From = at.Index(i).String()
		}
		rules = append(rules, rule)
	}
	r.checkGrowth(at, rules)
	return rules
}

// manifestSpelling rewrites Prometheus's names for fields as users spell them in a manifest.
var manifestSpelling = strings.NewReplacer("target_label", "targetLabel", "source_labels", "sourceLabels")

func copyLabel(from, to string) commonplan.Rule {
	return commonplan.Rule{Source: []string{from}, Target: to}
}

// copyIfSet leaves the target label alone when the Kubernetes label is absent.
func copyIfSet(object, label, to string) commonplan.Rule {
	return commonplan.Rule{Source: []string{meta + object + "_label_" + strutil.SanitizeLabelName(label)}, Regex: "(.+)", Target: to}
}

func (r *reader) copyLabels(at *field.Path, object string, labels []string) []commonplan.Rule {
	var rules []commonplan.Rule
	for i, label := range labels {
		rules = append(rules, copyIfSet(object, label, r.labelName(at.Index(i), strutil.SanitizeLabelName(label))))
	}
	return rules
}

func setLabel(name, text string) commonplan.Rule {
	return commonplan.Rule{Target: name, Text: text}
}

func keepEqual(label, text string) commonplan.Rule {
	return commonplan.Rule{Action: "keep", Source: []string{label}, Regex: regexp.QuoteMeta(text)}
}
