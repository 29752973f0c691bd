//go:build e2e

package e2e

// Every pod costs, so each of these tests checks much on the same few.

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
)

const (
	// serverPassword is the one in testdata/integrations.yaml.
	serverPassword  = `c4nary#;"x y`
	rotatedPassword = "c4naryRotated"
	mirror          = "mirror.test/hub"
)

func TestQuickStartNodeMetrics(t *testing.T) {
	t.Parallel()
	in := quickStartIntegrations(t)
	labels := in.labels("node_exporter", agentHostname)
	requireSeries(t, "up", "== 1", labels)
	requireSeries(t, "node_memory_MemTotal_bytes", "> 0", labels)
	requireSeries(t, "node_cpu_seconds_total", "> 0", labels, "cpu", "0", "mode", "idle")
	// The node has this mount, and no container has.
	awaitSamples(t, `node_filesystem_size_bytes{job="integrations/node_exporter", mountpoint="/run"} > 0`)

	pod := in.pod("node-exporter")
	require.Equal(t, "DaemonSet", only(t, pod.OwnerReferences).Kind)
	requireClosed(t, pod, 8080)
}

// Not parallel itself: so many pods starting at once would starve the tests that look for gaps between scrapes.
func TestAloneIntegrations(t *testing.T) {
	loadExporters(t, "process", "blackbox", "redis", "postgres", "mysql", "memcached", "statsd", "apache_http")
	t.Run("Example", testIntegrationsExample)
	t.Run("RealServers", testIntegrationsOfRealServers)
}

func testIntegrationsExample(t *testing.T) {
	t.Parallel()
	const redisPort = 6380
	startServer(t, "redis", redisPort, "change-me")
	nameRedis(t, "sample", "cache", redisPort)
	run(t, "kubectl", "apply", "--filename", "examples/integrations.yaml")
	t.Cleanup(func() { run(t, "kubectl", "delete", "--filename", "examples/integrations.yaml") })
	in := quickStartIntegrations(t)

	statsd := in.pod("statsd")
	service := get(t, &corev1.Service{ObjectMeta: named(in.namespace, in.workload("statsd"))})
	require.Contains(t, fmt.Sprint(in.get("statsd").Status), service.Name)
	for network, country := range map[string]string{"udp": "se", "tcp": "fi"} {
		eventually(t, "a line arrives by "+network, func(c *assert.CollectT) {
			connection, err := net.Dial(network, net.JoinHostPort(service.Spec.ClusterIP, "9125"))
			require.NoError(c, err)
			defer connection.Close()
			fmt.Fprintf(connection, "shop.%s.orders:1|c\n", country)
			require.Contains(c, pageOf(c, statsd, "8080", "/integrations/statsd/metrics"), fmt.Sprintf("shop_orders_total{country=%q}", country))
		})
	}

	redis := in.labels("redis_exporter", "cache.sample.svc:6379")
	requireSeries(t, "redis_up", "== 1", redis, "team", "web")
	changeRedisPassword(t, redisPort, "change-me", rotatedPassword)
	in.awaitServed("cache", "redis_up 0")
	secret := get(t, &corev1.Secret{ObjectMeta: named(in.namespace, "cache")})
	edit(t, secret, func() { secret.Data["password"] = []byte(rotatedPassword) })
	// Only a scrape with the new password can have seen this command.
	requireSeries(t, "redis_commands_total", "> 0", redis, "team", "web", "cmd", "client|kill")

	requireSeries(t, "shop_orders_total", "> 0", in.labels("statsd_exporter", agentHostname), "country", "se")
	requireSeries(t, "probe_success", "== 1", in.labels("blackbox", "blackbox"), "blackbox_target", "http://sample-app.sample.svc:8080/")
	requireSeries(t, "namedprocess_namegroup_num_procs", "> 0", in.labels("process_exporter", agentHostname), "groupname", "kubelet")

	requireClosed(t, statsd, 8080, 9125)
	for _, name := range []string{"probes", "cache", "processes"} {
		requireClosed(t, in.pod(name), 8080)
	}
	in.assertNoPasswordShows(t, "cache")
}

func testIntegrationsOfRealServers(t *testing.T) {
	t.Parallel()
	startServer(t, "redis", 6379, serverPassword)
	startServer(t, "memcached", 11211, "")
	m, tenant := newTeam(t, "servers"), newTeam(t, "servers-tenant")
	in, theirs := m.integrations(), m.integrations()
	theirs.namespace = tenant.name
	nameRedis(t, tenant.name, "cache", 6379)
	m.agent.Spec.LogLevel, m.agent.Spec.EnableConfigReadAPI, m.agent.Spec.Metrics.ScrapeInterval = "debug", true, "3s"
	m.admitTenant(tenant)
	m.login(serverPassword)
	create(t, m.binding, m.agent)
	applyTemplate(t, m.name, "integrations.yaml", "NAMESPACE", m.name, "REDIS_EXPORTER", imageOf(t, "redis"))
	applyTemplate(t, tenant.name, "integrations-tenant.yaml", "NAMESPACE", tenant.name)

	in.awaitReason("postgres", "NoMetricsInstance", m.name+"/instance")
	create(t, m.instance)

	// A failure to connect is when an exporter is likeliest to log its password.
	for _, late := range []struct {
		name, down string
		port       int
	}{{"apache", "apache_up 0", 8081}, {"mysql", "mysql_up 0", 3306}, {"postgres", "pg_up 0", 5432}} {
		in.awaitServed(late.name, late.down)
		startServer(t, late.name, late.port, serverPassword)
	}

	in.awaitReason("served", "ErrImagePull|ImagePullBackOff", "localhost/missing:v1")
	served := in.get("served")
	copyImage(t, "memcached", "localhost/memcached-exporter:ours")
	edit(t, served, func() { served.Spec.Image = "localhost/memcached-exporter:ours" })

	in.awaitReason("custom", "CrashLoopBackOff", "container exporter ended with Error, code 2")
	custom := in.get("custom")
	edit(t, custom, func() { custom.Spec.Exporter.Args = custom.Spec.Exporter.Args[:2] })

	requireSeries(t, "pg_up", "== 1", in.labels("postgres_exporter", "postgresql://"+nodeIP+":5432/postgres"))
	awaitSamples(t, `pg_stat_database_xact_commit{job="integrations/postgres_exporter", datname="postgres"} > 0`)
	requireSeries(t, "mysql_up", "== 1", in.labels("mysqld_exporter", "tcp("+nodeIP+":3306)/"))
	requireSeries(t, "mysql_global_variables_port", "== 3306", in.labels("mysqld_exporter", "tcp("+nodeIP+":3306)/"))
	requireSeries(t, "apache_up", "== 1", in.labels("apache_http", nodeIP+":8081"))
	requireSeries(t, "apache_workers", "> 0", in.labels("apache_http", nodeIP+":8081"), "state", "busy")
	requireSeries(t, "go_goroutines", "> 0", in.labels("agent", agentHostname))
	requireSeries(t, "redis_up", "== 1", in.labels("sessions", agentHostname))
	in.requireTwoMemcacheds()
	theirs.awaitReason("node", "Rejected", "trust")
	theirs.requireRotation(6379)
	requireClosed(t, theirs.pod("cache"), 8080)
	theirs.assertNoPasswordShows(t, "cache")

	exporters := []string{"postgres", "mysql", "apache", "relabelled", "served", "custom"}
	for _, name := range exporters {
		requireClosed(t, in.pod(name), 8080)
	}
	in.assertNoPasswordShows(t, exporters...)
	require.Empty(t, canariesIn(query[model.Vector](t, fmt.Sprintf("{cluster=%q}", in.cluster)).String()), "in a label")
	requireOperatorWasNeverForbidden(t)
}

// requireTwoMemcacheds checks the one that is relabelled, and the one that is only served.
func (in integrations) requireTwoMemcacheds() {
	t := in.t
	for name, test := range map[string]string{"memcached_up": "== 1", "memcached_limit_bytes": "== 32 * 2^20"} {
		requireSeries(t, name, test, in.labels("memcached_exporter", "sessions"), "team", "web", "owner", "memcached-web")
	}

	require.Contains(t, in.awaitServed("served", "memcached_up 1"), "\nmemcached_uptime_seconds ")
	require.Contains(t, pageOf(t, in.pod("served"), "8080", "/agent/api/v1/metrics/integrations/sd"), `"instance":"`+nodeIP+`:11211"`)

	var stored []string
	for _, sample := range query[model.Vector](t, fmt.Sprintf(`last_over_time({cluster=%q, __name__=~"memcached_.*"}[30m])`, in.cluster)) {
		stored = append(stored, fmt.Sprint(sample.Metric[model.MetricNameLabel], " of ", sample.Metric["instance"]))
	}
	require.ElementsMatch(t, []string{"memcached_up of sessions", "memcached_limit_bytes of sessions"}, stored)
}

// admitTenant selects the Integrations and MetricsInstances of the team's namespace and the tenant's.
func (m *team) admitTenant(tenant *team) {
	both := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: []string{m.name, tenant.name}},
	}}
	m.agent.Spec.Metrics.InstanceNamespaceSelector = both
	m.agent.Spec.Integrations = v1alpha1.IntegrationsSpec{Selector: &metav1.LabelSelector{}, NamespaceSelector: both}
	// A tenant with a store of its own could not make an exporter dial anything.
	m.agent.Spec.Metrics.RemoteWrite, tenant.instance.Spec.RemoteWrite = tenant.instance.Spec.RemoteWrite, nil
	tenant.binding.Subjects = m.binding.Subjects
	create(m.t, tenant.binding, tenant.instance)
}

// requireRotation checks the Integration "cache", and then changes the password in its config and its server.
func (in integrations) requireRotation(port int) {
	labels := in.labels("redis_exporter", model.LabelValue("cache."+in.namespace+".svc:6379"))
	requireSeries(in.t, "redis_up", "== 1", labels)
	changeRedisPassword(in.t, port, serverPassword, rotatedPassword)
	patch := fmt.Appendf(nil, `{"spec": {"config": {"redis_password": %q}}}`, rotatedPassword)
	require.NoError(in.t, cluster.Patch(in.t.Context(), in.get("cache"), client.RawPatch(types.MergePatchType, patch)))
	requireSeries(in.t, "redis_commands_total", "> 0", labels, "cmd", "client|kill")
}

// mirroredExporter gives the agent an exporter. Once the agent runs, check requires that its image is the mirror's.
func (m *team) mirroredExporter() (check func()) {
	_, repository, _ := strings.Cut(imageOf(m.t, "statsd"), "/")
	loadExporters(m.t, "statsd")
	copyImage(m.t, "statsd", mirror+"/"+repository)
	m.agent.Spec.Integrations.Selector = &metav1.LabelSelector{}
	create(m.t, &v1alpha1.Integration{ObjectMeta: named(m.name, "statsd"), Spec: v1alpha1.IntegrationSpec{Name: "statsd"}})
	return func() {
		in := m.integrations()
		in.awaitServed("statsd", "statsd_exporter_lines_total 0")
		require.Contains(m.t, fmt.Sprint(in.pod("statsd").Spec.Containers), mirror+"/"+repository)
	}
}
