package push

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"

	"gleaner.dev/gleaner/internal/queue"
)

// request is some lines of one tenant, ready to be sent.
type request struct {
	tenant string
	// body is compressed, and size is its length before that.
	body        []byte
	size, lines int
}

// plainSize reads a block's length before compression, and where the compressed data starts.
func plainSize(block *queue.Block) (size, start int) {
	length, n := binary.Uvarint(block.Body)
	return int(length), max(n, 0)
}

// join makes one request of blocks without decompressing them. Protobuf messages merge by
// concatenation, and so do Snappy's, after their lengths, as they refer only backwards and by distance.
func join(tenant string, blocks []*queue.Block) request {
	r, room := request{tenant: tenant}, binary.MaxVarintLen64
	for _, block := range blocks {
		size, _ := plainSize(block)
		r.size, r.lines, room = r.size+size, r.lines+block.Items, room+len(block.Body)
	}
	r.body = binary.AppendUvarint(make([]byte, 0, room), uint64(r.size))
	for _, block := range blocks {
		_, start := plainSize(block)
		r.body = append(r.body, block.Body[start:]...)
	}
	return r
}

// part is a stream's share of a request.
type part struct {
	labels string
	// entries are encoded, each with its tag.
	entries [][]byte
}

// open returns one part for each stream.
func (r request) open() ([]part, error) {
	data, err := s2.Decode(nil, r.body)
	if err != nil {
		return nil, err
	}
	var parts []part
	index := map[string]int{}
	for len(data) > 0 {
		stream, rest, _ := cutField(data, tagStream)
		labels, entries, ok := cutField(stream, tagLabels)
		if !ok {
			return nil, errUnreadable
		}
		i, seen := index[string(labels)]
		if !seen {
			i, parts = len(parts), append(parts, part{labels: string(labels)})
			index[parts[i].labels] = i
		}
		for len(entries) > 0 {
			_, later, ok := cutField(entries, tagEntry)
			if !ok {
				return nil, errUnreadable
			}
			parts[i].entries, entries = append(parts[i].entries, entries[:len(entries)-len(later)]), later
		}
		data = rest
	}
	return parts, nil
}

func encodeParts(parts []part) (data []byte, lines int) {
	for _, p := range parts {
		size := 0
		for _, entry := range p.entries {
			size += len(entry)
		}
		data = appendStreamStart(data, p.labels, size)
		for _, entry := range p.entries {
			data = append(data, entry...)
		}
		lines += len(p.entries)
	}
	return data, lines
}

// piece returns a request for some of r's lines.
func (r request) piece(parts ...part) request {
	data, lines := encodeParts(parts)
	return request{tenant: r.tenant, body: s2.EncodeSnappy(nil, data), size: len(data), lines: lines}
}

// halves cuts the parts of a request with several lines between streams or, if there is only one, between lines.
func (r request) halves(parts []part) [2]request {
	if middle := len(parts) / 2; middle > 0 {
		return [2]request{r.piece(parts[:middle]...), r.piece(parts[middle:]...)}
	}
	labels, entries := parts[0].labels, parts[0].entries
	return [2]request{r.piece(part{labels, entries[:len(entries)/2]}), r.piece(part{labels, entries[len(entries)/2:]})}
}
