package exporter

import (
	"fmt"
	"slices"
)

// collectorKeys choose among an exporter's collectors.
type collectorKeys struct {
	Enable  []string `json:"enable_collectors"`
	Disable []string `json:"disable_collectors"`
	Set     []string `json:"set_collectors"`
}

// chosen returns the collectors that run, sorted. As in the Grafana Agent, enabling wins over
// disabling, and an unknown name is no error.
func (c collectorKeys) chosen(b *builder, on, off []string) []string {
	known := slices.Concat(on, off)
	check := func(key string, names []string) {
		for i, name := range names[:min(len(names), len(known))] {
			if !slices.Contains(known, name) {
				b.note(fmt.Sprintf("%s[%d]", key, i), "has no effect: the exporter has no such collector"+suggestion(name, known))
			}
		}
	}
	check("enable_collectors", c.Enable)
	check("disable_collectors", c.Disable)
	check("set_collectors", c.Set)
	if len(c.Set) > 0 {
		on = c.Set
	}
	slices.Sort(known)
	return slices.DeleteFunc(known, func(name string) bool {
		return !slices.Contains(c.Enable, name) && (!slices.Contains(on, name) || slices.Contains(c.Disable, name))
	})
}
