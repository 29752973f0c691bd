//go:build e2e

package e2e

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/hack/release/bundle"
)

const (
	// The installed version, and one as long that nextRelease makes.
	thisVersion, nextVersion = "dev", "new"
	localRepository          = "localhost/gleaner"
	// nextField is in the next version's PodLogs only.
	nextField = "addedLater"
)

// followInstallGuide runs, in a folder, the commands that come after some words in docs/install.md.
func followInstallGuide(t *testing.T, words, folder string, variables ...string) {
	t.Helper()
	page, err := os.ReadFile("docs/install.md")
	require.NoError(t, err)
	steps := regexp.MustCompile("(?s)" + regexp.QuoteMeta(words) + ".*?```sh\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, steps, "docs/install.md has no commands after %q", words)
	shell := exec.Command("bash", "-euo", "pipefail", "-c", string(steps[1]))
	shell.Dir, shell.Env = folder, append(os.Environ(), variables...)
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s\n%s", steps[1], output)
}

// writeBundle returns the chart's archive, which has install.yaml beside it.
func writeBundle(t *testing.T, deploy, version, chartVersion string) string {
	t.Helper()
	folder := t.TempDir()
	b := bundle.Bundle{Helm: "helm", Deploy: deploy, Repository: localRepository, Version: version, ChartVersion: chartVersion}
	require.NoError(t, b.Write(folder))
	return filepath.Join(folder, b.Chart())
}

// nextRelease loads an image whose programs have another version, and returns a chart that has one more field.
func nextRelease(t *testing.T) (chart string) {
	t.Helper()
	folder := t.TempDir()
	archive := filepath.Join(folder, "image.tar")
	pack := []string{"-tag", localRepository + ":" + nextVersion, "-version", nextVersion, "-output", archive, "-entrypoint", "gleaner-operator"}
	for _, name := range []string{"gleaner-operator", "gleaner-metrics", "gleaner-logs", "gleaner-gateway"} {
		program, err := os.ReadFile(filepath.Join("dist", runtime.GOARCH, name))
		require.NoError(t, err)
		restamp(t, program)
		pack = append(pack, filepath.Join(folder, name))
		require.NoError(t, os.WriteFile(pack[len(pack)-1], program, 0o600))
	}
	run(t, "dist/lab/image", pack...)
	run(t, "ctr", "--namespace=k8s.io", "images", "import", archive)

	deploy := filepath.Join(folder, "deploy")
	require.NoError(t, os.CopyFS(deploy, os.DirFS("deploy")))
	file := filepath.Join(deploy, "crds/monitoring.grafana.com_podlogs.yaml")
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	var crd apiextensionsv1.CustomResourceDefinition
	require.NoError(t, yaml.Unmarshal(text, &crd))
	only(t, crd.Spec.Versions).Schema.OpenAPIV3Schema.Properties["spec"].Properties[nextField] = apiextensionsv1.JSONSchemaProps{Type: "string"}
	text, err = yaml.Marshal(crd)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, append([]byte("---\n"), text...), 0o600))
	return writeBundle(t, deploy, nextVersion, "0.0.2")
}

// restamp does in place what linking again with another -X would take half a minute for. The variable is a pointer
// and a length among the program's data, and the linker ends its text with a zero.
func restamp(t *testing.T, program []byte) {
	t.Helper()
	file, err := elf.NewFile(bytes.NewReader(program))
	require.NoError(t, err)
	data, constants := file.Section(".data"), file.Section(".rodata")
	var stamps [][]byte
	for words := program[data.Offset:][:data.Size]; len(words) >= 16; words = words[8:] {
		at, length := file.ByteOrder.Uint64(words)-constants.Addr, file.ByteOrder.Uint64(words[8:])
		if length == uint64(len(thisVersion)) && at < constants.Size && bytes.HasPrefix(program[constants.Offset+at:], []byte(thisVersion+"\x00")) {
			stamps = append(stamps, program[constants.Offset+at:])
		}
	}
	require.Equal(t, 1, len(stamps), "places that hold the version") // Len would print the program.
	copy(stamps[0], nextVersion)
}
