package dial

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRedactText(t *testing.T) {
	for text, want := range map[string]string{
		`Get "http://u:***@h/sd?token=a@b": refused`: `Get "http://redacted@h/sd?redacted": refused`,
		"https://u:p@ss@h/path":                      "https://redacted@h/path",
		"u:secret@db:3306":                           "redacted@db:3306",
		"https://h/path":                             "https://h/path",
		"team@example.com":                           "team@example.com",
		"nginx:1.27@sha256:0123":                     "nginx:1.27@sha256:0123",
	} {
		require.Equal(t, want, RedactText(text))
	}
}

func TestRedactingLogger(t *testing.T) {
	const address = "http://h/sd?token=hunter2"
	var log strings.Builder
	RedactingLogger(slog.New(slog.NewTextHandler(&log, nil))).With("url", address).WithGroup("g").
		Error(address, "err", errors.New(address), "text", address, "count", 3)
	require.Equal(t, 4, strings.Count(log.String(), "http://h/sd?redacted"))
	require.Contains(t, log.String(), "g.count=3")
	require.NotContains(t, log.String(), "hunter2")
}
