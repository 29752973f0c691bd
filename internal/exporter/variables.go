package exporter

// variable returns one of the agent's container, which the Grafana Agent read without being told.
// The key is the one that it stands in for.
func (b *builder) variable(key, name string) secret {
	value := decoder{builder: b}.expand(key, "${"+name+":-}")
	if b.Expand == nil || value == "" {
		return ""
	}
	b.run.Credentials = true
	return secret(value)
}

// inherit gives the exporter those of some variables that the agent's container has.
func (b *builder) inherit(names ...string) {
	for _, name := range names {
		if value := b.variable("", name); value != "" {
			b.secretEnv(name, value)
		}
	}
}

// proxyDocs describes inheritProxy.
const proxyDocs = "It follows the variables `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`."

func (b *builder) inheritProxy() {
	b.inherit("HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")
}

// orVariable returns a key's value, or if that is empty a variable's.
func (b *builder) orVariable(key string, value secret, name string) secret {
	if value != "" {
		return value
	}
	return b.variable(key, name)
}
