package commonplan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

var env = commonplan.Env(nil).With("HOST", "store").With("EMPTY", "").With("SHARD", "2").With("NESTED", "${HOST}")

func TestExpand(t *testing.T) {
	for text, want := range map[string]string{
		"http://${HOST}/$(SHARD)":           "http://store/2",
		"${1} $1 ${name} $(UNSET) $HOST":    "${1} $1 ${name} $(UNSET) $HOST",
		"${UNSET:-a} ${EMPTY:-b} ${HOST=c}": "a b store",
		"$${HOST} $$ ${EMPTY}.":             "${HOST} $ .",
		"${NESTED}":                         "${HOST}",
	} {
		assert.Equal(t, want, env.Expand(text))
	}
	assert.Equal(t, "${HOST} ${1}", commonplan.Env(nil).Expand("${HOST} $${1}"))
}

func FuzzExpand(f *testing.F) {
	f.Add("a${HOST}$$(SHARD)${X:-}")
	f.Fuzz(func(t *testing.T, text string) {
		if expanded := env.Expand(text); len(commonplan.Variables(text)) == 0 && !strings.Contains(text, "$$") {
			require.Equal(t, text, expanded)
		}
	})
}
