package planned

import (
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
)

// oldInstanceFolder matches the MD5 digest after which the Grafana Agent named an instance's folder.
var oldInstanceFolder = regexp.MustCompile(`^[0-9a-f]{32}$`)

// RemoveOldWALs gives the queues the room that the Grafana Agent took on an adopted volume. That
// loses nothing, even on the way back: it sent no sample from before its own start.
func RemoveOldWALs(storagePath string, logger *slog.Logger) {
	folders, _ := os.ReadDir(storagePath) // Opening the queues reports a volume that cannot be used.
	for _, folder := range folders {
		path := filepath.Join(storagePath, folder.Name())
		if !folder.IsDir() || !oldInstanceFolder.MatchString(folder.Name()) {
			continue
		}
		if content, _ := os.ReadDir(path); len(content) != 1 || content[0].Name() != "wal" {
			continue
		}
		if err := os.RemoveAll(path); err != nil {
			logger.Warn("Cannot remove the Grafana Agent's write-ahead log, which only takes room", "path", path, "err", err)
		} else {
			logger.Info("Removed the Grafana Agent's write-ahead log", "path", path)
		}
	}
}
