package scrape

import (
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/prometheus/prometheus/model/exemplar"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
	"github.com/prometheus/prometheus/prompb"
)

const (
	noTimestamp = math.MinInt64
	readSize    = 64 << 10
	// maxPooledRows keeps the buffers of a huge target from being handed to, and held by, small ones.
	maxPooledRows = 1 << 20
)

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
	share    share
	// class is that of the next series.
	class lineClass
	// typesSeen is set if one parser reads the whole of a text, and so normalises bounds.
	typesSeen bool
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
	r.settings, r.table, r.class = s, t, classSeries
	return r
}

func (r *reading) release() {
	r.share.release()
	if cap(r.rows) > maxPooledRows {
		return
	}
	r.forgetRows()
	clear(r.stale)
	r.made = madeInScrape{}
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
func (r *reading) read(body io.Reader, options textparse.ParserOptions) (err error) {
	// A response must never take the collector down, whatever a parser makes of it.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the response broke the parser: %v", cause)
		}
	}()
	if readsWhole(r.format, options) {
		err = r.readWhole(body, options)
	} else {
		err = r.readText(body)
	}
	if err == nil && over(r.kept, r.settings.sampleLimit) && over(r.kept-r.repeats(), r.settings.sampleLimit) {
		return r.sampleLimitError()
	}
	return err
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
	if e.kind == kindType && r.settings.normalizeBounds {
		_, metricType := e.metadata()
		r.class = classOf(metricType)
	}
}

func (r *reading) keyOf(isMetadata bool, text []byte) uint64 {
	if isMetadata {
		return maphash.Bytes(seeds[r.format][classMetadata], text)
	}
	return maphash.Bytes(seeds[r.format][r.class], text)
}

// keep puts a new entry in the table as the meaning of a text, and returns the one to use.
func (r *reading) keep(e *entry, text []byte) *entry {
	e.key, e.textLen = r.keyOf(e.isMetadata(), text), uint16(len(text))
	r.made.bytes += entryBytes
	return r.table.add(e)
}

// lookUp finds an entry by its whole text, and moves on in the expected list if it is there.
func (r *reading) lookUp(isMetadata bool, text []byte) *entry {
	key := r.keyOf(isMetadata, text)
	if r.next < len(r.expected) && r.expected[r.next].key == key {
		r.next, r.misses = r.next+1, 0
		return r.expected[r.next-1]
	}
	e := r.table.find(isMetadata, key)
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
		made, err := r.table.newEntry(&r.workspace, r.labelsOf(p, text, h != nil))
		if err != nil {
			r.total++
			return err
		}
		e = r.keep(made, text)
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
		r.addPiece(family)
		r.addPiece(value)
		e = r.keep(r.finishEntry(k), line)
	}
	r.addMetadata(e)
}
