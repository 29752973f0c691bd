// Package testenv starts a real API server for the controller tier of tests.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// patience leaves room for a machine that is also compiling.
const patience = 2 * time.Minute

// Server is a kube-apiserver with RBAC on, and its etcd. No controllers or kubelet run.
type Server struct {
	*envtest.Environment
}

// Start runs a server until the test ends, with the CRDs in the given folders of the repository.
// It skips the test under -short.
func Start(t testing.TB, crdFolders ...string) *Server {
	t.Helper()
	if testing.Short() {
		t.Skip("needs an API server")
	}
	env := &envtest.Environment{
		BinaryAssetsDirectory:    Path(t, ".tools/bin"), // KUBEBUILDER_ASSETS wins over this.
		ErrorIfCRDPathMissing:    true,
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: patience},
	}
	for _, folder := range crdFolders {
		env.CRDDirectoryPaths = append(env.CRDDirectoryPaths, Path(t, folder))
	}
	env.ControlPlane.GetAPIServer().Configure().Append("enable-admission-plugins", "NodeRestriction")
	_, err := env.Start()
	require.NoError(t, err, "start kube-apiserver and etcd; `make tools` fetches them")
	t.Cleanup(func() { require.NoError(t, env.Stop()) })
	return &Server{env}
}

// As returns a client configuration with only the permissions of the named ServiceAccount.
func (s *Server) As(namespace, serviceAccount string) *rest.Config {
	config := rest.CopyConfig(s.Config)
	config.Impersonate.UserName = "system:serviceaccount:" + namespace + ":" + serviceAccount
	return config
}

// Path resolves a path relative to the root of the repository.
func Path(t testing.TB, relative string) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, relative)
		}
		parent := filepath.Dir(dir)
		require.NotEqual(t, dir, parent, "no go.mod above the working directory")
		dir = parent
	}
}
