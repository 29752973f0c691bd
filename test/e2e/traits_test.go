//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// traitApp takes a Deployment's name and its pods' labels.
const traitApp = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  selector: {matchLabels: %[2]s}
  template:
    metadata: {labels: %[2]s}
    spec:
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: app
          image: localhost/sample-app:dev
          ports: [{name: http, containerPort: 8080}, {name: other, containerPort: 9}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---`

// The Service has one unnamed port, and selects the canary too.
const traitAndService = `
apiVersion: v1
kind: Service
metadata: {name: shop}
spec: {selector: {app: web}, ports: [{port: 80, targetPort: http}]}
---
apiVersion: standard.oam.dev/v1alpha1
kind: MetricsTrait
metadata: {name: web}
spec:
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  scrapeService: {interval: 1s}
---
apiVersion: standard.oam.dev/v1alpha1
kind: MetricsTrait
metadata: {name: both}
spec:
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  scrapeService: {interval: 1s, selector: {app: web}}
`

func TestQuickStartTrait(t *testing.T) {
	t.Parallel()
	explainFailure(t, "sample")
	run(t, "kubectl", "wait", "--namespace=sample", "--for=condition=Ready", "metricstrait/greeter", "--timeout", patience.String())
	awaitSamples(t, `sample_requests_total{cluster="quickstart", job="greeter", namespace="sample", service=~"oam-greeter-.+"} > 0`)
}

func TestTraitScrapesOnlyItsWorkloadThroughASharedService(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "trait")
	m.applyText(fmt.Sprintf(traitApp, "web", "{app: web}") + fmt.Sprintf(traitApp, "web-canary", "{app: web, track: canary}") + traitAndService)
	m.start()
	run(t, "kubectl", "wait", "--namespace", m.name, "--for=condition=Ready", "metricstraits", "--all", "--timeout", patience.String())

	// Once one job has scraped both pods thrice, the other would have found the canary too.
	up := func(job string) string { return fmt.Sprintf(`up{namespace=%q, job=%q}`, m.name, job) }
	awaitSamples(t, "count(sum_over_time("+up("both")+"[5m]) >= 3) == 2")
	target := only(t, awaitSamples(t, up("web"))).Metric
	assert.NotContains(t, target["pod"], "canary")
	assert.Equal(t, model.LabelValue("shop"), target["service"])
	assert.Len(t, pods(t, m.name, client.MatchingLabels{"app": "web"}), 2)

	run(t, "kubectl", "delete", "--namespace", m.name, "metricstraits", "--all")
	eventually(t, "the monitors are gone", func(c *assert.CollectT) {
		require.Empty(c, run(c, "kubectl", "get", "--namespace", m.name, "servicemonitors", "--output=name"))
	})
	run(t, "kubectl", "get", "--namespace", m.name, "service/shop")
}
