package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRemoteClustersAreChecked(t *testing.T) {
	const valid = "{apiVersion: gleaner.dev/v1alpha1, kind: RemoteCluster, metadata: {name: a}, spec: {kubeconfig: {name: a}}}"
	code, output := check(valid)
	assert.Zero(t, code, output)

	for _, mistake := range []struct{ right, wrong, message string }{
		{"v1alpha1", "v1", "apiVersion: must be gleaner.dev/v1alpha1"},
		{"RemoteCluster", "RemoteClusters", "gleaner.dev has no such kind"},
		{"spec: {", "spec: {token: {lifetime: 5m}, ", "must be from 10m to 24h"},
		{"spec: {", "spec: {services: [{name: loki, kind: Other, port: 80}], ", "needs a healthPath"},
		{"kubeconfig: {", "kubeconfig: {namespace: other, ", "spec.kubeconfig.namespace: is not a field"},
	} {
		code, output := check(strings.Replace(valid, mistake.right, mistake.wrong, 1))
		assert.NotZero(t, code, mistake.wrong)
		assert.Contains(t, output, mistake.message)
	}
}
