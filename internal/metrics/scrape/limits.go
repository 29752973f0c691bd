package scrape

import (
	"errors"
	"fmt"
)

// Limits that hold whatever the configuration says.
const (
	// DefaultBodySizeLimit applies to the uncompressed response when body_size_limit is not set.
	DefaultBodySizeLimit = 1 << 30
	// maxWholeBytes replaces that default for a response that is parsed only once it is all in memory.
	maxWholeBytes = 256 << 20
	// maxUnaskedBytes replaces it for protobuf that the job did not ask for.
	maxUnaskedBytes = 16 << 20
	maxLineBytes    = 1 << 20
	maxLines        = 10_000_000
	// maxGrowth is the most that one scrape may add to the cache.
	maxGrowth = 1 << 30
	// A scrape that has grown by previewAfter bytes goes on only once the end of its response is in sight.
	// What is left waits in memory, compressed to at most maxPreviewBytes.
	previewAfter, maxPreviewBytes = 16 << 20, 256 << 20
	// previewWholeAfter is the size from which a response that is parsed whole needs a preview.
	previewWholeAfter = 1 << 20
	// One scrape at a time may hold more than freePreviewBytes, compressed.
	freePreviewBytes = 4 << 20
	// The previewed responses that are being parsed come to at most parseBytes, unless there is only one.
	parseBytes = 64 << 20
	// A response of more than repeatCheckRows lines fails if it has each series maxRepeats times over.
	repeatCheckRows, maxRepeats = 1_000_000, 10
	// sampleLimitSlack is how far past sample_limit a scrape is read, to report by how much it is over.
	sampleLimitSlack = 100_000
)

var (
	errSampleLimit  = errors.New("sample_limit exceeded")
	errTooManyLines = fmt.Errorf("the response has more than %d lines", maxLines)
)

func (r *reading) sampleLimitError() error {
	return fmt.Errorf("%w: %d samples, over %d", errSampleLimit, r.kept, r.settings.sampleLimit)
}

// repeats counts the lines that repeat an earlier one, which do not count towards sample_limit.
func (r *reading) repeats() (n int) {
	seen := map[*entry]bool{}
	for _, row := range r.rows {
		if seen[row.entry] && row.entry.kind == kindSeries && row.timestamp == noTimestamp {
			n++
		}
		seen[row.entry] = true
	}
	return n
}

func (r *reading) lines() int { return len(r.rows) + r.skippedLines }

// hasGrownMuch reports whether the response is so far beyond the target's last that it needs a preview.
func (r *reading) hasGrownMuch() bool {
	return r.made.bytes+entryBytes*max(0, r.lines()-len(r.expected)) > previewAfter
}

// checkSize stops a scrape that can only fail before it takes much memory.
func (r *reading) checkSize() error {
	switch {
	case over(r.kept-sampleLimitSlack, r.settings.sampleLimit):
		return r.sampleLimitError()
	case r.lines() > maxLines:
		return errTooManyLines
	case r.made.bytes > maxGrowth:
		return fmt.Errorf("the response's new series would take more than %d bytes of memory", maxGrowth)
	case len(r.rows) > repeatCheckRows && len(r.rows) > maxRepeats*r.table.size():
		return errors.New("the response repeats the same lines without end")
	}
	return nil
}
