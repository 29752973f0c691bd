package plan

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"

	"github.com/google/renameio/v2/maybe"
)

func (s Secret) equal(other Secret) bool {
	return s.Name == other.Name && bytes.Equal(s.Sealed, other.Sealed)
}

// store keeps the Secrets on the volume as they came, sealed and each with its format version.
func store(path string, secrets []Secret) error {
	byName := make(map[string][]byte, len(secrets))
	for _, secret := range secrets {
		byName[secret.Name] = secret.Sealed
	}
	var file bytes.Buffer
	if err := gob.NewEncoder(&file).Encode(byName); err != nil {
		return err
	}
	return maybe.WriteFile(path, file.Bytes(), 0o640) // Atomic but on Windows, where only the CLI runs.
}

func (e *Edition) loadStored(path string) (*Edition, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var byName map[string][]byte
	if err := gob.NewDecoder(bytes.NewReader(file)).Decode(&byName); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return Empty(e.name, e.key).Load(func(secret string) []byte { return byName[secret] })
}
