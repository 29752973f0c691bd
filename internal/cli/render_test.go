package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/cli"
)

func TestRenderTellsACredentialFromWhereItIs(t *testing.T) {
	for value, shown := range map[string]bool{
		"/var/run/secrets/key.json": true, "$(FROM_SECRET)": true,
		"/K7MDENG/bPxRfiCYEXAMPLEKEY": false, "/hunter2": false, "/x9/Tq+Zr8=": false, "$(USER):hunter2": false,
	} {
		input := ours("MetricsInstance", "") + ours("GrafanaAgent", fmt.Sprintf(
			"metrics: {instanceSelector: {}}, containers: [{name: side, image: side, env: [{name: SECRET_KEY, value: %q}], args: [--token, %[1]q, --token-file=/token]}]", value))
		var output strings.Builder
		require.Zero(t, cli.Run(t.Context(), []string{"render", "-f", "-", "-o", "objects"}, strings.NewReader(input), &output, &output), output.String())
		require.Contains(t, output.String(), "--token-file=/token")
		assert.Equal(t, shown, strings.Contains(output.String(), value), value)
	}
}
