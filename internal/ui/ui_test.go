package ui

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/inspect/explain"
	"gleaner.dev/gleaner/internal/inspect/status"
)

// request has the token. Headers are names and values, by turns.
func request(method, address string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, address, nil)
	r.Header.Set("Authorization", "Bearer right")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	New(Options{Context: "production", Token: "right"}).ServeHTTP(w, r)
	return w
}

func TestOnlyThePageItselfGetsData(t *testing.T) {
	const page, data = "http://127.0.0.1:8747/", "http://127.0.0.1:8747/api/session"
	for name, c := range map[string]struct {
		want int
		got  *httptest.ResponseRecorder
	}{
		"a script":               {200, request("GET", data)},
		"the page":               {200, request("GET", data, "Sec-Fetch-Site", "same-origin", "Origin", "http://127.0.0.1:8747")},
		"a tunnel":               {200, request("GET", "http://LOCALHOST:9/api/session")},
		"IPv6":                   {200, request("GET", "http://[::1]:9/api/session")},
		"a link to the page":     {200, request("GET", page, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document", "Authorization", "")},
		"another name":           {421, request("GET", "http://rebound.test:8747/api/session")},
		"a longer name":          {421, request("GET", "http://127.0.0.1.rebound.test/")},
		"a name below localhost": {421, request("GET", "http://a.localhost/")},
		"no token":               {401, request("GET", data, "Authorization", "")},
		"a wrong token":          {401, request("GET", data, "Authorization", "Bearer wrong")},
		"a token in the query":   {401, request("GET", data+"?token=right", "Authorization", "")},
		"another site":           {403, request("GET", data, "Sec-Fetch-Site", "cross-site")},
		"another port":           {403, request("GET", data, "Sec-Fetch-Site", "same-site")},
		"another origin":         {403, request("GET", data, "Origin", "http://127.0.0.1:9")},
		"a link to data":         {403, request("GET", data, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")},
		"a frame":                {403, request("GET", page, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe")},
		"a write":                {405, request("POST", data)},
		"a preflight":            {405, request("OPTIONS", data)},
	} {
		assert.Equal(t, c.want, c.got.Code, name)
		assert.Contains(t, c.got.Header().Get("Content-Security-Policy"), "default-src 'none'", name)
		if c.want != http.StatusOK {
			assert.NotContains(t, c.got.Body.String(), "production", name)
		}
	}
}

func TestBadParametersAreNamed(t *testing.T) {
	for query, want := range map[string]string{
		"targets?page=0":                 "page is",
		"targets?page=99999999999":       "page is",
		"targets?health=ill":             "health is",
		"top?colour=red":                 "colour",
		"explain?kind=Secret&name=admin": "Secret",
	} {
		got := request("GET", "http://localhost/api/"+query)
		assert.Equal(t, http.StatusBadRequest, got.Code, query)
		assert.Contains(t, got.Body.String(), want, query)
	}
}

func TestAssetsMakeNoMarkupAndFetchNothingElsewhere(t *testing.T) {
	require.NoError(t, fs.WalkDir(embedded, "assets", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "index.html" {
			return err
		}
		got := request("GET", "http://localhost"+path[len("assets"):])
		assert.Equal(t, http.StatusOK, got.Code, path)
		assert.NotEmpty(t, got.Header().Get("Content-Type"), path)
		assert.NotRegexp(t, `innerHTML|outerHTML|insertAdjacentHTML|https://`, got.Body.String(), path)
		return nil
	}))
}

func TestFindPutsWholeMatchesFirst(t *testing.T) {
	all := &names{}
	for i := range 20 {
		all.Objects = append(all.Objects, explain.Object{Kind: "ServiceMonitor", Namespace: "shop", Name: fmt.Sprint("cart-", i)})
	}
	service := explain.Object{Kind: "Service", Namespace: "shop", Name: "cart"}
	all.Objects = append(all.Objects, service)

	found := all.find("Cart")
	assert.Equal(t, 21, found.Total)
	require.Len(t, found.Objects, maxFound)
	assert.Equal(t, service, found.Objects[0])
	assert.Equal(t, []explain.Object{service}, all.find("svc/car").Objects)
	assert.Equal(t, 11, all.find("smon shop/cart-1").Total)
	assert.Empty(t, all.find("cart bank").Objects)
}

func reportWith(backlogs map[string]int64) *status.Report {
	var instance status.Instance
	for url, bytes := range backlogs {
		instance.Destinations = append(instance.Destinations, status.Destination{Destination: collectorapi.Destination{URL: url, PendingBytes: bytes}})
	}
	return &status.Report{Agents: []status.Agent{{Instances: []status.Instance{instance}}}}
}

func TestHistoryChartsTheFullestQueuesOfTheLastHour(t *testing.T) {
	var h history
	start := time.UnixMilli(0)
	h.record(start, reportWith(map[string]int64{"old": 1000}))
	h.record(start.Add(time.Minute), reportWith(map[string]int64{"a": 1, "b": 9, "c": 3, "d": 4, "e": 5, "f": 6, "g": 7}))
	h.record(start.Add(historySpan+time.Second), reportWith(map[string]int64{"b": 0}))

	chart := h.chart()
	assert.Equal(t, []int64{60_000, 3_601_000}, chart.Times)
	assert.Equal(t, 1, chart.Omitted)
	require.Len(t, chart.Series, chartedQueues)
	assert.Equal(t, []*int64{new(int64(9)), new(int64(0))}, chart.Series[0].Values)
	assert.Equal(t, []*int64{new(int64(3)), nil}, chart.Series[1].Values, "a queue that was not read is not empty")
}

func TestKeptSharesAReadButNoFailure(t *testing.T) {
	reads, failure := 0, errors.New("down")
	k := kept[int]{lifetime: time.Hour, read: func(context.Context) (int, error) { reads++; return reads, failure }}
	get := func(address string) int {
		value, err := k.get(httptest.NewRequest(http.MethodGet, address, nil))
		assert.Equal(t, failure, err)
		return value
	}
	get("/")
	failure = nil
	assert.Equal(t, []int{2, 2, 3, 3}, []int{get("/"), get("/"), get("/?fresh=1"), get("/")})
}
