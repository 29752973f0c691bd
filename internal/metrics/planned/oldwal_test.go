package planned

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheGrafanaAgentsWALsAreRemoved(t *testing.T) {
	storage, old, mixed := t.TempDir(), strings.Repeat("a1", 16), strings.Repeat("b2", 16)
	kept := []string{"queues/wal/0", "mine/wal/0", mixed + "/wal/0", mixed + "/notes"}
	for _, name := range append(kept, old+"/wal/00000003", old+"/wal/checkpoint.00000002/00000000") {
		path := filepath.Join(storage, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, nil, 0o600))
	}
	RemoveOldWALs(storage, slog.New(slog.DiscardHandler))
	assert.NoDirExists(t, filepath.Join(storage, old))
	for _, name := range kept {
		assert.FileExists(t, filepath.Join(storage, name))
	}
}
