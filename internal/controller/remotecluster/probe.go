package remotecluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
)

// maxAnswerBytes leaves room for Alertmanager's status, which holds its configuration, and for any object of an API server.
const maxAnswerBytes = 8 << 20

// versionPages are where each kind tells its version, and the field of the JSON that holds it.
var versionPages = map[v1alpha1.ServiceKind]struct{ path, field string }{
	v1alpha1.Prometheus:   {"/api/v1/status/buildinfo", "data.version"},
	v1alpha1.Alertmanager: {"/api/v2/status", "versionInfo.version"},
	v1alpha1.Grafana:      {"/api/health", "version"},
}

// plainVersion keeps all else that a remote program might say out of status.
var plainVersion = regexp.MustCompile(`^[-+~:.\w]{0,64}`)

var statusLinks = map[gatewayplan.Link]v1alpha1.Link{
	gatewayplan.LinkAPIServer: v1alpha1.LinkAPIServer,
	gatewayplan.LinkAccess:    v1alpha1.LinkAccess,
	gatewayplan.LinkService:   v1alpha1.LinkService,
}

// probeAll asks every service through the gateway, and returns the faults of those that fail.
func (p *pass) probeAll(ctx context.Context, connection error) error {
	results := make([]v1alpha1.ServiceStatus, len(p.cluster.Spec.Services))
	p.away(func() {
		<-p.gateway.tried
		var probes sync.WaitGroup
		for i, service := range p.cluster.Spec.Services {
			probes.Go(func() { results[i] = p.probe(ctx, service, connection) })
		}
		probes.Wait()
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	p.exportMetrics(results)
	p.refused = slices.ContainsFunc(results, func(s v1alpha1.ServiceStatus) bool { return s.FailedLink == v1alpha1.LinkAccess })
	p.cluster.Status.Services = withoutNoise(results, p.cluster.Status.Services)
	var errs []error
	for _, result := range results {
		if !result.Healthy {
			errs = append(errs, faultf(string(result.FailedLink)+"Failed", "%s: %s", result.Name, result.Message))
		}
	}
	return errors.Join(errs...)
}

func (p *pass) probe(ctx context.Context, service v1alpha1.Service, connection error) v1alpha1.ServiceStatus {
	result := v1alpha1.ServiceStatus{Name: service.Name, URL: p.options.urlOf(p.key, service.Name), ObservedAt: metav1.Now().Rfc3339Copy()}
	failed := func(link v1alpha1.Link, message string) v1alpha1.ServiceStatus {
		result.FailedLink, result.Message = link, kube.Shorten(steady(message))
		return result
	}
	unreachable := reasonOf(connection) == reasonUnreachable
	pass := p.gateway.pass.Load()
	switch {
	case p.route == nil && unreachable:
		return failed(v1alpha1.LinkAPIServer, "the API server cannot be reached: see the condition Connected")
	case p.route == nil:
		return failed(v1alpha1.LinkAccess, "the gateway has no token yet: see the condition Connected")
	case pass == nil:
		return failed(v1alpha1.LinkGateway, "the operator has no token to call the gateway with: its log says why")
	}

	page := versionPages[service.Kind]
	path := cmp.Or(service.HealthPath, page.path)
	a, err := pass.get(ctx, result.URL+path)
	switch {
	case err != nil && a.connected && a.latency >= p.options.timeout && unreachable:
		return failed(v1alpha1.LinkAPIServer, causeOf(err, p.options.timeout))
	case err != nil && a.connected && a.latency >= p.options.timeout:
		return failed(v1alpha1.LinkService, causeOf(err, p.options.timeout))
	case err != nil:
		return failed(v1alpha1.LinkGateway, fmt.Sprintf("the gateway %s cannot be reached: %s", p.options.gatewayURL, causeOf(err, p.options.timeout)))
	case a.failedLink != "":
		var failure gatewayplan.Failure
		_ = json.Unmarshal(a.body, &failure) // The status stands in for a body that does not decode.
		return failed(cmp.Or(statusLinks[a.failedLink], v1alpha1.LinkGateway), cmp.Or(failure.Error, fmt.Sprint("HTTP ", a.status)))
	case a.status/100 != 2:
		return failed(v1alpha1.LinkService, fmt.Sprintf("GET %s gives HTTP %d", service.PathPrefix+path, a.status))
	case service.HealthPath == "" && !gjson.ValidBytes(a.body):
		return failed(v1alpha1.LinkService, fmt.Sprintf("GET %s does not answer as %s does: check port and pathPrefix", service.PathPrefix+path, service.Kind))
	}
	result.Healthy, result.Latency = true, &metav1.Duration{Duration: a.latency.Round(100 * time.Microsecond)}
	if page.field != "" {
		result.Version = plainVersion.FindString(gjson.GetBytes(a.body, page.field).String())
	}
	return result
}

// answer is what came of a request to the gateway.
type answer struct {
	// connected means that the gateway took the request.
	connected  bool
	status     int
	failedLink gatewayplan.Link
	body       []byte
	latency    time.Duration
}

func (c *callerPass) get(ctx context.Context, url string) (a answer, err error) {
	var connected atomic.Bool
	began := time.Now()
	defer func() { a.connected, a.latency = connected.Load(), time.Since(began) }()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return a, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.client.Do(request)
	if err != nil {
		return a, err
	}
	defer response.Body.Close()
	a.status, a.failedLink = response.StatusCode, gatewayplan.Link(response.Header.Get(gatewayplan.FailureHeader))
	a.body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	return a, err
}
