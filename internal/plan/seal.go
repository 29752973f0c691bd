package plan

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// formatVersion is the first byte of every sealed Secret. It covers the units' schemas too:
// raise it for a change that an older collector would misread.
const formatVersion = 1

// headerBytes covers the version and the random nonce, which tells one sealing from any other.
const headerBytes = 13

// maxOpenedBytes bounds what one Secret may decompress to.
const maxOpenedBytes = 256 << 20

// Key is an AES-256 key.
type Key [32]byte

// NewKey returns a random key.
func NewKey() Key {
	var key Key
	_, _ = rand.Read(key[:]) // Never fails.
	return key
}

// ParseKey reads a key as it is stored.
func ParseKey(stored []byte) (Key, error) {
	if len(stored) != len(Key{}) {
		return Key{}, fmt.Errorf("the plan key has %d bytes, not %d", len(stored), len(Key{}))
	}
	return Key(stored), nil
}

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		return must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20)))
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxOpenedBytes)))
	})
)

// must is for calls that fail only on arguments which cannot occur here.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (k Key) aead() cipher.AEAD {
	return must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(k[:]))))
}

// seal binds the content to its Secret's name, so that buckets cannot be swapped.
func (k Key) seal(secret string, content []byte) []byte {
	return k.aead().Seal([]byte{formatVersion}, nil, compressor().EncodeAll(content, nil), []byte(secret))
}

func (k Key) open(secret string, sealed []byte, content any) error {
	if len(sealed) == 0 {
		return errors.New("it is empty")
	}
	if sealed[0] != formatVersion {
		return fmt.Errorf("it has format %d and this program reads format %d: run the operator's own image", sealed[0], formatVersion)
	}
	compressed, err := k.aead().Open(nil, nil, sealed[1:], []byte(secret))
	if err != nil {
		return errors.New("it is damaged or was sealed with another key")
	}
	plain, err := decompressor().DecodeAll(compressed, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, content)
}
