package logsplan

import (
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

func TestRulesAreBounded(t *testing.T) {
	apply := func(value string, rules ...commonplan.Rule) error {
		configs, err := commonplan.RuleConfigs(rules, nil, model.LegacyValidation)
		require.NoError(t, err)
		return applyRules(rulesOf(configs, true), labels.NewBuilder(labels.FromStrings("a", value)), new(PodSteps))
	}
	long := strings.Repeat("x", 200_000)
	slow := commonplan.Rule{Source: []string{"a"}, Regex: "(.*x){900}", Target: "b"}
	double := commonplan.Rule{Source: []string{"a", "a"}, Target: "a"}
	assert.NoError(t, apply("short", slow))
	assert.NoError(t, apply(long, commonplan.Rule{Source: []string{"a"}, Regex: `.*"team":"(\w+)".*`, Target: "b"}))
	assert.Equal(t, errTooCostly, apply(long, slow))
	assert.Error(t, apply("x", slices.Repeat([]commonplan.Rule{double}, 40)...))
	assert.Equal(t, errTooLarge, apply(long, commonplan.Rule{Source: []string{"a"}, Target: "a", Replacement: "$1$1$1$1$1$1"}))
	assert.Equal(t, errTooLarge, apply(long, commonplan.Rule{Source: []string{"a"}, Target: "b", Replacement: "$1$1$1$1$1"}))
}
