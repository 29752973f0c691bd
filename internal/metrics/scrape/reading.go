package scrape

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/prometheus/prometheus/model/exemplar"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
	"github.com/prometheus/prometheus/prompb"
)

// Limits that hold whatever the configuration says.
const (
	// DefaultBodySizeLimit applies to the uncompressed response when body_size_limit is not set.
	DefaultBodySizeLimit = 1 << 30
	// maxProtobufBytes replaces that default for protobuf, which is parsed only once it is all in memory.
	maxProtobufBytes = 256 << 20
	maxLineBytes     = 1 << 20
	maxLines         = 10_000_000
	// A response of more than repeatCheckRows lines fails if it has each series maxRepeats times over.
	// That ends most endless responses and compression bombs while they are still cheap.
	repeatCheckRows, maxRepeats = 1_000_000, 10
	// sampleLimitSlack is how far past sample_limit a scrape is read, to report by how much it is over.
	sampleLimitSlack = 100_000
)

const (
	noTimestamp = math.MinInt64
	readSize    = 64 << 10
	// maxPooledRows keeps the buffers of a huge target from being handed to, and held by, small ones.
	maxPooledRows = 1 << 20
)

var errSampleLimit = errors.New("sample_limit exceeded")

// row is one line of a scrape.
type row struct {
	entry     *entry
	value     float64
	timestamp int64
}

// extra is what a row has besides a float.
type extra struct {
	row       int
	histogram *prompb.Histogram
	exemplars []exemplar.Exemplar
}

// reading is one scrape on its way from the response to the outputs. Its buffers are reused.
type reading struct {
	settings *settings
	table    *table
	format   format
	// expected are the entries of the target's last scrape, and next is the one to try first.
	expected     []*entry
	next, misses int
	ended        bool

	rows         []row
	extras       []extra
	total, kept  int
	skippedLines int
	hasTimestamp bool
	bodyBytes    int64

	workspace
	exposed labels.Labels
	input   []byte
	line    []byte
	output  []byte
	stale   []*entry
	owners  ownerIndex
}

var readings = sync.Pool{New: func() any {
	return &reading{
		workspace: workspace{builder: labels.NewBuilder(labels.EmptyLabels())},
		input:     make([]byte, readSize),
	}
}}

func newReading(s *settings, t *table) *reading {
	r := readings.Get().(*reading)
	r.settings, r.table = s, t
	return r
}

func (r *reading) release() {
	if cap(r.rows) > maxPooledRows {
		return
	}
	r.forgetRows()
	clear(r.stale)
	*r = reading{
		rows: r.rows, extras: r.extras, workspace: r.workspace,
		input: r.input, line: r.line, output: r.output, stale: r.stale[:0], owners: r.owners,
	}
	readings.Put(r)
}

func (r *reading) forgetRows() {
	clear(r.rows)
	clear(r.extras)
	r.rows, r.extras, r.hasTimestamp = r.rows[:0], r.extras[:0], false
}

// read turns a body into rows.
func (r *reading) read(body io.Reader, nativeOptions textparse.ParserOptions) (err error) {
	// A response must never take the collector down, whatever a parser makes of it.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the response broke the parser: %v", cause)
		}
	}()
	if r.format == formatProtobuf {
		err = r.readProtobuf(body, nativeOptions)
	} else {
		err = r.readText(body)
	}
	if err == nil && over(r.kept, r.settings.sampleLimit) && over(r.kept-r.repeats(), r.settings.sampleLimit) {
		return r.sampleLimitError()
	}
	return err
}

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

// checkSize stops a scrape that can only fail before it takes much memory.
func (r *reading) checkSize() error {
	if over(r.kept-sampleLimitSlack, r.settings.sampleLimit) {
		return r.sampleLimitError()
	}
	if len(r.rows)+r.skippedLines > maxLines {
		return fmt.Errorf("the response has more than %d lines", maxLines)
	}
	if len(r.rows) > repeatCheckRows && len(r.rows) > maxRepeats*r.table.size() {
		return errors.New("the response repeats the same lines without end")
	}
	return nil
}

func (r *reading) addSample(e *entry, value float64, timestamp int64) {
	r.total++
	if e.kind == kindSeries {
		r.kept++
	}
	if !r.settings.config.HonorTimestamps {
		timestamp = noTimestamp
	} else if timestamp != noTimestamp {
		r.hasTimestamp = true
	}
	r.rows = append(r.rows, row{e, value, timestamp})
}

func (r *reading) addMetadata(e *entry) {
	r.rows = append(r.rows, row{entry: e})
}

// lookUp finds an entry by its whole text, and moves on in the expected list if it is there.
func (r *reading) lookUp(isMetadata bool, text []byte) *entry {
	if r.next < len(r.expected) {
		if e := r.expected[r.next]; e.text() == string(text) && e.isMetadata() == isMetadata {
			r.next, r.misses = r.next+1, 0
			return e
		}
	}
	e := r.table.find(r.format, isMetadata, text)
	if e == nil {
		return nil
	}
	// Lines may have gone. Looking further each time the misses double keeps the cost linear.
	if r.misses++; r.misses&(r.misses-1) == 0 {
		ahead := r.expected[r.next:min(r.next+32*r.misses, len(r.expected))]
		if i := slices.Index(ahead, e); i >= 0 {
			r.next, r.misses = r.next+i+1, 0
		}
	}
	return e
}

// takeSample adds the parser's current series, with its histogram if it has one.
func (r *reading) takeSample(p textparse.Parser, text []byte, timestamp *int64, value float64, h *prompb.Histogram) error {
	e := r.lookUp(false, text)
	if e == nil {
		p.Labels(&r.exposed)
		made, err := r.table.newEntry(&r.workspace, r.format, text, r.exposed)
		if err != nil {
			r.total++
			return err
		}
		e = r.table.add(made)
	}
	at := int64(noTimestamp)
	if timestamp != nil {
		at = max(*timestamp, noTimestamp+1)
	}
	r.addSample(e, value, at)
	more := extra{row: len(r.rows) - 1, histogram: h}
	for ex := (exemplar.Exemplar{}); p.Exemplar(&ex); ex = (exemplar.Exemplar{}) {
		// A histogram repeats its exemplars, and only their times tell which are new.
		if ex.HasTs || h == nil {
			more.exemplars = append(more.exemplars, ex)
		}
	}
	if e.kind == kindSeries && (h != nil || len(more.exemplars) > 0) {
		r.extras = append(r.extras, more)
	}
	return nil
}

// takeMetadata adds the parser's current HELP, TYPE or UNIT. Without a line, it makes up a text.
func (r *reading) takeMetadata(p textparse.Parser, found textparse.Entry, line []byte) {
	var family, value []byte
	k := kindHelp
	switch found {
	case textparse.EntryHelp:
		family, value = p.Help()
	case textparse.EntryUnit:
		k = kindUnit
		family, value = p.Unit()
	case textparse.EntryType:
		name, metricType := p.Type()
		k, family, value = kindType, name, []byte(metricType)
	default:
		r.skippedLines++
		return
	}
	if line == nil {
		r.data = append(append(append(r.data[:0], family...), 0xff, byte(k)), value...)
		line = r.data
	}
	e := r.lookUp(true, line)
	if e == nil {
		e = r.table.add(newMetadataEntry(r.format, k, line, family, value))
	}
	r.addMetadata(e)
}
