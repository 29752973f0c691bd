package exporter

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

func (d decoder) scalar(at string, from any, into reflect.Value) {
	var text string
	switch from := from.(type) {
	case string:
		text = d.expand(at, from)
	case json.Number, bool:
		text = fmt.Sprint(from)
	default:
		d.fail(at, "must be %s, not a list or map", describe(into.Type()))
		return
	}
	if !setScalar(into, text) {
		d.fail(at, "must be %s", describe(into.Type()))
	}
	if text == "" {
		return
	}
	switch into.Interface().(type) {
	case secret:
		d.run.Credentials = true
	case file:
		d.reads(at, text)
	case pattern:
		d.compiles(at, text)
	}
}

func setScalar(into reflect.Value, text string) bool {
	switch {
	case into.Type() == reflect.TypeFor[duration]():
		length, err := parseDuration(text)
		into.SetInt(int64(length))
		return err == nil && length >= 0
	case into.Kind() == reflect.Bool:
		on, err := strconv.ParseBool(text)
		into.SetBool(on)
		return err == nil
	case into.CanInt():
		n, err := strconv.ParseInt(text, 10, into.Type().Bits())
		into.SetInt(n)
		return err == nil
	case into.CanUint():
		n, err := strconv.ParseUint(text, 10, into.Type().Bits())
		into.SetUint(n)
		return err == nil
	case into.CanFloat():
		n, err := strconv.ParseFloat(text, 64)
		into.SetFloat(n)
		return err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	}
	into.SetString(text)
	return true
}

func parseDuration(text string) (time.Duration, error) {
	if length, err := model.ParseDuration(text); err == nil {
		return time.Duration(length), nil
	}
	// A smaller number was meant as seconds, and never worked.
	if length, err := time.ParseDuration(text + "ns"); err == nil && length >= time.Millisecond && strings.Trim(text, "0123456789") == "" {
		return length, nil
	}
	return time.ParseDuration(text)
}

func describe(kind reflect.Type) string {
	switch zero := reflect.Zero(kind); {
	case kind == reflect.TypeFor[duration]():
		return "a duration such as 30s"
	case kind.Kind() == reflect.Bool:
		return "true or false"
	case zero.CanInt():
		return "a whole number"
	case zero.CanUint():
		return "a whole number, not negative"
	case zero.CanFloat():
		return "a number"
	}
	return "text"
}
