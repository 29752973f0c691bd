// Package ui serves the web page of gleaner ui: its embedded files, and what the commands print, as JSON.
package ui

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"path"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/collectors"
)

//go:embed assets
var embedded embed.FS

// answerTimeout ends a request that an API server has left hanging.
const answerTimeout = 2 * time.Minute

// Options say what the page shows, and to whom.
type Options struct {
	Cluster    *cluster.Client
	Collectors *collectors.Client
	// Context names the cluster in the header.
	Context string
	// Namespace is empty for all.
	Namespace string
	// Fallback is the namespace to look in if the user may not look in all.
	Fallback string
	// Token must come with each request for data.
	Token string
}

type server struct {
	Options
	overviews kept[*overview]
	names     kept[*names]
	backlog   history
}

// New returns the handler of the whole page.
func New(options Options) http.Handler {
	s := &server{Options: options}
	s.overviews = kept[*overview]{lifetime: 2 * time.Second, read: s.readOverview}
	s.names = kept[*names]{lifetime: 30 * time.Second, read: s.readNames}

	api := http.NewServeMux()
	api.Handle("/api/session", answer(s.session))
	api.Handle("/api/overview", answer(s.overview))
	api.Handle("/api/explain", answer(s.explain))
	api.Handle("/api/objects", answer(s.objects))
	api.Handle("/api/targets", answer(s.targets))
	api.Handle("/api/target", answer(s.target))
	api.Handle("/api/top", answer(s.top))

	mux := http.NewServeMux()
	mux.Handle("/api/", requireToken(options.Token, api))
	mux.Handle("/", assets())
	return guard(mux)
}

// Windows takes these from its registry, where they are often wrong, and a browser then refuses the file.
var contentTypes = map[string]string{
	".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml", "": "text/html; charset=utf-8",
}

func assets() http.Handler {
	folder, _ := fs.Sub(embedded, "assets") // It fails only for an invalid name.
	files := http.FileServerFS(folder)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentTypes[path.Ext(r.URL.Path)])
		files.ServeHTTP(w, r)
	})
}

// failure is the body of an answer without data. The page picks its heading by Reason.
type failure struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// badRequest is a fault in the parameters.
type badRequest struct{ error }

func answer[T any](get func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), answerTimeout)
		defer cancel()
		result, err := get(r.WithContext(ctx))
		if err != nil {
			code, reason := classify(err)
			writeJSON(w, code, failure{reason, err.Error()})
			return
		}
		writeJSON(w, http.StatusOK, result)
	})
}

func classify(err error) (code int, reason string) {
	gap, isGap := cluster.AsGap(err)
	_, isBad := errors.AsType[badRequest](err)
	switch {
	case isBad:
		return http.StatusBadRequest, "BadRequest"
	case gap.NoCRD || apierrors.IsNotFound(err):
		return http.StatusNotFound, "NotFound"
	case isGap || apierrors.IsForbidden(err):
		return http.StatusForbidden, "Forbidden"
	}
	return http.StatusBadGateway, "Failed"
}

func writeJSON(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // The browser has gone.
}
