package gateway

import (
	"encoding/json"
	"fmt"
	"net/http"

	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

// failure is an answer of the gateway's own. Its message holds no credential and no query.
type failure struct {
	code    int
	link    gatewayplan.Link
	message string
}

// callerLeft is counted when there is nobody to answer. The code is the one that nginx made usual.
var callerLeft = &failure{code: 499, link: gatewayplan.LinkCaller, message: "the caller has gone"}

func failed(code int, link gatewayplan.Link, format string, args ...any) *failure {
	return &failure{code: code, link: link, message: fmt.Sprintf(format, args...)}
}

func (f *failure) write(w http.ResponseWriter) {
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set(gatewayplan.FailureHeader, string(f.link))
	switch {
	case f.code == http.StatusUnauthorized:
		header["Www-Authenticate"] = []string{`Bearer realm="gleaner-gateway"`, `Basic realm="gleaner-gateway"`}
	case f.link == gatewayplan.LinkGateway:
		header.Set("Retry-After", "1")
	}
	w.WriteHeader(f.code)
	// It fails only if the caller has gone.
	_ = json.NewEncoder(w).Encode(gatewayplan.Failure{Status: "error", ErrorType: f.link, Error: f.message})
}

// isRemote reports whether the fault lies beyond the gateway.
func (f *failure) isRemote() bool {
	return f.link == gatewayplan.LinkAPIServer || f.link == gatewayplan.LinkAccess || f.link == gatewayplan.LinkService
}
