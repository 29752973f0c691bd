package translate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/translate"
)

type integrationIn struct{ namespace, spec string }

func eventsWith(config string) string { return "name: eventhandler, config: {" + config + "}" }

const teamEvents = "logs_instance: team/primary, namespace: team"

// connect compiles Integrations, the oldest first, beside a setup of logs.
func connect(t *testing.T, s logsSetup, integrations ...integrationIn) []translate.Connection {
	c := newCluster(t)
	c.compileLogs(s)
	return c.integrations(c.logsTree(s).Agent, integrations)
}

func (c *cluster) integrations(agent *v1alpha1.GrafanaAgent, integrations []integrationIn) []translate.Connection {
	tree := &hierarchy.Tree{Side: hierarchy.Integrations, Agent: agent}
	for i, one := range integrations {
		integration := &v1alpha1.Integration{ObjectMeta: metav1.ObjectMeta{
			Namespace: one.namespace, Name: fmt.Sprint("i", i), UID: types.UID(fmt.Sprint(i)), CreationTimestamp: metav1.Unix(int64(i), 0),
		}}
		require.NoError(c, yaml.Unmarshal([]byte("{"+one.spec+"}"), &integration.Spec))
		tree.Instances = append(tree.Instances, hierarchy.Instance{Selectable: integration})
	}
	result, err := new(translate.Compiler).Compile(tree, c)
	require.NoError(c, err)
	return result.Connect(translate.Plans{Metrics: c.published, Logs: c.published, Running: c.running})
}

func TestEventsGetOnlyTheirInstance(t *testing.T) {
	s := logsSetup{logs: "enforcedNamespaceLabel: owner", instance: ownClients, instanceIn: "team", podLogsIn: "team"}
	units := connect(t, s, integrationIn{"team", eventsWith(teamEvents + ", extra_labels: {owner: other}")})[0].Units
	require.Len(t, units, 3)
	events, err := logsplan.Decode(units["Integration/team/i0"])
	require.NoError(t, err)
	instance, err := logsplan.Decode(units["LogsInstance/team/primary"])
	require.NoError(t, err)
	assert.Equal(t, instance.InstanceID, events.InstanceID)
	assert.Equal(t, "team", events.Events.Labels["owner"])
	assert.True(t, instance.Instance.Untrusted)

	for reason, spec := range map[string]string{
		"NoLogsInstance": eventsWith("logs_instance: home/later"), "Rejected": eventsWith("typo: 1"),
		// The administrator's own must not feed a tenant's clients either.
		"UntrustedLogsInstance": eventsWith("logs_instance: team/primary"),
	} {
		connection := connect(t, s, integrationIn{"home", spec})[0]
		assert.Equal(t, reason, connection.Reason)
		assert.Nil(t, connection.Units, reason)
	}
}

func TestWhatATenantsIntegrationCannotDo(t *testing.T) {
	volume := func(source string) string { return eventsWith(teamEvents) + ", volumes: [{name: v, " + source + "}]" }
	for spec, want := range map[string]string{
		volume("emptyDir: {}"): "spec.volumes:",
		eventsWith(teamEvents + `, extra_labels: {a: "${HOSTNAME}"}`): "spec.config.extra_labels[a]",
		volume("hostPath: {path: /}"):                                 "spec.volumes:",
		volume("emptyDir: {}, hostPath: {path: /}"):                   "spec.volumes:",
		volume("persistentVolumeClaim: {claimName: c}"):               "spec.volumes:",
		volume("secret: {secretName: s}"):                             "spec.volumes:",
		volume("projected: {sources: [{secret: {name: s}}]}"):         "spec.volumes:",
		eventsWith("logs_instance: team/primary"):                     "spec.config.namespace",
		eventsWith("logs_instance: team/primary, namespace: other"):   "spec.config.namespace",
		eventsWith("logs_instance: home/primary, namespace: team"):    "spec.config.logs_instance",
		eventsWith(teamEvents + ", kubeconfig_path: /k"):              "spec.config.kubeconfig_path",
		eventsWith(teamEvents + ", cache_path: /c"):                   "spec.config.cache_path",
		eventsWith(teamEvents + ", extra_labels: {__tenant_id__: a}"): "spec.config.extra_labels",
	} {
		connection := connect(t, logsSetup{instanceIn: "team"}, integrationIn{"team", spec})[0]
		assert.Equal(t, "Rejected", connection.Reason, spec)
		assert.Contains(t, connection.Message, want)
		assert.NotEqual(t, "Rejected", connect(t, logsSetup{instanceIn: "team", agent: "trustedNamespaces: [team]"}, integrationIn{"team", spec})[0].Reason, spec)
	}
}

func TestAKubeconfigMustBeMounted(t *testing.T) {
	spec := eventsWith("logs_instance: home/primary, kubeconfig_path: /etc/grafana-agent/integrations/secrets/home/s/user")
	assert.Contains(t, connect(t, logsSetup{}, integrationIn{"home", spec})[0].Message, "spec.config.kubeconfig_path: names a file that this Integration does not mount")
	mounted := connect(t, logsSetup{}, integrationIn{"home", spec + ", secrets: [" + userRef + ", {name: s, key: absent, optional: true}]"})[0]
	assert.Equal(t, map[string][]byte{"secrets/home/s/user": []byte("admin\n")}, mounted.Pod.Files)
}

func TestUnique(t *testing.T) {
	of := func(namespace string, unique bool) integrationIn {
		return integrationIn{namespace, eventsWith(fmt.Sprintf("logs_instance: %s/primary, namespace: %[1]s", namespace)) + fmt.Sprintf(", type: {unique: %t}", unique)}
	}
	for _, test := range []struct {
		integrations []integrationIn
		rejected     []bool
	}{
		{[]integrationIn{of("home", false), of("home", false), of("home", true)}, []bool{false, false, true}},
		{[]integrationIn{of("team", true), of("home", true), of("home", false)}, []bool{true, false, true}},
		{[]integrationIn{of("team", true), of("other", true), of("team", false)}, []bool{false, false, true}},
		{[]integrationIn{of("home", false), of("team", false), of("team", false)}, []bool{false, false, true}},
	} {
		var rejected []bool
		c := newCluster(t)
		for _, namespace := range []string{"home", "team", "other"} {
			before := c.published.Units()
			c.compileLogs(logsSetup{instanceIn: namespace})
			c.published = c.published.With(before)
		}
		for _, connection := range c.integrations(c.logsTree(logsSetup{}).Agent, test.integrations) {
			rejected = append(rejected, connection.Reason == "Duplicate")
		}
		assert.Equal(t, test.rejected, rejected, "%v", test.integrations)
	}
}
