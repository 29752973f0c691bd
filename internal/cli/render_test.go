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

func TestRenderMasksCredentialsWithinText(t *testing.T) {
	input := ours("MetricsInstance", "probeSelector: {}") + ours("GrafanaAgent", `metrics: {instanceSelector: {}}, containers: [{name: side, image: side,
		command: [sh, -c, "tool --verbose --password canary"], args: [PASSWORD=canary, "--header=Authorization: Bearer canary"],
		env: [{name: SOURCE, value: "host=db password=canary"}, {name: OPTIONS, value: "-Xmx1g -Dx.password=canary"}, {name: DB_PASS_1, value: canary}],
		livenessProbe: {httpGet: {port: 80, path: "/?key=canary", httpHeaders: [{name: X, value: canary}]}},
		lifecycle: {preStop: {exec: {command: [stop, --token, canary]}}}}]`) +
		migrateTheirs("Probe", "default/p", `prober: {url: blackbox}, targets: {staticConfig: {static: ["example.com/health?token=canary"],
		relabelingConfigs: [{targetLabel: __param_token, replacement: "${1}canary"}]}}`)
	var output strings.Builder
	require.Zero(t, cli.Run(t.Context(), []string{"render", "-f", "-"}, strings.NewReader(strings.ReplaceAll(input, "\t", " ")), &output, &output), output.String())
	assert.NotContains(t, output.String(), "canary")
	for _, kept := range []string{"tool --verbose --password <secret>", "host=db password=<secret>", "example.com/health?redacted", "--plan.secret=default/"} {
		assert.Contains(t, output.String(), kept)
	}
}
