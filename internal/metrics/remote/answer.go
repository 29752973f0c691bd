package remote

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/metrics/wire"
)

const (
	maxAnswerBytes = 16 << 10
	useV1          = "if it has only remote write 1.0, set protobuf_message to prometheus.WriteRequest"
)

var errUnconfirmed = errors.New("the receiver reported success but not what it wrote, as remote write 2.0 requires; " + useV1)

// outcomeV2 trusts a success only if it has counts. A 1.0 receiver that ignores the content type reads
// a 2.0 request as an empty one, and reports success.
func outcomeV2(response *http.Response, proxy *url.URL) (written wire.Counts, err error) {
	confirmed := false
	for kind, count := range map[string]*int{"Samples": &written.Samples, "Histograms": &written.Histograms, "Exemplars": &written.Exemplars} {
		if n, err := strconv.ParseUint(response.Header.Get("X-Prometheus-Remote-Write-"+kind+"-Written"), 10, 31); err == nil {
			*count, confirmed = int(n), true
		}
	}
	err = delivery.Outcome(response, proxy, maxAnswerBytes)
	switch {
	case err == nil && !confirmed:
		err = errUnconfirmed
	case response.StatusCode == http.StatusUnsupportedMediaType:
		err = fmt.Errorf("%w; %s", err, useV1)
	}
	return written, err
}

// isPartial reports whether the counts that came with a refusal tell what was refused. Mimir's do not: it
// counts what arrived, before it judges any of it, and no exemplar of a tenant that has them turned off.
func isPartial(written, sent wire.Counts) bool {
	lost := sent.Minus(written)
	return written.Points() > 0 && (lost.Points() > 0 || lost.Exemplars > 0 && written.Exemplars > 0)
}
