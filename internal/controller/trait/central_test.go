package trait

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/hierarchy"
)

// startCentral runs a controller that keeps the teams' monitors in this namespace.
func (s *site) startCentral(teams ...*site) *operator {
	options := Options{Namespaces: []string{s.name}, UnderRoles: true}
	for _, team := range teams {
		options.Namespaces = append(options.Namespaces, team.name)
	}
	return s.run(options, s.server.As("ops", "operator"), "-trait-monitor-namespace="+s.name, "-trait-open-labels=team")
}

func centralMonitors(central *site) {
	red, blue := newSite(central.T, central.server).withWeb(), newSite(central.T, central.server).withWeb()
	red.apply(traitOf("t", webRef+"scrapeService: {}"))
	blue.apply(traitOf("t", webRef+"scrapeService: {}"))
	local := red.start()
	before := red.monitor(red, red.await("t", reasonSelected, ""))
	local.stop()

	central.withWeb()
	o := central.startCentral(red, blue)
	reds, blues := red.await("t", reasonSelected, central.name+"/primary"), blue.await("t", reasonSelected, central.name+"/primary")
	red.awaitGone(before)
	redMonitor, blueMonitor := red.monitor(red, reds), blue.monitor(blue, blues)
	assert.Equal(red, central.name, redMonitor.Namespace)
	assert.NotEqual(red, redMonitor.Name, blueMonitor.Name)
	assert.Empty(red, redMonitor.OwnerReferences, "the garbage collector would delete it")
	assert.Equal(red, red.name, redMonitor.Labels[hierarchy.BehalfLabel])
	assert.Equal(red, []string{red.name}, redMonitor.Spec.NamespaceSelector.MatchNames)
	require.NoError(red, red.Delete(red.Context(), redMonitor))
	red.until(func(c *assert.CollectT) { red.monitor(c, reds) })

	// A trait goes while no operator runs. The next one does not watch the other's namespace.
	o.stop()
	require.NoError(red, red.Delete(red.Context(), reds))
	central.startCentral(red)
	red.awaitGone(redMonitor)
	assert.True(blue, blue.exists(blueMonitor))
}

func centralGainsNothing(central *site) {
	team := newSite(central.T, central.server).withWeb()
	central.withWeb().startCentral(team)
	for field, spec := range map[string]string{
		"basicAuth":               "scrapeService: {basicAuth: {password: {name: store, key: password}}}",
		"authorization":           "scrapeService: {authorization: {credentials: {name: store, key: token}}}",
		"tlsConfig":               "scrapeService: {scheme: https, tlsConfig: {keySecret: {name: store, key: key}}}",
		"monitorLabels[instance]": "scrapeService: {}, monitorLabels: {instance: private}",
	} {
		team.apply(traitOf("t", webRef+"scrapeService: {scheme: https, tlsConfig: {insecureSkipVerify: true}}, monitorLabels: {team: a}"))
		monitor := team.monitor(team, team.await("t", reasonSelected, ""))
		team.apply(traitOf("t", webRef+spec))
		team.await("t", reasonRefused, field)
		team.awaitGone(monitor)
	}

	central.apply(traitOf("own", webRef+"scrapeService: {basicAuth: {password: {name: store, key: password}}}"))
	assert.NotContains(central, central.monitor(central, central.await("own", reasonSelected, "")).Labels, hierarchy.BehalfLabel)
}

func closedNamespace(s *site) {
	s.withWeb().run(Options{Namespaces: []string{"default", s.name}, UnderRoles: true}, s.server.As("ops", "operator"))
	s.apply(traitOf("t", webRef+"scrapeService: {}"))
	s.await("t", reasonSelected, "")
}

// closedCentral has the options of an operator that may not read its central namespace, and so leaves it out.
func closedCentral(s *site) {
	s.withWeb().apply(traitOf("t", webRef+"scrapeService: {}"))
	local := s.start()
	monitor := s.monitor(s, s.await("t", reasonSelected, ""))
	local.stop()

	s.start("-trait-monitor-namespace=closed")
	s.await("t", reasonForbidden, "does not watch namespace closed")
	assert.True(s, s.exists(monitor))
}
