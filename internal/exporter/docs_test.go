package exporter

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite docs/reference/exporters.md")

const pageIntroduction = `# Exporters

These are the values of an [Integration](../integrations.md)'s ~spec.name~. Each takes the keys that it took in
the Grafana Agent, with the same defaults, and also ~instance~, ~extra_labels~ and ~autoscrape~. An unknown
key is an error. The credentials in a key marked secret never reach a pod spec, a command line or a label.

Where an entry names a variable, it is one that a patch gives the agent's ~grafana-agent~ container, in ~env~ or
~envFrom~. A tenant's Integration sees none.

An exporter's ~*_build_info~ describes the exporter, and a newer version may have other series than the Grafana
Agent's fork had. Its own ~go_*~ and ~process_*~ series are dropped, as the Grafana Agent had none.

This page is generated from the catalogue: ~go test ./internal/exporter -run TestDocs -update~.

| Name | State | Image |
|---|---|---|
`

func TestDocs(t *testing.T) {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(pageIntroduction, "~", "`"))
	for _, entry := range Entries() {
		image := ""
		if entry.Image.Repository != "" {
			image = "`" + entry.Image.String() + "`"
		}
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s | %s |\n", entry.Name, entry.State, image)
	}
	for _, entry := range Entries() {
		writeSection(&page, entry)
	}
	const name = "../../docs/reference/exporters.md"
	if *update {
		require.NoError(t, os.WriteFile(name, []byte(page.String()), 0o600))
	}
	stored, err := os.ReadFile(name)
	require.NoError(t, err)
	require.Equal(t, page.String(), string(stored), "run go test ./internal/exporter -run TestDocs -update")
}

func writeSection(page *strings.Builder, entry Entry) {
	fmt.Fprintf(page, "\n## %s\n\n", entry.Name)
	if entry.State == Refused {
		fmt.Fprintf(page, "Refused, because %s: %s.\n", entry.Reason, entry.Alternative)
		return
	}
	fmt.Fprintf(page, "Job: `integrations/%s`. Default instance: %s.\n", entry.Job, entry.Instance)
	if entry.Docs != "" {
		fmt.Fprintf(page, "\n%s\n", entry.Docs)
	}
	if entry.defaults == nil {
		return
	}
	if rows := keyRows("", reflect.ValueOf(entry.defaults()).Elem()); rows != "" {
		page.WriteString("\n| Key | Value | Default | Remark |\n|---|---|---|---|\n" + rows)
	}
}

func keyRows(parent string, object reflect.Value) string {
	var rows strings.Builder
	for _, k := range keysOf(object) {
		at, kind, value := join(parent, k.name), k.value.Type(), k.value
		inner, shape := at, ""
		for kind.Kind() == reflect.Pointer || kind.Kind() == reflect.Slice || kind.Kind() == reflect.Map {
			inner += map[reflect.Kind]string{reflect.Slice: "[]", reflect.Map: ".*"}[kind.Kind()]
			shape += map[reflect.Kind]string{reflect.Slice: "list: ", reflect.Map: "map: "}[kind.Kind()]
			kind = kind.Elem()
			value = decoder{}.fresh("", nil, kind).Elem()
		}
		remark := remarkOn(k)
		if kind.Kind() == reflect.Struct && remark == "" {
			rows.WriteString(keyRows(inner, value))
			continue
		}
		fallback := ""
		if !isEmpty(k.value) {
			fallback = fmt.Sprintf("`%v`", reflect.Indirect(k.value).Interface())
		}
		fmt.Fprintf(&rows, "| `%s` | %s | %s | %s |\n", at, shape+kindName(kind), strings.ReplaceAll(fallback, "|", `\|`), remark)
	}
	return rows.String()
}

func remarkOn(k key) string {
	if why := k.tag.Get("note"); why != "" {
		return "No effect: " + why
	}
	if remedy := k.tag.Get("refuse"); remedy != "" {
		return "Refused: " + remedy
	}
	return ""
}

func kindName(kind reflect.Type) string {
	switch kind {
	case reflect.TypeFor[secret](), reflect.TypeFor[file](), reflect.TypeFor[duration]():
		return kind.Name()
	}
	if kind == reflect.TypeFor[pattern]() {
		return "regular expression"
	}
	if kind.Kind() == reflect.Interface || kind.Kind() == reflect.Struct {
		return "YAML"
	}
	return strings.TrimPrefix(describe(kind), "a ")
}
