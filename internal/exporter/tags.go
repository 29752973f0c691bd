package exporter

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// applyTags adds the flags and variables that a config's tags name. A switch is always passed, and
// any other key if it is given or has a default, since the exporter's own default may differ.
func (b *builder) applyTags(keys any) { b.applyTagsAt("", reflect.ValueOf(keys).Elem()) }

func (b *builder) applyTagsAt(parent string, object reflect.Value) {
	for _, k := range keysOf(object) {
		at, value := join(parent, k.name), reflect.Indirect(k.value)
		switch {
		case !value.IsValid():
		case value.Kind() == reflect.Struct:
			b.applyTagsAt(at, value)
		case value.Kind() == reflect.Bool || b.given[at] || !value.IsZero():
			if tag := k.tag.Get("flag"); tag != "" {
				b.flagOf(at, tag, value)
			}
			if name := k.tag.Get("env"); name != "" {
				b.envOf(at, name, value)
			}
		}
	}
}

func (b *builder) flagOf(at, tag string, value reflect.Value) {
	name, joined := strings.CutSuffix(tag, ",comma")
	switch {
	case value.Kind() == reflect.Bool:
		b.toggle(name, value.Bool())
	case value.Kind() == reflect.Slice && !joined:
		for _, item := range value.Seq2() {
			b.flag(name, b.text(at, item))
		}
	default:
		b.flag(name, b.text(at, value))
	}
}

func (b *builder) envOf(at, name string, value reflect.Value) {
	if hidden, is := value.Interface().(secret); is {
		b.secretEnv(name, hidden)
	} else {
		b.env(name, b.text(at, value))
	}
}

// text writes a value as a flag takes it, and a list with commas.
func (b *builder) text(at string, value reflect.Value) string {
	switch {
	case value.CanFloat():
		return strconv.FormatFloat(value.Float(), 'f', -1, 64)
	case value.Kind() != reflect.Slice:
		return fmt.Sprint(value.Interface())
	}
	var items []string
	for _, item := range value.Seq2() {
		items = append(items, b.text(at, item))
	}
	return strings.Join(items, ",")
}
