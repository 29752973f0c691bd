package events

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// entry is an Event as a log line.
type entry struct {
	namespace string
	time      time.Time
	line      []byte
}

func entryOf(event *corev1.Event, format string) entry {
	object := event.InvolvedObject
	f := fields{
		Name: object.Name, Kind: object.Kind, Action: event.Action, ObjectAPIVersion: object.APIVersion,
		ObjectRV: object.ResourceVersion, EventRV: event.ResourceVersion,
		ReportingInstance: event.ReportingInstance, ReportingController: event.ReportingController,
		SourceComponent: event.Source.Component, SourceHost: event.Source.Host,
		Reason: event.Reason, Type: event.Type, Count: event.Count, Message: event.Message,
	}
	e := entry{namespace: object.Namespace, time: timeOf(event)}
	if format == logsplan.EventsJSON {
		e.line, _ = json.Marshal(f) // Strings and a number cannot fail.
	} else {
		e.line = f.logfmt()
	}
	return e
}

// timeOf is when the Event last happened. A series keeps its first time in eventTime, however long it runs.
func timeOf(event *corev1.Event) time.Time {
	at := cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.FirstTimestamp.Time, event.CreationTimestamp.Time)
	if event.Series != nil && event.Series.LastObservedTime.After(at) {
		return event.Series.LastObservedTime.Time
	}
	return at
}

// fields are sorted by key, as in Grafana Agent's JSON.
type fields struct {
	Action              string `json:"action,omitempty"`
	Count               int32  `json:"count,omitempty"`
	EventRV             string `json:"eventRV,omitempty"`
	Kind                string `json:"kind,omitempty"`
	Message             string `json:"msg"`
	Name                string `json:"name"`
	ObjectAPIVersion    string `json:"objectAPIversion,omitempty"`
	ObjectRV            string `json:"objectRV,omitempty"`
	Reason              string `json:"reason,omitempty"`
	ReportingController string `json:"reportingcontroller,omitempty"`
	ReportingInstance   string `json:"reportinginstance,omitempty"`
	SourceComponent     string `json:"sourcecomponent,omitempty"`
	SourceHost          string `json:"sourcehost,omitempty"`
	Type                string `json:"type,omitempty"`
}

// logfmt always quotes the message, as Grafana Agent does and a logfmt library would not.
func (f fields) logfmt() (line []byte) {
	count := ""
	if f.Count != 0 {
		count = strconv.Itoa(int(f.Count))
	}
	for _, pair := range [][2]string{
		{"name", f.Name}, {"kind", f.Kind}, {"action", f.Action}, {"objectAPIversion", f.ObjectAPIVersion},
		{"objectRV", f.ObjectRV}, {"eventRV", f.EventRV},
		{"reportinginstance", f.ReportingInstance}, {"reportingcontroller", f.ReportingController},
		{"sourcecomponent", f.SourceComponent}, {"sourcehost", f.SourceHost},
		{"reason", f.Reason}, {"type", f.Type}, {"count", count},
	} {
		key, value := pair[0], pair[1]
		if value == "" {
			continue
		}
		// Left bare, such a value could pose as other fields.
		if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r == '=' || r == '"' }) {
			value = strconv.Quote(value)
		}
		line = append(line, key+"="+value+" "...)
	}
	return strconv.AppendQuote(append(line, "msg="...), f.Message)
}
