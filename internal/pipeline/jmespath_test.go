package pipeline

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func queryOf(expression string) string {
	return "[json: {expressions: {k: " + strconv.Quote(expression) + "}}]"
}

func TestAQueryPaysBeforeItBuilds(t *testing.T) {
	long, line := strings.Repeat("x", 400), `{"a":[`+strings.Repeat(`"",`, 20_000)+`""]}`
	for name, expression := range map[string]string{
		"separator": "[" + strings.Repeat("a,", 31) + "a][]|join('" + long + "',@)",
		"constant":  "length(join('', map(&'" + long + "', a)))",
		"key":       "length(to_string(a[*].{" + long + ": @}))",
		"wrapping":  "length(a[:]." + strings.Repeat("{a:", 100) + "@" + strings.Repeat("}", 100) + ")",
	} {
		s := newSource(t, queryOf(expression), Options{})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		s.push(line)
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(budgetFor(line).left), name)
		assert.Empty(t, s.results, name)
	}
}

func TestConstantListsCountAsCopies(t *testing.T) {
	_, err := compileText(queryOf(strings.Repeat("map(&", 20)+"@"+strings.Repeat(",`[0,0,0,0]`)", 20)), Options{})
	require.ErrorContains(t, err, "too large a result")
}

func TestOrdinaryQueriesFitTheBudget(t *testing.T) {
	line := `{"level":"warn","items":[` + strings.Repeat(`{"kind":"a","name":"b"},`, MaxLineBytes/25) + `{"kind":"z","name":"last"}]}`
	for expression, want := range map[string]string{
		"items[?kind=='z'].name | [0]":             "last",
		"join(', ', items[-2:].name)":              "b, last",
		"contains(`[\"warn\", \"error\"]`, level)": "true",
	} {
		assert.Equal(t, want, extractedBy(t, queryOf(expression), Options{}, line)["k"], expression)
	}
}
