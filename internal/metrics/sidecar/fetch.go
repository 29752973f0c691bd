package sidecar

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"

	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// passedOn are all that a caller has a say in.
var passedOn = []string{"Accept", "Accept-Encoding", "X-Prometheus-Scrape-Timeout-Seconds"}

// passOn answers with a target's metrics. If it returns an error, it has written nothing.
func (s *Sidecar) passOn(w http.ResponseWriter, r *http.Request, exporter *metricsplan.Exporter, target metricsplan.ExporterTarget) error {
	rules, err := commonplan.RuleConfigs(exporter.NameRules(), nil, model.UTF8Validation)
	if err != nil {
		return err
	}
	request := &http.Request{
		Method: http.MethodGet, Header: http.Header{},
		URL: &url.URL{Scheme: "http", Host: exporter.Address(), Path: target.Path, RawQuery: target.Params.Encode()},
	}
	copyHeaders(request.Header, r.Header, passedOn...)
	if len(rules) > 0 {
		request.Header.Set("Accept", string(expfmt.NewFormat(expfmt.TypeProtoDelim)))
		request.Header.Del("Accept-Encoding")
	}
	answer, err := s.transport.RoundTrip(request.WithContext(r.Context()))
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK { // Its error page may quote its credentials.
		return fmt.Errorf("it answered with status %d", answer.StatusCode)
	}
	if len(rules) > 0 {
		return serveRenamed(w, r, answer, rules)
	}
	copyHeaders(w.Header(), answer.Header, "Content-Type", "Content-Encoding")
	if _, err := io.Copy(w, answer.Body); err != nil {
		panic(http.ErrAbortHandler) // Half a page must not pass for a whole one.
	}
	return nil
}

func copyHeaders(to, from http.Header, names ...string) {
	for _, name := range names {
		if values := from.Values(name); values != nil {
			to[name] = values
		}
	}
}

// serveRenamed applies the rules to each family's name, and answers in the format that the caller asks for.
func serveRenamed(w http.ResponseWriter, r *http.Request, answer *http.Response, rules []*relabel.Config) error {
	var families []*dto.MetricFamily
	for decoder := expfmt.NewDecoder(answer.Body, expfmt.ResponseFormat(answer.Header)); ; {
		family := &dto.MetricFamily{}
		if err := decoder.Decode(family); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return errors.New("its page cannot be read") // The cause may quote it.
		}
		if name := labels.NewBuilder(labels.FromStrings(model.MetricNameLabel, family.GetName())); relabel.ProcessBuilder(name, rules...) {
			family.Name = new(name.Get(model.MetricNameLabel))
			families = append(families, family)
		}
	}
	gathered := prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) { return families, nil })
	promhttp.HandlerFor(gathered, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	return nil
}
