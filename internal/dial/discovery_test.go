package dial

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/prometheus/common/config"
	"github.com/stretchr/testify/require"
)

func TestATenantsDiscoveryReadsOnlySoMuch(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		_, _ = w.Write(make([]byte, size))
	}))
	t.Cleanup(server.Close)
	read := func(options []config.HTTPClientOption, sizes ...int) error {
		client, err := config.NewClientFromConfig(config.DefaultHTTPClientConfig, "test", options...)
		require.NoError(t, err)
		for _, size := range sizes {
			response, err := client.Get(server.URL + "?" + strconv.Itoa(size))
			if err != nil {
				return err
			}
			_, err = io.ReadAll(response.Body)
			if _ = response.Body.Close(); err != nil {
				return err
			}
		}
		return nil
	}

	unguarded := bounded(new(net.Dialer).DialContext)
	require.NoError(t, read(unguarded, maxDiscoveryBytes*3/4, maxDiscoveryBytes*3/4), "each answer has the whole allowance")
	require.ErrorContains(t, read(unguarded, 2*maxDiscoveryBytes), "longer than the 1 MiB")
	require.NoError(t, read(Options{}.DiscoveryOptions(), 2*maxDiscoveryBytes))
	require.ErrorIs(t, read(Options{Untrusted: true}.DiscoveryOptions(), 1), ErrForbidden)
}
