package scrape

import (
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/stretchr/testify/require"
)

func TestShownLabelsHoldNoCredentials(t *testing.T) {
	r := newRig(t, "", model.LabelSet{model.AddressLabel: "a", "instance": "https://u:hunter2@site/"})
	require.Equal(t, `{instance="https://redacted@site/", job="j"}`, r.pool.Status().Targets[0].Labels.String())
}

func TestDiscoveryIsCounted(t *testing.T) {
	a, b := model.LabelSet{model.AddressLabel: "a"}, model.LabelSet{model.AddressLabel: "b"}
	r := newRig(t, "relabel_configs: [{action: drop, source_labels: [__address__], regex: b}]", a, b)
	m := r.group.engine.metrics
	require.Equal(t, 2.0, testutil.ToFloat64(m.discovered))
	r.pool.Update(0, groupOf(b))
	require.Equal(t, 1.0, testutil.ToFloat64(m.discovered))
	r.configure("", a, b)
	require.Equal(t, 2.0, testutil.ToFloat64(m.discovered))
	require.Equal(t, 3.0, testutil.ToFloat64(m.syncs))
	require.Equal(t, 1, testutil.CollectAndCount(m.syncLength))
	r.pool.Close(false)
	require.Zero(t, testutil.CollectAndCount(m.discovered)+testutil.CollectAndCount(m.syncs)+testutil.CollectAndCount(m.syncLength))
}

func TestChangedWriteRulesKeepHistoryAndStaleMarkers(t *testing.T) {
	r, added := newRig(t, ""), &recorder{}
	addOutput := func(value string) {
		rules := jobConfig(t, "metric_relabel_configs: [{source_labels: [instance], target_label: to, replacement: '${1}"+value+"'}]").MetricRelabelConfigs
		r.group.SetOutputs(labels.EmptyLabels(), []Output{{Sink: r.sink, MaxSamples: 50}, {Sink: added, Relabel: rules, MaxSamples: 50}})
	}
	r.scrape(100, "stays 1\ngoes 1\ntimed 1 50\n")
	addOutput("1")
	require.Equal(t, []string{line("stays", "2 @200"), line("goes", "stale @200")}, r.scrape(200, "stays 2\ntimed 1 50\n"))
	require.Contains(t, added.take(t), `{__name__="goes", instance="a", job="j", to="a1"} stale @200`)

	addOutput("2")
	r.pool.Close(true)
	r.group.Close()
	for sink, fragment := range map[*recorder]string{r.sink: `job="j"} stale `, added: `to="a2"} stale `} {
		stale := sink.take(t)
		require.Len(t, stale, 1+reportTimeout)
		require.Empty(t, without(stale, fragment))
	}
	require.Empty(t, r.group.tables)
}

func TestATenantsTargetsAreBounded(t *testing.T) {
	for value, want := range map[int]struct {
		targets int
		fault   string
	}{100: {4000, ""}, 15_000: {maxUntrustedJobBytes / 15_100, "32 MiB in all"}, 20_000: {0, "may have 16384"}} {
		r := newRig(t, "")
		require.NoError(t, r.pool.Configure(Job{Config: jobConfig(t, ""), Untrusted: true}))
		groups := groupOf()
		groups[0].Labels = model.LabelSet{"large": model.LabelValue(strings.Repeat("x", value))}
		for i := range 4000 {
			groups[0].Targets = append(groups[0].Targets, model.LabelSet{model.AddressLabel: model.LabelValue(fmt.Sprint("host-", i))})
		}
		for range 2 { // An update frees what the last one took.
			r.pool.Update(0, groups)
			listed := r.pool.sources[source{name: "test"}]
			require.InDelta(t, want.targets, len(listed.endpoints), 10)
			require.Contains(t, fmt.Sprint(listed.err), want.fault)
		}
	}
}
