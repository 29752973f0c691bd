package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	_ "github.com/prometheus/prometheus/discovery/consul"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/testenv"
)

// A block without an apiVersion is a fragment, or no manifest at all.
func TestManifestsInTheManualAreValid(t *testing.T) {
	pages, err := filepath.Glob(testenv.Path(t, "docs/*.md"))
	require.NoError(t, err)
	checked := 0
	for _, page := range append(pages, testenv.Path(t, "README.md")) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, block := range regexp.MustCompile("(?ms)^```ya?ml\n(.*?)^```").FindAllStringSubmatch(string(text), -1) {
			if strings.Contains("\n"+block[1], "\napiVersion:") {
				code, output := check(block[1])
				assert.Zero(t, code, "%s\n%s\n%s", filepath.Base(page), block[1], output)
				checked++
			}
		}
	}
	require.Positive(t, checked)
}
