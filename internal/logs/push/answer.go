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

	// labelSet may be cut short by the end of the answer.
	labelSet    = regexp.MustCompile(`\{(?:\w+="(?:[^"\\]|\\.)*"?(?:, ?)?)+`)
	quotedValue = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

	// A distributor lists its objections, and an ingester counts the lines of one stream.
	objectionCount = regexp.MustCompile(`(?:^|; )(\d+) errors like: `)
	ignoredCount   = regexp.MustCompile(`total ignored: (\d+) out of`)
	longLine       = regexp.MustCompile(`(?i)^max entry size`)
	aboutLine      = regexp.MustCompile(`^(?:entry for )?stream '.*' (?:has timestamp too|(?:includes|has|has too many) structured metadata)`)
	aboutStream    = regexp.MustCompile(`^(?:entry for )?stream '(.*)' has (?:\d+ label names|label (?:name|value) too long|duplicate label name)` +
		`|^missing required labels .* for stream '(.*\})'|^error at least one label pair`)
)

// ownWords blanks the labels that an answer repeats, as any pod can make them read like Loki's
// words. The rest keeps its place.
func ownWords(answer string) string {
	const beforeBareValue = "}' has label value too long: '"
	words := []byte(answer)
	for at := 0; ; {
		span := labelSet.FindStringIndex(answer[at:])
		if span == nil {
			return string(words)
		}
		start, end := at+span[0]+1, at+span[1]
		blank(words[start:end])
		at = end
		if rest, found := strings.CutPrefix(answer[end:], beforeBareValue); found {
			bare := end + len(beforeBareValue)
			at = bare + repeatedValue(answer[start:end], rest)
			blank(words[bare:at])
		}
	}
}

func blank(text []byte) {
	for i := range text {
		text[i] = '_'
	}
}

// repeatedValue is the length of the longest of the labels' values that the text starts with, or ends within.
func repeatedValue(labels, text string) (length int) {
	for _, quoted := range quotedValue.FindAllString(labels, -1) {
		value, _ := strconv.Unquote(quoted) // What is not a value is empty.
		if n := min(len(value), len(text)); value[:n] == text[:n] {
			length = max(length, n)
		}
	}
	return length
}

func verdictOf(status *delivery.StatusError) verdict {
	if status == nil {
		return held
	}
	switch words := ownWords(status.Body); {
	case status.RefusesContent() && len(objections(status.Body)) > 0:
		return judged
	case status.Code == http.StatusRequestEntityTooLarge,
		status.Code >= http.StatusBadRequest && messageTooLarge.MatchString(words):
		return tooLarge
	case status.Code == http.StatusTooManyRequests && streamsLimited.MatchString(words):
		return streamLimit
	case status.Code == http.StatusTooManyRequests:
		return throttled
	case status.RefusesContent():
		return refused
	}
	return held
}

// objection is a cause for which Loki refused either a number of lines or, with labels, a whole stream.
type objection struct {
	reason string
	lines  int
	labels string
}

func objections(answer string) (list []objection) {
	words := ownWords(answer)
	if match := ignoredCount.FindStringSubmatch(words); match != nil {
		return []objection{{reason: reasonRefused, lines: number(match[1])}}
	}
	start, lines := 0, 1
	for _, count := range objectionCount.FindAllStringSubmatchIndex(words, -1) {
		list = appendObjection(list, words[start:count[0]], answer[start:count[0]], lines)
		start, lines = count[1], number(words[count[2]:count[3]])
	}
	return appendObjection(list, words[start:], answer[start:], lines)
}

// appendObjection judges by the words, and takes labels from the same place in the text.
func appendObjection(list []objection, words, text string, lines int) []objection {
	switch at := aboutStream.FindStringSubmatchIndex(words); {
	case longLine.MatchString(words):
		return append(list, objection{reason: reasonLineTooLong, lines: lines})
	case aboutLine.MatchString(words):
		return append(list, objection{reason: reasonRefused, lines: lines})
	case at == nil:
		return list
	case strings.HasPrefix(words, "error at least"):
		return append(list, objection{reason: reasonRefused, labels: "{}"})
	default: // A group that took no part is at -1.
		return append(list, objection{reason: reasonRefused, labels: text[max(at[2], at[4]):max(at[3], at[5])]})
	}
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
	if match := rateLimit.FindStringSubmatch(ownWords(status.Body)); match != nil && number(match[1]) > 0 {
		return min(number(match[1]), small)
	}
	return small
}
