package exporter

import (
	"fmt"
	"maps"
	"net"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"
)

// runtimeSeries are those of client_golang's default registry. Names are spelt out because an
// exporter may pass on users' own that begin alike.
const runtimeSeries = `go_(gc|memstats|sched)_.+|go_(build_info|goroutines|info|threads)|` +
	`process_(cpu_seconds_total|(max|open)_fds|network_(receive|transmit)_bytes_total|(resident|virtual)_memory_(max_)?bytes|start_time_seconds)`

const handlerSeries = `promhttp_metric_handler_.+`

// maxArgument is below Linux's limit on one argument or variable, past which a container cannot start.
const maxArgument = 120 << 10

// builder collects what a config comes to. Its methods take a key as its path below spec.config,
// such as "tls_config.ca_file" or "targets[0].address".
type builder struct {
	Options
	entry  Entry
	common Common
	run    Run
	reach  Reach
	notes  []string
	errs   []error
	// given holds the paths of the keys that the config sets.
	given map[string]bool
}

func newBuilder(entry Entry, options Options) *builder {
	return &builder{Options: options, entry: entry, given: map[string]bool{}, run: Run{
		Image: entry.Image, User: nobody, Port: defaultPort, Job: "integrations/" + entry.Job,
		Targets: []Target{{Path: "/metrics"}}, Drop: runtimeSeries + "|" + handlerSeries,
	}}
}

func (b *builder) finish() (*Integration, []error) {
	tooLong := func(text string) bool { return len(text) > maxArgument }
	if slices.ContainsFunc(slices.Concat(b.run.Args, slices.Collect(maps.Values(b.run.Env)), slices.Collect(maps.Values(b.run.SecretEnv))), tooLong) {
		b.fail("", "has a value of over %d KiB, which no program can be started with: shorten it", maxArgument>>10)
	}
	if len(b.errs) > 0 {
		return nil, b.errs
	}
	return &Integration{Common: b.common, Run: b.run, Reach: b.reach, Notes: b.notes}, nil
}

func pathOf(key string) *field.Path {
	if key == "" {
		return configPath
	}
	return configPath.Child(key)
}

// maxErrors bounds the work and the message for a config that is wrong throughout.
const maxErrors = 20

// fail refuses the config. The message gives the remedy, and never quotes a value that may hold a credential.
func (b *builder) fail(key, format string, args ...any) {
	if len(b.errs) < maxErrors {
		b.errs = append(b.errs, fmt.Errorf("%s: %s", pathOf(key), fmt.Sprintf(format, args...)))
	}
}

// note tells of a key that has no effect, another than it had, or a risk. The text follows the key's path.
func (b *builder) note(key, text string) {
	b.notes = append(b.notes, fmt.Sprintf("%s %s", pathOf(key), text))
}

// require fails, and returns false, if a key's value is empty.
func (b *builder) require(key, value, what string) bool {
	if value == "" {
		b.fail(key, "is required: set it to %s", what)
	}
	return value != ""
}

// oneOf fails unless a key has one of some values.
func (b *builder) oneOf(key, value string, allowed ...string) {
	if !slices.Contains(allowed, value) {
		b.fail(key, "is not a known value%s: use one of %s", suggestion(value, allowed), strings.Join(allowed, ", "))
	}
}

// flag adds --name=value as one argument, so that no value can become another flag.
func (b *builder) flag(name, value string) { b.run.Args = append(b.run.Args, "--"+name+"="+value) }

// toggle adds a switch, on or off.
func (b *builder) toggle(name string, on bool) {
	switch {
	case b.entry.goFlags:
		b.flag(name, strconv.FormatBool(on))
	case on:
		b.run.Args = append(b.run.Args, "--"+name)
	default:
		b.run.Args = append(b.run.Args, "--no-"+name)
	}
}

// address is where the exporter is to listen.
func (b *builder) address() string {
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(int(b.run.Port)))
}

// listen adds the flag with which most exporters take their address.
func (b *builder) listen() { b.flag("web.listen-address", b.address()) }

func put(into *map[string]string, name, value string) {
	if *into == nil {
		*into = map[string]string{}
	}
	(*into)[name] = value
}

// env sets a variable that holds no credential.
func (b *builder) env(name, value string) { put(&b.run.Env, name, value) }

// secretEnv sets a variable from a Secret.
func (b *builder) secretEnv(name string, value secret) { put(&b.run.SecretEnv, name, string(value)) }

// file adds a file, which may hold credentials, and returns its path.
func (b *builder) file(name, content string) string {
	put(&b.run.Files, name, content)
	return path.Join(FilesDir, name)
}

// yamlFile is file for a value with JSON tags.
func (b *builder) yamlFile(name string, value any) string {
	content, err := yaml.Marshal(value)
	if err != nil {
		b.fail("", "cannot be written as YAML: remove control characters from its text")
	}
	return b.file(name, string(content))
}

// reads records a path that is not a key of type file, such as one inside a connection string.
func (b *builder) reads(key, name string) {
	b.reach.Files = append(b.reach.Files, Mention{pathOf(key), name})
}

// dials records a host or host:port.
func (b *builder) dials(key, address string) {
	b.reach.Addresses = append(b.reach.Addresses, Mention{pathOf(key), address})
}

// dialsURL checks and records a URL. It returns nil if it is not valid. Its user and query may hold credentials.
func (b *builder) dialsURL(key, text string, schemes ...string) *url.URL {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" || !slices.Contains(schemes, parsed.Scheme) ||
		hasStrayAt(text) {
		b.fail(key, "is not a URL with a host: begin it with %s://, and percent-encode special characters in a password, and any later @", strings.Join(schemes, ":// or "))
		return nil
	}
	b.dials(key, withPort(parsed.Host, schemePorts[parsed.Scheme]))
	return parsed
}

// hasStrayAt is true for a URL with an @ after its host. That may end a password with a slash or the
// like in it, of which a part would be taken for the host and shown.
func hasStrayAt(text string) bool {
	_, rest, _ := strings.Cut(text, "://")
	end := strings.IndexAny(rest, "/?#")
	return end >= 0 && strings.Contains(rest[end:], "@")
}

var schemePorts = map[string]string{
	"http": "80", "https": "443", "redis": "6379", "rediss": "6379", "valkey": "6379", "valkeys": "6379",
	"mongodb": "27017", "mongodb+srv": "27017",
}

// withPort adds a default port to an address that has none.
func withPort(address, port string) string {
	if _, _, err := net.SplitHostPort(address); err == nil || port == "" {
		return address
	}
	return net.JoinHostPort(strings.Trim(address, "[]"), port)
}

// privilege records a use of the node or of a cloud identity, or a way to dial anything. The key
// is "" where it is in the exporter's nature.
func (b *builder) privilege(key, phrase string) {
	at := namePath
	if key != "" {
		at = pathOf(key)
	}
	b.reach.Privileges = append(b.reach.Privileges, Mention{at, phrase})
}

// exporterMetrics gives include_exporter_metrics its meaning: the series of the HTTP handler.
func (b *builder) exporterMetrics(include bool) {
	if include {
		b.run.Drop = runtimeSeries
	}
}
