package scrape

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
	"github.com/prometheus/prometheus/prompb"
)

var errBucketLimit = errors.New("native_histogram_bucket_limit exceeded")

// readsWhole reports whether the parser needs all of a response at once.
func readsWhole(f format, options textparse.ParserOptions) bool {
	return f == formatProtobuf || options.ConvertClassicHistogramsToNHCB
}

func (r *reading) readAll(body io.Reader) ([]byte, error) {
	b, err := io.ReadAll(io.LimitReader(body, previewWholeAfter))
	if err != nil || len(b) < previewWholeAfter {
		return b, err
	}
	lines := maxLines
	if r.format == formatProtobuf {
		lines = math.MaxInt
	}
	body, size, err := r.share.preview(io.MultiReader(bytes.NewReader(b), body), lines)
	if err != nil {
		return nil, err
	}
	// The text parser appends a newline, which must not copy it all.
	b = make([]byte, size, size+1)
	_, err = io.ReadFull(body, b)
	return b, err
}

// readWhole is the slow path, on which every series goes through the parser.
func (r *reading) readWhole(body io.Reader, options textparse.ParserOptions) error {
	b, err := r.readAll(body)
	r.bodyBytes, r.typesSeen = int64(len(b)), r.format != formatProtobuf
	if err != nil || len(b) == 0 {
		return err
	}
	p, err := textparse.New(b, mediaTypes[r.format], labels.NewSymbolTable(), options)
	for err == nil {
		if err = r.takeParsed(p); err == nil {
			err = r.checkSize()
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (r *reading) takeParsed(p textparse.Parser) error {
	found, err := p.Next()
	switch {
	case err != nil:
		return err
	case found == textparse.EntrySeries:
		text, timestamp, number := p.Series()
		return r.takeSample(p, text, timestamp, number, nil)
	case found == textparse.EntryHistogram:
		return r.takeHistogram(p)
	}
	r.takeMetadata(p, found, nil)
	return nil
}

func (r *reading) takeHistogram(p textparse.Parser) error {
	text, timestamp, whole, float := p.Histogram()
	encoded := new(prompb.Histogram)
	if err := r.takeSample(p, text, timestamp, 0, encoded); err != nil || r.rows[len(r.rows)-1].entry.kind == kindDropped {
		return err
	}
	// The copies are ours to change, and outlive the parser's next step.
	if whole != nil {
		h := whole.Copy()
		err := r.settings.fitHistogram(h, &h.Schema, func() int { return len(h.PositiveBuckets) + len(h.NegativeBuckets) })
		*encoded = prompb.FromIntHistogram(0, h)
		return err
	}
	h := float.Copy()
	err := r.settings.fitHistogram(h, &h.Schema, func() int { return len(h.PositiveBuckets) + len(h.NegativeBuckets) })
	*encoded = prompb.FromFloatHistogram(0, h)
	return err
}

type nativeHistogram interface {
	ReduceResolution(schema int32) error
	Validate() error
}

// fitHistogram lowers a histogram's resolution until it is within the job's limits.
func (s *settings) fitHistogram(h nativeHistogram, schema *int32, buckets func() int) error {
	if histogram.IsExponentialSchemaReserved(*schema) && *schema > s.maxSchema {
		if err := h.ReduceResolution(s.maxSchema); err != nil {
			return err
		}
	}
	for limit := int(s.config.NativeHistogramBucketLimit); over(buckets(), limit); {
		if !histogram.IsExponentialSchema(*schema) || *schema == histogram.ExponentialSchemaMin {
			return fmt.Errorf("%w: %d buckets at the lowest resolution, over %d", errBucketLimit, buckets(), limit)
		}
		if err := h.ReduceResolution(*schema - 1); err != nil {
			return err
		}
	}
	return h.Validate()
}

// finestSchema returns the finest schema whose buckets grow by at least the factor.
// Those of schema n grow by 2^(2^-n).
func finestSchema(minFactor float64) int32 {
	schema := histogram.ExponentialSchemaMax
	for schema > histogram.ExponentialSchemaMin && math.Exp2(math.Exp2(-float64(schema))) < minFactor {
		schema--
	}
	return schema
}
