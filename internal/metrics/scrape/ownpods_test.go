package scrape

import (
	"testing"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/stretchr/testify/assert"
)

func TestOnlyTheDiscoveredPodIsOwn(t *testing.T) {
	for _, test := range []struct {
		scheme, address string
		pod, phase      model.LabelValue
		own             bool
	}{
		{"http", "192.0.2.1:9", "192.0.2.1", "Running", true},
		{"https", "192.0.2.1", "192.0.2.1", "Running", true},
		{"http", "[2001:db8:0::1]:9", "2001:db8::1", "Running", true},
		{"http", "192.0.2.2:9", "192.0.2.1", "Running", false},
		{"http", "192.0.2.1.example:9", "192.0.2.1", "Running", false},
		{"http", "192.0.2.1:9@example", "192.0.2.1", "Running", false},
		{"http://example/#", "192.0.2.1:9", "192.0.2.1", "Running", false},
		{"http", "192.0.2.1:9", "192.0.2.1", "Succeeded", false},
		{"http", "192.0.2.1:9", "", "", false},
		{"http", "example", "", "", false},
	} {
		// Rules can write any label, also one that looks like discovery's.
		final := labels.FromStrings("__scheme__", test.scheme, "__address__", test.address, "__meta_kubernetes_pod_ip", "192.0.2.2")
		discovered := model.LabelSet{"__meta_kubernetes_pod_ip": test.pod, "__meta_kubernetes_pod_phase": test.phase}
		assert.Equal(t, test.own, checkOwnPod(final, discovered, nil) == nil, test)
		assert.Equal(t, test.own, checkOwnPod(final, nil, discovered) == nil, test)
	}
}
