// Package daemontest lets a collector's test binary stand in for the program.
package daemontest

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

const runMainVariable = "GLEANER_TEST_RUN_MAIN"

// Main is for TestMain. It runs the tests, or in a process from Command, the program.
func Main(m *testing.M, program func()) {
	if os.Getenv(runMainVariable) == "" {
		os.Exit(m.Run())
	}
	program()
}

// Command returns the program with those arguments, set to listen on a free port.
func Command(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], append(args, "--web.listen-address=127.0.0.1:0")...)
	cmd.Env = append(os.Environ(), runMainVariable+"=1")
	return cmd
}

// Start runs the program until the test ends, and returns its base URL.
func Start(t *testing.T, cmd *exec.Cmd) string {
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // It may have ended already.
		_ = cmd.Wait()
	})
	listening := regexp.MustCompile(`msg=Listening address=(\S+)`)
	var last string
	for lines := bufio.NewScanner(log); lines.Scan(); last = lines.Text() {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return "http://" + match[1]
		}
	}
	require.FailNow(t, "the program ended before it listened", last)
	return ""
}

// Ask returns the status and the body of an answer.
func Ask(t *testing.T, method, url string) (int, string) {
	request, err := http.NewRequestWithContext(t.Context(), method, url, http.NoBody)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

// Status returns the status alone.
func Status(t *testing.T, method, url string) int {
	status, _ := Ask(t, method, url)
	return status
}
