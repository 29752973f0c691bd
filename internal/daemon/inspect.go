package daemon

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/version"
)

// Anyone in the cluster can ask for the pages that visit every job or target, so few of each run at once, and not for long.
const (
	maxInspections = 2
	inspectionTime = 30 * time.Second
)

// guardAPI compresses the pages under /api/, and makes their readers take turns. Each page has its own, so that
// long searches hold up no summary. The other pages are small, or see to it themselves.
func guardAPI(pages *http.ServeMux) http.HandlerFunc {
	compressed := gzhttp.GzipHandler(pages)
	var turnsByPattern sync.Map
	return func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/api/") {
			pages.ServeHTTP(w, r)
			return
		}
		_, pattern := pages.Handler(r)
		stored, _ := turnsByPattern.LoadOrStore(pattern, make(chan struct{}, maxInspections))
		turns := stored.(chan struct{})
		select {
		case turns <- struct{}{}:
			defer func() { <-turns }()
			// Only a connection that has gone lacks a deadline.
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(inspectionTime))
			compressed(w, r)
		case <-time.After(inspectionTime):
			http.Error(w, "Too many are asking for this page. Try again later.", http.StatusServiceUnavailable)
		case <-r.Context().Done():
		}
	}
}

// JSON serves what page returns.
func JSON[T any](page func() T) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(page()) // It fails only if the caller has left.
	}
}

func addInspection(mux *http.ServeMux, hooks Hooks) {
	mux.Handle("GET "+collectorapi.SummaryPath, JSON(func() collectorapi.Summary {
		summary := hooks.Summary()
		summary.Version, summary.Build, summary.NotReady = collectorapi.Version, version.Version, hooks.NotReady()
		return summary
	}))
	mux.Handle("GET "+collectorapi.UsagePath, filtered(func(w io.Writer, r *http.Request, filter *collectorapi.Filter) {
		usage := hooks.Usage(r.Context(), filter)
		usage.Version = collectorapi.Version
		_ = json.NewEncoder(w).Encode(usage)
	}))
	mux.Handle("GET "+collectorapi.SearchPath, filtered(func(w io.Writer, r *http.Request, filter *collectorapi.Filter) {
		streamSearch(w, filter, func(finder *collectorapi.Finder) { hooks.Search(r.Context(), finder) })
	}))
}

// filtered serves a page that takes a Query.
func filtered(write func(io.Writer, *http.Request, *collectorapi.Filter)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query, err := collectorapi.ParseQuery(r.URL.Query())
		var filter *collectorapi.Filter
		if err == nil {
			filter, err = query.Filter()
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		write(w, r, filter)
		if r.Context().Err() != nil {
			panic(http.ErrAbortHandler) // The page was cut short, and must not pass for a whole one.
		}
	}
}

// streamSearch writes a collectorapi.Search a target at a time. A write fails only if the caller has left.
func streamSearch(w io.Writer, filter *collectorapi.Filter, search func(*collectorapi.Finder)) {
	encoder, separator := json.NewEncoder(w), ""
	finder := &collectorapi.Finder{Filter: filter, List: func(target *collectorapi.Target) {
		_, _ = io.WriteString(w, separator)
		_, separator = encoder.Encode(target), ","
	}}
	_, _ = fmt.Fprintf(w, `{"version":%d,"targets":[`, collectorapi.Version)
	search(finder)
	_, _ = fmt.Fprintf(w, `],"unlisted":%d,"shards":%d,"matched":`, finder.Unlisted, finder.Shards)
	_ = encoder.Encode(finder.Matched)
	_, _ = io.WriteString(w, "}\n")
}
