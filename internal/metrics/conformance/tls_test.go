package conformance

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/internal/metrics/metricstest"
)

const serverName = "exporter.test"

// identity is a certificate and its key, as PEM and parsed.
type identity struct {
	cert, key string
	pair      tls.Certificate
}

func newAuthority(t *testing.T) *identity { return issue(t, "authority", nil) }

// issue makes an authority if the parent is nil.
func issue(t *testing.T, name string, parent *identity) *identity {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), IsCA: parent == nil, BasicConstraintsValid: true,
		DNSNames: []string{serverName}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	signer := tls.Certificate{Leaf: template, PrivateKey: key}
	if parent != nil {
		signer = parent.pair
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	require.NoError(t, err)
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	id := &identity{
		cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey})),
	}
	id.pair, err = tls.X509KeyPair([]byte(id.cert), []byte(id.key))
	require.NoError(t, err)
	return id
}

// serverConfig is for a server that the authority vouches for, and that trusts the authority's clients.
func (id *identity) serverConfig(t *testing.T) *tls.Config {
	clients := x509.NewCertPool()
	clients.AddCert(id.pair.Leaf)
	return &tls.Config{
		Certificates: []tls.Certificate{issue(t, "server", id).pair}, NextProtos: []string{"h2", "http/1.1"},
		ClientCAs: clients, ClientAuth: tls.VerifyClientCertIfGiven,
	}
}

func serveTLS(t *testing.T, config *tls.Config, handler http.HandlerFunc) string {
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.EnableHTTP2 = config, true
	server.Config.ErrorLog = slog.NewLogLogger(metricstest.Logger.Handler(), slog.LevelError)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func describeTLS(state *tls.ConnectionState) string {
	if state == nil {
		return ""
	}
	client := "none"
	if len(state.PeerCertificates) > 0 {
		client = state.PeerCertificates[0].Subject.CommonName
	}
	return fmt.Sprintf(",tls=%q,sni=%q,client=%q", tls.VersionName(state.Version), state.ServerName, client)
}

func https(options string) string { return "scheme: https, tls_config: {" + options + "}" }

func TestTLSOptions(t *testing.T) {
	t.Parallel()
	authority := newAuthority(t)
	client := issue(t, "first", authority)
	files := map[string]string{"ca.pem": authority.cert, "other.pem": newAuthority(t).cert, "cert.pem": client.cert, "key.pem": client.key}
	const trusting = "ca_file: ca.pem, "
	inline := "ca: " + strconv.Quote(authority.cert) + ", cert: " + strconv.Quote(client.cert) + ", key: " + strconv.Quote(client.key)
	eachJob(t, serveTLS(t, authority.serverConfig(t), echo), files, map[string]func(*agent){
		https(""):                                      fails("certificate"),
		https("ca_file: other.pem"):                    fails("certificate"),
		https("insecure_skip_verify: true"):            sees("echo"),
		https(trusting):                                sees(`proto="HTTP/2.0"`, `tls="TLS 1.3"`, `client="none"`),
		https(trusting) + ", enable_http2: false":      sees(`proto="HTTP/1.1"`),
		https(trusting) + ", bearer_token: t":          sees(`auth="Bearer t"`),
		https(trusting + "server_name: " + serverName): sees(label("sni", serverName)),
		https(trusting + "server_name: wrong.test"):    fails("wrong.test"),
		https(trusting + "max_version: TLS12"):         sees(`tls="TLS 1.2"`),
		https(inline):                                  sees(`client="first"`),
		https(trusting + "cert_file: cert.pem, key_file: key.pem"): func(a *agent) {
			a.sees(`client="first"`)
			next := issue(a.t, "second", authority)
			a.write("cert.pem", next.cert)
			a.write("key.pem", next.key)
			a.sees(`client="second"`)
		},
		https("ca_file: ./other.pem"): func(a *agent) {
			a.fails("certificate")
			a.write("other.pem", authority.cert)
			a.sees("echo")
		},
	})

	old := authority.serverConfig(t)
	old.MinVersion, old.MaxVersion, old.NextProtos = tls.VersionTLS11, tls.VersionTLS11, []string{"http/1.1"}
	eachJob(t, serveTLS(t, old, echo), files, map[string]func(*agent){
		https(trusting + "min_version: TLS11"): sees(`tls="TLS 1.1"`, `proto="HTTP/1.1"`),
		https(trusting + "min_version: TLS13"): fails("protocol version"),
		https(trusting):                        fails("protocol version"),
	})
}
