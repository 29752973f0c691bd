package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/discovery/targetgroup"
	"github.com/prometheus/prometheus/model/exemplar"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/stretchr/testify/require"
)

const (
	interval = time.Minute
	// warmUp is how many scrapes fail before the script starts. After them, both loops are on their
	// phase, so the server can tell the time on their clock.
	warmUp = 3
	// targetLabel tells whose samples a part holds. It is on the up series whatever the rules do.
	targetLabel = "tn"
)

// epoch is where the fake clock starts: after every timestamp that a real program can expose.
var epoch = time.Now().Add(24 * time.Hour)

// DisableDNS makes look-ups fail until the test ends. Prometheus looks up the host's name when it starts.
func DisableDNS(t *testing.T) {
	resolver := net.DefaultResolver
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("no DNS in tests")
	}}
	t.Cleanup(func() { net.DefaultResolver = resolver })
	// The first look-up makes a global channel, which must not belong to one fake clock.
	_, _ = net.DefaultResolver.LookupHost(t.Context(), "localhost")
}

// run is what one scrape loop made of a case.
type run struct {
	Case
	group    *targetgroup.Group
	metadata []string

	mu      sync.Mutex
	targets []*played
}

// played is one target's part of a run.
type played struct {
	script  Script
	scrapes []*scraped
	last    time.Time
}

type scraped struct {
	request string
	answer  Answer
	up      bool
	lines   []line
	// bounds has each le and quantile as it was sent.
	bounds map[string]bool
}

type line struct {
	kind lineKind
	text string
}

type lineKind int

const (
	ordinary lineKind = iota
	stale
	added
)

// point is a sample, histogram or exemplar.
type point struct {
	labels labels.Labels
	value  string
	at     int64
}

const staleValue = "stale"

func floatPoint(set labels.Labels, v float64, at int64) point {
	if math.Float64bits(v) == value.StaleNaN {
		return point{set, staleValue, at}
	}
	return point{set, strconv.FormatFloat(v, 'g', -1, 64), at}
}

func histogramPoint(set labels.Labels, h *histogram.FloatHistogram, isFloat bool, at int64) point {
	return point{set, fmt.Sprint(h.TestExpression(), " float:", isFloat), at}
}

func exemplarPoint(set labels.Labels, e exemplar.Exemplar) point {
	return point{set, fmt.Sprint("# ", e.Labels.WithoutEmpty(), " ", e.Value), e.Ts}
}

// play runs a loop until every target's script has ended. The targets are on a real socket outside the
// fake clock, which stands still while a connection is open, so no scrape can time out.
func play(t *testing.T, c Case, loop func(*testing.T, *run)) *run {
	t.Helper()
	r := &run{Case: c, group: &targetgroup.Group{Source: "test"}}
	server := httptest.NewUnstartedServer(r)
	server.Config.SetKeepAlivesEnabled(false)
	for i, target := range c.Targets {
		n := model.LabelValue(strconv.Itoa(i))
		r.targets = append(r.targets, &played{script: c.NewScript()})
		r.group.Targets = append(r.group.Targets, target.Merge(model.LabelSet{
			model.AddressLabel: model.LabelValue(server.Listener.Addr().String()), model.InstanceLabel: "host" + n,
			targetLabel: n, model.ParamLabelPrefix + targetLabel: n,
		}))
	}
	server.Start()
	defer server.Close()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(epoch))
		loop(t, r)
	})
	return r
}

// await returns once the scripts have ended. It needs the fake clock.
func (r *run) await(t *testing.T) {
	unfinished := func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return slices.ContainsFunc(r.targets, func(p *played) bool { return len(p.scrapes) < warmUp+r.Scrapes })
	}
	for start := time.Now(); unfinished(); synctest.Wait() {
		require.Less(t, time.Since(start), interval*time.Duration(warmUp+r.Scrapes+5), "the targets are not scraped")
		time.Sleep(interval / 2)
	}
	time.Sleep(time.Millisecond) // The last scrape is still to be recorded.
}

func (r *run) scrapes(target int) []*scraped { return r.targets[target].scrapes[warmUp:][:r.Scrapes] }

func (r *run) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	target, _ := strconv.Atoi(request.URL.Query().Get(targetLabel))
	request.Header.Del("User-Agent")
	s := &scraped{request: fmt.Sprintln(request.Method, request.RequestURI, request.Header), answer: unavailable, bounds: map[string]bool{}}
	r.mu.Lock()
	p := r.targets[target]
	if i := len(p.scrapes) - warmUp; i >= 0 && i < r.Scrapes {
		s.answer = p.script(i, p.last.Add(interval))
	}
	p.scrapes = append(p.scrapes, s)
	r.mu.Unlock()

	w.Header()["Content-Type"] = nil // This keeps the server from guessing one.
	for name, text := range map[string]string{"Content-Type": s.answer.ContentType, "Content-Encoding": s.answer.Encoding} {
		if text != "" {
			w.Header().Set(name, text)
		}
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(s.answer.Body)+s.answer.Missing))
	w.WriteHeader(cmp.Or(s.answer.Status, http.StatusOK))
	_, _ = w.Write(s.answer.Body) // The loop may have given up.
}

// reportOf names a point of the loop's own. A target that exposes an up of its own must give it a serial.
func reportOf(p point) string {
	name := p.labels.Get(model.MetricNameLabel)
	if (name == "up" && !p.labels.Has("serial")) || strings.HasPrefix(name, "scrape_") {
		return name
	}
	return ""
}

// record takes all the points of one scrape.
func (r *run) record(points []point) {
	i := slices.IndexFunc(points, func(p point) bool { return reportOf(p) == "up" })
	if i < 0 || points[i].value == staleValue {
		return // The loop is stopping.
	}
	up := points[i]
	target, _ := strconv.Atoi(up.labels.Get(targetLabel))
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.targets[target]
	p.last = time.UnixMilli(up.at)
	s := p.scrapes[len(p.scrapes)-1]
	s.up = up.value == "1"
	for _, point := range points {
		s.add(point, up.at, r.NormalizeBounds)
	}
}

func (s *scraped) add(p point, now int64, exactBounds bool) {
	kind := ordinary
	switch {
	case p.value == staleValue:
		kind = stale
	case reportOf(p) == "scrape_series_added":
		kind = added
	}
	if !exactBounds && (kind == stale || !s.answer.isProtobuf()) {
		for _, name := range boundNames {
			if bound := p.labels.Get(name); bound != "" && kind != stale {
				s.bounds[name+`="`+bound+`"`] = true
			}
		}
		p.labels = respellBounds(p.labels)
	}
	// The two loops have different phases, so times on the fake clock are given from the scrape's.
	// OpenMetrics has seconds as a float, which may be off by a millisecond at one time and not another.
	at := strconv.FormatInt(p.at, 10)
	if p.at == now {
		at = "now"
	} else if offset := time.Duration(p.at-now) * time.Millisecond; p.at >= epoch.UnixMilli() && p.at < epoch.AddDate(1, 0, 0).UnixMilli() {
		at = "now + " + offset.Round(10*time.Millisecond).String()
	}
	s.lines = append(s.lines, line{kind, p.labels.String() + " " + p.value + " @" + at})
}

// only returns the sorted lines of one kind.
func (s *scraped) only(kind lineKind) (texts []string) {
	for _, l := range s.lines {
		if l.kind == kind {
			texts = append(texts, l.text)
		}
	}
	slices.Sort(texts)
	return texts
}
