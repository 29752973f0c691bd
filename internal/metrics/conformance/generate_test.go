package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/types/known/timestamppb"
)

const scrapesPerFormat = 10

type format int

const (
	formatText format = iota
	formatOpenMetrics
	formatProtobuf
	formats
)

// generator makes the answers of a target whose series come, go, repeat and change order.
type generator struct {
	*rand.Rand
	format  format
	scrapes int
	// lagging adds series whose timestamps stand still or go back.
	lagging bool
	series  []generatedSeries
}

type generatedSeries struct {
	name   string
	labels [][2]string
	hidden bool
	// timestamped is shared with copies: a series that comes both with and without a timestamp in one
	// scrape has no defined meaning.
	timestamped *bool
}

var (
	generatedNames  = []string{"a", "a_b", "a_total", "drop_me", "http:requests", "dotted.name", "up"}
	generatedLabels = []string{"id", "job", "exported_job", "instance", "namespace", "pod", "Zone", "zz", "k.8s"}
	generatedValues = []string{"x", "y", "", "blue", "a b", `q"uote`, `back\slash`, "new\nline", "} 1", "é☃", strings.Repeat("long", 50)}
	generatedFloats = []string{"0", "1", "42", "-3", "+7", "1.5", "1e3", "2.5E-7", "007", "NaN", "+Inf", "-Inf", "123456789012345", "12345678901234567890"}
	labelEscaper    = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
)

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), format: format(seed % uint64(formats))}
	for range 120 {
		g.series = append(g.series, g.newSeries())
	}
	slices.SortStableFunc(g.series, func(a, b generatedSeries) int { return strings.Compare(a.name, b.name) })
	return g
}

func (g *generator) newSeries() generatedSeries {
	s := generatedSeries{name: pick(g, generatedNames), timestamped: new(false)}
	for _, i := range g.Perm(len(generatedLabels))[:g.IntN(4)] {
		s.labels = append(s.labels, [2]string{generatedLabels[i], pick(g, generatedValues)})
	}
	if s.name == "up" || g.oneIn(3) {
		s.labels = append(s.labels, [2]string{"serial", strconv.Itoa(g.IntN(1e6))})
		*s.timestamped = g.oneIn(4)
	}
	return s
}

func (g *generator) change() {
	for range g.IntN(12) {
		s := &g.series[g.IntN(len(g.series))]
		switch g.IntN(6) {
		case 0:
			*s = g.newSeries()
		case 1:
			slices.Reverse(s.labels)
		case 2:
			other := &g.series[g.IntN(len(g.series))]
			*s, *other = *other, *s
		case 3:
			*s = pick(g, g.series)
			s.labels = slices.Clone(s.labels)
		case 4:
			*s.timestamped = !*s.timestamped && strings.Contains(s.text(), "serial")
		default:
			s.hidden = !s.hidden
		}
	}
}

// next returns the answer to a scrape at the given time.
func (g *generator) next(_ int, now time.Time) Answer {
	if g.oneIn(2) {
		g.change()
	}
	if g.scrapes++; g.scrapes%scrapesPerFormat == 0 {
		g.format = (g.format + 1) % formats
	}
	visible := slices.DeleteFunc(slices.Clone(g.series), func(s generatedSeries) bool { return s.hidden })
	var a Answer
	if g.format == formatProtobuf {
		a = g.protobuf(visible, now)
	} else {
		a = g.text(visible, now)
	}
	switch g.IntN(20) {
	case 0:
		a.Status = http.StatusServiceUnavailable
	case 1:
		a.Body = append(a.Body[:len(a.Body)/2], "\n\x7f{ broken\n"...)
	case 2:
		a.Body, a.Missing = a.Body[:len(a.Body)/2], len(a.Body)/2
	}
	return a
}

func (g *generator) text(series []generatedSeries, now time.Time) Answer {
	var b strings.Builder
	isOpenMetrics := g.format == formatOpenMetrics
	for i, s := range series {
		if i%20 == 0 {
			fmt.Fprintf(&b, "# HELP f%d Some \"help\".\n# TYPE f%[1]d gauge\n", i)
		}
		b.WriteString(s.text())
		separator := " "
		if !isOpenMetrics && g.oneIn(30) {
			separator = " \t "
		}
		b.WriteString(separator + pick(g, generatedFloats))
		if at := now.UnixMilli() - 500; *s.timestamped && isOpenMetrics {
			fmt.Fprintf(&b, " %d.%03d", at/1000, at%1000)
		} else if *s.timestamped {
			fmt.Fprintf(&b, " %d", at)
		}
		b.WriteString("\n")
		if !isOpenMetrics && g.oneIn(40) {
			b.WriteString(pick(g, []string{"\n", "# a comment\n", " \n"}))
		}
	}
	// These timestamps are long past, so that they are the same whenever the scrape is.
	second := map[bool]int{true: 1, false: 1000}[isOpenMetrics]
	if g.lagging {
		fmt.Fprintf(&b, "standing_still 1 %d\n", second*(g.scrapes/3))
		fmt.Fprintf(&b, "wandering 1 %d\n", second*(g.scrapes+g.IntN(4)))
	}
	b.WriteString("# TYPE h histogram\nh_bucket{le=\"0.5\"} 1\nh_bucket{le=\"1.0\"} 1\nh_bucket{le=\"+Inf\"} 2\nh_sum 3\nh_count 2\nplain 1\nfrom_the_future 1 99999999999999\n")
	if !isOpenMetrics {
		return text(b.String())
	}
	fmt.Fprintf(&b, "traced_total 1 # {trace=\"%d\"} 0.5 %[1]d\nuntimed_total 1 # {trace=\"%[1]d\"} 1\n# EOF\n", 1+g.scrapes/2)
	return openMetrics(b.String())
}

func (s generatedSeries) text() string {
	name, parts := s.name, []string(nil)
	if strings.Contains(name, ".") {
		name, parts = "", []string{strconv.Quote(name)}
	}
	for _, l := range s.labels {
		if strings.Contains(l[0], ".") {
			l[0] = strconv.Quote(l[0])
		}
		parts = append(parts, l[0]+`="`+labelEscaper.Replace(l[1])+`"`)
	}
	if len(parts) == 0 {
		return name
	}
	return name + "{" + strings.Join(parts, ",") + "}"
}

func (g *generator) protobuf(series []generatedSeries, now time.Time) Answer {
	var families []*dto.MetricFamily
	for _, s := range series {
		metric := &dto.Metric{Gauge: &dto.Gauge{Value: new(g.NormFloat64())}}
		for _, l := range s.labels {
			metric.Label = append(metric.Label, &dto.LabelPair{Name: new(l[0]), Value: new(l[1])})
		}
		if *s.timestamped {
			metric.TimestampMs = new(now.UnixMilli() - 500)
		}
		families = append(families, &dto.MetricFamily{Name: new(s.name), Type: dto.MetricType_GAUGE.Enum(), Metric: []*dto.Metric{metric}})
	}
	if !g.oneIn(5) {
		families = append(families, &dto.MetricFamily{
			Name: new("latency"), Type: dto.MetricType_HISTOGRAM.Enum(), Metric: []*dto.Metric{{Histogram: g.histogram()}},
		})
	}
	var body strings.Builder
	for _, family := range families {
		_, _ = protodelim.MarshalTo(&body, family)
	}
	return Answer{ContentType: "application/vnd.google.protobuf", Body: []byte(body.String())}
}

func (g *generator) histogram() *dto.Histogram {
	buckets := 2 + g.IntN(20)
	h := &dto.Histogram{
		SampleSum: new(g.Float64()), Schema: new(int32(3)), ZeroThreshold: new(1e-9),
		PositiveSpan: []*dto.BucketSpan{{Offset: new(int32(g.IntN(9))), Length: new(uint32(buckets))}},
		Bucket:       []*dto.Bucket{{UpperBound: new(1.0), CumulativeCount: new(uint64(1))}, {UpperBound: new(math.Inf(1)), CumulativeCount: new(uint64(2))}},
		Exemplars: []*dto.Exemplar{{
			Value: new(1.0), Timestamp: timestamppb.New(time.Unix(int64(g.scrapes), 0)),
			Label: []*dto.LabelPair{{Name: new("trace"), Value: new(strconv.Itoa(g.scrapes))}},
		}},
	}
	if g.oneIn(2) {
		h.SampleCountFloat, h.PositiveCount = new(1.5*float64(buckets)), slices.Repeat([]float64{1.5}, buckets)
	} else {
		h.SampleCount, h.PositiveDelta = new(uint64(2*buckets)), append([]int64{2}, make([]int64, buckets-1)...)
	}
	return h
}
