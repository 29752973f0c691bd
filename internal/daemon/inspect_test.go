package daemon

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReadersOfAPageTakeTurns(t *testing.T) {
	entered, release, mux := make(chan struct{}, maxInspections+1), make(chan struct{}), http.NewServeMux()
	mux.HandleFunc("GET /api/slow", func(_ http.ResponseWriter, r *http.Request) {
		entered <- struct{}{}
		select {
		case <-release:
		case <-r.Context().Done():
		}
	})
	mux.Handle("GET /api/other", JSON(func() int { return 7 }))
	pages := guardAPI(mux)
	ask := func(ctx context.Context, path string) string {
		w := httptest.NewRecorder()
		pages(w, httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil))
		return w.Body.String()
	}
	var readers sync.WaitGroup
	for range maxInspections {
		readers.Go(func() { ask(t.Context(), "/api/slow") })
		<-entered
	}
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	ask(gone, "/api/slow?another=query")
	assert.Empty(t, entered, "a further reader got in")
	assert.Equal(t, "7\n", ask(t.Context(), "/api/other"))

	close(release)
	readers.Wait()
	ask(t.Context(), "/api/slow")
	assert.Len(t, entered, 1, "the turns were given back")
}
