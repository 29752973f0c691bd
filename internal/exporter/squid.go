package exporter

import (
	"net"
	"strconv"
	"strings"
)

var _ = register(Entry{
	Name: "squid", Job: "squid", State: Untested, Instance: "`address`", goFlags: true,
	Image:    Image{"docker.io/boynux/squid-exporter", "v1.13.0"},
	defaults: func() config { return &squidConfig{} },
})

type squidConfig struct {
	Address  string `json:"address"`
	Username string `json:"username" env:"SQUID_LOGIN"`
	Password secret `json:"password" env:"SQUID_PASSWORD"`
}

func (c *squidConfig) build(b *builder) {
	host, text, _ := net.SplitHostPort(c.Address)
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || host == "" || strings.ContainsAny(host, "@/") {
		b.fail("address", "must be the proxy's host:port")
		return
	}
	b.flag("listen", b.address())
	b.flag("squid-hostname", host)
	b.flag("squid-port", strconv.FormatUint(port, 10))
	b.dials("address", c.Address)
	b.run.Instance = c.Address
}
