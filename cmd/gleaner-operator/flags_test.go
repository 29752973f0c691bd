package main

import (
	"flag"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(args string) (*options, error) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	o := addFlags(flags)
	if err := flags.Parse(strings.Fields(args)); err != nil {
		return nil, err
	}
	return o, o.complete()
}

func TestOldOperatorsFlags(t *testing.T) {
	const args = ` -log.level=debug -log.format json -labels=a=b,c=d -agent-selector=team=x -namespace one,two -listen-host=0.0.0.0
  -listen-port=9443 -metrics-listen-address=:1 -health-listen-address=:2 -kubelet-service=default/kubelet -version`
	for _, dashes := range []string{" -", " --"} {
		o, err := parse(strings.ReplaceAll(args, " -", dashes))
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"a": "b", "c": "d"}, o.agent.Workload.Labels)
		assert.Equal(t, o.agent.Workload.Labels, o.kubelet.Labels)
		assert.Equal(t, []string{"one", "two"}, o.agent.Namespaces)
		assert.Equal(t, []string{"team=x", ":1", ":2"}, []string{o.agent.Selector.String(), o.metricsAddress, o.healthAddress})
		assert.True(t, o.kubelet.Enabled() && o.version)
	}
}

func TestEmptyValuesMeanTheDefault(t *testing.T) {
	o, err := parse("-namespace= -labels= -agent-selector= -kubelet-service=")
	require.NoError(t, err)
	assert.Empty(t, o.agent.Namespaces)
	assert.Empty(t, o.agent.Workload.Labels)
	assert.True(t, o.agent.Selector.Empty())
	assert.False(t, o.kubelet.Enabled())
}

func TestExportersImages(t *testing.T) {
	o, err := parse("-exporter-registry=mirror.example.com:5000/hub/ -exporter-images=memcached=example.com/m:v1,redis=r")
	require.NoError(t, err)
	assert.Equal(t, "mirror.example.com:5000/hub", o.agent.Workload.ExporterRegistry)
	assert.Equal(t, map[string]string{"memcached": "example.com/m:v1", "redis": "r"}, o.agent.Workload.ExporterImages)
}

func TestBadFlagsAreRefused(t *testing.T) {
	for args, remedy := range map[string]string{
		"-labels=x": "key=value", "-labels=operator.agent.grafana.com/name=x": "leave it out", "-namespace=A_B": "not a namespace",
		"-agent-selector=((": "agent-selector", "-tenant-file-paths=etc": "absolute", "-collector-image-pull-policy=always": "use Always",
		"-cluster-wide=false": "needs -namespace", "-cluster-wide=false -namespace=a -kubelet-service=a/b": "only a ClusterRole",
		"-exporter-registry=https://mirror.example.com": "no scheme", "-exporter-images=node=a": "not an Integration",
		"-exporter-images=agent=a": "not an Integration", "-exporter-images=memcached": "memcached=IMAGE",
	} {
		_, err := parse(args)
		require.ErrorContains(t, err, remedy)
	}
}
