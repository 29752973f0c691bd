package gatewayplan

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// CallersUnit is the name of the unit that holds Callers. Every other unit is a Cluster.
const CallersUnit = "callers"

// MinTokenBytes keeps a caller's token from being guessed.
const MinTokenBytes = 16

// Callers says who may use the gateway. With no digest nobody may.
type Callers struct {
	// Digests are those of the tokens that pass, so the gateway holds none of the tokens.
	Digests []string `json:"digests"`
}

// Digest returns a token's entry in Callers. Space around the token, as a file's last newline, is no part of it.
func Digest(token []byte) (string, error) {
	token = bytes.TrimSpace(token)
	if len(token) < MinTokenBytes || bytes.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("a token must be at least %d printable ASCII characters, with no space", MinTokenBytes)
	}
	sum := sha256.Sum256(token)
	return hex.EncodeToString(sum[:]), nil
}
