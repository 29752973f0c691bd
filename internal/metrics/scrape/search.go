package scrape

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"
	promscrape "github.com/prometheus/prometheus/scrape"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/kubemeta"
)

// Origin gives a search what the pool does not keep.
type Origin struct {
	// Groups asks the job's discoveries for their targets again, where they can tell. It is called at most once.
	Groups func() []*targetgroup.Group
	// Rules names, by index, the target rules that a user wrote.
	Rules map[int]string
}

// sighting is a target as it was discovered.
type sighting struct{ own, group model.LabelSet }

func (s sighting) get(name model.LabelName) string { return string(cmp.Or(s.own[name], s.group[name])) }

func (s sighting) place() (namespace, pod, service string) {
	return s.get(kubemeta.Prefix + "namespace"), s.get(kubemeta.Prefix + "pod_name"), s.get(kubemeta.Prefix + "service_name")
}

// search is one pass over a pool.
type search struct {
	*collectorapi.Finder
	pool     *Pool
	settings *settings
	origin   Origin
	builder  *labels.Builder
}

// Search offers this shard's targets, and the dropped ones if they are wanted. It relabels them again
// for what came before, so that the pool need keep neither.
func (p *Pool) Search(finder *collectorapi.Finder, origin Origin) {
	p.mu.Lock()
	s := &search{Finder: finder, pool: p, settings: p.settings, origin: origin, builder: labels.NewBuilder(labels.EmptyLabels())}
	targets := p.ours()
	dropped, invalid := p.refused()
	p.mu.Unlock()

	s.origin.Groups = sync.OnceValue(origin.Groups)
	sightings := sync.OnceValue(s.sightingsByKey)
	var found []candidate
	for _, t := range targets {
		e, last := t.endpoint.Load(), t.outcome.Load()
		shown := p.locate(e, last)
		if finder.Pod != "" || finder.Service != "" { // The rules may have removed these labels.
			_, pod, service := sightings()[e.key].place()
			shown.Pod, shown.Service = cmp.Or(pod, shown.Pod), cmp.Or(service, shown.Service)
		}
		if mayMatch(finder.Filter, shown) {
			shown.URL = dial.Redact(e.url)
			found = append(found, candidate{shown: shown, endpoint: e, last: last})
		}
	}
	for c := range inOrder(found) {
		e := c.endpoint
		finder.Offer(detail(c.shown, e, c.last), func() map[string]string { return s.discovered(sightings()[e.key], e.labels) })
	}
	if finder.Wants(collectorapi.Dropped) && (dropped > 0 || invalid != nil) {
		if len(s.origin.Groups()) == 0 {
			finder.Unlisted += dropped
		}
		s.offerDropped()
	}
}

// candidate is a target that may match. It has either an endpoint or, if it was dropped, a sighting.
type candidate struct {
	shown    *collectorapi.Target
	endpoint *endpoint
	last     *outcome
	seen     sighting
}

// inOrder lets go of each as it is yielded, so that their labels do not pile up.
func inOrder(found []candidate) iter.Seq[candidate] {
	slices.SortStableFunc(found, func(a, b candidate) int { return a.shown.Compare(b.shown) })
	return func(yield func(candidate) bool) {
		for i, c := range found {
			if found[i] = (candidate{}); !yield(c) {
				return
			}
		}
	}
}

// locate gives the parts of a target that cost nothing.
func (p *Pool) locate(e *endpoint, last *outcome) *collectorapi.Target {
	label := func(name string) string { return dial.RedactText(e.labels.Get(name)) }
	return &collectorapi.Target{
		Instance: p.group.name, Job: p.name, Health: last.health(),
		Namespace: label("namespace"), Pod: label("pod"), Service: label("service"),
	}
}

func mayMatch(filter *collectorapi.Filter, t *collectorapi.Target) bool {
	return filter.Wants(t.Health) && filter.MatchesPlace(t.Job, t.Namespace, t.Pod, t.Service)
}

func detail(shown *collectorapi.Target, e *endpoint, last *outcome) *collectorapi.Target {
	shown.IntervalSeconds = e.interval.Seconds()
	shown.Labels = make(map[string]string, e.labels.Len())
	e.labels.Range(func(l labels.Label) { shown.Labels[l.Name] = dial.RedactText(l.Value) })
	if last != nil {
		shown.Error, shown.Samples = describe(last.err), last.samples
		shown.LastScrape, shown.DurationSeconds = last.start.UTC(), last.duration.Seconds()
	}
	return shown
}

// sightings leaves out those of other pods and Services than the query's.
func (s *search) sightings() iter.Seq[sighting] {
	return func(yield func(sighting) bool) {
		for _, group := range s.origin.Groups() {
			for _, own := range group.Targets {
				seen := sighting{own, group.Labels}
				_, pod, service := seen.place()
				elsewhere := pod != "" && cmp.Or(s.Pod, pod) != pod || service != "" && cmp.Or(s.Service, service) != service
				if !elsewhere && !yield(seen) {
					return
				}
			}
		}
	}
}

func (s *search) sightingsByKey() map[string]sighting {
	byKey := map[string]sighting{}
	for seen := range s.sightings() {
		if e, _ := newEndpoint(s.settings, s.builder, seen.own, seen.group); e != nil { // An invalid one is no target.
			byKey[e.key] = seen
		}
	}
	return byKey
}

func (s *search) offerDropped() {
	var found []candidate
	for seen := range s.sightings() {
		shown := &collectorapi.Target{Instance: s.pool.group.name, Job: s.pool.name, Health: collectorapi.Dropped}
		if shown.Namespace, shown.Pod, shown.Service = seen.place(); !mayMatch(s.Filter, shown) {
			continue
		}
		rules := s.settings.config.RelabelConfigs
		promscrape.PopulateDiscoveredLabels(s.builder, s.settings.config, seen.own, seen.group)
		if i := slices.IndexFunc(rules, func(rule *relabel.Config) bool { return !relabel.ProcessBuilder(s.builder, rule) }); i >= 0 {
			blame(shown, rules[i], s.origin.Rules[i])
		} else if _, err := newEndpoint(s.settings, s.builder, seen.own, seen.group); err != nil {
			shown.Error = "it is invalid: " + dial.RedactText(describe(err))
		} else {
			continue
		}
		shown.URL = showAddress(seen.get(model.AddressLabel))
		found = append(found, candidate{shown: shown, seen: seen})
	}
	for c := range inOrder(found) {
		s.Offer(c.shown, func() map[string]string { return s.discovered(c.seen, labels.EmptyLabels()) })
	}
}

// blame leaves out the regular expression, as the rule may have come from a Secret.
func blame(shown *collectorapi.Target, rule *relabel.Config, field string) {
	for _, name := range rule.SourceLabels {
		shown.RuleLabels = append(shown.RuleLabels, string(name))
	}
	shown.Rule = field
	shown.Error = fmt.Sprintf("%s (%s, on %s) drops it", cmp.Or(field, "a rule of the job"), rule.Action, rule.SourceLabels)
}
