package remote

import (
	"encoding/binary"
	"errors"

	"gleaner.dev/gleaner/internal/metrics/wire"
)

// A block's metadata is this version and then, for each part, partFields unsigned varints.
const (
	partsVersion = 1
	partFields   = 8
)

var errUnreadable = errors.New("a queued block is in a format that this version cannot read")

// storedPart describes a part of a block. Its Data is set only if the block must be split.
type storedPart struct {
	wire.Part
	size int
}

func appendPart(meta []byte, p wire.Part) []byte {
	if len(meta) == 0 {
		meta = append(meta, partsVersion)
	}
	for _, field := range [partFields]uint64{
		p.Target, p.Scrape, uint64(p.Newest), uint64(len(p.Data)),
		uint64(p.Samples), uint64(p.Histograms), uint64(p.Exemplars), uint64(p.Metadata),
	} {
		meta = binary.AppendUvarint(meta, field)
	}
	return meta
}

func decodeParts(meta []byte) ([]storedPart, error) {
	if len(meta) == 0 || meta[0] != partsVersion {
		return nil, errUnreadable
	}
	var parts []storedPart
	for meta = meta[1:]; len(meta) > 0; {
		var f [partFields]uint64
		for i := range f {
			var n int
			if f[i], n = binary.Uvarint(meta); n <= 0 {
				return nil, errUnreadable
			}
			meta = meta[n:]
		}
		counts := wire.Counts{Samples: int(f[4]), Histograms: int(f[5]), Exemplars: int(f[6]), Metadata: int(f[7])}
		parts = append(parts, storedPart{wire.Part{Target: f[0], Scrape: f[1], Newest: int64(f[2]), Counts: counts}, int(f[3])})
	}
	return parts, nil
}

// withData gives each part its piece of the block's data.
func withData(stored []storedPart, data []byte) ([]wire.Part, error) {
	parts := make([]wire.Part, len(stored))
	for i, p := range stored {
		if p.size < 0 || p.size > len(data) {
			return nil, errUnreadable
		}
		parts[i] = p.Part
		parts[i].Data, data = data[:p.size], data[p.size:]
	}
	return parts, nil
}
