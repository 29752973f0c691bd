package planned

import (
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

func TestConfigPageMasksWhatTheLibraryShows(t *testing.T) {
	const client = `proxy_url: "http://proxy?key=hunter2", http_headers: {X-Key: {values: [hunter2]}}, oauth2: {client_id: me, client_secret: hunter2,
  token_url: "https://u:hunter2@login/token?key=hunter2", endpoint_params: {audience: hunter2}, claims: {sub: hunter2}, proxy_url: "http://proxy?key=hunter2"}`
	running := metricstest.Load(t, "scrape_configs: [{job_name: j, relabel_configs: [{target_label: __param_key, replacement: hunter2}], "+client+"}]\nremote_write: [{url: 'http://store', "+client+"}]")
	source := &Source{}
	source.current.Store(&snapshot{config: collector.Config{Instances: []collector.Instance{{
		RemoteWrite: running.RemoteWriteConfigs, Jobs: []collector.Job{{Scrape: running.ScrapeConfigs[0]}},
	}}}})

	page := httptest.NewRecorder()
	source.ServeConfig(page, nil)
	require.Contains(t, page.Body.String(), "login/token")
	assert.Contains(t, page.Body.String(), "X-Key")
	assert.NotContains(t, page.Body.String(), "hunter2")
	assert.Equal(t, "hunter2", running.ScrapeConfigs[0].HTTPClientConfig.OAuth2.EndpointParams["audience"], "what runs is left alone")
}
