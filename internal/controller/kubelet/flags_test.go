package kubelet

import (
	"flag"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(args ...string) (Options, error) {
	var o Options
	flags := flag.NewFlagSet("test", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	o.AddFlags(flags)
	err := flags.Parse(args)
	return o, err
}

func mustParse(t testing.TB, args ...string) Options {
	t.Helper()
	o, err := parse(args...)
	require.NoError(t, err)
	return o
}

func TestOffUnlessNamed(t *testing.T) {
	for arg, want := range map[string]bool{"-kubelet-selector=a=b": false, "-kubelet-service=": false, "--kubelet-service=default/kubelet": true} {
		o := mustParse(t, arg)
		assert.Equal(t, want, o.Enabled(), arg)
	}
}

func TestBadFlagsNameTheRemedy(t *testing.T) {
	for args, remedy := range map[string]string{
		"-kubelet-service=kubelet":                              "write it as namespace/name",
		"-kubelet-service=/kubelet":                             `namespace "": a lowercase`,
		"-kubelet-service=default/a/b":                          `name "a/b": a DNS-1035 label`,
		"-kubelet-selector==":                                   "write a label selector",
		"-kubelet-node-address-priority=public":                 "use one of: internal, external",
		"-kubelet-address-family=dual":                          "use one of: any, ipv4, ipv6",
		"-kubelet-ports=":                                       "write name=port",
		"-kubelet-ports=a=0":                                    "from 1 to 65535",
		"-kubelet-ports=a=65536":                                "from 1 to 65535",
		"-kubelet-ports=A=1":                                    `port name "A"`,
		"-kubelet-ports=a=1,a=2":                                "each name and each port once",
		"-kubelet-ports=a=1,b=1":                                "each name and each port once",
		"-kubelet-endpoints=maybe":                              "use true or false",
		"-kubelet-endpoints=false -kubelet-endpointslice=false": "leave -kubelet-endpoints or -kubelet-endpointslice on",
	} {
		_, err := parse(strings.Fields(args)...)
		assert.ErrorContains(t, err, remedy, args)
	}
}

func FuzzPorts(f *testing.F) {
	f.Add("https-metrics=10250, b=1")
	f.Add("a=1,a=1")
	f.Fuzz(func(t *testing.T, value string) {
		var o Options
		if o.setPorts(value) != nil {
			assert.Empty(t, o.ports)
			return
		}
		assert.Len(t, o.ports, strings.Count(value, ",")+1)
		for _, port := range o.ports {
			assert.True(t, port.Name != "" && port.Port > 0 && port.Port < 1<<16, port)
		}
	})
}
