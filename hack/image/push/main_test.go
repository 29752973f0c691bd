package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startRegistry wants the password "right". Docker's configuration has the one given.
func startRegistry(t *testing.T, password string) (host string) {
	open := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != "right" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		open.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	host, folder := server.Listener.Addr().String(), t.TempDir()
	t.Setenv("DOCKER_CONFIG", folder)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "config.json"),
		fmt.Appendf(nil, `{"auths": {%q: {"username": "me", "password": %q}}}`, host, password), 0o600))
	return host
}

// archive has an uncompressed layer, as those of `make image` do.
func archive(t *testing.T, tag, arch string) string {
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"}})
	require.NoError(t, err)
	image, err = mutate.AppendLayers(image, static.NewLayer(make([]byte, 1024), types.DockerUncompressedLayer))
	require.NoError(t, err)
	reference, err := name.NewTag(tag)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "image.tar")
	require.NoError(t, tarball.WriteToFile(path, reference, image))
	return path
}

func requirePulls(t *testing.T, image, arch string) {
	t.Helper()
	reference, err := name.ParseReference(image)
	require.NoError(t, err)
	pulled, err := remote.Image(reference, remote.WithAuthFromKeychain(authn.DefaultKeychain), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
	require.NoError(t, err)
	require.NoError(t, validate.Image(pulled))
	config, err := pulled.ConfigFile()
	require.NoError(t, err)
	require.Equal(t, arch, config.Architecture)
}

func TestAnArchiveGoesWhereItsNameSays(t *testing.T) {
	tag := startRegistry(t, "right") + "/team/gleaner:dev"
	pushed, err := push(t.Context(), "", []string{archive(t, tag, "arm64")})
	require.NoError(t, err)
	requirePulls(t, tag, "arm64")
	requirePulls(t, pushed, "arm64")
}

func TestArchivesOfOneTagBecomeOneImage(t *testing.T) {
	repository := startRegistry(t, "right") + "/mirror/gleaner"
	_, err := push(t.Context(), repository, []string{archive(t, "localhost/gleaner:1.2.3", "amd64"), archive(t, "localhost/gleaner:1.2.3", "arm64")})
	require.NoError(t, err)
	requirePulls(t, repository+":1.2.3", "amd64")
	requirePulls(t, repository+":1.2.3", "arm64")
}

func TestARefusalNamesTheRemedyAndNotThePassword(t *testing.T) {
	_, err := push(t.Context(), startRegistry(t, "hunter2")+"/gleaner", []string{archive(t, "localhost/gleaner:dev", "amd64")})
	require.ErrorContains(t, err, "docker login")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestMistakesAreCaughtBeforeAnyRequest(t *testing.T) {
	local := archive(t, "localhost/gleaner:dev", "amd64")
	for _, repository := range []string{"", "gleaner", "team/gleaner", "localhost/gleaner"} {
		_, err := destination(repository, []string{local})
		assert.ErrorContains(t, err, "names no registry")
	}
	_, err := destination("registry.example.com/gleaner", []string{local, archive(t, "localhost/gleaner:1", "arm64")})
	assert.ErrorContains(t, err, "push them apart")
	_, err = load([]string{local, local})
	assert.ErrorContains(t, err, "both for linux/amd64")
}
