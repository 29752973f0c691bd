package exporter

import (
	"strings"
	"time"
)

var _ = register(Entry{
	Name: "memcached", Job: "memcached_exporter", State: Tested, Instance: "`memcached_address`",
	Image: Image{"quay.io/prometheus/memcached-exporter", "v0.18.0"},
	defaults: func() config {
		return &memcachedConfig{Address: "localhost:11211", Timeout: duration(time.Second)}
	},
})

type memcachedConfig struct {
	Address string   `json:"memcached_address" flag:"memcached.address"`
	Timeout duration `json:"timeout" flag:"memcached.timeout"`
	TLS     *struct {
		CA         secret `json:"ca"`
		Cert       secret `json:"cert"`
		Key        secret `json:"key"`
		CAFile     file   `json:"ca_file" flag:"memcached.tls.ca-file"`
		CertFile   file   `json:"cert_file" flag:"memcached.tls.cert-file"`
		KeyFile    file   `json:"key_file" flag:"memcached.tls.key-file"`
		ServerName string `json:"server_name" flag:"memcached.tls.server-name"`
		Insecure   bool   `json:"insecure_skip_verify" flag:"memcached.tls.insecure-skip-verify"`
		MinVersion string `json:"min_version" note:"the exporter takes TLS 1.2 and 1.3"`
		MaxVersion string `json:"max_version" note:"the exporter takes TLS 1.2 and 1.3"`
	} `json:"tls_config"`
}

func (c *memcachedConfig) build(b *builder) {
	b.listen()
	b.run.Instance = c.Address
	switch {
	case !b.require("memcached_address", c.Address, "the server's host:port"):
	case strings.Contains(c.Address, "@"):
		b.fail("memcached_address", "has a user, and the exporter cannot log in: write host:port")
	case strings.Contains(c.Address, "/"):
		b.reads("memcached_address", c.Address)
	default:
		b.dials("memcached_address", c.Address)
	}
	if c.TLS == nil {
		return
	}
	b.toggle("memcached.tls.enable", true)
	inline := func(name string, pem secret, other file) {
		if pem != "" && other != "" {
			b.fail("tls_config."+name, "is set, and so is %s_file: remove one", name)
		} else if pem != "" {
			b.flag("memcached.tls."+name+"-file", b.file(name+".pem", string(pem)))
		}
	}
	inline("ca", c.TLS.CA, c.TLS.CAFile)
	inline("cert", c.TLS.Cert, c.TLS.CertFile)
	inline("key", c.TLS.Key, c.TLS.KeyFile)
}
