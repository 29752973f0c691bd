package gateway

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

const (
	// maxStatusBytes is how much of an error is read to tell whether it is the API server's.
	maxStatusBytes = 4 << 10
	maxQuoteBytes  = 500
)

// answerHeaders are all that comes back: no cookie, no challenge, and nothing about the API server.
var answerHeaders = []string{
	"Content-Type", "Content-Length", "Content-Encoding", "Content-Disposition", "Content-Range", "Accept-Ranges",
	"Cache-Control", "Etag", "Last-Modified", "Vary", "Retry-After", "Allow",
	"X-Prometheus-Remote-Write-Samples-Written", "X-Prometheus-Remote-Write-Histograms-Written", "X-Prometheus-Remote-Write-Exemplars-Written",
}

func (e *exchange) answer(w http.ResponseWriter, asked *url.URL, answer *http.Response) outcome {
	code, header, body := answer.StatusCode, w.Header(), io.Reader(answer.Body)
	switch {
	case code < http.StatusOK:
		return outcome{failure: failed(http.StatusBadGateway, gatewayplan.LinkService, "the service tried to switch protocols")}
	case code/100 == 3 && code != http.StatusNotModified:
		return e.redirect(w, asked, answer)
	case code >= http.StatusBadRequest:
		start, err := io.ReadAll(io.LimitReader(body, maxStatusBytes))
		if err != nil {
			return outcome{failure: e.blame(err)}
		}
		if refusal := e.apiServerFailure(code, start); refusal != nil {
			return outcome{failure: refusal}
		}
		body = io.MultiReader(bytes.NewReader(start), body)
	}
	// The API server has pointed a page's links at itself.
	if strings.HasPrefix(answer.Header.Get("Content-Type"), "text/html") {
		refusal := failed(code, gatewayplan.LinkService, "the answer was an HTML page with status %d, and the gateway passes no pages", code)
		if code < http.StatusBadRequest {
			refusal.code = http.StatusBadGateway
		}
		return outcome{failure: refusal}
	}
	header["Content-Type"] = nil // Not to be guessed.
	copyHeaders(header, answer.Header, answerHeaders)
	w.WriteHeader(code)
	sent, broken := e.relay(w, body)
	return outcome{code: code, bytes: sent, failure: broken}
}

// redirect leaves out the body, which repeats the address.
func (e *exchange) redirect(w http.ResponseWriter, asked *url.URL, answer *http.Response) outcome {
	location, within := e.service.publicLocation(asked, answer.Header.Get("Location"))
	if !within {
		return outcome{failure: failed(http.StatusBadGateway, gatewayplan.LinkService,
			"the answer was a redirect out of the service, which may want a login or another pathPrefix")}
	}
	w.Header().Set("Location", location)
	w.WriteHeader(answer.StatusCode)
	return outcome{code: answer.StatusCode}
}

// apiServerFailure returns nil for an error of the service's own. The API server's 401, 403 and 404
// become 502, as a caller would take them to be about its own token or path.
func (e *exchange) apiServerFailure(code int, body []byte) *failure {
	var status struct{ Kind, APIVersion, Message string }
	if json.Unmarshal(body, &status) != nil || status.Kind != "Status" || status.APIVersion != "v1" {
		return nil
	}
	said, expires := e.quote(status.Message), e.service.cluster.Expires
	switch {
	case code == http.StatusUnauthorized && !expires.IsZero() && time.Now().After(expires):
		return failed(http.StatusBadGateway, gatewayplan.LinkAccess,
			"the gateway's token for this cluster expired at %s: see why the operator has not renewed it", expires.UTC().Format(time.RFC3339))
	case code == http.StatusUnauthorized:
		return failed(http.StatusBadGateway, gatewayplan.LinkAccess, "the API server does not take the gateway's token: its ServiceAccount may have been deleted")
	case code == http.StatusForbidden:
		return failed(http.StatusBadGateway, gatewayplan.LinkAccess, "the API server forbids the call: %s", said)
	case code == http.StatusNotFound || code == http.StatusServiceUnavailable:
		return failed(http.StatusBadGateway, gatewayplan.LinkService, "the API server cannot reach %s/%s: %s", e.service.Namespace, e.service.ProxyName(), said)
	default:
		return failed(http.StatusBadGateway, gatewayplan.LinkAPIServer, "the API server answered %d: %s", code, said)
	}
}

// quote makes a remote party's words fit for a message.
func (e *exchange) quote(text string) string {
	text = strings.ReplaceAll(text, e.service.cluster.Token, "[token]")
	return strings.ToValidUTF8(text[:min(len(text), maxQuoteBytes)], "")
}
