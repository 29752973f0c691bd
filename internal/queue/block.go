package queue

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"
)

// A segment is a run of blocks, each a header, its metadata and its body. The header is little-endian:
//
//	0  magic, ending in the format's version
//	4  CRC of bytes 8 to 31, seeded with the block's offset
//	8  length of the metadata
//	12 length of the body
//	16 number of items
//	20 CRC of the metadata and body
//	24 time of the append, in Unix milliseconds
const (
	magic      = "GLQ\x01"
	headerSize = 32
	// MaxBlockBytes is the most that a block holds before compression, metadata included.
	MaxBlockBytes = 64 << 20
)

var (
	castagnoli  = crc32.MakeTable(crc32.Castagnoli)
	readBuffers = sync.Pool{New: func() any { return new([]byte) }}
)

// Block is what one Append stored.
type Block struct {
	// Meta is the caller's description of the data.
	Meta []byte
	// Body is the data in Snappy's block format, which remote write and Loki take as it is.
	Body []byte
	// Items is the number of samples or lines.
	Items int
	// Time is when the block was appended.
	Time time.Time

	at     position
	size   int64
	buffer *[]byte
}

// Recycle gives the memory of an acknowledged block to a later one. Nothing may use Meta or Body
// from then on. A block that is not recycled is left to the garbage collector.
func (b *Block) Recycle() {
	if b.buffer != nil {
		readBuffers.Put(b.buffer)
		b.Meta, b.Body, b.buffer = nil, nil, nil
	}
}

// Data decompresses the body.
func (b *Block) Data() ([]byte, error) {
	return s2.Decode(nil, b.Body)
}

type position struct {
	segment uint64
	offset  int64
}

type header struct {
	metaLen, bodyLen int64
	items            int
	checksum         uint32
	time             time.Time
}

func (h header) size() int64 { return headerSize + h.metaLen + h.bodyLen }

// encodeBlock builds a block in buf, all but the checksum that sealHeader adds.
func encodeBlock(buf, meta, data []byte, items int, now time.Time) []byte {
	bodyStart := headerSize + len(meta)
	room := bodyStart + s2.MaxEncodedLen(len(data))
	buf = slices.Grow(buf[:0], room)[:room]
	copy(buf, magic)
	copy(buf[headerSize:], meta)
	body := s2.EncodeSnappy(buf[bodyStart:], data)
	buf = buf[:bodyStart+len(body)]
	binary.LittleEndian.PutUint32(buf[8:], uint32(len(meta)))
	binary.LittleEndian.PutUint32(buf[12:], uint32(len(body)))
	binary.LittleEndian.PutUint32(buf[16:], uint32(items))
	binary.LittleEndian.PutUint32(buf[20:], crc32.Checksum(buf[headerSize:], castagnoli))
	binary.LittleEndian.PutUint64(buf[24:], uint64(now.UnixMilli()))
	return buf
}

// headerChecksum depends on the offset, so that data which looks like a block is not taken for one
// during the search that follows damage.
func headerChecksum(block []byte, offset int64) uint32 {
	return crc32.Update(uint32(offset), castagnoli, block[8:headerSize])
}

func sealHeader(block []byte, offset int64) {
	binary.LittleEndian.PutUint32(block[4:], headerChecksum(block, offset))
}

// readHeader reads the header of a block that starts at offset and ends by end.
func readHeader(r io.ReaderAt, offset, end int64) (header, bool) {
	var b [headerSize]byte
	if _, err := r.ReadAt(b[:], offset); err != nil {
		return header{}, false
	}
	if string(b[:4]) != magic || binary.LittleEndian.Uint32(b[4:]) != headerChecksum(b[:], offset) {
		return header{}, false
	}
	h := header{
		metaLen:  int64(binary.LittleEndian.Uint32(b[8:])),
		bodyLen:  int64(binary.LittleEndian.Uint32(b[12:])),
		items:    int(binary.LittleEndian.Uint32(b[16:])),
		checksum: binary.LittleEndian.Uint32(b[20:]),
		time:     time.UnixMilli(int64(binary.LittleEndian.Uint64(b[24:]))),
	}
	return h, offset+h.size() <= end
}

// findHeader returns the first sound header at or after offset, and where it is. Without one it
// returns end.
func findHeader(r io.ReaderAt, offset, end int64) (header, int64) {
	if h, ok := readHeader(r, offset, end); ok {
		return h, offset
	}
	const step = 32 << 10
	buf := make([]byte, step+len(magic)-1)
	for ; offset < end; offset += step {
		n, _ := r.ReadAt(buf, offset) // What cannot be read is skipped like any other damage.
		for from := 0; ; from++ {
			i := bytes.Index(buf[from:n], []byte(magic))
			if i < 0 {
				break
			}
			from += i
			if h, ok := readHeader(r, offset+int64(from), end); ok {
				return h, offset + int64(from)
			}
		}
	}
	return header{}, end
}

// readBlock returns nil if the block under a sound header is damaged.
func readBlock(r io.ReaderAt, h header, at position) *Block {
	buffer, size := readBuffers.Get().(*[]byte), int(h.metaLen+h.bodyLen)
	*buffer = slices.Grow((*buffer)[:0], size)
	payload := (*buffer)[:size]
	if _, err := r.ReadAt(payload, at.offset+headerSize); err != nil || crc32.Checksum(payload, castagnoli) != h.checksum {
		return nil
	}
	return &Block{Meta: payload[:h.metaLen:h.metaLen], Body: payload[h.metaLen:], Items: h.items, Time: h.time, at: at, size: h.size(), buffer: buffer}
}
