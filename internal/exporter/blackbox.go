package exporter

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
)

var _ = register(Entry{
	Name: "blackbox", Job: "blackbox", State: Tested, Instance: "`blackbox`", jobYields: true,
	Image: Image{"quay.io/prometheus/blackbox-exporter", "v0.29.1"},
	Docs: "Each target's `address` becomes the label `blackbox_target`; its `name` has no effect, as in the Grafana Agent. " +
		"`blackbox_config` is passed on as written, and the exporter does not start if a module has an unknown key.",
	defaults: func() config { return &blackboxConfig{Offset: 0.5} },
})

type blackboxConfig struct {
	File    file `json:"config_file"`
	Targets []struct {
		Name    string `json:"name"`
		Address string `json:"address"`
		Module  string `json:"module"`
	} `json:"blackbox_targets"`
	Config *struct {
		Modules map[string]any `json:"modules"`
	} `json:"blackbox_config"`
	Offset float64 `json:"probe_timeout_offset" flag:"timeout-offset"`
}

var blackboxPatternKey = regexp.MustCompile(`^(fail_if_\w+_regexp|regexp|expect)$`)

func (c *blackboxConfig) build(b *builder) {
	b.listen()
	b.privilege("", "probes any address")
	b.run.Instance, b.run.Targets, b.run.Drop = "blackbox", nil, ""
	// ICMP probes then need no capability.
	b.run.Host.Sysctls = map[string]string{"net.ipv4.ping_group_range": "0 65535"}
	switch {
	case c.File != "":
		b.flag("config.file", string(c.File))
		if c.Config != nil {
			b.note("blackbox_config", "has no effect: config_file is set")
		}
	case c.Config != nil:
		for _, name := range slices.Sorted(maps.Keys(c.Config.Modules)) {
			b.patternsIn("blackbox_config.modules["+plainKey.FindString(name)+"]", "", c.Config.Modules[name], blackboxPatternKey)
		}
		b.flag("config.file", b.yamlFile("blackbox.yaml", c.Config))
	default:
		b.fail("blackbox_config", "is required: set its modules, or set config_file")
	}
	for i, target := range c.Targets {
		at := fmt.Sprintf("blackbox_targets[%d]", i)
		b.require(at+".address", target.Address, "what to probe")
		if address, err := url.Parse(target.Address); err == nil && address.User != nil {
			b.fail(at+".address", "has a user, which would stand in a label: use basic_auth in its module")
		}
		params := map[string]string{"target": target.Address}
		if target.Module != "" {
			params["module"] = target.Module
		}
		b.run.Targets = append(b.run.Targets, Target{Path: "/probe", Params: params, Labels: map[string]string{"blackbox_target": target.Address}})
	}
}
