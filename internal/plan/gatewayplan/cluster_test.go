package gatewayplan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestValidateNamesTheFieldAndNoCredential(t *testing.T) {
	for want, spoil := range map[string]func(*Cluster, *Service){
		"the server must be":    func(c *Cluster, _ *Service) { c.Server = "https://user:private@host" },
		"proxy-url":             func(c *Cluster, _ *Service) { c.ProxyURL = "ftp://user:private@host" },
		"certificate authority": func(c *Cluster, _ *Service) { c.CA = []byte("private") },
		"the token":             func(c *Cluster, _ *Service) { c.Token = "private\n" },
		"two services":          func(c *Cluster, s *Service) { c.Services = append(c.Services, *s) },
		`namespace "a/.."`:      func(_ *Cluster, s *Service) { s.Namespace = "a/.." },
		`pathPrefix "/a/.."`:    func(_ *Cluster, s *Service) { s.PathPrefix = "/a/.." },
		`path "/a*"`:            func(_ *Cluster, s *Service) { s.QueryPaths = []string{"/a*"} },
		"give readPaths":        func(_ *Cluster, s *Service) { s.ReadPaths = nil },
	} {
		c := &Cluster{Server: "https://host/k8s/", Token: "private", Services: []Service{{
			Name: "loki", Kind: Other, Namespace: "a", Service: "loki", PathPrefix: "/v1.0", ReadPaths: []string{"/", "/*", "/label/*/values"},
		}}}
		require.NoError(t, c.Validate())
		spoil(c, &c.Services[0])
		require.ErrorContains(t, c.Validate(), want)
		assert.NotContains(t, c.Validate().Error(), "private")
	}
}

func TestOnlyAClustersUnitHasARef(t *testing.T) {
	want := Ref{Namespace: "fleet", Name: "edge.eu"}
	got, isCluster := RefOf(want.Unit())
	assert.True(t, isCluster)
	assert.Equal(t, want, got)

	for _, unit := range []string{CallersUnit, "fleet/edge", "clusters/edge", "clusters/fleet/edge/more"} {
		_, isCluster := RefOf(unit)
		assert.False(t, isCluster, unit)
	}
}
