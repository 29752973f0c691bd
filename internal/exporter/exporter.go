// Package exporter is the catalogue of Integrations. Each entry maps the config keys of one of the
// Grafana Agent's integrations to the image, flags, environment and files of the exporter itself.
// It does no I/O.
package exporter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// State says how far Gleaner supports an entry.
type State string

// The states of an entry.
const (
	Tested   State = "run by our tests"
	Untested State = "not run by our tests"
	Refused  State = "refused"
)

// EventHandler is the Integration that sends Kubernetes Events. It is listed, but is no exporter.
const EventHandler = "eventhandler"

// Entry is one value of an Integration's spec.name.
type Entry struct {
	Name string
	// Job is the job label, without its prefix "integrations/".
	Job   string
	State State
	// Image is empty for what Gleaner's own programs do, and for what is refused.
	Image Image
	// Instance describes the default instance label, and Docs whatever else a user should know, in Markdown.
	Instance, Docs string
	// Reason and Alternative explain a refusal.
	Reason, Alternative string

	// defaults returns a pointer to the entry's keys, set as the Grafana Agent set them.
	defaults func() config
	// goFlags is true if a switch is written --name=false, and false if kingpin's --no-name.
	goFlags bool
	// jobYields is true if the Grafana Agent let extra_labels replace the job label.
	jobYields bool
}

// config is a struct of an entry's keys. See key for the types and tags of its fields.
type config interface {
	// build adds what the tags cannot say. It runs only if every key was decoded.
	build(b *builder)
}

var catalogue = map[string]Entry{}

// register has a result only so that an entry's file can call it in a declaration.
func register(entry Entry) struct{} { //nolint:unparam // See above.
	catalogue[entry.Name] = entry
	return struct{}{}
}

// Entries returns the catalogue, by name.
func Entries() []Entry {
	return slices.SortedFunc(maps.Values(catalogue), func(a, b Entry) int { return cmp.Compare(a.Name, b.Name) })
}

// Lookup returns the entry of a name.
func Lookup(name string) (Entry, bool) {
	entry, found := catalogue[name]
	return entry, found
}

// Options is what Parse needs besides the config.
type Options struct {
	// AllNodes is spec.type.allNodes.
	AllNodes bool
	// Expand, if not nil, replaces the variables in a text of the exporter's own keys. It is called
	// only for text with a dollar sign, and not for instance, extra_labels and relabelling rules,
	// which the collector expands.
	Expand func(at *field.Path, text string) string
	// ReadFile, if not nil, returns the content of a file of spec.secrets or spec.configMaps, by its
	// path in the container. It is for a credential that an exporter cannot take from a file.
	ReadFile func(path string) (content string, found bool)
}

// Integration is what an Integration's config means.
type Integration struct {
	Common Common
	Run    Run
	Reach  Reach
	// Notes name keys that have no effect, or another than they had.
	Notes []string
}

var (
	namePath   = field.NewPath("spec", "name")
	configPath = field.NewPath("spec", "config")
)

// Parse reads spec.config, as JSON, for the entry of a name. Each error begins with a field's path
// and quotes no credential. The result is nil if there are any.
func Parse(name string, raw []byte, options Options) (*Integration, []error) {
	entry, err := runnable(name)
	if err != nil {
		return nil, []error{err}
	}
	b := newBuilder(entry, options)
	keys := entry.defaults()
	if b.decodeConfig(raw, keys); len(b.errs) == 0 {
		b.applyTags(keys)
		keys.build(b)
	}
	return b.finish()
}

// ParseCommon reads the config of an Integration with a spec.exporter, which has the common keys
// alone. The result's Run has only the labels.
func ParseCommon(name string, raw []byte, options Options) (*Integration, []error) {
	b := newBuilder(Entry{Name: name, Job: name, jobYields: true}, options)
	b.run = Run{Job: b.run.Job}
	b.decodeConfig(raw, &struct{}{})
	return b.finish()
}

func runnable(name string) (Entry, error) {
	entry, found := catalogue[name]
	switch {
	case !found:
		names := slices.Sorted(maps.Keys(catalogue))
		return entry, fmt.Errorf("%s: %q is not in the catalogue%s: use one of %s, or name an image in spec.exporter",
			namePath, name, suggestion(name, names), strings.Join(names, ", "))
	case entry.State == Refused:
		return entry, fmt.Errorf("%s: %s is not run, because %s: %s", namePath, name, entry.Reason, entry.Alternative)
	case entry.defaults == nil:
		return entry, fmt.Errorf("%s: %s is not an exporter", namePath, name)
	}
	return entry, nil
}
