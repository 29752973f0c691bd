package events

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/logs/push"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

func TestEachClusterHasItsOwnPosition(t *testing.T) {
	dir, logger := t.TempDir(), slog.New(slog.DiscardHandler)
	manager, err := push.Open(t.TempDir(), push.Options{Logger: logger})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, manager.Close()) })
	of := func(host string) *source {
		return &source{Options: Options{StateDir: dir, REST: &rest.Config{Host: host}, Push: manager, Logger: logger}}
	}
	first := of("https://one.invalid")
	first.position.Store(&position{Version: "7"})
	require.NoError(t, first.commit())
	for host, want := range map[string]string{"https://one.invalid": "7", "https://two.invalid": ""} {
		p, err := of(host).load()
		require.NoError(t, err)
		require.Equal(t, want, p.Version, host)
	}
}

func TestNoClusterIsAnError(t *testing.T) {
	_, err := newAPI(nil, logsplan.Events{})
	require.ErrorContains(t, err, "no API server")
}
