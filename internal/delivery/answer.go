package delivery

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"gleaner.dev/gleaner/internal/dial"
)

const (
	maxShownBytes = 256
	maxRetryAfter = 10 * time.Minute
)

// StatusError is an answer other than success. Its predicates are false for nil.
type StatusError struct {
	Code       int
	RetryAfter time.Duration
	// Body may repeat credentials, so it is never to be shown.
	Body  string
	shown string
}

// StatusOf returns nil unless the error is an answer.
func StatusOf(err error) *StatusError {
	status, _ := errors.AsType[*StatusError](err)
	return status
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("server returned HTTP status %d %s: %s", e.Code, http.StatusText(e.Code), e.shown), ": ")
}

// Repeats reports whether the other error is the same answer.
func (e *StatusError) Repeats(other error) bool {
	again := StatusOf(other)
	return e != nil && again != nil && again.Code == e.Code && again.shown == e.shown
}

// RefusesContent reports whether the receiver objects to some series or lines.
func (e *StatusError) RefusesContent() bool {
	return e != nil && (e.Code == http.StatusBadRequest || e.Code == http.StatusConflict || e.Code == http.StatusUnprocessableEntity)
}

// RefusesData reports whether the receiver objects to what was sent. Any other status is an outage
// or a mistake in the configuration, and the data is held.
func (e *StatusError) RefusesData() bool {
	return e.RefusesContent() || (e != nil && e.Code == http.StatusRequestEntityTooLarge)
}

// MayBePoison reports whether this is a server error that does not declare itself an outage.
func (e *StatusError) MayBePoison() bool {
	return e != nil && e.Code >= http.StatusInternalServerError && e.Code != http.StatusServiceUnavailable && e.RetryAfter <= 0
}

// Outcome reads up to limit bytes of an answer, and returns nil for success. The proxy's URL may be nil.
func Outcome(response *http.Response, proxy *url.URL, limit int64) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, limit)) // Read so that the connection is kept.
	switch {
	case response.Request != nil && response.Request.Method != http.MethodPost:
		// A login page, say, would answer 200 without having seen the data.
		return errors.New("the receiver redirected the request in a way that drops its body; use the final URL")
	case response.StatusCode/100 == 2:
		return nil
	}
	failure := &StatusError{Code: response.StatusCode, Body: string(body), RetryAfter: retryAfter(response.Header.Get("Retry-After"))}
	// Answers about credentials or the URL tend to repeat them.
	if failure.RefusesData() || failure.Code == http.StatusTooManyRequests || failure.Code >= http.StatusInternalServerError {
		masked := dial.SentFor(response, proxy).Mask(failure.Body)
		failure.shown = strings.Clone(strings.TrimSpace(strings.ToValidUTF8(masked[:min(len(masked), maxShownBytes)], "")))
	}
	return failure
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(time.Until(at), maxRetryAfter)
	}
	return 0
}
