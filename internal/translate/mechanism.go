package translate

import (
	"reflect"
	"regexp"
	"strings"
	"time"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"go.yaml.in/yaml/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// The shortest refresh intervals.
const (
	minRefresh       = time.Second
	minTenantRefresh = 5 * time.Second
)

// unknownSecret stands in for a value that could not be looked at. Scaleway's must be a UUID.
const unknownSecret = "00000000-0000-0000-0000-000000000000"

// mechanism translates one entry of a ScrapeConfig's discovery.
//
// Its fields are Prometheus's in another spelling, so one walk serves all kinds. Prometheus's strict
// decoder then reads the result, and refuses a field for which that does not hold.
func (r *reader) mechanism(at *field.Path, kind string, entry any) metricsplan.Mechanism {
	walk := entryWalk{reader: r}
	settings := walk.fields(at, reflect.ValueOf(entry).Elem())
	text, err := yaml.Marshal(map[string][]yaml.MapSlice{kind + "_sd_configs": {settings}})
	if r.check(at, err); r.sound() {
		_, err = metricsplan.Mechanism{YAML: string(text), HTTP: r.exampleHTTP(walk.http)}.Config(nil)
		r.check(at, err)
	}
	return metricsplan.Mechanism{YAML: string(text), HTTP: walk.http}
}

// entryWalk sets the client's settings aside as it goes.
type entryWalk struct {
	*reader
	http commonplan.HTTP
}

func (w *entryWalk) fields(at *field.Path, from reflect.Value) yaml.MapSlice {
	var settings yaml.MapSlice
	for declared, value := range from.Fields() {
		name, here := jsonName(declared), at
		if name != "" {
			here = at.Child(name)
		}
		if value.IsZero() {
			continue
		}
		if value = reflect.Indirect(value); !w.connection(here, name, value.Addr().Interface()) {
			settings = append(settings, yaml.MapItem{Key: snakeCase(strings.TrimSuffix(name, "Ref")), Value: w.value(here, name, value)})
		}
	}
	return settings
}

// connection takes the field if it is one of the client's.
func (w *entryWalk) connection(at *field.Path, name string, value any) bool {
	switch value := value.(type) {
	case *promv1.BasicAuth:
		w.http.BasicAuth = w.basicAuth(at, value)
	case *promv1.SafeAuthorization:
		w.http.Authorization = w.authorization(at, value)
	case *promv1.OAuth2:
		w.http.OAuth2 = w.oauth2(at, value)
	case *promv1.SafeTLSConfig:
		w.http.TLS = w.safeTLS(at, value)
	case *promv1.ProxyConfig:
		w.http.Proxy = w.proxy(at, *value)
	case *bool:
		switch name {
		case "followRedirects":
			w.http.FollowRedirects = value
		case "enableHTTP2":
			w.http.EnableHTTP2 = value
		default:
			return false
		}
	default:
		return false
	}
	return true
}

func (w *entryWalk) value(at *field.Path, name string, value reflect.Value) any {
	switch typed := value.Addr().Interface().(type) {
	case *corev1.SecretKeySelector:
		if secret := w.token(at, typed); !w.unknown {
			return string(secret)
		}
		return unknownSecret
	case *promv1.Duration:
		w.checkInterval(at, string(*typed))
	}
	switch {
	case value.Kind() == reflect.Struct:
		return w.fields(at, value)
	case value.Kind() == reflect.Slice:
		items := make([]any, value.Len())
		for i := range items {
			items[i] = w.value(at.Index(i), name, value.Index(i))
		}
		return items
	case name == "role" || name == "scheme" || name == "availability":
		return strings.ToLower(value.String())
	case name == "service":
		return snakeCase(value.String())
	default:
		return value.Interface()
	}
}

func (r *reader) checkInterval(at *field.Path, text string) {
	shortest := minTenantRefresh
	if r.trust.trusted {
		shortest = minRefresh
	}
	if r.duration(at, text) < shortest {
		r.fail(at, "must be at least %s", shortest)
	}
}

func jsonName(declared reflect.StructField) string {
	name, _, _ := strings.Cut(declared.Tag.Get("json"), ",")
	return name
}

var wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])`)

func snakeCase(name string) string {
	return strings.ToLower(wordBoundary.ReplaceAllString(name, "${1}_$2"))
}
