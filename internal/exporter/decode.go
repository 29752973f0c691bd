package exporter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The types of keys, besides strings, booleans, numbers, pointers, lists, maps, structs, and any
// for a value that is passed on as it is.
type (
	// secret is text that may hold a credential.
	secret string
	// file is the path of a file or folder. Setting it adds to Reach.Files.
	file string
	// pattern is a regular expression in Go's syntax.
	pattern string
	// duration is written as in Go or as in Prometheus, or is a number of nanoseconds.
	duration time.Duration
)

func (d duration) String() string { return time.Duration(d).String() }

// MarshalText writes the duration as Go does.
func (d duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// maxConfig leaves room in a Secret for the files that are made of a config.
const maxConfig = 512 << 10

// maxDepth bounds a value that has no struct. Written as YAML, it grows with the square of its depth.
const maxDepth = 16

// key is a field of a config struct. An embedded struct's fields count as its parent's. The tags:
//
//	json:"name"        the key
//	flag:"name"        becomes --name; a list repeats the flag, or with "name,comma" is joined
//	env:"NAME"         becomes a variable, from a Secret if its type is secret
//	note:"why"         is accepted, and has no effect
//	refuse:"remedy"    is an error, unless it is empty or false
type key struct {
	name  string
	tag   reflect.StructTag
	value reflect.Value
}

func keysOf(object reflect.Value) []key {
	var keys []key
	for _, f := range reflect.VisibleFields(object.Type()) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" && f.IsExported() {
			keys = append(keys, key{name, f.Tag, object.FieldByIndex(f.Index)})
		}
	}
	return keys
}

func join(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// decoder fills config structs from JSON values. It is as lenient as the Grafana Agent's YAML, where
// a number may stand for text, and a variable, which is text, for a number.
type decoder struct {
	*builder
	// verbatim leaves variables for the collector to expand.
	verbatim bool
}

func (b *builder) decodeConfig(raw []byte, own any) {
	if len(raw) > maxConfig {
		b.fail("", "is over %d KiB: move what is long to a file of spec.configMaps", maxConfig>>10)
		return
	}
	var tree any = map[string]any{}
	reader := json.NewDecoder(bytes.NewReader(raw))
	reader.UseNumber()
	if len(raw) > 0 && reader.Decode(&tree) != nil {
		b.fail("", "is not valid JSON: write a map of keys")
		return
	}
	var common commonKeys
	if tree != nil {
		decoder{builder: b}.object("", tree, append(keysOf(reflect.ValueOf(own).Elem()), keysOf(reflect.ValueOf(&common).Elem())...))
	}
	common.build(b)
}

// plainKey is the part of an unknown key that is safe to quote: "password:x" lacks a space.
var plainKey = regexp.MustCompile(`^[\w.-]{0,64}`)

func (d decoder) object(at string, from any, keys []key) {
	fields, ok := from.(map[string]any)
	if !ok {
		d.fail(at, "must be a map of keys")
		return
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		i := slices.IndexFunc(keys, func(k key) bool { return k.name == name })
		switch {
		case i < 0:
			d.unknown(at, name, keys)
		case fields[name] != nil:
			d.key(join(at, name), fields[name], keys[i])
		}
	}
}

func (d decoder) unknown(at, name string, keys []key) {
	if len(d.errs) >= maxErrors {
		return
	}
	var names []string
	for _, k := range keys {
		names = append(names, k.name)
	}
	shown := plainKey.FindString(name)
	if shown != name {
		shown += "…"
	}
	if near := suggestion(name, names); near != "" {
		d.fail(join(at, shown), "is an unknown key%s: correct or remove it", near)
	} else {
		d.fail(join(at, shown), "is an unknown key: remove it, or use one of %s", strings.Join(names, ", "))
	}
}

func (d decoder) key(at string, from any, k key) {
	d.given[at] = true
	d.verbatim = d.verbatim || k.tag.Get("expand") == "later"
	d.value(at, from, k.value)
	if why := k.tag.Get("note"); why != "" {
		d.note(at, "has no effect: "+why)
	}
	if remedy := k.tag.Get("refuse"); remedy != "" && !isEmpty(k.value) {
		d.fail(at, "is not supported: %s", remedy)
	}
}

func isEmpty(v reflect.Value) bool {
	return v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

// defaulter is an item of a list or map, or an optional struct, whose keys have defaults.
type defaulter interface{ setDefaults() }

func (d decoder) fresh(at string, from any, kind reflect.Type) reflect.Value {
	item := reflect.New(kind)
	if withDefaults, ok := item.Interface().(defaulter); ok {
		withDefaults.setDefaults()
	}
	if from != nil {
		d.value(at, from, item.Elem())
	}
	return item
}

func (d decoder) value(at string, from any, into reflect.Value) {
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(d.fresh(at, from, into.Type().Elem()))
	case reflect.Struct:
		d.object(at, from, keysOf(into))
	case reflect.Slice:
		d.list(at, from, into)
	case reflect.Map:
		d.mapping(at, from, into)
	case reflect.Interface:
		into.Set(reflect.ValueOf(d.untyped(at, from, 0)))
	default:
		d.scalar(at, from, into)
	}
}

func (d decoder) list(at string, from any, into reflect.Value) {
	items, ok := from.([]any)
	if !ok {
		d.fail(at, "must be a list")
	}
	items = withoutNulls(items)
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		into.Index(i).Set(d.fresh(fmt.Sprintf("%s[%d]", at, i), item, into.Type().Elem()).Elem())
	}
}

func (d decoder) mapping(at string, from any, into reflect.Value) {
	fields, ok := from.(map[string]any)
	if !ok {
		d.fail(at, "must be a map")
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, name := range namesOfSet(fields) {
		item := d.fresh(at+"["+plainKey.FindString(name)+"]", fields[name], into.Type().Elem())
		into.SetMapIndex(reflect.ValueOf(name).Convert(into.Type().Key()), item.Elem())
	}
}

// withoutNulls and namesOfSet remove what the Grafana Agent Operator removed from a config.
func withoutNulls(items []any) []any {
	return slices.DeleteFunc(items, func(item any) bool { return item == nil })
}

func namesOfSet(fields map[string]any) []string {
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	return slices.Sorted(maps.Keys(fields))
}

var credentialKey = regexp.MustCompile(`(?i)pass|secret|token|credentials|key$|auth|community|headers|body$|send|url`)

// untyped expands the text in a value that has no struct. All of it goes by the path of its key.
func (d decoder) untyped(at string, from any, depth int) any {
	if depth > maxDepth {
		d.fail(at, "is nested over %d levels deep: no exporter takes that, so correct it", maxDepth)
		return nil
	}
	switch from := from.(type) {
	case string:
		return d.expand(at, from)
	case []any:
		from = withoutNulls(from)
		for i := range from {
			from[i] = d.untyped(at, from[i], depth+1)
		}
		return from
	case map[string]any:
		for _, name := range namesOfSet(from) {
			d.run.Credentials = d.run.Credentials || credentialKey.MatchString(name)
			from[name] = d.untyped(at, from[name], depth+1)
		}
	}
	return from
}

func (d decoder) expand(at, text string) string {
	if d.Expand != nil && !d.verbatim && strings.Contains(text, "$") {
		text = d.Expand(pathOf(at), text)
	}
	if strings.Contains(text, "\x00") {
		d.fail(at, "has a NUL character: remove it")
	}
	return text
}
