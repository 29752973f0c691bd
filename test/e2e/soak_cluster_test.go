//go:build e2e && soak

package e2e

// The parts that all teams share: the operator, Nodes, the gateway and the CLI.

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	remotev1 "gleaner.dev/gleaner/api/gleaner/v1alpha1"
)

const (
	soakCLI        = "dist/race/gleaner"
	inventoryNodes = 10
	rackLabel      = "example.com/rack"
)

// completeTheInstall adds a standby, and the node labeller, whose inventory must exist first.
func (s *soak) completeTheInstall() {
	inventory := "version: 1\nnodes:\n"
	for n := range inventoryNodes {
		inventory += fmt.Sprintf("- {name: metal-%d, labels: {%s: r%[1]d}}\n", n, rackLabel)
	}
	create(s.T, &corev1.ConfigMap{ObjectMeta: named(operatorNamespace, "inventory"), Data: map[string]string{"inventory.yaml": inventory}})
	run(s, "helm", "upgrade", "gleaner", "deploy/chart", "--namespace", operatorNamespace, "--reuse-values",
		"--set", "replicas=2,nodeLabels.provider=static,nodeLabels.inventoryConfigMap=inventory,nodeLabels.resync=1m")
	awaitOperators(s.T, 2)
}

// operator waits until one of the two leads, and returns that one or the other.
func (s *soak) operator(leading bool) (pod corev1.Pod) {
	eventually(s.T, "an operator leads", func(c *assert.CollectT) {
		both, name := operators(c), leader(c)
		require.Len(c, both, 2)
		pod = only(c, slices.DeleteFunc(both, func(pod corev1.Pod) bool { return (pod.Name == name) != leading }))
		// The lease still names a killed leader's pod for a while.
		require.Equal(c, leading, strings.Contains(pageOf(c, pod, "8080", "/metrics"), `leader_election_master_status{name="gleaner-operator"} 1`))
	})
	return pod
}

func (s *soak) killLeader(round int)  { s.kill("leader", s.operator(true), round) }
func (s *soak) killStandby(round int) { s.kill("standby", s.operator(false), round) }

// replaceNode adds a Node with no kubelet, and deletes it once it is labelled and behind the kubelet Service.
func (s *soak) replaceNode(round int) {
	n := round % inventoryNodes
	address := fmt.Sprint("10.200.0.", 100+n) // On the node's own bridge, where nothing answers.
	node := &corev1.Node{
		ObjectMeta: named("", fmt.Sprint("metal-", n)),
		Status:     corev1.NodeStatus{Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}}},
	}
	awaitListed := func(want bool) {
		eventually(s.T, fmt.Sprint("the kubelet Service lists ", node.Name, ": ", want), func(c *assert.CollectT) {
			slice := get(c, &discoveryv1.EndpointSlice{ObjectMeta: named("kube-system", "kubelet-ipv4-0")})
			require.Equal(c, want, slices.ContainsFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return e.Addresses[0] == address }))
		})
	}
	create(s.T, node)
	eventually(s.T, node.Name+" is labelled", func(c *assert.CollectT) { require.Equal(c, fmt.Sprint("r", n), get(c, node).Labels[rackLabel]) })
	awaitListed(true)
	require.NoError(s, cluster.Delete(s.Context(), node))
	awaitListed(false)
	s.count("Nodes labelled, listed and removed")
}

// isOnPassingNode is true of the pods that DaemonSets make for those Nodes, which never start.
func isOnPassingNode(pod corev1.Pod) bool { return pod.Spec.NodeName != nodeName }

// askCLI takes either verdict on a cluster that is being broken, but requires an answer.
func (s *soak) askCLI(round int, m *soakTeam) {
	questions := [][]string{{"status"}, {"explain", "servicemonitor/" + soakJob}, {"top"}, {"explain", "podlogs/app"}, {"targets"}}
	command := exec.Command(soakCLI, append(questions[round%len(questions)], "--namespace", m.name)...)
	output, err := command.CombinedOutput()
	assert.Contains(s, []int{0, 1}, command.ProcessState.ExitCode(), "%s: %v\n%s", command, err, output)
	assert.NotEmpty(s, output, command.String())
	assert.NotRegexp(s, soakAlarm, string(output))
	s.count("Commands of the CLI")
}

// soakGateway is a remote cluster, and two replicas of the gateway, of which one is never killed.
type soakGateway struct {
	soak      *soak
	visit     *visit
	remote    *remoteCluster
	spared    corev1.Pod
	addresses [2]string // The spared replica's, and the Service's.
	// Each is odd while queries may fail.
	cuts, crashes atomic.Int32
}

func (s *soak) startGateway() *soakGateway {
	g := &soakGateway{soak: s, remote: startRemoteCluster(s.T), visit: &visit{T: s.T, object: &remotev1.RemoteCluster{
		ObjectMeta: named(operatorNamespace, "far"),
		Spec:       remotev1.RemoteClusterSpec{Kubeconfig: remotev1.KubeconfigReference{Name: "far"}, AccountNamespace: "gleaner-access"},
	}}}
	v := g.visit
	v.object.Spec.Token.RenewAfter.Duration = 20 * time.Second
	create(s.T, &corev1.Secret{ObjectMeta: named(operatorNamespace, "far"), Data: map[string][]byte{"kubeconfig": g.remote.leastKubeconfig()}}, v.object)
	v.awaitLinks("", "")
	v.token = string(get(s, &corev1.Secret{ObjectMeta: named(operatorNamespace, "gleaner-gateway-token")}).Data["token"])
	v.replicas(http.StatusOK)
	g.spared = gatewayPods(s)[0]
	g.addresses = [2]string{v.url(g.spared.Status.PodIP, "prometheus"), v.url(v.gateway(), "prometheus")}
	return g
}

// query asks the spared replica and the Service in turn. Only a cut link excuses a failure, or at the Service a SIGKILL.
func (g *soakGateway) query(round int) {
	cuts, crashes := g.cuts.Load(), g.crashes.Load()
	err := queryFarAway(g.addresses[round%2])
	cut, crashed := cuts%2 == 1 || cuts != g.cuts.Load(), crashes%2 == 1 || crashes != g.crashes.Load()
	switch {
	case err == nil:
		g.soak.count("Gateway queries answered")
	case cut:
		g.soak.count("Gateway queries failed while the link was cut")
	case crashed && round%2 == 1:
		g.soak.count("Gateway queries failed at a killed replica")
	default:
		g.soak.count("Gateway queries failed for no reason")
		g.soak.Errorf("%s: a query failed (at the Service: %t): %v", time.Now().Format(soakClock), round%2 == 1, err)
	}
}

// queryFarAway makes a new connection, so that the Service picks a replica each time.
func queryFarAway(address string) error {
	once := http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := once.Get(address + "/api/v1/query?query=prometheus_build_info")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && !bytes.Contains(body, []byte("far-away")) {
		return fmt.Errorf("%s: %s", response.Status, body)
	}
	return err
}

// disturb kills the other replica, stops it, or cuts the link to the remote cluster.
func (g *soakGateway) disturb(round int) {
	s := g.soak
	other := only(s, slices.DeleteFunc(gatewayPods(s), func(pod corev1.Pod) bool { return pod.UID == g.spared.UID }))
	switch round % 3 {
	case 0:
		g.crashes.Add(1)
		defer g.crashes.Add(1)
		s.kill("gateway", other, 0)
	case 1:
		s.kill("gateway", other, 1)
	default:
		g.cuts.Add(1)
		defer g.cuts.Add(1)
		s.note("Cuts of the link to the remote cluster", g.visit.object.Name)
		g.remote.tunnel.cut()
		g.visit.awaitLinks(remotev1.LinkAPIServer, remotev1.LinkAPIServer)
		g.remote.tunnel.restore()
		g.visit.awaitLinks("", "")
	}
	g.visit.replicas(http.StatusOK)
}
