package translate

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"maps"
	"slices"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/common/config"
	"golang.org/x/net/http/httpguts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// client translates the settings that the endpoints of all monitors share.
func (r *reader) client(at *field.Path, from promv1.HTTPConfigWithoutTLS) commonplan.HTTP {
	client := commonplan.HTTP{
		BasicAuth:       r.basicAuth(at.Child("basicAuth"), from.BasicAuth),
		Authorization:   r.authorization(at.Child("authorization"), from.Authorization),
		OAuth2:          r.oauth2(at.Child("oauth2"), from.OAuth2),
		FollowRedirects: from.FollowRedirects,
		EnableHTTP2:     from.EnableHTTP2,
	}
	//nolint:staticcheck // Deprecated, and in many manifests.
	if token := r.token(at.Child("bearerTokenSecret"), from.BearerTokenSecret); len(token) > 0 {
		r.authorize(at.Child("bearerTokenSecret"), &client, commonplan.Authorization{Credentials: token})
	}
	return client
}

func (r *reader) authorize(at *field.Path, client *commonplan.HTTP, with commonplan.Authorization) {
	if client.Authorization != nil || client.BasicAuth != nil || client.OAuth2 != nil {
		r.fail(at, "is a second way to authenticate: keep one")
	}
	client.Authorization = &with
}

func (r *reader) tokenFile(at *field.Path, client *commonplan.HTTP, name string) {
	if name != "" {
		r.authorize(at, client, commonplan.Authorization{File: r.file(at, name)})
	}
}

// token drops the line end that `echo` and editors leave, which no header can carry.
func (r *reader) token(at *field.Path, selector *corev1.SecretKeySelector) []byte {
	token := bytes.TrimSpace(r.secret(at, selector))
	if !httpguts.ValidHeaderFieldValue(string(token)) {
		r.fail(at, "the value has a line break or control character inside: store the token alone")
	}
	return token
}

func (r *reader) basicAuth(at *field.Path, from *promv1.BasicAuth) *commonplan.BasicAuth {
	if from == nil {
		return nil
	}
	return &commonplan.BasicAuth{
		Username: bytes.TrimSpace(r.secret(at.Child("username"), &from.Username)),
		Password: r.secret(at.Child("password"), &from.Password),
	}
}

func (r *reader) authorization(at *field.Path, from *promv1.SafeAuthorization) *commonplan.Authorization {
	if from == nil {
		return nil
	}
	return &commonplan.Authorization{Type: from.Type, Credentials: r.token(at.Child("credentials"), from.Credentials)}
}

func (r *reader) oauth2(at *field.Path, from *promv1.OAuth2) *commonplan.OAuth2 {
	if from == nil {
		return nil
	}
	return &commonplan.OAuth2{
		ClientID:     string(bytes.TrimSpace(r.secretOrConfigMap(at.Child("clientId"), from.ClientID))),
		ClientSecret: bytes.TrimSpace(r.secret(at.Child("clientSecret"), &from.ClientSecret)),
		TokenURL:     r.url(at.Child("tokenUrl"), string(from.TokenURL)),
		Scopes:       from.Scopes,
		Params:       from.EndpointParams,
		TLS:          r.safeTLS(at.Child("tlsConfig"), from.TLSConfig),
		Proxy:        r.proxy(at, from.ProxyConfig),
	}
}

func (r *reader) proxy(at *field.Path, from promv1.ProxyConfig) commonplan.Proxy {
	proxy := commonplan.Proxy{
		URL:             ptr.Deref(from.ProxyURL, ""),
		NoProxy:         ptr.Deref(from.NoProxy, ""),
		FromEnvironment: ptr.Deref(from.ProxyFromEnvironment, false),
	}
	r.expandable(at.Child("proxyUrl"), proxy.URL)
	if proxy.FromEnvironment {
		r.needTrust(at.Child("proxyFromEnvironment"), "reads the collector's environment")
	}
	for _, name := range slices.Sorted(maps.Keys(from.ProxyConnectHeader)) {
		if proxy.ConnectHeaders == nil {
			proxy.ConnectHeaders = map[string][]string{}
		}
		for i, selector := range from.ProxyConnectHeader[name] {
			value := r.token(at.Child("proxyConnectHeader").Key(name).Index(i), &selector)
			proxy.ConnectHeaders[name] = append(proxy.ConnectHeaders[name], string(value))
		}
	}
	return proxy
}

func (r *reader) tls(at *field.Path, from *promv1.TLSConfig) commonplan.TLS {
	if from == nil {
		return commonplan.TLS{}
	}
	settings := r.safeTLS(at, &from.SafeTLSConfig)
	settings.CAFile = r.file(at.Child("caFile"), from.CAFile)
	settings.CertFile = r.file(at.Child("certFile"), from.CertFile)
	settings.KeyFile = r.file(at.Child("keyFile"), from.KeyFile)
	return settings
}

func (r *reader) safeTLS(at *field.Path, from *promv1.SafeTLSConfig) commonplan.TLS {
	if from == nil {
		return commonplan.TLS{}
	}
	settings := commonplan.TLS{
		CA:                 r.pem(at.Child("ca"), from.CA),
		Cert:               r.pem(at.Child("cert"), from.Cert),
		Key:                withoutBOM(r.secret(at.Child("keySecret"), from.KeySecret)),
		ServerName:         ptr.Deref(from.ServerName, ""),
		InsecureSkipVerify: ptr.Deref(from.InsecureSkipVerify, false),
		MinVersion:         r.tlsVersion(at.Child("minVersion"), from.MinVersion),
		MaxVersion:         r.tlsVersion(at.Child("maxVersion"), from.MaxVersion),
	}
	if settings.MaxVersion != 0 && settings.MaxVersion < settings.MinVersion {
		r.fail(at.Child("maxVersion"), "is below minVersion: raise it")
	}
	if settings.Cert != "" && settings.Key != "" && r.sound() && !r.unknown {
		if _, err := tls.X509KeyPair([]byte(settings.Cert), []byte(settings.Key)); err != nil {
			r.fail(at.Child("keySecret"), "is not the PEM private key of cert (%v): store the matching pair", err)
		}
	}
	return settings
}

func (r *reader) pem(at *field.Path, from promv1.SecretOrConfigMap) string {
	text := withoutBOM(r.secretOrConfigMap(at, from))
	if text != "" && !r.unknown && !x509.NewCertPool().AppendCertsFromPEM([]byte(text)) {
		r.fail(at, "holds no certificate: store one in PEM format")
	}
	return text
}

func withoutBOM(text []byte) string { return string(bytes.TrimPrefix(text, []byte("\uFEFF"))) }

func (r *reader) tlsVersion(at *field.Path, name *promv1.TLSVersion) uint16 {
	if name == nil {
		return 0
	}
	version, known := config.TLSVersions[string(*name)]
	if !known {
		r.fail(at, "must be TLS10, TLS11, TLS12 or TLS13")
	}
	return uint16(version)
}
