//go:build linux

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"
)

// load is a job and what its targets expose.
type load struct {
	targets  int
	interval time.Duration
	// expose writes a target's page, as of some time since its first scrape.
	expose func(p *page, target int, elapsed time.Duration)
	// distinct targets have a new page, with timestamps, at each scrape. Others take turns with a few.
	distinct    bool
	openMetrics bool
	drop        []dropRule
}

// dropRule drops the series whose name matches and, if le is set, whose bucket does.
type dropRule struct{ name, le string }

const addressesPerBlock = 250

func (l load) config(port int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "global: {scrape_interval: %s, scrape_timeout: %[1]s, external_labels: {cluster: production}}\n", l.interval)
	b.WriteString("scrape_configs:\n- job_name: shop/checkout\n  honor_timestamps: true\n  metric_relabel_configs:\n")
	for _, rule := range l.drop {
		if rule.le == "" {
			fmt.Fprintf(&b, "  - {action: drop, source_labels: [__name__], regex: '%s'}\n", rule.name)
		} else {
			fmt.Fprintf(&b, "  - {action: drop, source_labels: [__name__, le], regex: '(%s);(%s)'}\n", rule.name, rule.le)
		}
	}
	b.WriteString("  static_configs:\n")
	for i := range l.targets {
		labels := fmt.Sprintf("namespace: shop, service: checkout, endpoint: http, container: server, pod: checkout-7d9f8b6c5-%05x", i)
		if l.distinct || l.targets == 1 {
			labels = fmt.Sprintf("node: worker-%d, metrics_path: /metrics", i)
		}
		fmt.Fprintf(&b, "  - {targets: ['127.1.%d.%d:%d'], labels: {%s}}\n", i/addressesPerBlock, 1+i%addressesPerBlock, port, labels)
	}
	return b.String()
}

// exporter plays all of a load's targets, and tallies the samples that they should deliver.
type exporter struct {
	load
	start      time.Time
	compressor *gzip.Writer
	// pages has a list for each distinct target, or one for all.
	pages [][]*page

	mu      sync.Mutex
	scrapes []int
	served  tally
	count   int
	closed  bool
}

// newExporter makes every page in advance, so that serving takes little from the contenders.
func newExporter(l load, length time.Duration) *exporter {
	e := &exporter{load: l, start: time.Now(), compressor: gzip.NewWriter(nil), scrapes: make([]int, l.targets), pages: make([][]*page, 1)}
	each := min(l.targets+1, 64)
	if l.distinct {
		e.pages, each = make([][]*page, l.targets), int(length/l.interval)+3
	}
	for target := range e.pages {
		for scrape := range each {
			e.pages[target] = append(e.pages[target], e.render(target, scrape))
		}
	}
	return e
}

// next tallies and returns a target's next page. It is nil when the load is over.
func (e *exporter) next(target int) *page {
	e.mu.Lock()
	defer e.mu.Unlock()
	pages, n := e.pages[0], (target+e.scrapes[target])%len(e.pages[0])
	if e.distinct {
		pages, n = e.pages[target], e.scrapes[target]
	}
	if e.closed || n == len(pages) {
		return nil
	}
	e.scrapes[target]++
	e.count++
	e.served.add(pages[n].kept)
	return pages[n]
}

func (e *exporter) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	address := netip.MustParseAddrPort(request.Host).Addr().As4()
	p := e.next(int(address[2])*addressesPerBlock + int(address[3]) - 1)
	if p == nil || !strings.Contains(request.Header.Get("Accept-Encoding"), "gzip") {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	if e.openMetrics {
		w.Header().Set("Content-Type", "application/openmetrics-text; version=1.0.0; charset=utf-8")
	}
	w.Header().Set("Content-Encoding", "gzip")
	_, _ = w.Write(p.body.Bytes()) // A contender that hangs up fails the check of delivery.
}

func (e *exporter) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
}

func (e *exporter) totals() (served tally, scrapes int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.served, e.count
}

// page is one compressed response.
type page struct {
	body bytes.Buffer
	kept tally

	text        *bufio.Writer
	random      *rand.Rand
	scrape      int
	openMetrics bool
	drop        []*regexp.Regexp
	// ending follows each value.
	ending string
}

func (e *exporter) render(target, scrape int) *page {
	elapsed := time.Duration(scrape) * e.interval
	p := &page{random: rand.New(rand.NewPCG(1, uint64(target))), scrape: scrape, openMetrics: e.openMetrics, ending: "\n"}
	if e.distinct {
		// Prometheus does not send samples from before its own start, so these are a little ahead.
		p.ending = fmt.Sprintf(" %d\n", e.start.Add(2*time.Minute+elapsed).UnixMilli())
	}
	for _, rule := range e.drop {
		if rule.le == "" {
			rule.le = ".*"
		}
		p.drop = append(p.drop, regexp.MustCompile(fmt.Sprintf("^(%s);(%s)$", rule.name, rule.le)))
	}
	e.compressor.Reset(&p.body)
	p.text = bufio.NewWriter(e.compressor)
	e.expose(p, target, elapsed)
	if p.openMetrics {
		p.write("# EOF\n")
	}
	_, _ = p.text.Flush(), e.compressor.Close() // Writes to memory do not fail.
	return p
}

func (p *page) write(parts ...string) {
	for _, part := range parts {
		_, _ = p.text.WriteString(part)
	}
}

func (p *page) family(name, kind string) {
	help := strings.ReplaceAll(name, "_", " ")
	if p.openMetrics && kind == "counter" {
		name = strings.TrimSuffix(name, "_total")
	}
	p.write("# HELP ", name, " The present value of ", help, ".\n# TYPE ", name, " ", kind, "\n")
}

// sample writes a line. Its labels come with their braces, and le repeats its bucket, if it is one.
func (p *page) sample(name, labels, le string, v float64) {
	number := strconv.FormatFloat(v, 'g', -1, 64)
	if p.openMetrics && !strings.ContainsAny(number, ".e") && le == "" && !strings.HasSuffix(name, "_count") {
		number += ".0"
	}
	p.write(name, labels, " ", number, p.ending)
	if !slices.ContainsFunc(p.drop, func(rule *regexp.Regexp) bool { return rule.MatchString(name + ";" + le) }) {
		p.kept.count(xxhash.Sum64String(name), v)
	}
}

// value makes up the next line's value. A quarter are zero, and the rest grow from scrape to scrape.
func (p *page) value(name string) float64 {
	size := 1 << p.random.IntN(28)
	whole := float64(p.random.IntN(size) + p.scrape*(1+p.random.IntN(1+size/1000)))
	switch fraction := 0.1 + 0.8*p.random.Float64(); {
	case fraction < 0.3:
		return 0
	case strings.Contains(name, "seconds") && !strings.HasSuffix(name, "_count"):
		return whole + fraction
	}
	return whole
}
