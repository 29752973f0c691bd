package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Severity says what a finding asks of its reader.
type Severity string

// The severities, gravest first.
const (
	// Blocker would lose objects or stop collection. It goes away once it is mended.
	Blocker Severity = "blocker"
	// Change alters what is collected, or what reads it.
	Change Severity = "change"
	// Note needs no action.
	Note Severity = "note"
)

// Severities lists them, gravest first.
var Severities = []Severity{Blocker, Change, Note}

// Report is all that would differ, and what to do about it.
type Report struct {
	// Agents are those that were examined, and Objects counts what they select.
	Agents  []Object `json:"agents"`
	Objects int      `json:"objects"`
	// Unseen says what could not be examined. There may be findings behind each.
	Unseen   []string  `json:"unseen"`
	Findings []Finding `json:"findings"`
	// Values are for Gleaner's chart.
	Values Values `json:"values"`
	// Steps lead to Gleaner, and Back from there to the Grafana Agent Operator.
	Steps []Step `json:"steps"`
	Back  []Step `json:"back"`
}

// Count is the number of findings of a severity.
func (r *Report) Count(severity Severity) (count int) {
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			count++
		}
	}
	return count
}

// Topic is one kind of difference.
type Topic struct {
	Severity Severity `json:"severity"`
	// Check is a stable name, for scripts.
	Check   string `json:"check"`
	Summary string `json:"summary"`
	Remedy  string `json:"remedy,omitempty"`
}

// Finding is a topic with every place where it applies.
type Finding struct {
	Topic
	Items []Item `json:"items"`
}

// Item is one such place.
type Item struct {
	Object
	Field  string `json:"field,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Object names an object, or a file that holds none.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// fileKind is the Kind of a file that is no manifest.
const fileKind = "file"

func objectOf(kind string, object metav1.Object) Object {
	return Object{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
}

func (o Object) String() string {
	if o.Namespace == "" {
		return o.Kind + " " + o.Name
	}
	return o.Kind + " " + o.Namespace + "/" + o.Name
}

// AndThen joins the lines of a command, each of which runs only if the one before it succeeded.
const AndThen = " &&\n"

// Step is something to do. Its commands are for a POSIX shell.
type Step struct {
	Title    string   `json:"title"`
	Advice   []string `json:"advice,omitempty"`
	Commands []string `json:"commands,omitempty"`
}

// findings is a set, as several agents or instances may select one object.
type findings map[Topic]map[Item]bool

func (f findings) add(topic Topic, object Object, field, detail string) {
	if f[topic] == nil {
		f[topic] = map[Item]bool{}
	}
	f[topic][Item{object, field, detail}] = true
}

// addMessage takes one of the operator's messages, most of which begin with a field.
func (f findings) addMessage(topic Topic, object Object, message string) {
	field, detail := splitField(message)
	f.add(topic, object, field, detail)
}

func splitField(message string) (field, detail string) {
	field, detail, _ = strings.Cut(message, " ")
	if !strings.HasPrefix(field, "spec") && !strings.HasPrefix(field, "metadata") {
		return "", message
	}
	return strings.TrimSuffix(field, ":"), detail
}

func (f findings) sorted() []Finding {
	all := []Finding{}
	for topic, set := range f {
		finding := Finding{Topic: topic}
		for item := range set {
			finding.Items = append(finding.Items, item)
		}
		slices.SortFunc(finding.Items, func(a, b Item) int {
			return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name),
				cmp.Compare(a.Field, b.Field), cmp.Compare(a.Detail, b.Detail))
		})
		all = append(all, finding)
	}
	slices.SortFunc(all, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(slices.Index(Severities, a.Severity), slices.Index(Severities, b.Severity)),
			cmp.Compare(rank(a.Topic), rank(b.Topic)), cmp.Compare(a.Check, b.Check))
	})
	return all
}

// rank puts first what could delete every agent.
func rank(topic Topic) int {
	if topic == crdUnprotected {
		return 0
	}
	return 1
}

// listed writes a few names as prose.
func listed(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
