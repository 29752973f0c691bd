package tail

import (
	"os"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"
)

// importTime is how long Promtail's positions stay in use after they were first asked for. The jobs and
// files that come later are not ones that it read.
const importTime = time.Hour

// begin is for a job's first start on this node.
func (j *job) begin(now time.Time) {
	stored := j.tailer.offsets
	j.since, stored.jobsChanged = now, true
	if j.PromtailPositions == "" {
		return
	}
	if stored.imports[j.PromtailPositions].IsZero() {
		stored.imports[j.PromtailPositions] = now
	}
	if info, err := os.Stat(j.PromtailPositions); err == nil && j.imports(now) {
		j.since = info.ModTime()
	}
}

func (j *job) imports(now time.Time) bool {
	return now.Sub(j.tailer.offsets.imports[j.PromtailPositions]) < importTime
}

// importOffset starts a log where Promtail stopped. That knew a file by its path alone, so the offset belongs
// to the oldest generation that may have had the path then and in which a line ends there.
func (s *survey) importOffset() {
	j := s.job
	if !j.imports(s.now) {
		return
	}
	if j.imported == nil {
		var err error
		if j.imported, err = readPositions(j.PromtailPositions); err != nil && !isAbsent(err) {
			j.tailer.options.Logger.Error("Cannot import Promtail's positions; files are read from their start", "path", j.PromtailPositions, "err", err)
		}
	}
	offset := j.imported[s.Path]
	delete(j.imported, s.Path)
	if offset <= 0 {
		return
	}
	at := slices.IndexFunc(s.Generations, func(g *generation) bool {
		seam := g.file.before(offset)
		return len(seam) > 0 && seam[len(seam)-1] == '\n'
	})
	if at < 0 {
		return
	}
	s.Generations[at].seek(offset)
	for range at {
		s.present = append(s.present, s.Generations[0].Head)
		s.drop(s.Generations[0])
	}
	j.counts.Imports++
}

type positionsFile struct{ Positions map[string]string }

// readPositions never returns a nil map.
func readPositions(path string) (map[string]int64, error) {
	offsets := map[string]int64{}
	content, err := os.ReadFile(path)
	if err != nil {
		return offsets, err
	}
	var file positionsFile
	err = yaml.Unmarshal(content, &file)
	for logPath, position := range file.Positions {
		// The file also holds the cursors of sources that are not files.
		if offset, err := strconv.ParseInt(position, 10, 64); err == nil {
			offsets[logPath] = offset
		}
	}
	return offsets, err
}
