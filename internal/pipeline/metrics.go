package pipeline

import (
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/model"
)

const instanceLabel = "logs_config"

// Metrics holds the counters and the stage metrics of all jobs. Stage metrics are in no registry, as
// there one job's mistake could fail a reload or a whole scrape.
type Metrics struct {
	registry         *prometheus.Registry
	dropped, limited *prometheus.CounterVec
	now              func() time.Time

	mu sync.Mutex
	// owners are in the order in which they were first started.
	owners []*owner
	// reasons counts the stages that drop under each instance and reason.
	reasons map[[2]string]int
}

// NewMetrics returns Metrics without jobs.
func NewMetrics() *Metrics {
	m := &Metrics{
		registry: prometheus.NewRegistry(), now: time.Now, reasons: map[[2]string]int{},
		dropped: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "logentry_dropped_lines_total", Help: "Lines that pipelines dropped.",
		}, []string{instanceLabel, "reason"}),
		limited: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "gleaner_pipeline_limited_total", Help: "Times that a pipeline ran into a limit.",
		}, []string{"pipeline", "limit"}),
	}
	m.registry.MustRegister(m.dropped, m.limited)
	return m
}

// owner holds the stage metrics of the jobs of one name: two during a reload, and otherwise one.
type owner struct {
	name    string
	jobs    int
	trusted bool

	// mu guards the rest, and the families and their series.
	mu       sync.Mutex
	families []*family
	weight   int
	expired  time.Time
}

type family struct {
	owner *owner
	// rule is the latest that names the family.
	rule   *metricRule
	users  int
	series map[string]*series
}

type series struct {
	labels []Label
	// value is a histogram's sum.
	value float64
	// counts has one more than there are bounds, and is not cumulative.
	counts  []uint64
	weight  int
	touched time.Time
	gone    bool
}

func (m *Metrics) add(j *Job) {
	m.mu.Lock()
	defer m.mu.Unlock()
	j.overBudget = m.useReason(j.instance, overBudget)
	for _, reason := range j.reasons {
		j.drops = append(j.drops, m.useReason(j.instance, reason))
	}
	at := m.findOwner(j.name)
	if at < 0 {
		at, m.owners = len(m.owners), append(m.owners, &owner{name: j.name})
	}
	o := m.owners[at]
	o.jobs++
	o.trusted = j.options.Trusted
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, rule := range j.metrics {
		j.families = append(j.families, o.use(rule))
	}
}

func (m *Metrics) useReason(instance, reason string) prometheus.Counter {
	m.reasons[[2]string{instance, reason}]++
	return m.dropped.WithLabelValues(instance, reason)
}

func (m *Metrics) findOwner(name string) int {
	return slices.IndexFunc(m.owners, func(o *owner) bool { return o.name == name })
}

func (o *owner) use(rule *metricRule) *family {
	at := slices.IndexFunc(o.families, func(f *family) bool {
		return f.rule.name == rule.name && f.rule.kind == rule.kind && slices.Equal(f.rule.bounds, rule.bounds)
	})
	if at < 0 {
		at, o.families = len(o.families), append(o.families, &family{owner: o, series: map[string]*series{}})
	}
	f := o.families[at]
	f.rule = rule
	f.users++
	return f
}

func (m *Metrics) remove(j *Job) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, reason := range append([]string{overBudget}, j.reasons...) {
		key := [2]string{j.instance, reason}
		if m.reasons[key]--; m.reasons[key] == 0 {
			delete(m.reasons, key)
			m.dropped.DeleteLabelValues(key[:]...)
		}
	}
	at := m.findOwner(j.name)
	o := m.owners[at]
	if o.jobs--; o.jobs == 0 {
		m.owners = slices.Delete(m.owners, at, at+1)
		m.limited.DeletePartialMatch(prometheus.Labels{"pipeline": j.name})
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, f := range j.families {
		if f.users--; f.users == 0 {
			f.removeSeries(func(*series) bool { return true })
		}
	}
	o.families = slices.DeleteFunc(o.families, func(f *family) bool { return f.users == 0 })
}

func (f *family) removeSeries(unwanted func(*series) bool) {
	for key, s := range f.series {
		if unwanted(s) {
			s.gone = true
			f.owner.weight -= s.weight
			delete(f.series, key)
		}
	}
}

func (o *owner) expire(now time.Time) {
	o.expired = now
	for _, f := range o.families {
		f.removeSeries(func(s *series) bool { return now.Sub(s.touched) >= f.rule.maxIdle })
	}
}

func (r *Run) record(rule *metricRule, set *labelSet, amount float64) {
	f, memo := r.job.families[rule.index], &set.memos[rule.memo]
	f.owner.mu.Lock()
	defer f.owner.mu.Unlock()
	if f.users == 0 {
		return
	}
	if memo.series == nil || memo.series.gone {
		if memo.series = f.seriesFor(r.job.seriesLabels(set), r.now); memo.series == nil {
			r.job.ranInto(limitSeries)
			return
		}
	}
	s := memo.series
	s.touched = r.now
	if rule.action == "set" {
		s.value = amount
	} else {
		s.value += amount
	}
	if s.counts != nil {
		bucket, _ := slices.BinarySearch(rule.bounds, amount)
		s.counts[bucket]++
	}
}

// seriesFor returns nil if the job has no room for another.
func (f *family) seriesFor(labels []Label, now time.Time) *series {
	isHistogram := f.rule.kind == dto.MetricType_HISTOGRAM
	if isHistogram {
		labels = slices.DeleteFunc(labels, func(l Label) bool { return l.Name == model.BucketLabel })
	}
	key := appendKey(nil, labels)
	if s := f.series[string(key)]; s != nil {
		return s
	}
	s := &series{labels: labels, weight: 1 + len(key)>>10}
	if isHistogram {
		s.counts = make([]uint64, len(f.rule.bounds)+1)
		s.weight *= len(s.counts) + 2
	}
	o := f.owner
	// Series must make room even if nothing scrapes them.
	if o.weight+s.weight > maxSeries && now.Sub(o.expired) >= time.Second {
		o.expire(now)
	}
	if o.weight+s.weight > maxSeries {
		return nil
	}
	o.weight += s.weight
	f.series[string(key)] = s
	return s
}
