package main

import (
	"encoding/json"
	"flag"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"gleaner.dev/gleaner/internal/gateway"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/gatewayplan"
	"gleaner.dev/gleaner/internal/testenv"
)

func parse(t *testing.T, args ...string) (*settings, error) {
	s, flags := &settings{options: gateway.DefaultOptions()}, flag.NewFlagSet("", flag.ContinueOnError)
	s.addFlags(flags)
	require.NoError(t, flags.Parse(args))
	return s, s.validate(flags.Args())
}

func TestWrongFlagsAreNamed(t *testing.T) {
	for wrong, want := range map[string]string{
		"--plan.secret=plan": "namespace/name", "--storage.path=": "--storage.path", "--tls.key-file=key": "--tls.cert-file",
		"--stall-timeout=0s": "--stall-timeout", "serve": `"serve"`,
	} {
		_, err := parse(t, "--plan.secret=ops/plan", "--plan.key-file=key", "--storage.path=state", wrong)
		assert.ErrorContains(t, err, want, wrong)
	}
}

func TestItIsReadyOnceItHasAPlanAndFollowsIt(t *testing.T) {
	server, dir, key := testenv.Start(t), t.TempDir(), plan.NewKey()
	admin, err := client.New(server.Config, client.Options{})
	require.NoError(t, err)
	t.Setenv("KUBECONFIG", filepath.Join(dir, "kubeconfig"))
	require.NoError(t, os.WriteFile(os.Getenv("KUBECONFIG"), server.KubeConfig, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "key"), key[:], 0o600))
	s, err := parse(t, "--plan.secret=default/plan", "--plan.key-file="+filepath.Join(dir, "key"), "--storage.path="+filepath.Join(dir, "state"),
		"--listen-address=127.0.0.1:0", "--web.listen-address=127.0.0.1:0", "--shutdown-delay=0s")
	require.NoError(t, err)
	callers, web := start(t, s)

	edition := plan.Empty("plan", key)
	admit := func(token string) {
		digest, err := gatewayplan.Digest([]byte(token))
		require.NoError(t, err)
		unit, err := json.Marshal(gatewayplan.Callers{Digests: []string{digest}})
		require.NoError(t, err)
		edition = edition.Next(plan.Units{gatewayplan.CallersUnit: unit})
		for _, part := range edition.Secrets() {
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: part.Name}}
			_, err := controllerutil.CreateOrUpdate(t.Context(), admin, secret, func() error {
				secret.Data = map[string][]byte{plan.DataKey: part.Sealed}
				return nil
			})
			require.NoError(t, err)
		}
	}
	first, second := strings.Repeat("a", gatewayplan.MinTokenBytes), strings.Repeat("b", gatewayplan.MinTokenBytes)
	awaitStatus(t, http.StatusServiceUnavailable, "http://"+web+"/-/ready")
	admit(first)
	awaitStatus(t, http.StatusOK, "http://"+web+"/-/ready")
	awaitStatus(t, http.StatusNotFound, "http://any:"+first+"@"+callers)
	admit(second)
	awaitStatus(t, http.StatusUnauthorized, "http://any:"+first+"@"+callers)
	awaitStatus(t, http.StatusNotFound, "http://any:"+second+"@"+callers)
}

// start runs the gateway until the test ends, and returns the addresses that it logs.
func start(t *testing.T, s *settings) (callers, web string) {
	addresses, ended := make(chan string, 2), make(chan error, 1)
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Key == "address" || attr.Key == "web" {
			addresses <- attr.Value.String()
		}
		return attr
	}}))
	go func() {
		ended <- s.run(t.Context(), logger)
		close(addresses)
	}()
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	callers, web = <-addresses, <-addresses
	require.NotEmpty(t, web)
	return callers, web
}

func awaitStatus(t *testing.T, want int, url string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		answer, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer answer.Body.Close()
		assert.Equal(t, want, answer.StatusCode)
	}, time.Minute, 20*time.Millisecond)
}
