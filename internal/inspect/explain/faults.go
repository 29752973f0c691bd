package explain

import (
	"slices"
	"strings"
	"time"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/hierarchy"
)

// hint is the fix for errors that have one of some texts.
type hint struct {
	texts []string
	fix   string
}

func hintFor(hints []hint, failure string) string {
	for _, h := range hints {
		if slices.ContainsFunc(h.texts, func(text string) bool { return strings.Contains(failure, text) }) {
			return h.fix
		}
	}
	return ""
}

var limitHints = []hint{
	{[]string{"sample_limit exceeded"}, "raise sampleLimit, or the agent's enforcedSampleLimit, or drop series with metricRelabelings"},
	{[]string{"target_limit exceeded"}, "raise targetLimit, or the agent's enforcedTargetLimit, or select fewer targets"},
	{[]string{"label_limit exceeded"}, "raise labelLimit, or the agent's enforcedLabelLimit, or drop labels"},
	{[]string{"label_name_length_limit exceeded"}, "raise labelNameLengthLimit, or the agent's enforcedLabelNameLengthLimit, or drop the label"},
	{[]string{"label_value_length_limit exceeded"}, "raise labelValueLengthLimit, or the agent's enforcedLabelValueLengthLimit, or drop the label"},
	{[]string{"body_size_limit exceeded"}, "raise bodySizeLimit, or the agent's enforcedBodySizeLimit, or expose less"},
	{[]string{"native_histogram_bucket_limit exceeded"}, "raise nativeHistogramBucketLimit"},
}

const validMetricsFix = "check that the URL serves valid metrics: promtool check metrics reads them from standard input"

var scrapeHints = []hint{
	{[]string{"trusted namespace"}, "scrape the pod's own address, or have the administrator add the namespace to the agent's spec.trustedNamespaces"},
	{[]string{"HTTP status 401", "HTTP status 403"}, "give the endpoint credentials that the target accepts: basicAuth, authorization or oauth2"},
	{[]string{"HTTP status 404"}, "set path to where the application serves its metrics"},
	{[]string{"HTTP response to HTTPS client", "does not look like a TLS handshake"}, "set scheme to http"},
	{[]string{"HTTP status 400", "malformed HTTP response"}, "set scheme to https if the port speaks TLS, and check that it speaks HTTP"},
	{[]string{"HTTP status"}, "read the target's own log"},
	{[]string{"x509:", "tls:"}, "set tlsConfig: ca and serverName for the target's certificate, cert and keySecret if it asks for one"},
	{[]string{"connection refused"}, "check that the application listens on that port, and on the pod's address rather than localhost"},
	{[]string{"no such host"}, "correct the host's name"},
	{[]string{"scrape_timeout", "no route to host", "i/o timeout"}, "check that no NetworkPolicy keeps the collectors out; if the target is slow, raise scrapeTimeout"},
	{[]string{"# EOF", `"EOF"`}, validMetricsFix}, // The parsers' word, and not the connection's.
	{[]string{"EOF", "connection reset"}, "check the scheme, and whether a mesh requires mutual TLS on that port"},
	{[]string{""}, validMetricsFix},
}

func scrapeFault(j *job) Link {
	var lines []string
	first := ""
	for i, fault := range j.Failing {
		if lines = append(lines, describeFault(fault)); i == 0 {
			first = fault.Error
		}
	}
	link := broken(StepScrape, "%d of %s down", j.Down, count(j.Targets, "target")).listing(lines, j.Down)
	if link.Fix = hintFor(limitHints, first); link.Fix != "" {
		link.Step = StepLimit
		return link
	}
	return link.fix("%s", hintFor(scrapeHints, first))
}

func describeFault(fault collectorapi.TargetFault) string {
	text := fault.Error
	if !strings.Contains(text, fault.URL) {
		text = fault.URL + ": " + text
	}
	if fault.Pod != "" {
		return "pod " + fault.Pod + ": " + text
	}
	return text
}

func refusalsOf(faults []collectorapi.TargetFault) (lines []string) {
	for _, fault := range faults {
		lines = append(lines, describeFault(fault))
	}
	return lines
}

const (
	// recentRefusal is how long a refusal counts, where it is not known whose data it was.
	recentRefusal = 5 * time.Minute
	// longWait is far more than a healthy queue takes.
	longWait = 2 * time.Minute
)

// recentRefusals are those of any of an instance's data.
func recentRefusals(destinations []collectorapi.Destination) (lines []string) {
	for _, destination := range destinations {
		when, _, _ := strings.Cut(destination.LastRefusal, " ")
		if at, err := time.Parse(time.RFC3339, when); err == nil && time.Since(at) < recentRefusal {
			lines = append(lines, destination.URL+": "+destination.LastRefusal)
		}
	}
	return lines
}

var storeHints = []hint{
	{[]string{"HTTP status 401", "HTTP status 403", "oauth2:"}, "correct the credentials or the tenant in %s"},
	{[]string{"HTTP status 404", "HTTP status 405"}, "correct the path of the URL in %s"},
	{[]string{"HTTP status 429"}, "raise the store's rate limits, or send less to the store in %s"},
	{[]string{"x509:", "tls:", "HTTP response to HTTPS client"}, "correct the scheme or tlsConfig in %s"},
	{[]string{""}, "check that the store runs and can be reached, and its URL in %s"},
}

// store is the last link. The refusals are those that concern the subject.
func (w *walk) store(r route, destinations []collectorapi.Destination, refusals []string) {
	field := "the instance's or the agent's remoteWrite"
	if r.side == hierarchy.Logs {
		field = "the instance's or the agent's clients"
	}
	var urls []string
	var behind time.Duration
	for _, d := range destinations {
		if d.LastError != "" {
			w.add(broken(StepStore, "cannot send to %s", d.URL).with(d.LastError, "the data waits on disk, as far as there is room").
				fix(hintFor(storeHints, d.LastError), field).about(r.instance))
			return
		}
		urls, behind = append(urls, d.URL), max(behind, time.Duration(d.WaitingSeconds)*time.Second)
	}
	slices.Sort(urls)
	switch to := strings.Join(slices.Compact(urls), ", "); {
	case len(urls) == 0:
		w.add(broken(StepStore, "%s has nowhere to send to", r.instance).about(r.instance).fix("set %s", field))
	case len(refusals) > 0 && r.side == hierarchy.Logs && r.instance != w.subject:
		w.add(broken(StepStore, "the store refuses some lines of %s, which may be other pods'", r.instance).listing(refusals, len(refusals)).
			fix("change the labels or lines that the store names, or raise its limit; what it refuses is dropped"))
	case len(refusals) > 0:
		w.add(broken(StepStore, "the store refuses some of the data").listing(refusals, len(refusals)).
			fix("change or drop the series that the store names, or raise its limit; what it refuses is dropped"))
	case behind > longWait:
		w.add(pending(StepStore, "sending to %s is %s behind", to, behind).fix("let the queue drain; if it grows, the store is too slow"))
	default:
		w.add(holds(StepStore, "sending to %s, with no error", to))
	}
}
