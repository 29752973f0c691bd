package pipeline

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPartsAreJoinedForEachContainerAndStream(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	job := startJob(t, NewMetrics(), "job", `[cri: {}]`, Options{})
	sources := []*source{sourceOf(job, pairs{"pod": "a"}), sourceOf(job, pairs{"pod": "a"})}
	want, open := map[string][]string{}, map[string]string{}
	for range 2000 {
		container, stream := random.IntN(2), []string{"stdout", "stderr"}[random.IntN(2)]
		key, piece := fmt.Sprint(container, stream), strings.Repeat(string([]byte{byte(11 + random.IntN(245))}), random.IntN(9000))
		open[key] += piece
		if random.IntN(2) == 0 {
			sources[container].push(record(stream, "P", piece))
			continue
		}
		sources[container].push(record(stream, "F", piece))
		want[key], open[key] = append(want[key], open[key]), ""
	}
	got := map[string][]string{}
	for container, s := range sources {
		for _, r := range s.results {
			key := fmt.Sprint(container, r.labels["stream"])
			got[key] = append(got[key], r.line)
		}
	}
	assert.True(t, assert.ObjectsAreEqual(want, got))
}

func TestOnlyARecordsFirstTagSaysThatItIsPartial(t *testing.T) {
	s := newSource(t, `[cri: {}]`, Options{})
	s.push(record("stdout", "P:x", "a"), record("stdout", "P", "b"), record("stdout", "F:P", "c"), record("stdout", "Px", "d"))
	assert.Equal(t, []string{"abc", "d"}, s.lines())
}

func TestJoinedLineOutlivesAChangeOfFile(t *testing.T) {
	s := newSource(t, `[cri: {}, json: {source: content, expressions: {a: ""}}, labels: {a: ""}]`, Options{})
	s.push(`2026-01-01T00:00:01Z stdout P {"a":`)
	assert.Zero(t, s.Deadline())
	s.SetLabels(pairs{"filename": "new", "__path__": "x"})
	s.push(`2026-01-01T01:00:02.5+01:00 stdout F 1}`)
	assert.Equal(t, []result{{
		line: `{"a":1}`, time: time.Date(2026, 1, 1, 0, 0, 2, 5e8, time.UTC),
		labels: pairs{"a": "1", "filename": "new", "stream": "stdout"}, metadata: pairs{},
	}}, s.results)
	assert.Empty(t, s.Snapshot(nil))
}

func TestLongLinesAndBlocksAreCutWithoutLoss(t *testing.T) {
	piece := strings.Repeat("x", 16<<10)
	s := newSource(t, `[cri: {}]`, Options{}).push(slices.Repeat([]string{record("stdout", "P", piece)}, 20)...).flush()
	assert.Equal(t, []string{strings.Repeat(piece, 16), strings.Repeat(piece, 4)}, s.lines())
	assert.Contains(t, scrape(t, s.metrics), `{limit="line_bytes",pipeline="job"} 1`)

	in := append([]string{"a"}, slices.Repeat([]string{piece}, 20)...)
	s = newSource(t, `[multiline: {firstLine: a}]`, Options{}).push(in...).flush()
	assert.Equal(t, []string{strings.Join(in[:16], "\n"), strings.Join(in[16:], "\n")}, s.lines())
	assert.Contains(t, scrape(t, s.metrics), `{limit="block_bytes",pipeline="job"} 1`)
}

func TestBlocksOfManyStreamsAreBounded(t *testing.T) {
	s := newSource(t, `[logfmt: {mapping: {id: ""}}, labels: {id: ""}, multiline: {firstLine: id}]`, Options{})
	for id := range 1000 {
		s.push(fmt.Sprint("id=", id))
	}
	assert.Len(t, s.results, 1000-maxBlocks)
	assert.Len(t, s.flush().results, 1000)
	assert.Contains(t, scrape(t, s.metrics), `{limit="held_blocks",pipeline="job"} 936`)
}

func TestIdleBlockIsSentWithItsFirstLinesValues(t *testing.T) {
	s := newSource(t, `[cri: {}, logfmt: {mapping: {level: ""}}, multiline: {firstLine: ^level, maxWaitTime: 2s}, labels: {level: ""}]`, Options{})
	s.push("2026-01-01T00:00:01Z stdout F level=error", "2026-01-01T00:00:02Z stderr F apart")
	s.Push([]byte("2026-01-01T00:00:03Z stdout F at level=x"), noon.Add(time.Second))
	require.Equal(t, noon.Add(3*time.Second), s.Deadline())
	s.Tick(s.Deadline().Add(-1))
	require.Equal(t, []string{"apart"}, s.lines())

	s.Tick(s.Deadline())
	require.Equal(t, []string{"apart", "level=error\nat level=x"}, s.lines())
	assert.Equal(t, "error", s.results[1].labels["level"])
	assert.Equal(t, 1, s.results[1].time.Second())
	assert.Zero(t, s.Deadline())
}

const holdingStages = `
- cri: {}
- regex: {expression: '^(?P<kind>[a-c])(?P<rest>.*)'}
- structuredMetadata: {first: kind}
- multiline: {firstLine: '^[ab]', maxLines: 4}
- match: {selector: '{stream="stderr"}', stages: '[multiline: {firstLine: ^a}]'}
- labels: {kind: ""}
- template: {source: out, template: '{{.Entry}} {{.rest}} {{.pod}}'}
- output: {source: out}`

func TestRestartsChangeNoResult(t *testing.T) {
	job := startJob(t, NewMetrics(), "job", holdingStages, Options{})
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		steady, restarted := sourceOf(job, podLabels), sourceOf(job, podLabels)
		var results []result
		for i := range 60 {
			line := record(pick("stdout", "stderr"), pick("P", "F", "F"), fmt.Sprint(pick("a", "b", "c", "\xff", ""), i))
			steady.push(line)
			restarted.push(line)
			if random.IntN(3) == 0 {
				snapshot := restarted.Snapshot(nil)
				results, restarted = append(results, restarted.results...), sourceOf(job, podLabels)
				require.NoError(t, restarted.Restore(snapshot, noon))
				clear(snapshot)
			}
		}
		require.NotEmpty(t, results)
		require.Equal(t, steady.flush().results, append(results, restarted.flush().results...), "seed %d", seed)
	}
}

func TestRestoreUnderAnotherPipeline(t *testing.T) {
	const mask, join = `replace: {expression: (secret), replace: x}`, `multiline: {firstLine: ^a}`
	old := newSource(t, `[cri: {}, `+join+`, `+mask+`]`, Options{})
	snapshot := old.push(record("stdout", "F", "a secret"), record("stdout", "P", "b")).Snapshot(nil)
	for stages, want := range map[string][]string{
		`[cri: {}, ` + join + `]`:               {"a secret\nbc"},
		`[cri: {}, ` + mask + `, ` + join + `]`: {"a x\nbc"},
		`[cri: {}, ` + mask + `]`:               {"a x", "bc"},
		`[]`:                                    {"b", "a secret", record("stdout", "F", "c")},
	} {
		s := newSource(t, stages, Options{})
		require.NoError(t, s.Restore(snapshot, noon))
		assert.ElementsMatch(t, want, s.push(record("stdout", "F", "c")).flush().lines(), stages)
	}
}

func TestRestoreRefusesWhatItCannotRead(t *testing.T) {
	s := newSource(t, `[cri: {}]`, Options{})
	require.ErrorContains(t, s.Restore([]byte("\x02[]"), noon), "format 2")
	require.ErrorContains(t, s.Restore([]byte("\x01[{"), noon), "damaged")
	assert.Empty(t, s.flush().results)
}
