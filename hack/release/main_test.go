package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/hack/release/bundle"
)

func TestSettingsAreCheckedBeforeTheBuild(t *testing.T) {
	settings := func(version, repository, platform string) *release {
		return &release{Bundle: bundle.Bundle{Version: version, Repository: repository}, platforms: []string{platform}}
	}
	for version, chart := range map[string]string{"1.2.3": "1.2.3", "v1.2.3-rc.1": "1.2.3-rc.1", "0.0.0-g0123abc-dirty": "0.0.0-g0123abc-dirty"} {
		r := settings(version, "registry.example.com:5000/team/gleaner", "linux/amd64")
		require.NoError(t, r.complete())
		assert.Equal(t, "gleaner-"+chart+".tgz", r.Chart())
	}
	for _, version := range []string{"", "dev", "1.2", "01.2.3", "1.2.3+build", "1.2.3/../x"} {
		assert.ErrorContains(t, settings(version, "localhost/gleaner", "linux/amd64").complete(), "VERSION", version)
	}
	for _, repository := range []string{"", "localhost/gleaner:dev", "localhost/Gleaner"} {
		assert.ErrorContains(t, settings("1.2.3", repository, "linux/amd64").complete(), "REPOSITORY", repository)
	}
	assert.ErrorContains(t, settings("1.2.3", "localhost/gleaner", "linux").complete(), "PLATFORMS")
}

func TestArchivesUnpackToAProgramThatRuns(t *testing.T) {
	source, output := t.TempDir(), t.TempDir()
	const script = "#!/bin/sh\necho hello\n"
	program, licence := filepath.Join(source, "hello"), filepath.Join(source, "LICENSE")
	require.NoError(t, os.WriteFile(program, []byte(script), 0o700))
	require.NoError(t, os.WriteFile(licence, []byte("terms"), 0o600))
	require.NoError(t, writeTarGz(filepath.Join(output, "a.tar.gz"), program, licence))
	require.NoError(t, writeZip(filepath.Join(output, "a.zip"), program, licence))

	unpack := exec.Command("sh", "-c", "tar -xzf a.tar.gz && ./hello && cat LICENSE && test ! -x LICENSE")
	unpack.Dir = output
	printed, err := unpack.CombinedOutput()
	require.NoError(t, err, "%s", printed)
	assert.Equal(t, "hello\nterms", string(printed))

	archive, err := zip.OpenReader(filepath.Join(output, "a.zip"))
	require.NoError(t, err)
	defer archive.Close()
	content, err := fs.ReadFile(archive, "hello")
	require.NoError(t, err)
	assert.Equal(t, script, string(content))
}

func TestChecksumsListEveryFile(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "a"), []byte("abc"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "b"), nil, 0o600))
	require.NoError(t, writeChecksums(folder))
	list, err := os.ReadFile(filepath.Join(folder, checksumsFile))
	require.NoError(t, err)
	assert.Equal(t, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  a\n"+
		"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855  b\n", string(list))
}
