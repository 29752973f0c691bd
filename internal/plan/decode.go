package plan

import (
	"bytes"
	"encoding/json"
)

// Decode refuses a unit with fields that this version does not know, rather than run part of it.
func Decode[Unit any](encoded []byte) (*Unit, error) {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	var unit Unit
	if err := decoder.Decode(&unit); err != nil {
		return nil, err
	}
	return &unit, nil
}

// Decodes is a Follower's Readable for a plan whose units all have one type.
func Decodes[Unit any](_ string, encoded json.RawMessage) bool {
	_, err := Decode[Unit](encoded)
	return err == nil
}
