package pipeline

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/api/v1alpha1"
)

var namedLayouts = map[string]string{
	"ANSIC": time.ANSIC, "UnixDate": time.UnixDate, "RubyDate": time.RubyDate,
	"RFC822": time.RFC822, "RFC822Z": time.RFC822Z, "RFC850": time.RFC850,
	"RFC1123": time.RFC1123, "RFC1123Z": time.RFC1123Z, "RFC3339": time.RFC3339, "RFC3339Nano": time.RFC3339Nano,
}

var epochUnits = map[string]time.Duration{
	"Unix": time.Second, "UnixMs": time.Millisecond, "UnixUs": time.Microsecond, "UnixNs": time.Nanosecond,
}

// timeParser returns Unix nanoseconds.
type timeParser func(text string, now time.Time) (int64, bool)

func (c *compiler) timestamp(at *field.Path, s *v1alpha1.TimestampStage) action {
	source, parsers, memo := c.requiredSource(at, s.Source), c.timeParsers(at, s), c.memo()
	fudge := s.ActionOnFailure == "" || s.ActionOnFailure == "fudge"
	if !fudge && s.ActionOnFailure != "skip" {
		c.fail(at.Child("actionOnFailure"), "%q is unknown: use fudge or skip", s.ActionOnFailure)
	}
	return func(r *Run, e *entry) Outcome {
		last := &e.labels.memos[memo]
		if text, ok := e.read(source); ok {
			for _, parse := range parsers {
				if nanos, ok := parse(text, r.now); ok {
					e.time, last.time, last.known = nanos, nanos, true
					return Passed
				}
			}
		}
		if fudge && last.known {
			last.time++
			e.time = last.time
		}
		return Passed
	}
}

func (c *compiler) timeParsers(at *field.Path, s *v1alpha1.TimestampStage) []timeParser {
	zone, err := time.LoadLocation(s.Location)
	if err != nil {
		c.fail(at.Child("location"), "%q is not a time zone: use an IANA name such as Europe/Berlin", s.Location)
	}
	isLayout := func(format string) bool { return namedLayouts[format] == "" && epochUnits[format] == 0 }
	if s.Location != "" && !isLayout(s.Format) && !slices.ContainsFunc(s.FallbackFormats, isLayout) {
		c.note(at.Child("location"), "has no effect: it applies to Go layouts, not to named formats")
	}
	parsers := []timeParser{c.timeParser(at.Child("format"), s.Format, zone)}
	for i, format := range s.FallbackFormats {
		parsers = append(parsers, c.timeParser(at.Child("fallbackFormats").Index(i), format, zone))
	}
	return parsers
}

func (c *compiler) timeParser(at *field.Path, format string, zone *time.Location) timeParser {
	if unit, named := epochUnits[format]; named {
		return func(text string, _ time.Time) (int64, bool) { return parseEpoch(text, unit) }
	}
	if layout, named := namedLayouts[format]; named {
		return func(text string, _ time.Time) (int64, bool) { return nanosOf(time.Parse(layout, text)) }
	}
	const advice = "use a name such as RFC3339 or UnixMs, or a Go layout such as 2006-01-02 15:04:05"
	if format == "" {
		c.fail(at, "is required: "+advice)
	} else if !strings.Contains(format, "04") && !strings.Contains(format, "06") && !strings.Contains(format, ":") {
		c.note(at, "has neither a year nor a time of day, and may never match: "+advice)
	}
	if strings.Contains(format, "06") {
		return func(text string, _ time.Time) (int64, bool) { return nanosOf(time.ParseInLocation(format, text, zone)) }
	}
	return func(text string, now time.Time) (int64, bool) {
		parsed, err := time.ParseInLocation(format, text, zone)
		return nanosOf(parsed.AddDate(likelyYear(parsed.Month(), now), 0, 0), err)
	}
}

// likelyYear allows for a line that is written in one year and read in another.
func likelyYear(month time.Month, now time.Time) int {
	switch {
	case month == time.December && now.Month() == time.January:
		return now.Year() - 1
	case month == time.January && now.Month() == time.December:
		return now.Year() + 1
	}
	return now.Year()
}

// nanosOf also fails for a time that nanoseconds cannot express.
func nanosOf(t time.Time, err error) (int64, bool) {
	return t.UnixNano(), err == nil && fitsNanos(t.Unix(), time.Second)
}

func fitsNanos(count int64, unit time.Duration) bool {
	return count > math.MinInt64/int64(unit) && count < math.MaxInt64/int64(unit)
}

func parseEpoch(text string, unit time.Duration) (int64, bool) {
	var fraction int64
	if point := strings.IndexByte(text, '.'); point >= 0 && unit == time.Second {
		var width int
		fraction, width = readFraction(text[point:])
		if width == 0 || strings.TrimLeft(text[point+width:], "0123456789") != "" {
			return 0, false
		}
		text = text[:point]
	}
	count, err := strconv.ParseInt(text, 10, 64)
	return count*int64(unit) + fraction, err == nil && fitsNanos(count, unit)
}
