package render

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	"gleaner.dev/gleaner/internal/cli/check"
	"gleaner.dev/gleaner/internal/dial"
)

// masked is what Prometheus's own types put in place of a secret.
const masked = "<secret>"

var (
	// secretKeys may come from a Secret, although Prometheus's types do not mask them.
	secretKeys = []string{"username", "access_key", "client_id", "application_key", "token", "password"}
	// secretMaps have values that may be credentials under any name.
	secretMaps = []string{"headers", "http_headers", "endpoint_params", "claims", "proxy_connect_header"}
	// plainHeaders are known to hold none.
	plainHeaders = []string{"x-scope-orgid"}
	// onlyGroups matches a replacement that has no text of its own.
	onlyGroups = regexp.MustCompile(`^(\$(\d+|\{\w+\}))+$`)
	// bareQuery is that of a path, or of an address without a scheme.
	bareQuery = regexp.MustCompile(`\?[\w.%\[\]-]+=\S+`)
)

// masker takes credentials out of a piece of Prometheus's configuration, and says what must be put back.
type masker struct {
	keepFiles bool
	remarks   []string
}

func (m *masker) remark(text string) {
	if !slices.Contains(m.remarks, text) {
		m.remarks = append(m.remarks, text)
	}
}

// mask works on the text's tree, so that it covers every kind of discovery alike.
func (m *masker) mask(key string, node *yaml.Node) {
	switch {
	case key == "scaleway_sd_configs":
		for _, entry := range node.Content {
			m.mask("", entry)
			// Prometheus checks their form.
			replace(entry, "access_key", "SCWXXXXXXXXXXXXXXXXX")
			replace(entry, "secret_key", "00000000-0000-0000-0000-000000000000")
		}
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			m.mask(key, item)
		}
	case node.Kind == yaml.MappingNode:
		m.maskMapping(key, node)
	case node.Tag != "!!str" || node.Value == "" || key == "regex":
	case slices.Contains(secretKeys, key):
		node.Value = masked
	case key == "targets" || key == "replacement":
		m.change(node, maskAddress(node.Value))
	default:
		node.Value = maskAddress(node.Value)
	}
}

func (m *masker) maskMapping(key string, node *yaml.Node) {
	switch key {
	case "tls_config":
		m.maskTLS(node)
	case "authorization":
		m.maskFile(node, "credentials_file", "credentials")
	case "relabel_configs":
		if target, value := field(node, "target_label"), field(node, "replacement"); target != nil && value != nil && !onlyGroups.MatchString(value.Value) {
			m.maskLabel(target.Value, value)
		}
	}
	for name, value := range fields(node) {
		switch {
		case slices.Contains(secretMaps, key):
			if !slices.Contains(plainHeaders, strings.ToLower(name)) {
				maskAll(value)
			}
		case key == "params":
			for _, item := range value.Content {
				m.maskLabel(model.ParamLabelPrefix+name, item)
			}
		case key == "labels" || key == "external_labels":
			m.maskLabel(name, value)
		default:
			m.mask(name, value)
		}
	}
}

// maskLabel masks the labels that reach no series, and can carry a token into the URL.
func (m *masker) maskLabel(name string, value *yaml.Node) {
	param, isParam := strings.CutPrefix(name, model.ParamLabelPrefix)
	query := &url.URL{RawQuery: url.Values{param: {value.Value}}.Encode()}
	if isParam && dial.Redact(query) != query.String() || strings.HasPrefix(name, model.ReservedLabelPrefix) && check.NamesCredential(name) {
		m.change(value, masked)
	} else {
		m.change(value, maskAddress(value.Value))
	}
}

// change is for a mask that alters what is scraped.
func (m *masker) change(node *yaml.Node, to string) {
	if node.Value != to && node.Value != "" {
		node.Value, node.Tag = to, "!!str"
		m.remark("Parameters and parts of addresses that may be credentials are masked: restore them to get the same targets.")
	}
}

// maskTLS uses only the forms that every promtool accepts without the files.
func (m *masker) maskTLS(node *yaml.Node) {
	if rename(node, "ca", "ca_file") {
		replace(node, "ca_file", masked)
	}
	for _, name := range []string{"cert", "key"} {
		file := field(node, name+"_file")
		if field(node, name) == nil && (file == nil || m.keepFiles) {
			continue
		}
		// Neither is valid without the other.
		for _, half := range []string{"cert", "key"} {
			if file := field(node, half+"_file"); file != nil {
				m.remark("Left out: tls_config." + half + "_file: " + file.Value)
			} else if field(node, half) != nil {
				m.remark("Left out: tls_config." + half + ", which comes from a Secret or ConfigMap.")
			}
		}
		remove(node, "cert", "key", "cert_file", "key_file")
		return
	}
}

func (m *masker) maskFile(node *yaml.Node, fileKey, inlineKey string) {
	if file := field(node, fileKey); file != nil && !m.keepFiles {
		m.remark("The token is in " + file.Value + ": --keep-files writes that as " + fileKey + ".")
		rename(node, fileKey, inlineKey)
		file.Value = masked
	}
}

func maskAll(node *yaml.Node) {
	switch node.Kind {
	case yaml.ScalarNode:
		node.Value, node.Tag = masked, "!!str"
	case yaml.SequenceNode:
		for _, item := range node.Content {
			maskAll(item)
		}
	default:
		for _, value := range fields(node) {
			maskAll(value)
		}
	}
}

// maskAddress takes away the user and the query of what looks like an address.
func maskAddress(text string) string {
	if !strings.Contains(text, "://") {
		if text = bareQuery.ReplaceAllString(text, "?redacted"); !strings.Contains(text, "@") {
			return text
		}
	}
	return dial.RedactText(text)
}
