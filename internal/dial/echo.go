package dial

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A server may repeat a request in its answer, and errors quote answers.

const (
	hidden = "(text hidden)"
	// minSecretLength keeps a value such as "1" from being masked all over a message.
	minSecretLength = 4
)

// plainHeaders are the request headers that are known to hold no secret.
var plainHeaders = []string{
	"Accept", "Accept-Encoding", "Content-Encoding", "Content-Type", "Retry-Attempt", "User-Agent",
	"X-Prometheus-Remote-Write-Version", "X-Prometheus-Scrape-Timeout-Seconds", "X-Scope-Orgid",
}

var (
	// rawAnswer is how net/http, the OAuth2 library and Consul's client quote what they were sent.
	rawAnswer = regexp.MustCompile(`(?s)(malformed (?:HTTP|MIME) [a-z :]+|\nResponse: |oauth2: "[a-z_]+" |Unexpected response code: \d+ |unsupported content type ).+`)
	quotation = regexp.MustCompile(`"(?:\\.|[^"\\])*"?`)
)

// HideAnswer cuts a library's message off where it starts to quote a server.
func HideAnswer(text string) string {
	return strings.Replace(rawAnswer.ReplaceAllString(text, "${1}"+hidden), "\nResponse: ", " ", 1)
}

// Sent holds the values of a request that may be secret.
type Sent []string

// SentFor returns those of the request that got the response. The proxy's URL may be nil.
func SentFor(response *http.Response, proxy *url.URL) Sent {
	request := response.Request
	if request == nil {
		return nil
	}
	_, password, _ := request.BasicAuth()
	sent := Sent{password}
	for name, values := range request.Header {
		for _, value := range values {
			if !slices.Contains(plainHeaders, name) {
				_, withoutScheme, _ := strings.Cut(value, " ")
				sent = append(sent, value, withoutScheme)
			}
		}
	}
	for name, values := range request.URL.Query() {
		for _, value := range values {
			if !slices.Contains(plainParams, name) || strings.ContainsAny(value, "@?") {
				sent = append(sent, value, url.QueryEscape(value))
			}
		}
	}
	if proxy != nil && proxy.User != nil {
		password, _ := proxy.User.Password()
		sent = append(sent, password, base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	sent = slices.DeleteFunc(sent, func(value string) bool { return len(value) < minSecretLength })
	// One value may be part of another.
	slices.SortFunc(sent, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return sent
}

// Mask replaces the values in an answer, which must not have been shortened yet.
func (s Sent) Mask(answer string) string {
	for _, value := range s {
		answer = strings.ReplaceAll(answer, value, "redacted")
	}
	return answer
}

// HideQuotations is for the errors of a parser, which may quote any fragment of a value. If nothing
// secret was sent, the error stays as it is.
func (s Sent) HideQuotations(err error) error {
	if err == nil || len(s) == 0 {
		return err
	}
	return reworded{err, s.Mask(quotation.ReplaceAllString(err.Error(), hidden))}
}

// WithoutAnswer is HideAnswer for an error, which may be nil.
func WithoutAnswer(err error) error {
	if err == nil {
		return nil
	}
	if text := HideAnswer(err.Error()); text != err.Error() {
		return reworded{err, text}
	}
	return err
}

// reworded is an error with another text.
type reworded struct {
	cause error
	text  string
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }
