package push

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"gleaner.dev/gleaner/internal/delivery"
)

// Loki has one status for many causes, and only its words tell whether it stored some of a request.

// statusBlocked is Loki's default answer while it discards a tenant's lines on an administrator's order.
const statusBlocked = 260

// verdict is what an answer says of a request.
type verdict int

const (
	// held is an outage or a mistake in the configuration.
	held verdict = iota
	// throttled means that the request, or a smaller one, will pass later.
	throttled
	// streamLimit means that new or busy streams were refused for now, and the others stored.
	streamLimit
	tooLarge
	// judged means that some lines were refused for good, and the others stored.
	judged
	// refused means that something in the request is at fault, and nothing was stored.
	refused
)

var (
	messageTooLarge = regexp.MustCompile(`(?i)message larger than max`)
	streamsLimited  = regexp.MustCompile(`(?i)(maximum active stream|per stream rate) limit exceeded`)
	rateLimit       = regexp.MustCompile(`(?i)ingestion rate limit exceeded .*?\(limit: (\d+) bytes/sec\)`)

	// A distributor lists its objections, and an ingester counts the lines of one stream.
	objectionCount = regexp.MustCompile(`(?:^|; )(\d+) errors like: `)
	ignoredCount   = regexp.MustCompile(`total ignored: (\d+) out of`)
	longLine       = regexp.MustCompile(`(?i)^max entry size`)
	aboutLine      = regexp.MustCompile(`^(?:entry for )?stream '.*' (?:has timestamp too|(?:includes|has|has too many) structured metadata)`)
	aboutStream    = regexp.MustCompile(`^(?:entry for )?stream '(.*)' has (?:\d+ label names|label (?:name|value) too long|duplicate label name)` +
		`|^missing required labels .* for stream '(.*\})'|^error at least one label pair`)
)

func verdictOf(status *delivery.StatusError) verdict {
	switch {
	case status == nil:
		return held
	case status.Code == http.StatusRequestEntityTooLarge,
		status.Code >= http.StatusBadRequest && messageTooLarge.MatchString(status.Body):
		return tooLarge
	case status.Code == http.StatusTooManyRequests && streamsLimited.MatchString(status.Body):
		return streamLimit
	case status.Code == http.StatusTooManyRequests:
		return throttled
	case !status.RefusesContent():
		return held
	case len(objections(status.Body)) > 0:
		return judged
	}
	return refused
}

// objection is a cause for which Loki refused either a number of lines or, with labels, a whole stream.
type objection struct {
	reason string
	lines  int
	labels string
}

func objections(answer string) (list []objection) {
	if match := ignoredCount.FindStringSubmatch(answer); match != nil {
		return []objection{{reason: reasonRefused, lines: number(match[1])}}
	}
	counts := objectionCount.FindAllStringSubmatch(answer, -1)
	for i, text := range objectionCount.Split(answer, -1) {
		lines := 1
		if i > 0 {
			lines = number(counts[i-1][1])
		}
		switch stream := aboutStream.FindStringSubmatch(text); {
		case longLine.MatchString(text):
			list = append(list, objection{reason: reasonLineTooLong, lines: lines})
		case aboutLine.MatchString(text):
			list = append(list, objection{reason: reasonRefused, lines: lines})
		case stream != nil && strings.HasPrefix(text, "error at least"):
			list = append(list, objection{reason: reasonRefused, labels: "{}"})
		case stream != nil:
			list = append(list, objection{reason: reasonRefused, labels: stream[1] + stream[2]})
		}
	}
	return list
}

// number reads digits. One that is too large becomes the largest.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// surelyWithinBurst is a size that a rate limit will let pass sooner or later.
func surelyWithinBurst(status *delivery.StatusError) int {
	const small = 64 << 10
	// A rate of zero lets nothing pass, whatever its size.
	if match := rateLimit.FindStringSubmatch(status.Body); match != nil && number(match[1]) > 0 {
		return min(number(match[1]), small)
	}
	return small
}
