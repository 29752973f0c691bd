package translate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTenantsAreRefusedWhatTrustAllows(t *testing.T) {
	tenantMonitor := func(spec string) setup { return setup{monitorIn: "team", monitor: spec} }
	tenantInstance := func(spec string) setup { return setup{instanceIn: "team", monitorIn: "team", instance: spec} }
	for want, s := range map[string]setup{
		"endpoints[0].bearerTokenFile":      tenantMonitor(endpoint("bearerTokenFile: /token")),
		"endpoints[0].tlsConfig.caFile":     tenantMonitor(endpoint("tlsConfig: {caFile: /ca}")),
		"endpoints[0].tlsConfig.keyFile":    tenantMonitor(endpoint("tlsConfig: {certFile: /crt, keyFile: /key}")),
		"endpoints[0].proxyFromEnvironment": tenantMonitor(endpoint("proxyFromEnvironment: true")),
		"remoteWrite[0].bearerTokenFile":    tenantInstance(destination("bearerTokenFile: /token")),
		"remoteWrite[0].bearerToken:":       tenantInstance(destination("bearerToken: '${TOKEN}'")),
		"remoteWrite[0].headers[A]":         tenantInstance(destination("headers: {A: '${TOKEN}'}")),
		"remoteWrite[0].sigv4":              tenantInstance(destination("sigv4: {region: r}")),
		"additionalScrapeConfigs":           tenantInstance("additionalScrapeConfigs: {name: absent, key: k, optional: true}"),
		"may select only in its own":        {instanceIn: "team", instance: destination("")},
		"spec.namespaceSelector":            {instanceIn: "team", instance: destination(""), monitorIn: "team", monitor: endpoint("") + ", namespaceSelector: {any: true}"},
	} {
		t.Run(want, func(t *testing.T) {
			refused := newCluster(t).compile(s)
			assert.Contains(t, refused.faults, want)
			assert.Contains(t, refused.faults, "spec.trustedNamespaces")

			byFlag := newCluster(t)
			byFlag.compiler.Options.TrustedNamespaces = []string{"team"}
			assert.Empty(t, byFlag.compile(s).faults)
			s.agent = "trustedNamespaces: [team]"
			assert.Empty(t, newCluster(t).compile(s).faults)
		})
	}
}

func TestTenantUnitsAreMarked(t *testing.T) {
	c := newCluster(t)
	shared := c.compile(setup{instanceIn: "team", monitorIn: "team"})
	own := c.compile(setup{instanceIn: "team", monitorIn: "team", instance: destination(basicAuth)})
	require.Empty(t, own.faults)
	assert.False(t, own.monitor.Trusted)
	assert.True(t, own.instance.Instance.Untrusted)
	assert.Equal(t, "tenant", string(own.instance.Instance.Destinations[0].HTTP.BasicAuth.Username))
	assert.NotEqual(t, shared.instance.InstanceID, own.instance.InstanceID, "what was queued before must not reach the tenant's store")
	assert.True(t, c.compile(setup{}).monitor.Trusted)
}

func TestTenantFilePaths(t *testing.T) {
	for file, allowed := range map[string]bool{
		"/etc/mesh/token": true, "/etc/mesh": true, "/etc/mesh-admin/token": false, "/etc/mesh/../token": false, "etc/mesh/token": false,
	} {
		c := newCluster(t)
		c.compiler.Options.TenantFilePaths = []string{"/etc/mesh/"}
		assert.Equal(t, allowed, c.compile(setup{monitorIn: "team", monitor: endpoint("bearerTokenFile: " + file)}).faults == "", file)
	}
}

func TestDenyFilesHoldsForTrustedMonitors(t *testing.T) {
	o := newCluster(t).compile(setup{metrics: "arbitraryFSAccessThroughSMs: {deny: true}", monitor: endpoint("bearerTokenFile: /token")})
	assert.Contains(t, o.faults, "arbitraryFSAccessThroughSMs.deny")
}

func TestTrustDoesNotReplaceConsent(t *testing.T) {
	o := newCluster(t).compile(setup{agent: "trustedNamespaces: [closed]", instanceIn: "closed"})
	assert.Contains(t, o.faults, "grant that in closed to ServiceAccount home/default")
	assert.True(t, o.Unreachable)
	assert.Nil(t, o.instance)
	assert.Nil(t, o.monitor)
}

func TestLastGoodDoesNotOutliveItsRules(t *testing.T) {
	good := setup{agent: "trustedNamespaces: [team]", monitorIn: "team"}
	broken := good
	broken.monitor = endpoint("scheme: ftp")
	limited, distrusted, slower := broken, broken, broken
	limited.metrics, distrusted.agent, slower.metrics = "enforcedSampleLimit: 1", "", "scrapeInterval: 2m"

	for edit, kept := range map[setup]bool{broken: true, slower: true, limited: false, distrusted: false} {
		c := newCluster(t)
		c.compile(good)
		c.compile(broken)
		o := c.compile(edit)
		assert.Equal(t, kept, o.monitor != nil, edit)
		assert.Equal(t, kept, o.Rejected[0].LastGoodRunning, edit)
	}
}

func TestLastGoodDestinationStaysConfined(t *testing.T) {
	c := newCluster(t)
	c.compile(setup{instanceIn: "team", monitorIn: "team", instance: destination("")})
	// Without its remoteWrite the instance could select at large, but the edit is invalid, so the old one runs.
	o := c.compile(setup{instanceIn: "team", instance: "maxWALTime: never"})
	assert.Equal(t, "https://own", o.instance.Instance.Destinations[0].URL)
	assert.Nil(t, o.monitor)
}

func TestTenantsCannotSteerTenantRouting(t *testing.T) {
	c := newCluster(t)
	s := setup{monitorIn: "team", monitor: endpoint("relabelings: [{targetLabel: namespace, replacement: other}]")}
	assert.Contains(t, c.target(c.job(s), nil), `namespace="other"`)
	s.instance = destination("tenantRouting: {}")
	assert.Contains(t, c.target(c.job(s), nil), `namespace="team"`)
	s.monitorIn = "home"
	assert.Contains(t, c.target(c.job(s), nil), `namespace="other"`, "kube-state-metrics reports on every namespace")

	wide := setup{monitorIn: "team", monitor: endpoint("") + ", namespaceSelector: {any: true}"}
	require.NotNil(t, c.compile(wide).monitor)
	wide.instance = destination("tenantRouting: {label: team}")
	o := c.compile(wide)
	assert.Contains(t, o.faults, "spec.namespaceSelector: would let this monitor choose")
	assert.Nil(t, o.monitor, "nor does its earlier version go on")
}

func TestTenantCannotHoldUpAStoppingPod(t *testing.T) {
	for _, spec := range []string{destination(""), destination("") + ", remoteFlushDeadline: 2h", "remoteFlushDeadline: 2h"} {
		o := newCluster(t).compile(setup{instanceIn: "team", monitorIn: "team", instance: spec})
		assert.Equal(t, 10*time.Second, o.instance.Instance.FlushDeadline, spec)
	}
}

func TestOverreachIsTheInstancesFault(t *testing.T) {
	o := newCluster(t).compile(setup{instanceIn: "team", instance: destination("")})
	require.Len(t, o.Rejected, 1)
	assert.Equal(t, "MetricsInstance", o.Rejected[0].Kind)
	assert.True(t, o.Running)
	assert.Nil(t, o.monitor)
}
