package pipeline

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/jmespath/go-jmespath"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/api/v1alpha1"
)

// FuzzCRI compares two lines in a row, as the second may use what the first left, with the format's definition.
func FuzzCRI(f *testing.F) {
	stamps := []string{
		"2026-01-02T03:04:05Z", "2026-01-02T03:04:05.1Z", "2026-01-02T03:04:05.1234567891Z", "2026-01-02T03:04:05,5Z",
		"2026-01-02T03:04:05.5+01:00", "2026-01-02T03:04:05.Z", "2026-01-02T3:04:05Z", "2026-01-02T3:04:05.1Z", "2026-01-02T3:04:05.12Z", "", "a\tb",
	}
	for _, first := range stamps {
		for _, second := range stamps {
			f.Add(first+" stdout F:x a b", second+" stderr F ")
		}
	}
	format := regexp.MustCompile(`(?s)^(\S+) (stdout|stderr) (\S+) (.*)$`)
	job := startJob(f, NewMetrics(), "job", `[cri: {}]`, Options{})
	f.Fuzz(func(t *testing.T, first, second string) {
		s := sourceOf(job, nil)
		for i, line := range []string{first, second} {
			want := result{line: line, time: noon.Add(time.Duration(i)), labels: pairs{}, metadata: pairs{}}
			if match := format.FindStringSubmatch(line); match != nil {
				want.line, want.labels["stream"] = match[4], match[2]
				if at, err := time.Parse(time.RFC3339Nano, match[1]); err == nil && fitsNanos(at.Unix(), time.Second) {
					want.time = at.UTC()
				}
			}
			require.Equal(t, want, s.push(line).flush().results[i])
		}
	})
}

var (
	memberPaths = []string{"a", "b", "a.a", "a.b", "a.b.a", `"a.b"`, `b."é"`}
	queries     = []string{"a[0].a", "a || b", "b[*].a", `{x: "é"}`, "[a.b]", "length(@)", "length(*)", `"\u0061"`, "[*]", "type(b)", "[]"}
)

// scanComparer checks the scan for members against a full decode and the JMESPath library.
func scanComparer(t testing.TB) func(testing.TB, string) {
	// Each query has its own stage, so that none is helped by the members that another asks for.
	stages := []v1alpha1.PipelineStage{{JSON: &v1alpha1.JSONStage{Expressions: pairs{}}}}
	for _, path := range memberPaths {
		require.Regexp(t, memberPath.String(), path)
		stages[0].JSON.Expressions[path] = ""
	}
	for _, query := range queries {
		stages = append(stages, v1alpha1.PipelineStage{JSON: &v1alpha1.JSONStage{Expressions: pairs{query: ""}}})
	}
	job := startJob(t, NewMetrics(), "job", string(encode(stages)), Options{})
	return func(t testing.TB, document string) {
		var decoded map[string]any
		err := json.Unmarshal([]byte(document), &decoded)
		// The scan is the more lenient with these: it keeps bytes that are not UTF-8, and numbers beyond a float64.
		if !utf8.ValidString(document) || err != nil && decoded != nil {
			return
		}
		s := sourceOf(job, nil)
		var got pairs
		s.Trace(func(e Effect) { got = e.Extracted })
		s.push(document)
		want := pairs{}
		for _, path := range slices.Concat(memberPaths, queries) {
			if decoded == nil {
				break
			}
			found, err := jmespath.Search(path, decoded)
			require.NoError(t, err)
			switch v := found.(type) {
			case nil:
			case string:
				want[path] = v
			case float64:
				want[path] = strconv.FormatFloat(v, 'f', -1, 64)
			default:
				want[path] = string(encode(v))
			}
		}
		require.Equal(t, want, got, document)
	}
}

func randomJSON(random *rand.Rand, depth int) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	if depth == 0 {
		return pick(`null`, `true`, `false`, `0`, `-0`, `-12`, `1.0`, `1E2`, `1e-7`, `12345678901234567890`, `""`, `"}"`, `"\\"`, `"\"\n"`,
			`"\ud83d\ude00"`, `"\ud83d"`, `"\ude00\u0041"`, `"é<"`, `[]`, `[{"a":1}, "]"]`)
	}
	var members []string
	for range random.IntN(5) {
		name := pick(`"a"`, `"b"`, `"\u0061"`, `"a.b"`, `"é"`, `"\""`, `""`)
		members = append(members, name+pick(":", " :\t")+randomJSON(random, random.IntN(depth))+pick("", " ", "\n"))
	}
	return pick("{", " { ") + strings.Join(members, ",") + "}"
}

func TestScanAgreesWithJMESPath(t *testing.T) {
	random, compare := rand.New(rand.NewPCG(3, 4)), scanComparer(t)
	for range 1000 {
		document := randomJSON(random, 4)
		compare(t, document)
		at := random.IntN(len(document))
		compare(t, document[:at]+document[at+1:])
	}
}

func FuzzJSON(f *testing.F) {
	random, compare := rand.New(rand.NewPCG(5, 6)), scanComparer(f)
	for range 20 {
		f.Add(randomJSON(random, 4))
	}
	f.Fuzz(func(t *testing.T, document string) { compare(t, document) })
}

// FuzzSelector checks that what parses means the same when it is written out again.
func FuzzSelector(f *testing.F) {
	f.Add("{a=\"b\", c!~`\\d`} |= \"x\" != \"\\n\" |~ \"y\"")
	f.Add(` { a =~ "" , } `)
	f.Fuzz(func(t *testing.T, source string) {
		terms, err := parseSelector(source)
		if err != nil {
			return
		}
		var matchers, filters []string
		for _, term := range terms {
			if term.label != "" {
				matchers = append(matchers, term.label+term.kind.String()+strconv.Quote(term.text))
			} else {
				filters = append(filters, []string{"|=", "!=", "|~", "!~"}[term.kind]+strconv.Quote(term.text))
			}
		}
		again, err := parseSelector("{" + strings.Join(matchers, ",") + "}" + strings.Join(filters, ""))
		require.NoError(t, err)
		require.Equal(t, terms, again)
	})
}

// FuzzPipeline checks that no untrusted pipeline panics, breaks the page of metrics or escapes its labels.
func FuzzPipeline(f *testing.F) {
	f.Add(promtailStages, record("stdout", "P", "a"))
	for _, c := range benchmarks {
		f.Add(c.stages, c.lines[len(c.lines)-1])
	}
	f.Fuzz(func(t *testing.T, text, line string) {
		stages, err := FromPromtail([]byte(text), nil)
		if err != nil {
			stages, _ = parseStages(text)
		}
		p, err := Compile(stages, nil, Options{EnforcedLabels: pairs{"namespace": "red"}})
		if err != nil {
			return
		}
		s := sourceOf(p.Start("m/logs", "job", metricsAtNoon()), podLabels).push(line, line)
		require.NoError(t, sourceOf(s.job, podLabels).Restore(s.Snapshot(nil), noon))
		for _, r := range s.flush().results {
			require.Equal(t, "red", r.labels["namespace"])
			require.Empty(t, r.tenant)
			require.True(t, utf8.ValidString(fmt.Sprint(r.labels, r.metadata)))
		}
		scrape(t, s.metrics)
	})
}

func FuzzRestore(f *testing.F) {
	seed := newSource(f, holdingStages, Options{}).push(record("stderr", "F", "a"), record("stdout", "P", "b"))
	f.Add(seed.Snapshot(nil))
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		s := sourceOf(seed.job, podLabels)
		if s.Restore(snapshot, noon) == nil {
			s.push(record("stdout", "F", "c")).flush()
			require.NotEmpty(t, s.results)
			require.Empty(t, s.Snapshot(nil))
		}
	})
}

func TestSearcherAgreesWithItsExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	some := func(from ...string) (text string) {
		for range random.IntN(6) {
			text += from[random.IntN(len(from))]
		}
		return text
	}
	for range 2000 {
		expression := some(".*", ".*?", "a*", "a", "b", ".", "^", "$", `\b`, "|", "(?i)", "(?s)", "(?m)", "(a.*)", "é")
		re := regexp.MustCompile(expression)
		matches := searcher(new(compiler{Pipeline: &Pipeline{}}).regexp(nil, expression))
		for range 10 {
			line := some("a", "b", "B", " ", "\n", "é", "\xff")
			require.Equal(t, re.MatchString(line), matches(line), "%q in %q", expression, line)
		}
	}
}
