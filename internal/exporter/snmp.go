package exporter

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

var _ = register(Entry{
	Name: "snmp", Job: "snmp", State: Untested, Instance: "`snmp`, and each target has its address in `snmp_target`", jobYields: true,
	Image: Image{"quay.io/prometheus/snmp-exporter", "v0.30.1"},
	Docs: "Without `config_file` or `snmp_config`, the modules are those of the image. `walk_params` apply only to modules of " +
		"`snmp_config`, and then to every target of the module, as they came to in the Grafana Agent.",
	defaults: func() config { return &snmpConfig{} },
})

type snmpConfig struct {
	Targets    []snmpTarget        `json:"snmp_targets"`
	ConfigFile file                `json:"config_file"`
	Inline     snmpFile            `json:"snmp_config"`
	WalkParams map[string]snmpWalk `json:"walk_params"`
}

type snmpTarget struct {
	Name       string `json:"name"`
	Address    string `json:"address"`
	Module     string `json:"module"`
	Auth       string `json:"auth"`
	WalkParams string `json:"walk_params"`
	Context    string `json:"snmp_context"`
}

// snmpFile is the exporter's own configuration, which its generator writes.
type snmpFile struct {
	Auths   map[string]snmpAuth    `json:"auths,omitempty"`
	Modules map[string]*snmpModule `json:"modules,omitempty"`
	Version int                    `json:"version,omitempty"`
}

type snmpAuth struct {
	Community     secret `json:"community,omitempty"`
	SecurityLevel string `json:"security_level,omitempty"`
	Username      string `json:"username,omitempty"`
	Password      secret `json:"password,omitempty"`
	AuthProtocol  string `json:"auth_protocol,omitempty"`
	PrivProtocol  string `json:"priv_protocol,omitempty"`
	PrivPassword  secret `json:"priv_password,omitempty"`
	ContextName   string `json:"context_name,omitempty"`
	Version       int    `json:"version,omitempty"`
}

type snmpModule struct {
	Walk    []string `json:"walk,omitempty"`
	Get     []string `json:"get,omitempty"`
	Metrics any      `json:"metrics,omitempty"`
	Filters any      `json:"filters,omitempty"`
	snmpWalk
}

type snmpWalk struct {
	MaxRepetitions uint32   `json:"max_repetitions,omitempty"`
	Retries        *uint16  `json:"retries,omitempty"`
	Timeout        duration `json:"timeout,omitempty"`
	Unconnected    bool     `json:"use_unconnected_udp_socket,omitempty"`
	NonIncreasing  bool     `json:"allow_nonincreasing_oids,omitempty"`
}

// snmpNumberKey matches a key of enum_values. JSON made it text, and the exporter wants a number.
var snmpNumberKey = regexp.MustCompile(`(?m)^( {8,})"(-?\d+)":`)

var snmpPatternKey = regexp.MustCompile(`^regex$`)

func (c *snmpConfig) build(b *builder) {
	b.listen()
	b.run.Instance, b.run.Targets = "snmp", nil
	if len(c.Targets) == 0 {
		b.fail("snmp_targets", "is required: list the devices")
	}
	inline := len(c.Inline.Auths)+len(c.Inline.Modules) > 0
	if inline && c.ConfigFile != "" {
		b.note("snmp_config", "has no effect, as in the Grafana Agent, since config_file is set")
		inline = false
	}
	tuned := map[string]string{}
	for i, target := range c.Targets {
		at := fmt.Sprintf("snmp_targets[%d]", i)
		target.build(b, at)
		if _, known := c.WalkParams[target.WalkParams]; target.WalkParams != "" && !known {
			b.fail(at+".walk_params", "is not a key of walk_params: add it there")
		} else if inline {
			c.fit(b, at, target, tuned)
		}
	}
	b.run.Credentials = inline || c.ConfigFile != ""
	if !inline {
		if len(c.WalkParams) > 0 {
			b.note("walk_params", "has no effect, since the exporter takes these from a module alone: set them there, in config_file or snmp_config")
		}
		b.flag("config.file", cmp.Or(string(c.ConfigFile), "/etc/snmp_exporter/snmp.yml"))
		return
	}
	for _, name := range slices.Sorted(maps.Keys(c.Inline.Modules)) {
		b.patternsIn("snmp_config.modules["+plainKey.FindString(name)+"].metrics", "", c.Inline.Modules[name].Metrics, snmpPatternKey)
	}
	const name = "snmp.yaml"
	b.flag("config.file", b.yamlFile(name, c.Inline))
	b.file(name, snmpNumberKey.ReplaceAllString(b.run.Files[name], "$1$2:"))
}

func (t snmpTarget) build(b *builder, at string) {
	b.require(at+".address", t.Address, "the device's host, or host:port")
	host := strings.TrimPrefix(strings.TrimPrefix(t.Address, "udp://"), "tcp://")
	if strings.ContainsAny(host, "@/") {
		b.fail(at+".address", "has a user or a path: write host:port, after tcp:// if need be")
	}
	host = withPort(host, "161")
	b.dials(at+".address", host)
	if _, err := netip.ParseAddrPort(host); err != nil && !strings.HasPrefix(t.Address, "tcp://") {
		b.privilege(at+".address", "sends UDP to a name, which may stand for any address")
	}
	params := map[string]string{"target": t.Address, "module": t.Module, "auth": t.Auth, "snmp_context": t.Context}
	maps.DeleteFunc(params, func(_, value string) bool { return value == "" })
	b.run.Targets = append(b.run.Targets, Target{Path: "/snmp", Params: params, Labels: map[string]string{"snmp_target": t.Address}})
}

// fit checks a target against snmp_config, and writes its walk_params into its modules. Tuned holds
// the name of the walk_params that each module has been given.
func (c *snmpConfig) fit(b *builder, at string, target snmpTarget, tuned map[string]string) {
	if _, known := c.Inline.Auths[cmp.Or(target.Auth, "public_v2")]; !known {
		b.fail(at+".auth", "must be a key of snmp_config.auths; the default is public_v2")
	}
	for name := range strings.SplitSeq(cmp.Or(target.Module, "if_mib"), ",") {
		switch module := c.Inline.Modules[name]; {
		case module == nil:
			b.fail(at+".module", "must be a key of snmp_config.modules; the default is if_mib")
		case target.WalkParams == "":
		case cmp.Or(tuned[name], target.WalkParams) != target.WalkParams:
			b.fail(at+".walk_params", "differs from that of another target of its module: use the same, or a copy of the module")
		default:
			tuned[name] = target.WalkParams
			module.snmpWalk = c.WalkParams[target.WalkParams].over(module.snmpWalk)
		}
	}
}

func (w snmpWalk) over(base snmpWalk) snmpWalk {
	return snmpWalk{
		MaxRepetitions: cmp.Or(w.MaxRepetitions, base.MaxRepetitions),
		Retries:        cmp.Or(w.Retries, base.Retries),
		Timeout:        cmp.Or(w.Timeout, base.Timeout),
		Unconnected:    w.Unconnected || base.Unconnected,
		NonIncreasing:  w.NonIncreasing || base.NonIncreasing,
	}
}
