package main

import (
	"archive/tar"
	"crypto/x509"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/stretchr/testify/require"
)

func smallRecipe(t *testing.T) recipe {
	t.Helper()
	dir := t.TempDir()
	program := filepath.Join(dir, "hello")
	require.NoError(t, os.WriteFile(program, []byte("first"), 0o600))
	return recipe{
		tag: "localhost/hello:dev", output: filepath.Join(dir, "hello.tar"),
		entrypoint: "hello", user: defaultUser, arch: "arm64", programs: []string{program},
	}
}

func readFiles(t *testing.T, archive string) map[string]string {
	t.Helper()
	image, err := tarball.ImageFromPath(archive, nil)
	require.NoError(t, err)
	stream := mutate.Extract(image)
	defer stream.Close()
	files := map[string]string{}
	for reader := tar.NewReader(stream); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		require.NoError(t, err)
		content, err := io.ReadAll(reader)
		require.NoError(t, err)
		files["/"+header.Name] = string(content)
	}
}

func TestImageRunsItsProgramAsNonRootAndTrustsPublicRoots(t *testing.T) {
	r := smallRecipe(t)
	require.NoError(t, r.write())

	image, err := tarball.ImageFromPath(r.output, nil)
	require.NoError(t, err)
	config, err := image.ConfigFile()
	require.NoError(t, err)
	require.Equal(t, "linux/arm64", config.Platform().String())
	require.Equal(t, "65532:65532", config.Config.User)
	require.Equal(t, []string{"/usr/local/bin/hello"}, config.Config.Entrypoint)

	files := readFiles(t, r.output)
	require.Equal(t, "first", files["/usr/local/bin/hello"])
	require.True(t, x509.NewCertPool().AppendCertsFromPEM([]byte(files["/etc/ssl/certs/ca-certificates.crt"])))
}

func TestArchiveIsRewrittenOnlyWhenItsContentChanges(t *testing.T) {
	r := smallRecipe(t)
	write := func() os.FileInfo {
		require.NoError(t, r.write())
		info, err := os.Stat(r.output)
		require.NoError(t, err)
		return info
	}
	first := write()
	require.True(t, os.SameFile(first, write()))

	require.NoError(t, os.WriteFile(r.programs[0], []byte("second"), 0o600))
	second := write()
	require.Equal(t, "second", readFiles(t, r.output)["/usr/local/bin/hello"])

	r.tag = "localhost/hello:v1"
	require.False(t, os.SameFile(second, write()))
}

func TestEntrypointCanBeAPath(t *testing.T) {
	r := smallRecipe(t)
	r.entrypoint = "/hello"
	require.NoError(t, r.write())
	require.Equal(t, "first", readFiles(t, r.output)["/hello"])
}

func TestEntrypointMustBeInTheImage(t *testing.T) {
	r := smallRecipe(t)
	r.entrypoint = "absent"
	require.ErrorContains(t, r.write(), `"absent" is not among the programs`)
}

func TestAReleasesImageIsLabelledAndCompressed(t *testing.T) {
	r := smallRecipe(t)
	r.version, r.gzip = "1.2.3", true
	program := strings.Repeat("long", 1<<20)
	require.NoError(t, os.WriteFile(r.programs[0], []byte(program), 0o600))
	require.NoError(t, r.write())

	image, err := tarball.ImageFromPath(r.output, nil)
	require.NoError(t, err)
	config, err := image.ConfigFile()
	require.NoError(t, err)
	require.Equal(t, "1.2.3", config.Config.Labels["org.opencontainers.image.version"])
	require.Equal(t, program, readFiles(t, r.output)["/usr/local/bin/hello"])
	info, err := os.Stat(r.output)
	require.NoError(t, err)
	require.Less(t, int(info.Size()), len(program)/4)
}
