package wire

import "google.golang.org/protobuf/encoding/protowire"

// FullBytes is the size at which a part or a request takes no more, however few its samples.
const FullBytes = 2 << 20

// Counts say what some encoded data holds.
type Counts struct {
	Samples, Histograms, Exemplars, Metadata int
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Samples += other.Samples
	c.Histograms += other.Histograms
	c.Exemplars += other.Exemplars
	c.Metadata += other.Metadata
}

// Minus returns what c has beyond other.
func (c Counts) Minus(other Counts) Counts {
	return Counts{
		Samples: max(c.Samples-other.Samples, 0), Histograms: max(c.Histograms-other.Histograms, 0),
		Exemplars: max(c.Exemplars-other.Exemplars, 0), Metadata: max(c.Metadata-other.Metadata, 0),
	}
}

// Points is the number of float and histogram samples.
func (c Counts) Points() int { return c.Samples + c.Histograms }

// Part is one scrape, or a piece of a large one.
type Part struct {
	Counts
	// Target identifies the source. Parts of one target are delivered in order.
	Target uint64
	// Scrape lifts that order among parts that have the same non-zero value, as they share no series.
	Scrape uint64
	// Newest is the highest timestamp.
	Newest int64
	// Data is a valid WriteRequest.
	Data []byte
}

// Halve cuts a part between two series. It reports false if there is only one.
func (p Part) Halve() (first, second Part, ok bool) {
	first, second = p, p
	first.Counts, second.Counts = Counts{}, Counts{}
	cut := 0
	for rest := p.Data; len(rest) > 0; {
		offset := len(p.Data) - len(rest)
		tag, body, after := nextField(rest)
		half := &second
		if offset == 0 || (offset < len(p.Data)/2 && len(after) > 0) {
			half, cut = &first, len(p.Data)-len(after)
		}
		half.count(tag, body)
		rest = after
	}
	first.Data, second.Data = p.Data[:cut], p.Data[cut:]
	return first, second, len(second.Data) > 0
}

func (c *Counts) count(tag byte, body []byte) {
	if tag == tagMetadata {
		c.Metadata++
		return
	}
	for len(body) > 0 {
		tag, _, body = nextField(body)
		switch tag {
		case tagSample:
			c.Samples++
		case tagExemplar:
			c.Exemplars++
		case tagHistogram:
			c.Histograms++
		}
	}
}

// nextField cuts one length-delimited field off b. Malformed data is taken whole.
func nextField(b []byte) (tag byte, body, rest []byte) {
	if len(b) > 1 && b[1] < 0x80 && int(b[1])+2 <= len(b) {
		end := int(b[1]) + 2
		return b[0], b[2:end], b[end:]
	}
	body, n := protowire.ConsumeBytes(b[1:])
	if n < 0 {
		return 0, nil, nil
	}
	return b[0], body, b[1+n:]
}
