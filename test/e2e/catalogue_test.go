//go:build e2e

package e2e

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/internal/exporter"
)

// The catalogue's own tests see to it that its testdata sets every key and every collector. Nothing is scraped here.
func TestExportersTakeEveryFlag(t *testing.T) {
	t.Parallel()
	for _, entry := range exporter.Entries() {
		if entry.State != exporter.Tested || entry.Image.Repository == "" {
			continue
		}
		t.Run(entry.Name, func(t *testing.T) {
			content, err := os.ReadFile("internal/exporter/testdata/" + entry.Name + ".yaml")
			require.NoError(t, err)
			configs := strings.Split(string(content), "\n---\n")
			for _, config := range configs {
				// Flags are parsed before the help is shown.
				output, err := exporterCommand(t, entry, config, "--help").CombinedOutput()
				require.NoError(t, err, "%.300s", output)
			}
			// The first config names no file that is missing, so it can show that generated files are read.
			requireListens(t, exporterCommand(t, entry, configs[0]))
		})
	}
}

// catalogueAddress is on the sealed node's loopback, where no other test listens.
const catalogueAddress = "127.0.18.1:18080"

// exporterCommand runs an entry's program as its container would.
func exporterCommand(t *testing.T, entry exporter.Entry, config string, more ...string) *exec.Cmd {
	raw, err := yaml.YAMLToJSON([]byte(config))
	require.NoError(t, err)
	parsed, errs := exporter.Parse(entry.Name, raw, exporter.Options{})
	require.Empty(t, errs)

	name, _, _ := strings.Cut(strings.ReplaceAll(path.Base(entry.Image.Repository), "_", "-"), "-")
	programs, err := filepath.Glob(".tools/exporters/" + name + "?exporter")
	require.NoError(t, err)
	require.Len(t, programs, 1)
	program, err := filepath.Abs(programs[0])
	require.NoError(t, err)

	command := exec.CommandContext(t.Context(), program)
	command.Dir, command.Env = t.TempDir(), []string{}
	local := strings.NewReplacer(exporter.FilesDir, command.Dir, "127.0.0.1:18080", catalogueAddress)
	for _, arg := range slices.Concat(parsed.Run.Args, more) {
		command.Args = append(command.Args, local.Replace(arg))
	}
	for _, variables := range []map[string]string{parsed.Run.Env, parsed.Run.SecretEnv} {
		for name, value := range variables {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	for name, content := range parsed.Run.Files {
		require.NoError(t, os.WriteFile(filepath.Join(command.Dir, name), []byte(content), 0o600))
	}
	return command
}

func requireListens(t *testing.T, command *exec.Cmd) {
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	require.NoError(t, command.Start())
	defer func() {
		_ = command.Process.Kill() // It may have ended.
		_ = command.Wait()
		if t.Failed() {
			t.Log(output.String())
		}
	}()
	require.Eventually(t, func() bool {
		connection, err := net.Dial("tcp", catalogueAddress)
		return err == nil && connection.Close() == nil
	}, time.Minute, 20*time.Millisecond)
}
