package remote

import (
	"encoding/binary"
	"errors"

	"google.golang.org/protobuf/encoding/protowire"

	"gleaner.dev/gleaner/internal/metrics/wire"
)

// A block's metadata is a version and then, for each part, partFields unsigned varints. In a tenant's
// block, the tenant and its header come before the parts, each after its length.
const (
	versionPlain  = 1
	versionTenant = 2
	partFields    = 8
)

var errUnreadable = errors.New("a queued block is in a format that this version cannot read")

// storedPart describes a part of a block. It has no Data.
type storedPart struct {
	wire.Part
	size int
}

func encodeMeta(to tenant, parts []storedPart) []byte {
	meta := append(make([]byte, 0, 32*len(parts)), versionPlain)
	if to.id != "" {
		meta[0] = versionTenant
		meta = protowire.AppendString(protowire.AppendString(meta, to.id), to.header)
	}
	for _, p := range parts {
		for _, field := range [partFields]uint64{
			p.Target, p.Scrape, uint64(p.Newest), uint64(p.size),
			uint64(p.Samples), uint64(p.Histograms), uint64(p.Exemplars), uint64(p.Metadata),
		} {
			meta = binary.AppendUvarint(meta, field)
		}
	}
	return meta
}

func decodeMeta(meta []byte) (to tenant, parts []storedPart, err error) {
	if len(meta) == 0 || (meta[0] != versionPlain && meta[0] != versionTenant) {
		return to, nil, errUnreadable
	}
	version, meta := meta[0], meta[1:]
	if version == versionTenant {
		for _, field := range []*string{&to.id, &to.header} {
			var n int
			if *field, n = protowire.ConsumeString(meta); n < 0 {
				return to, nil, errUnreadable
			}
			meta = meta[n:]
		}
	}
	for len(meta) > 0 {
		var f [partFields]uint64
		for i := range f {
			var n int
			if f[i], n = binary.Uvarint(meta); n <= 0 {
				return to, nil, errUnreadable
			}
			meta = meta[n:]
		}
		counts := wire.Counts{Samples: int(f[4]), Histograms: int(f[5]), Exemplars: int(f[6]), Metadata: int(f[7])}
		parts = append(parts, storedPart{wire.Part{Target: f[0], Scrape: f[1], Newest: int64(f[2]), Counts: counts}, int(f[3])})
	}
	return to, parts, nil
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
