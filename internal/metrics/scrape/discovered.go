package scrape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	promscrape "github.com/prometheus/prometheus/scrape"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/kubemeta"
)

// maxShownValue bounds a discovered label's value on a page, in characters.
const maxShownValue = 256

// plainLabels hold settings, and no credentials.
var plainLabels = []string{
	model.JobLabel, model.SchemeLabel, model.ScrapeIntervalLabel, model.ScrapeTimeoutLabel, model.MetricsPathLabel,
	model.ParamLabelPrefix + "module", "__scrape_native_histograms__", "__always_scrape_classic_histograms__",
	"__convert_classic_histograms_to_nhcb__",
}

// discovered returns the labels that the job's rules started from, or nil for a target that was not sighted.
func (s *search) discovered(seen sighting, final labels.Labels) map[string]string {
	if seen.own == nil {
		return nil
	}
	promscrape.PopulateDiscoveredLabels(s.builder, s.settings.config, seen.own, seen.group)
	shown := map[string]string{}
	s.builder.Range(func(l labels.Label) {
		switch {
		case l.Name == model.AddressLabel:
			shown[l.Name] = showAddress(l.Value)
		case mayShow(l, s.settings.config.RelabelConfigs, final):
			shown[l.Name] = fmt.Sprintf("%.*s", maxShownValue, withoutQuery(dial.RedactText(l.Value)))
		default:
			shown[l.Name] = collectorapi.Masked
		}
	})
	return shown
}

// showAddress takes a probe's address too, which may be a URL with or without its scheme.
func showAddress(address string) string {
	address = dial.RedactText(address)
	if at := strings.LastIndexByte(address, '@'); at >= 0 && !strings.Contains(address, "://") {
		address = "redacted" + address[at:]
	}
	return fmt.Sprintf("%.*s", maxShownValue, withoutQuery(address))
}

func withoutQuery(text string) string {
	if before, _, has := strings.Cut(text, "?"); has {
		return before + "?redacted"
	}
	return text
}

// mayShow takes an object's name, labels and ports to be public. Annotations and static labels can hold anything,
// such as a whole manifest with its environment, so their values show only where they are seen to be no secret:
// the target has them as labels, or a rule reads them for something that shows anyway.
func mayShow(l labels.Label, rules []*relabel.Config, final labels.Labels) bool {
	switch ofKubernetes := strings.HasPrefix(l.Name, kubemeta.Prefix); {
	case strings.HasSuffix(l.Name, "last_applied_configuration"):
		return strings.Contains(l.Name, "_annotationpresent_") && l.Value == "true"
	case ofKubernetes && !strings.Contains(l.Name, "_annotation_"), slices.Contains(plainLabels, l.Name), final.Get(l.Name) == l.Value:
		return true
	case strings.HasPrefix(l.Name, model.ParamLabelPrefix):
		return false
	}
	read := false
	for _, rule := range rules {
		if rule.Action == relabel.LabelMap && rule.Regex.MatchString(l.Name) && strings.HasPrefix(rule.Replacement, model.ReservedLabelPrefix) {
			return false
		}
		if slices.Contains(rule.SourceLabels, model.LabelName(l.Name)) {
			if !isOpen(rule, final) {
				return false
			}
			read = true
		}
	}
	return read
}

// isOpen reports whether a rule only decides on a target, or writes to where the pages show it.
func isOpen(rule *relabel.Config, final labels.Labels) bool {
	return rule.Action == relabel.Keep || rule.Action == relabel.Drop || rule.TargetLabel == model.AddressLabel ||
		slices.Contains(plainLabels, rule.TargetLabel) ||
		rule.Action == relabel.Replace && len(rule.SourceLabels) == 1 && final.Has(rule.TargetLabel) && copiesWhole(rule)
}

// copiesWhole tells a rule that takes all of a value from one that picks the harmless part of it.
func copiesWhole(rule *relabel.Config) bool {
	return slices.Contains([]string{"(.*)", "(.+)"}, rule.Regex.String()) && slices.Contains([]string{"$1", "${1}"}, rule.Replacement)
}
