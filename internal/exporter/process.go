package exporter

import (
	"fmt"
	"text/template"
)

var _ = register(Entry{
	Name: "process", Job: "process_exporter", State: Tested, Instance: agentInstance, goFlags: true,
	Image: Image{"docker.io/ncabatoff/process-exporter", "0.8.7"},
	Docs: "With `allNodes` it runs as root with `SYS_PTRACE` and `DAC_READ_SEARCH` and no AppArmor profile, to read other users' " +
		"I/O, descriptors and memory maps. It then shares the node's process namespace, unless `procfs_path` names a mount of the node's `/proc`.",
	defaults: func() config { return &processConfig{Children: true, Threads: true, SMaps: true} },
})

type processConfig struct {
	Names []struct {
		Name    string    `json:"name,omitempty"`
		Comm    []string  `json:"comm,omitempty"`
		Exe     []string  `json:"exe,omitempty"`
		Cmdline []pattern `json:"cmdline,omitempty"`
	} `json:"process_names"`
	Procfs   file `json:"procfs_path" flag:"procfs"`
	Children bool `json:"track_children" flag:"children"`
	Threads  bool `json:"track_threads" flag:"threads"`
	SMaps    bool `json:"gather_smaps" flag:"gather-smaps"`
	Recheck  bool `json:"recheck_on_scrape" flag:"recheck"`
}

func (c *processConfig) build(b *builder) {
	b.listen()
	b.privilege("", "reads the node's processes")
	for i, group := range c.Names {
		at := fmt.Sprintf("process_names[%d]", i)
		if len(group.Comm)+len(group.Exe)+len(group.Cmdline) == 0 {
			b.fail(at, "matches nothing: set comm, exe or cmdline")
		}
		if _, err := template.New("name").Parse(group.Name); err != nil {
			b.fail(at+".name", "is not a template: write it like {{.Comm}}")
		}
	}
	if len(c.Names) > 0 {
		b.flag("config.path", b.yamlFile("process.yaml", map[string]any{"process_names": c.Names}))
	}
	if b.AllNodes {
		b.run.User = 0
		b.run.Host = Host{PID: c.Procfs == "" || c.Procfs == "/proc", Capabilities: []string{"DAC_READ_SEARCH", "SYS_PTRACE"}, NoAppArmor: true}
	}
}
