package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTraitsAreChecked(t *testing.T) {
	const trait = "{apiVersion: standard.oam.dev/v1alpha1, kind: MetricsTrait, metadata: {name: a}, spec: {scrapeService: "
	code, output := check(trait + "{port: 8080}}}")
	assert.Zero(t, code, output)
	assert.Contains(t, output, "objects: 1")

	code, output = check(trait + "{tlsConfig: {serverName: a}}}}")
	assert.NotZero(t, code)
	assert.Contains(t, output, "set scheme to https")

	code, output = check(trait + "{}, workloadRef: {apiVersion: v1, kind: Service, name: a}}}")
	assert.NotZero(t, code)
	assert.Contains(t, output, "is not a workload")
}
