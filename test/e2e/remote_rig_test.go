//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// The remote cluster's programs, as its Endpoints name them. Nothing else in the seal has these ports.
const (
	remotePrometheus   = nodeIP + ":29090"
	remoteAlertmanager = nodeIP + ":29093"
)

// remoteCluster is a second API server inside the seal, with a Prometheus and an Alertmanager behind it.
// It listens on loopback, so pods reach it only by a kubeconfig's proxy-url.
type remoteCluster struct {
	t                *testing.T
	folder           string
	env              *envtest.Environment
	tunnel           *tunnel
	stopAlertmanager func()
}

func startRemoteCluster(t *testing.T) *remoteCluster {
	r := &remoteCluster{t: t, folder: t.TempDir()}
	r.startProgram("prometheus", "--web.listen-address="+remotePrometheus, "--storage.tsdb.path="+r.folder+"/samples",
		"--web.enable-admin-api", "--config.file="+r.file("prometheus.yaml", fmt.Sprintf(
			"scrape_configs: [{job_name: far-away, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]", remotePrometheus)))
	r.stopAlertmanager = r.startProgram("alertmanager", "--web.listen-address="+remoteAlertmanager, "--storage.path="+r.folder+"/alerts",
		"--cluster.listen-address=", "--config.file="+r.file("alertmanager.yaml", "{route: {receiver: none}, receivers: [{name: none}]}"))

	r.env = &envtest.Environment{BinaryAssetsDirectory: ".tools/bin", UseExistingCluster: new(false), ControlPlaneStartTimeout: patience}
	r.env.ControlPlane.GetAPIServer().Configure().Set("audit-log-path", r.folder+"/audit.log").Set("audit-policy-file", r.file("audit.yaml",
		"apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata, resources: [{resources: [services/proxy]}], verbs: [create]}]"))
	_, err := r.env.Start()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.env.Stop()) })
	r.file("kubeconfig", string(r.env.KubeConfig))
	r.tunnel = &tunnel{target: r.env.ControlPlane.GetAPIServer().HostPort()}
	r.tunnel.restore()
	r.tunnel.url = serve(t, r.tunnel.connect).URL
	t.Cleanup(r.tunnel.cut)

	page, err := os.ReadFile("docs/remote-clusters.md")
	require.NoError(t, err)
	rights := regexp.MustCompile("(?s)The least rights.*?```yaml(.*?)```").FindStringSubmatch(string(page))[1]
	r.kubectl(t, "create", "namespace", "monitoring")
	r.kubectl(t, "create", "--validate=false", "--filename", r.file("rights.yaml", rights), "--filename", "test/e2e/testdata/remote-services.yaml")
	r.kubectl(t, "patch", "pod", "programs", "--namespace=monitoring", "--subresource=status", "--patch",
		fmt.Sprintf(`{"status": {"podIP": %[1]q, "podIPs": [{"ip": %[1]q}]}}`, nodeIP))
	return r
}

func (r *remoteCluster) file(name, content string) string {
	path := filepath.Join(r.folder, name)
	require.NoError(r.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (r *remoteCluster) startProgram(name string, args ...string) (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	program := exec.CommandContext(ctx, name, args...)
	stop = sync.OnceFunc(func() {
		cancel()
		_ = program.Wait() // It was killed.
	})
	require.NoError(r.t, program.Start())
	r.t.Cleanup(stop)
	return stop
}

func (r *remoteCluster) kubectl(t require.TestingT, args ...string) string {
	return run(t, "kubectl", append(args, "--kubeconfig", r.folder+"/kubeconfig")...)
}

// leastKubeconfig has only the rights that the manual asks for.
func (r *remoteCluster) leastKubeconfig() []byte {
	text, err := clientcmd.Write(api.Config{
		Contexts: map[string]*api.Context{"far": {Cluster: "far", AuthInfo: "operator"}},
		Clusters: map[string]*api.Cluster{"far": {Server: r.env.Config.Host, CertificateAuthorityData: r.env.Config.CAData, ProxyURL: r.tunnel.url}},
		AuthInfos: map[string]*api.AuthInfo{"operator": {
			Token: strings.TrimSpace(r.kubectl(r.t, "create", "token", "gleaner-operator", "--namespace=gleaner-access")),
		}},
	})
	require.NoError(r.t, err)
	return text
}

// tokensSeen counts the different tokens with which queries have arrived.
func (r *remoteCluster) tokensSeen(t require.TestingT) int {
	audit, err := os.ReadFile(r.folder + "/audit.log")
	require.NoError(t, err)
	ids := regexp.MustCompile(`JTI=[-0-9a-f]{36}`).FindAllString(string(audit), -1)
	slices.Sort(ids)
	return len(slices.Compact(ids))
}

// madeByGleaner lists the objects that the operator keeps there.
func (r *remoteCluster) madeByGleaner(t require.TestingT) []string {
	return strings.Fields(r.kubectl(t, "get", "serviceaccounts,roles,rolebindings", "--all-namespaces", "--output=name",
		"--selector=app.kubernetes.io/managed-by=gleaner-operator"))
}

// tunnel is an HTTP proxy to one address, which can be cut.
type tunnel struct {
	url, target string

	mu   sync.Mutex
	open context.Context
	end  context.CancelFunc
}

func (p *tunnel) restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open, p.end = context.WithCancel(context.Background())
}

func (p *tunnel) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end()
}

func (p *tunnel) connect(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	open := p.open
	p.mu.Unlock()
	far, err := new(net.Dialer).DialContext(open, "tcp", p.target)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil || r.Method != http.MethodConnect {
		return
	}
	defer near.Close()
	ctx, done := context.WithCancel(open)
	defer done()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	for _, ends := range [][2]net.Conn{{far, near}, {near, far}} {
		go func() {
			_, _ = io.Copy(ends[0], ends[1])
			done()
		}()
	}
	<-ctx.Done()
}
