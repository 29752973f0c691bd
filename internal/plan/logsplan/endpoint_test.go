package logsplan

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEndpointsAreChecked(t *testing.T) {
	for want, client := range map[string]Client{"tenantId": {TenantID: "a\nb"}, "negative": {Pacing: Pacing{BatchWait: -1}}} {
		client.URL = "http://loki"
		_, err := client.Endpoint(nil)
		require.ErrorContains(t, err, want)
	}
}
