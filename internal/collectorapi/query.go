package collectorapi

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// Query picks targets. Its zero value picks all but the dropped ones.
type Query struct {
	// Job picks the jobs that have this name or, after a slash, more. See Ref.Job.
	Job string `json:"job,omitempty"`
	// Namespace picks the targets that are in it, and those of its monitors.
	Namespace string `json:"namespace,omitempty"`
	Pod       string `json:"pod,omitempty"`
	Service   string `json:"service,omitempty"`
	// Health lists those that are wanted. Dropped targets come only if it names them.
	Health []Health `json:"health,omitempty"`
	// Selector is a Kubernetes label selector, for the labels after relabelling.
	Selector string `json:"selector,omitempty"`
	// Text has words that must each occur in the job, place, URL, error or a name=value of the labels, in any case.
	Text string `json:"text,omitempty"`
	// Discovered asks for the labels before relabelling too.
	Discovered bool `json:"discovered,omitempty"`
	// Limit is zero, or the most targets to list.
	Limit int `json:"limit,omitempty"`
	// Metric confines a Usage to the series of one name.
	Metric string `json:"metric,omitempty"`
}

// Healths lists them all.
var Healths = []Health{Up, Down, Unknown, Dropped}

// maxQueryText bounds the work for each target.
const maxQueryText = 1024

func (q *Query) texts() map[string]*string {
	return map[string]*string{
		"job": &q.Job, "namespace": &q.Namespace, "pod": &q.Pod, "service": &q.Service,
		"selector": &q.Selector, "text": &q.Text, "metric": &q.Metric,
	}
}

// Values are the query's URL parameters.
func (q Query) Values() url.Values {
	values := url.Values{}
	for name, text := range q.texts() {
		if *text != "" {
			values.Set(name, *text)
		}
	}
	for _, health := range q.Health {
		values.Add("health", string(health))
	}
	if q.Discovered {
		values.Set("discovered", "true")
	}
	if q.Limit != 0 {
		values.Set("limit", strconv.Itoa(q.Limit))
	}
	return values
}

// ParseQuery is the reverse of Values. It refuses a parameter that it does not know.
func ParseQuery(values url.Values) (q Query, err error) {
	for name, list := range values {
		switch text := q.texts()[name]; {
		case name == "health":
			for _, health := range list {
				q.Health = append(q.Health, Health(health))
			}
		case len(list) != 1:
			return q, fmt.Errorf("%.50q must be given once", name)
		case text != nil:
			*text = list[0]
		case name == "discovered":
			if q.Discovered, err = strconv.ParseBool(list[0]); err != nil {
				return q, fmt.Errorf("discovered is %.50q: use true or false", list[0])
			}
		case name == "limit":
			if q.Limit, err = strconv.Atoi(list[0]); err != nil {
				return q, fmt.Errorf("limit is %.50q: use a number", list[0])
			}
		default:
			return q, fmt.Errorf("there is no parameter %.50q", name)
		}
	}
	return q, nil
}

// Filter is a Query that has been checked.
type Filter struct {
	Query
	selector labels.Selector
	words    []string
}

// Filter checks the query.
func (q Query) Filter() (*Filter, error) {
	for name, text := range q.texts() {
		if len(*text) > maxQueryText {
			return nil, fmt.Errorf("%s is longer than %d bytes", name, maxQueryText)
		}
	}
	for _, health := range q.Health {
		if !slices.Contains(Healths, health) {
			return nil, fmt.Errorf("health is %.50q: use up, down, unknown or dropped", health)
		}
	}
	if q.Limit < 0 {
		return nil, fmt.Errorf("limit is %d: use 0 for none", q.Limit)
	}
	selector, err := labels.Parse(q.Selector)
	if err != nil {
		return nil, fmt.Errorf("selector: %w", err)
	}
	q.Health = slices.Compact(slices.Sorted(slices.Values(q.Health)))
	return &Filter{Query: q, selector: selector, words: strings.Fields(strings.ToLower(q.Text))}, nil
}

// Wants reports whether targets of this health can match.
func (q *Query) Wants(health Health) bool {
	return slices.Contains(q.Health, health) || len(q.Health) == 0 && health != Dropped
}

// MatchesJob reports whether the job's targets can match.
func (q *Query) MatchesJob(name string) bool {
	rest, ok := strings.CutPrefix(name, q.Job)
	return q.Job == "" || ok && (rest == "" || rest[0] == '/')
}

// MatchesPlace reports whether a job's target in this place can match.
func (q *Query) MatchesPlace(job, namespace, pod, service string) bool {
	return cmp.Or(q.Pod, pod) == pod && cmp.Or(q.Service, service) == service &&
		(cmp.Or(q.Namespace, namespace) == namespace || q.Pod == "" && q.Service == "" && MonitorOf(job).Namespace == q.Namespace)
}

// Match looks only at what the target shows, so a search cannot be used to guess what is masked.
func (f *Filter) Match(t *Target) bool {
	return f.Wants(t.Health) && f.MatchesJob(t.Job) && f.MatchesPlace(t.Job, t.Namespace, t.Pod, t.Service) &&
		f.selector.Matches(labels.Set(t.Labels)) && f.hasWords(t)
}

func (f *Filter) hasWords(t *Target) bool {
	if len(f.words) == 0 {
		return true
	}
	parts := []string{t.Job, t.Namespace + "/" + t.Pod, t.Service, t.URL, t.Error}
	for name, value := range t.Labels {
		parts = append(parts, name+"="+value)
	}
	text := strings.ToLower(strings.Join(parts, " "))
	return !slices.ContainsFunc(f.words, func(word string) bool { return !strings.Contains(text, word) })
}
