package pipeline

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	countLines = `[metrics: {lines: {type: counter, action: inc, matchAll: true}}]`
	ofPod      = `{logs_config="m/logs",namespace="red",pod="web"} `
)

func TestMetricsStage(t *testing.T) {
	lines := []string{`{"v":2}`, `{"v":"500ms"}`, `{"v":true}`, `{"v":"-1"}`, `{"v":"NaN"}`, `{}`, `text`}
	for settings, want := range map[string][]string{
		`type: Counter, action: inc, matchAll: true, description: All.`:     {"# HELP promtail_custom_v All.", "v" + ofPod + "7"},
		`type: counter, action: add, matchAll: true, countEntryBytes: true`: {"v" + ofPod + "57"},
		`type: counter, action: inc, prefix: app_`:                          {"app_v" + ofPod + "6"},
		`type: counter, action: inc, value: 2`:                              {"v" + ofPod + "1"},
		`type: counter, action: inc, source: pod`:                           {"v" + ofPod + "7"},
		`type: counter, action: add`:                                        {"v" + ofPod + "3.5"},
		`type: gauge, action: set`:                                          {"v" + ofPod + "-1"},
		`type: gauge, action: add`:                                          {"v" + ofPod + "2.5"},
		`type: gauge, action: sub`:                                          {"v" + ofPod + "-2.5"},
		`type: gauge, action: inc`:                                          {"v" + ofPod + "6"},
		`type: gauge, action: dec`:                                          {"v" + ofPod + "-6"},
		`type: histogram, buckets: [0.5, 1, +Inf]`:                          {`le="0.5"} 2`, `le="1"} 3`, `le="+Inf"} 4`, "v_sum" + ofPod + "2.5"},
		`type: histogram`:                                                   {`le="0.005"} 1`, `le="10"} 4`},
	} {
		s := newSource(t, `[json: {expressions: {v: ""}}, metrics: {v: {`+settings+`}}]`, Options{}).push(lines...)
		assert.Equal(t, lines, s.lines())
		for _, sample := range want {
			assert.Contains(t, scrape(t, s.metrics), sample+"\n", settings)
		}
	}
}

func TestDropsAreCountedByReason(t *testing.T) {
	s := newSource(t, `
- drop: {expression: a}
- drop: {expression: b, dropCounterReason: noise}
- match: {selector: '{pod="web"} |= "c"', action: drop}
- limit: {rate: 1, burst: 1, drop: true}`, Options{}).push("a", "b", "b", "c", "d", "e")
	for reason, count := range map[string]int{"drop_stage": 1, "noise": 2, "match_stage": 1, "ratelimit_drop_stage": 1} {
		assert.Contains(t, scrape(t, s.metrics), fmt.Sprintf("logentry_dropped_lines_total{logs_config=\"m/logs\",reason=%q} %d\n", reason, count))
	}
	s.job.Close()
	assert.NotContains(t, scrape(t, s.metrics), "noise")
}

func TestMetricsSurviveReloadsAndGoWithTheirStage(t *testing.T) {
	m := metricsAtNoon()
	s := sourceOf(startJob(t, m, "job", countLines, Options{}), podLabels).push("a")
	reload := func(stages string) {
		old := s
		s = sourceOf(startJob(t, m, "job", stages, Options{}), podLabels).push("a")
		old.job.Close()
		old.job.Close()
	}
	reload(countLines)
	reload(`[cri: {}, metrics: {lines: {type: counter, action: inc, matchAll: true, description: New.}}]`)
	assert.Contains(t, scrape(t, m), "lines New.\n# TYPE promtail_custom_lines counter\npromtail_custom_lines"+ofPod+"3\n")
	reload(`[metrics: {lines: {type: gauge, action: dec, source: pod}}]`)
	assert.Contains(t, scrape(t, m), "lines"+ofPod+"-1\n")
	closed := s
	reload(`[]`)
	closed.push("late")
	assert.NotContains(t, scrape(t, m), defaultPrefix)
	assert.Zero(t, m.owners[0].weight)
}

func TestClashesLeaveThePageWhole(t *testing.T) {
	m := metricsAtNoon()
	start := func(name, metrics string, options Options) *Job {
		s := sourceOf(startJob(t, m, name, `[template: {source: v, template: 1}, metrics: {`+metrics+`}]`, options), pairs{"le": "x"})
		return s.push("").job
	}
	start("first", `a: {type: counter, action: inc, source: v, description: One.}, h: {type: histogram, source: v}, t: {type: counter, action: inc, source: v}`, Options{})
	start("same", `a: {type: counter, action: inc, source: v, description: Two.}, h: {type: histogram, source: v}`, Options{})
	start("type", `a: {type: gauge, action: dec, source: v}`, Options{})
	start("bounds", `h: {type: histogram, source: v, buckets: [7]}`, Options{})
	start("suffix", `h_count: {type: gauge, action: dec, source: v}`, Options{})
	start("own", `up: {prefix: own_, type: counter, action: inc, source: v}`, Options{})
	admin := start("admin", `t: {type: gauge, action: dec, source: v}`, trusted)

	own := prometheus.NewGauge(prometheus.GaugeOpts{Name: "own_up", Help: "Own."})
	page := scrape(t, m, own)
	for _, want := range []string{"_a One.", `_a{le="x",logs_config="m/logs"} 2`, `_h_count{logs_config="m/logs"} 2`, `_t{le="x",logs_config="m/logs"} -1`, "own_up 0"} {
		assert.Contains(t, page, want+"\n")
	}
	page = scrape(t, m, own)
	for _, loser := range []string{"first", "type", "bounds", "suffix", "own"} {
		assert.Contains(t, page, `{limit="metric_clash",pipeline="`+loser+`"} 1`)
	}
	admin.Close()
	assert.Contains(t, scrape(t, m), `_t{le="x",logs_config="m/logs"} 1`)
}

func TestSeriesAreCappedAndExpire(t *testing.T) {
	s := newSource(t, `[logfmt: {mapping: {id: ""}}, labels: {id: ""}, metrics: {id: {type: counter, action: inc, maxIdleDuration: 1m}}]`, Options{})
	for id := range maxSeries + 5 {
		s.push(fmt.Sprint("id=", id))
	}
	page := scrape(t, s.metrics)
	assert.Equal(t, maxSeries, strings.Count(page, "promtail_custom_id{"))
	assert.True(t, strings.Contains(page, `{limit="series",pipeline="job"} 5`))
	assert.Equal(t, maxSeries+5, len(s.results))

	s.Push([]byte("id=new"), noon.Add(time.Minute))
	s.Push([]byte("id=9999"), noon.Add(time.Minute))
	page = scrape(t, s.metrics)
	require.Equal(t, 2, strings.Count(page, "promtail_custom_id{"))
	assert.Contains(t, page, `{id="9999",logs_config="m/logs",namespace="red",pod="web"} 1`)
	s.metrics.now = func() time.Time { return noon.Add(2 * time.Minute) }
	assert.NotContains(t, scrape(t, s.metrics), defaultPrefix)
}

func TestRunsShareAJobThroughReloadsAndScrapes(t *testing.T) {
	const stages = `
- json: {expressions: {n: "l[0]"}}
- replace: {expression: '(\d+)', replace: '{{range 1}}{{add $.n 1}}{{end}}'}
- limit: {rate: 1000, burst: 1}
- metrics: {lines: {type: counter, action: inc, matchAll: true}}`
	m := metricsAtNoon()
	job := startJob(t, m, "job", stages, Options{})
	var running sync.WaitGroup
	for n := range 4 {
		running.Go(func() {
			s := sourceOf(job, podLabels)
			for i := range 250 {
				assert.Equal(t, fmt.Sprintf(`{"l":[%d]}`, n+1), s.push(fmt.Sprintf(`{"l":[%d]}`, n)).results[i].line)
			}
		})
	}
	for range 20 {
		startJob(t, m, "job", stages, Options{}).Close()
		scrape(t, m)
	}
	running.Wait()
	assert.Contains(t, scrape(t, m), "lines"+ofPod+"1000\n")
}

func TestInstancesCountApart(t *testing.T) {
	p, err := compileText(`[staticLabels: {logs_config: forged}, metrics: {lines: {type: counter, action: inc, matchAll: true}}, drop: {expression: a}]`, Options{})
	require.NoError(t, err)
	m := metricsAtNoon()
	sourceOf(p.Start("m/one", "m/one/job", m), nil).push("a")
	two := sourceOf(p.Start("m/two", "m/two/job", m), nil).push("a", "a")
	for _, want := range []string{
		`lines{logs_config="m/one"} 1`, `lines{logs_config="m/two"} 2`,
		`{logs_config="m/one",reason="drop_stage"} 1`, `{logs_config="m/two",reason="drop_stage"} 2`,
	} {
		assert.Contains(t, scrape(t, m), want)
	}
	two.job.Close()
	assert.NotContains(t, scrape(t, m), "m/two")
	assert.Contains(t, scrape(t, m), `{logs_config="m/one",reason="drop_stage"} 1`)
}
