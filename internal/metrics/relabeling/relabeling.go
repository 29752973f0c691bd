// Package relabeling answers questions about relabel rules without running them.
package relabeling

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/relabel"
)

// Fingerprint is equal for equal lists of rules. It is part of the names of queues on disk.
func Fingerprint(rules []*relabel.Config) string {
	hash := sha256.New()
	for _, rule := range rules {
		_, _ = fmt.Fprintf(hash, "%q %q %q %q %d %q %q\n", rule.Action, []model.LabelName(rule.SourceLabels),
			rule.Separator, rule.Regex.String(), rule.Modulus, rule.TargetLabel, rule.Replacement)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// ReadsValue reports whether the rules may look at the value of the named label, or copy it. If they
// do not, they treat every non-empty value of it alike.
func ReadsValue(rules []*relabel.Config, name string) bool {
	return slices.ContainsFunc(rules, func(rule *relabel.Config) bool {
		compares := rule.Action == relabel.KeepEqual || rule.Action == relabel.DropEqual
		return slices.Contains(rule.SourceLabels, model.LabelName(name)) ||
			(compares && rule.TargetLabel == name) ||
			(rule.Action == relabel.LabelMap && rule.Regex.MatchString(name))
	})
}
