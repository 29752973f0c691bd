package remote

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"gleaner.dev/gleaner/internal/metrics/dial"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

const (
	maxAnswerBytes = 256
	maxRetryAfter  = 10 * time.Minute
	useV1          = "if it has only remote write 1.0, set protobuf_message to prometheus.WriteRequest"
)

var errUnconfirmed = errors.New("the receiver reported success but not what it wrote, as remote write 2.0 requires; " + useV1)

// statusError is an answer other than success. Its predicates are false for nil.
type statusError struct {
	code       int
	answer     string
	retryAfter time.Duration
}

func (e *statusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("server returned HTTP status %d %s: %s", e.code, http.StatusText(e.code), e.answer), ": ")
}

// refusesContent reports whether the receiver objects to some series.
func (e *statusError) refusesContent() bool {
	return e != nil && (e.code == http.StatusBadRequest || e.code == http.StatusConflict || e.code == http.StatusUnprocessableEntity)
}

// refusesData reports whether the receiver objects to what was sent. Any other status is an outage
// or a mistake in the configuration, and the data is held.
func (e *statusError) refusesData() bool {
	return e.refusesContent() || (e != nil && e.code == http.StatusRequestEntityTooLarge)
}

// mayBePoison reports whether this is a server error that does not declare itself an outage.
func (e *statusError) mayBePoison() bool {
	return e != nil && e.code >= http.StatusInternalServerError && e.code != http.StatusServiceUnavailable && e.retryAfter <= 0
}

func outcome(response *http.Response, proxy *url.URL) error {
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 16<<10)) // Read so that the connection is kept.
	switch {
	case response.Request != nil && response.Request.Method != http.MethodPost:
		// A login page, say, would answer 200 without having seen the data.
		return errors.New("the receiver redirected the request in a way that drops its body; use the final URL")
	case response.StatusCode/100 == 2:
		return nil
	}
	failure := &statusError{code: response.StatusCode, retryAfter: retryAfter(response.Header.Get("Retry-After"))}
	// Answers about credentials or the URL tend to repeat them.
	if failure.refusesData() || failure.code == http.StatusTooManyRequests || failure.code >= http.StatusInternalServerError {
		masked := dial.SentFor(response, proxy).Mask(string(answer))
		failure.answer = strings.TrimSpace(strings.ToValidUTF8(masked[:min(len(masked), maxAnswerBytes)], ""))
	}
	return failure
}

// outcomeV2 trusts a success only if it has counts. A 1.0 receiver that ignores the content type reads
// a 2.0 request as an empty one, and reports success.
func outcomeV2(response *http.Response, proxy *url.URL) (written wire.Counts, err error) {
	confirmed := false
	for kind, count := range map[string]*int{"Samples": &written.Samples, "Histograms": &written.Histograms, "Exemplars": &written.Exemplars} {
		if n, err := strconv.ParseUint(response.Header.Get("X-Prometheus-Remote-Write-"+kind+"-Written"), 10, 31); err == nil {
			*count, confirmed = int(n), true
		}
	}
	err = outcome(response, proxy)
	switch {
	case err == nil && !confirmed:
		err = errUnconfirmed
	case response.StatusCode == http.StatusUnsupportedMediaType:
		err = fmt.Errorf("%w; %s", err, useV1)
	}
	return written, err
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
