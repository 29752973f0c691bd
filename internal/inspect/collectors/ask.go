package collectors

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/collectorapi"
)

const (
	// concurrency is well under the 100 streams that any API server allows a connection.
	concurrency = 32
	// maxPageBytes is for a page once it is decompressed.
	maxPageBytes = 256 << 20
	// unreadyShipperTimeout keeps the shippers of dead nodes, which a large cluster always has, from slowing every command.
	unreadyShipperTimeout = time.Second
)

// Reason is why a collector gave no page.
type Reason string

// The reasons.
const (
	NoPod        Reason = "NoPod"
	NotRunning   Reason = "NotRunning"
	Unreachable  Reason = "Unreachable"
	TimedOut     Reason = "TimedOut"
	Forbidden    Reason = "Forbidden"
	OtherVersion Reason = "OtherVersion"
)

// Failure is a collector that gave no page.
type Failure struct {
	Namespace string `json:"namespace"`
	// Pod is empty if the namespace's pods could not be listed, and Namespace too if it is the cluster's.
	// Both are empty for NoPod.
	Pod     string `json:"pod,omitempty"`
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
}

func (f Failure) String() string {
	if f.Pod == "" {
		return f.Message
	}
	return fmt.Sprintf("collector %s/%s %s", f.Namespace, f.Pod, f.Message)
}

// refusals describes what List was refused.
func refusals(namespaces []string) (failures []Failure) {
	for _, namespace := range namespaces {
		message := "you may not list the collectors' pods in " + cmp.Or(namespace, "all namespaces")
		failures = append(failures, Failure{Namespace: namespace, Reason: Forbidden, Message: message})
	}
	return failures
}

// Answer has either a Page or a Failure.
type Answer[T any] struct {
	Pod     Pod
	Page    *T
	Failure *Failure
}

// Ask gets a page from every pod, and answers in their order. The page is a JSON object with a field version,
// which must be collectorapi.Version.
func Ask[T any](ctx context.Context, c *Client, pods []Pod, path string, query url.Values) []Answer[T] {
	answers := make([]Answer[T], len(pods))
	inParallel(len(pods), func(i int) { answers[i] = get[T](ctx, c, pods[i], path, query) })
	return answers
}

// AskShares gets a page from one pod of each share, so that replicas do not count twice. It tries the next if one
// fails, and gives the first failure if all do.
func AskShares[T any](ctx context.Context, c *Client, pods []Pod, path string, query url.Values) []Answer[T] {
	shares := Shares(pods)
	answers := make([]Answer[T], len(shares))
	inParallel(len(shares), func(i int) {
		for tried, pod := range shares[i] {
			answer := get[T](ctx, c, pod, path, query)
			if answer.Page != nil || tried == 0 {
				answers[i] = answer
			}
			if answer.Page != nil {
				return
			}
		}
	})
	return answers
}

// Shares groups the pods by Share, each group with its fittest pod first.
func Shares(pods []Pod) (shares [][]Pod) {
	index := map[string]int{}
	for _, pod := range pods {
		share := pod.Share()
		if _, known := index[share]; !known {
			index[share], shares = len(shares), append(shares, nil)
		}
		shares[index[share]] = append(shares[index[share]], pod)
	}
	for _, share := range shares {
		slices.SortStableFunc(share, func(a, b Pod) int { return a.unfitness() - b.unfitness() })
	}
	return shares
}

func (p Pod) unfitness() int {
	switch {
	case p.Stopped != "":
		return 3
	case p.Leaving:
		return 2
	case !p.Ready:
		return 1
	}
	return 0
}

func inParallel(n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(concurrency)
	for i := range n {
		group.Go(func() error { do(i); return nil })
	}
	_ = group.Wait() // Nothing returns an error.
}

func get[T any](ctx context.Context, c *Client, pod Pod, path string, query url.Values) Answer[T] {
	body, failure := c.fetch(ctx, pod, path, query)
	if failure == nil {
		var page T
		if failure = decode(body, &page); failure == nil {
			return Answer[T]{Pod: pod, Page: &page}
		}
	}
	failure.Namespace, failure.Pod = pod.Namespace, pod.Name
	return Answer[T]{Pod: pod, Failure: failure}
}

func failed(reason Reason, format string, args ...any) *Failure {
	return &Failure{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (c *Client) fetch(ctx context.Context, pod Pod, path string, query url.Values) ([]byte, *Failure) {
	if pod.Stopped != "" {
		return nil, failed(NotRunning, "is not running: %s", pod.Stopped)
	}
	timeout := c.timeout
	if pod.Role == Logs && !pod.Ready {
		timeout = min(timeout, unreadyShipperTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	code, body, err := c.read(ctx, c.pageURL(pod, path, query))
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, failed(TimedOut, "did not answer within %s", timeout)
	case err != nil:
		return nil, failed(Unreachable, "cannot be reached: %v", err)
	case code != http.StatusOK:
		return nil, refusal(pod, code, body)
	}
	return body, nil
}

func (c *Client) read(ctx context.Context, address string) (code int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return 0, nil, errors.Unwrap(err) // Without the URL.
	}
	defer response.Body.Close()
	body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxPageBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		err = fmt.Errorf("its answer has more than %d MiB: ask for less", maxPageBytes>>20)
	}
	return response.StatusCode, body, err
}

// refusal tells the API server's answers, which are Status objects, from the pod's own.
func refusal(pod Pod, code int, body []byte) *Failure {
	var status metav1.Status
	switch fromAPIServer := json.Unmarshal(body, &status) == nil && status.Kind == "Status"; {
	case fromAPIServer && code == http.StatusForbidden:
		return failed(Forbidden, "may not be asked by you: that needs get on pods/proxy in %s", pod.Namespace)
	case fromAPIServer && code == http.StatusNotFound:
		return failed(NotRunning, "is gone")
	case fromAPIServer:
		return failed(Unreachable, "cannot be reached: %.300s", status.Message)
	case code == http.StatusNotFound:
		return failed(OtherVersion, "has no such page: it runs the Grafana Agent or an older Gleaner")
	}
	return failed(Unreachable, "answered %d: %.300s", code, body)
}

// presentVersion is how a page of this version starts, which spares reading a large one twice.
var presentVersion = fmt.Appendf(nil, `{"version":%d,`, collectorapi.Version)

func decode(body []byte, page any) *Failure {
	var header struct {
		Version int `json:"version"`
	}
	if !bytes.HasPrefix(body, presentVersion) && json.Unmarshal(body, &header) == nil && header.Version != collectorapi.Version {
		return failed(OtherVersion, "serves pages of version %d, and this program reads %d: use the gleaner of its release", header.Version, collectorapi.Version)
	}
	if err := json.Unmarshal(body, page); err != nil {
		return failed(OtherVersion, "gave something else than a page: %.200s", err)
	}
	return nil
}
