package exporter

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"
)

// canary is part of every credential in testdata.
const canary = "hunter2"

func toJSON(t testing.TB, text string) []byte {
	raw, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	return raw
}

func fullConfigs(t testing.TB, entry Entry) (configs [][]byte) {
	if entry.Image.Repository == "" {
		return nil
	}
	content, err := os.ReadFile("testdata/" + entry.Name + ".yaml")
	require.NoError(t, err)
	for document := range strings.SplitSeq(string(content), "\n---\n") {
		configs = append(configs, toJSON(t, document))
	}
	return configs
}

// visible returns all of a result that is not kept in a Secret.
func visible(result *Integration, errs []error) string {
	if result == nil {
		return fmt.Sprint(errs)
	}
	shown := *result
	shown.Run.SecretEnv, shown.Run.Files = nil, nil
	return fmt.Sprintf("%+v", shown)
}

func TestEveryKeyCountsAndCredentialsStayHidden(t *testing.T) {
	for _, entry := range Entries() {
		t.Run(entry.Name, func(t *testing.T) {
			given := map[string]bool{"redis_password_file": true} // It needs Options.ReadFile.
			for _, raw := range fullConfigs(t, entry) {
				whole, errs := Parse(entry.Name, raw, Options{AllNodes: true})
				require.Empty(t, errs)
				assert.NotContains(t, visible(whole, nil), canary)
				if strings.Contains(fmt.Sprint(whole.Run), canary) {
					assert.True(t, whole.Run.Credentials)
				}
				var keys map[string]json.RawMessage
				require.NoError(t, json.Unmarshal(raw, &keys))
				for name := range keys {
					given[name] = true
					rest := maps.Clone(keys)
					delete(rest, name)
					less, err := json.Marshal(rest)
					require.NoError(t, err)
					without, errs := Parse(entry.Name, less, Options{AllNodes: true})
					assert.False(t, reflect.DeepEqual(whole, without), "%s is ignored", name)
					assert.NotContains(t, visible(without, errs), canary)
				}
			}
			if entry.State != Tested || entry.defaults == nil {
				return
			}
			for _, k := range keysOf(reflect.ValueOf(entry.defaults()).Elem()) {
				assert.True(t, given[k.name], "testdata does not set %s", k.name)
			}
		})
	}
}

func TestAwkwardPasswordsStayHidden(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const awkward = "@:/?#%&=,() '\"\\$\n1a"
	forms := map[string]string{
		"redis": `{"redis_addr":"redis://u:%s@db:6379"}`, "mysql": `{"data_source_name":"u:%s@(db:3306)/"}`,
		"postgres": `{"data_source_names":["postgresql://u:%s@db/x"]}`, "apache_http": `{"scrape_uri":"http://u:%s@web/"}`,
	}
	for range 2000 {
		noise := func() (text string) {
			for range random.IntN(4) {
				text += string(awkward[random.IntN(len(awkward))])
			}
			return text
		}
		quoted, err := json.Marshal(noise() + canary + noise())
		require.NoError(t, err)
		for name, form := range forms {
			raw := fmt.Appendf(nil, form, quoted[1:len(quoted)-1])
			require.NotContains(t, visible(Parse(name, raw, Options{})), canary, "%s", raw)
		}
	}
}

func TestLabelsAndAddresses(t *testing.T) {
	for _, c := range []struct{ name, config, job, instance, dials string }{
		{"mysql", `data_source_name: "u:p@(db)/shop"`, "mysqld_exporter", "tcp(db:3306)/shop", "db:3306"},
		{"mysql", `data_source_name: "u@/"`, "mysqld_exporter", "tcp(127.0.0.1:3306)/", "127.0.0.1:3306"},
		{"postgres", `data_source_names: ["postgres://u:p@db/shop"]`, "postgres_exporter", "postgresql://db/shop", "db:5432"},
		{"redis", `redis_addr: "cache:7000"`, "redis_exporter", "cache:7000", "cache:7000"},
		{"redis", `redis_addr: "rediss://:` + url.QueryEscape("p@/") + `@cache"`, "redis_exporter", "rediss://cache", "cache:6379"},
		{"memcached", `{}`, "memcached_exporter", "localhost:11211", "localhost:11211"},
		{"apache_http", `{}`, "apache_http", "localhost", "localhost:80"},
	} {
		result, errs := Parse(c.name, toJSON(t, c.config), Options{})
		require.Empty(t, errs, c.config)
		assert.Equal(t, "integrations/"+c.job, result.Run.Job)
		assert.Equal(t, c.instance, result.Run.Instance)
		require.Len(t, result.Reach.Addresses, 1)
		assert.Equal(t, c.dials, result.Reach.Addresses[0].Value)
	}
}

func TestErrorsNameTheField(t *testing.T) {
	for _, c := range [][3]string{
		{"redis_exporter", `{}`, "(did you mean redis?)"},
		{"memcached", `tls_config: {ca_fil: x}`, "spec.config.tls_config.ca_fil: is an unknown key (did you mean ca_file?)"},
		{"memcached", `timeout: soon`, "spec.config.timeout: must be a duration"},
		{"redis", `{"redis_password:hunter2": 1}`, "spec.config.redis_password…: is an unknown key"},
		{"statsd", `listen_tcp: ":8080"`, "spec.config.listen_tcp: has the collector's port"},
		{"agent", `autoscrape: {enable: true}`, "spec.config.autoscrape.metrics_instance: must be"},
		{"agent", `autoscrape: {relabel_configs: [{action: drop, regex: "("}]}`, "spec.config.autoscrape.relabel_configs[0]: regex"},
		{"postgres", `data_source_names: ["postgres://a", "postgres://b"]`, "spec.config.instance: is required"},
	} {
		_, errs := Parse(c[0], toJSON(t, c[1]), Options{})
		require.Len(t, errs, 1, c[1])
		assert.ErrorContains(t, errs[0], c[2])
	}
}

func TestValuesFromOutsideTheConfig(t *testing.T) {
	result, errs := Parse("redis", toJSON(t, `{redis_addr: "${A}", redis_password_file: /p, instance: "${A}"}`), Options{
		Expand:   func(*field.Path, string) string { return "cache:1" },
		ReadFile: func(path string) (string, bool) { return canary + "\n", path == "/p" },
	})
	require.Empty(t, errs)
	assert.Equal(t, "cache:1", result.Run.Instance)
	assert.Equal(t, "${A}", result.Common.Instance)
	assert.Equal(t, canary, result.Run.SecretEnv["REDIS_PASSWORD"])
}

func FuzzParse(f *testing.F) {
	for _, entry := range Entries() {
		for _, raw := range fullConfigs(f, entry) {
			f.Add(entry.Name, raw)
		}
	}
	f.Fuzz(func(t *testing.T, name string, raw []byte) {
		result, errs := Parse(name, raw, Options{})
		require.NotEqual(t, result == nil, len(errs) == 0)
		for _, err := range errs {
			require.True(t, strings.HasPrefix(err.Error(), "spec."), err)
		}
		if result != nil {
			require.False(t, slices.ContainsFunc(result.Run.Args, func(arg string) bool { return strings.Contains(arg, "\x00") }))
		}
	})
}
