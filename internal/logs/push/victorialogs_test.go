package push

import (
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/pipeline"
	"gleaner.dev/gleaner/internal/testenv"
)

func TestVictoriaLogsStoresABacklog(t *testing.T) {
	t.Parallel()
	program := testenv.Path(t, ".tools/bin/victoria-logs")
	if _, err := os.Stat(program); err != nil || testing.Short() {
		t.Skip("needs " + program)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())

	r := openRig(t, t.TempDir(), 0)
	r.apply(Client{
		URL: &url.URL{Scheme: "http", Host: address, Path: "/insert/loki/api/v1/push"}, ExternalLabels: map[string]string{"cluster": "eu"},
		BatchWait: time.Millisecond, MinBackoff: 20 * time.Millisecond, MaxBackoff: 20 * time.Millisecond,
	})
	const app = "a \"é\", b=\\\n"
	w, s, began, want := r.NewWriter(), r.stream(app, "7:9"), time.Now(), numbered(0, 20_000)
	for i, line := range want {
		w.Append(s, began.UnixNano()+int64(i), []byte(line), []pipeline.Label{{Name: "trace", Value: line[:7]}})
	}
	w.Flush()
	r.waitFailing()

	store := exec.CommandContext(t.Context(), program, "-httpListenAddr", address, "-storageDataPath", t.TempDir())
	require.NoError(t, store.Start())
	t.Cleanup(func() { _ = store.Wait() })
	r.settle()

	type row struct {
		Line                string    `json:"_msg"`
		Time                time.Time `json:"_time"`
		App, Cluster, Trace string
	}
	var rows []row
	r.eventually(func() bool {
		request, _ := http.NewRequest(http.MethodGet, "http://"+address+"/select/logsql/query?query="+url.QueryEscape("* | sort by (_time)"), nil)
		request.Header.Set("AccountID", "7")
		request.Header.Set("ProjectID", "9")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		rows = nil
		for decoder, next := json.NewDecoder(response.Body), (row{}); decoder.Decode(&next) == nil; next = (row{}) {
			rows = append(rows, next)
		}
		return len(rows) >= len(want)
	})
	require.Len(t, rows, len(want))
	for i, line := range want {
		require.Equal(t, row{line, time.Unix(0, began.UnixNano()+int64(i)).UTC(), app, "eu", line[:7]}, rows[i])
	}
}
