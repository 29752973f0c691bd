//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// This needs no cluster. It is here because this tier has all five programs built.
func TestFlagReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	fresh := t.TempDir()
	run(t, "hack/reference/flags.sh", filepath.Join("dist", runtime.GOARCH), fresh)
	for _, page := range []string{"flags.md", "cli.md"} {
		want, err := os.ReadFile(filepath.Join(fresh, page))
		require.NoError(t, err)
		stored, err := os.ReadFile(filepath.Join("docs/reference", page))
		require.NoError(t, err)
		assert.Equal(t, string(want), string(stored), "%s is out of date: run make generate", page)
	}
}
