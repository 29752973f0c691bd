package gateway

import (
	"crypto/subtle"
	"net/http"
	"strings"

	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

// callers are the digests of the tokens that pass.
type callers []string

// decode changes nothing if it fails.
func (c *callers) decode(unit []byte) error {
	decoded, err := plan.Decode[gatewayplan.Callers](unit)
	if err == nil {
		*c = decoded.Digests
	}
	return err
}

// admit takes a bearer token, or the password of basic authentication with any user. Its time does
// not depend on how much of a token is right.
func (c callers) admit(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		_, token, _ = r.BasicAuth()
	}
	digest, err := gatewayplan.Digest([]byte(token))
	if err != nil {
		return false
	}
	matches := 0
	for _, known := range c {
		matches |= subtle.ConstantTimeCompare([]byte(known), []byte(digest))
	}
	return matches == 1
}
