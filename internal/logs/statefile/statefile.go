// Package statefile stores a log collector's state: one byte of version, a CRC-32, and a gob-encoded value.
package statefile

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"os"
)

const headerBytes = 5

// Encode returns the content of a file that holds the value.
func Encode(version byte, value any) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, headerBytes))
	if err := gob.NewEncoder(buffer).Encode(value); err != nil {
		return nil, err
	}
	content := buffer.Bytes()
	content[0] = version
	binary.BigEndian.PutUint32(content[1:], crc32.ChecksumIEEE(content[headerBytes:]))
	return content, nil
}

// Write replaces the file in one step. Its draft has a fixed name, so that crashes leave no litter.
func Write(path string, content []byte) error {
	draft, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// Read leaves the value as it is if the file is absent or damaged. One of another version is an error.
func Read(path string, version byte, value any, logger *slog.Logger) error {
	content, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case len(content) < headerBytes || content[0] == 0 || binary.BigEndian.Uint32(content[1:]) != crc32.ChecksumIEEE(content[headerBytes:]):
		logger.Error("A stored file is damaged; starting without it", "path", path)
		return nil
	case content[0] != version:
		return fmt.Errorf("%s has format %d and this program reads format %d: run the version that wrote it, or remove it", path, content[0], version)
	}
	if err := gob.NewDecoder(bytes.NewReader(content[headerBytes:])).Decode(value); err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	return nil
}
