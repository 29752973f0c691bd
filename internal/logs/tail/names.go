package tail

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// rotatedName covers the kubelet's 0.log.20240102-030405, Docker's and logrotate's x.log.1, and x.log-20240102.
var rotatedName = regexp.MustCompile(`^(.*?[^/])(?:\.(\d{1,4})|[.-](\d{4}[-_]?\d\d[-_]?\d\d[\d_T-]*))(\.gz)?$`)

// rotatedFile is a name under which an earlier generation may lie.
type rotatedFile struct {
	path          string
	number, stamp string
	compressed    bool
}

// splitRotated returns the path that a rotated file once had, or "".
func splitRotated(path string) (string, rotatedFile) {
	if strings.HasSuffix(path, ".log") {
		return "", rotatedFile{}
	}
	parts := rotatedName.FindStringSubmatch(path)
	if parts == nil {
		return "", rotatedFile{}
	}
	return parts[1], rotatedFile{path: path, number: parts[2], stamp: parts[3], compressed: parts[4] != ""}
}

// rotatedBeside lists the rotated files of a path, the oldest first, and a plain one before its compressed twin.
func rotatedBeside(path string) []rotatedFile {
	if path == "" {
		return nil
	}
	folder, name := filepath.Split(path)
	entries, _ := os.ReadDir(folder) // What cannot be listed cannot be read, and is counted if it was known.
	var found []rotatedFile
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name) {
			if base, rotated := splitRotated(folder + entry.Name()); base == path {
				found = append(found, rotated)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b rotatedFile) int {
		return cmp.Or(cmp.Compare(len(b.number), len(a.number)), cmp.Compare(b.number, a.number), cmp.Compare(a.stamp, b.stamp))
	})
	return found
}

// kubeletStamp is the layout of the time in the kubelet's names, which is in the node's zone.
const kubeletStamp = "20060102-150405"

// rotatedAt returns about when a file stopped being the live one, erring late. A rename sets the change time,
// but so does each later rotation that compresses or renumbers the file.
func (s *survey) rotatedAt(rotated rotatedFile, f *file) time.Time {
	if rotated.number != "" && rotated.number != "1" {
		return time.Unix(f.stat.Mtim.Unix())
	}
	newest := s.rotated[len(s.rotated)-1]
	own, ownErr := time.Parse(kubeletStamp, rotated.stamp)
	last, lastErr := time.Parse(kubeletStamp, newest.stamp)
	var stat unix.Stat_t
	if f.unpacked != nil && ownErr == nil && lastErr == nil && unix.Stat(newest.path, &stat) == nil {
		// Going back from the newest needs no zone. The stamps have whole seconds.
		return time.Unix(stat.Ctim.Unix()).Add(own.Sub(last) + time.Second)
	}
	return time.Unix(f.stat.Ctim.Unix())
}
