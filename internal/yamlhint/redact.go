package yamlhint

import (
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const hidden = "<hidden>"

// quotations are where the YAML library repeats the file. A slip of the hand puts a password in any of them.
var quotations = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile("(?s)(cannot (?:unmarshal|decode) \\S+) `.*?` (into|as a) "), "$1 $2 "},
	{regexp.MustCompile(`(?s)(field [\w.-]*)[^\w.-].*? not found in type`), "$1" + hidden + " not found in type"},
	{regexp.MustCompile(`unknown anchor '.*' referenced`), "a value that starts with * names no anchor; put it in quotes"},
	{regexp.MustCompile(`(?s)invalid map key: .*`), "a value that starts with { or [ is not a valid key; put it in quotes"},
}

var (
	secretField = regexp.MustCompile(`(?i)password|passphrase|secret|token$|credentials|key$`)
	// secretURL matches user information and queries.
	secretURL = regexp.MustCompile(`:.*@|://.*\?`)
)

// Redact returns the text of an error in decoding content, without the credentials in it.
func Redact(err error, content []byte) string {
	if _, isURL := errors.AsType[*url.Error](err); isURL {
		return "not a valid URL; special characters in a user name or password need percent-encoding"
	}
	var parts []string
	for part := range strings.SplitSeq(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:\n  "), "\n  line ") {
		if len(parts) > 0 {
			part = "line " + part
		}
		for _, q := range quotations {
			part = q.pattern.ReplaceAllString(part, q.replacement)
		}
		parts = append(parts, strings.TrimPrefix(part, "yaml: "))
	}
	var document yaml.Node
	_ = yaml.Unmarshal(content, &document) // What does not parse has no values for an error to repeat.
	return hideSecrets(hideSplitSecrets(strings.Join(parts, "; "), content), &document, false)
}

func hideSecrets(message string, node *yaml.Node, secret bool) string {
	// Hiding a very short value would garble the words around it.
	const shortest = 4
	if len(node.Value) >= shortest && (secret || secretURL.MatchString(node.Value)) {
		quoted := strconv.Quote(node.Value)
		message = strings.NewReplacer(quoted, hidden, node.Value, hidden).Replace(message)
	}
	for i, child := range node.Content {
		secretChild := secret
		if node.Kind == yaml.MappingNode {
			secretChild = i%2 == 1 && secretField.MatchString(node.Content[i-1].Value)
		}
		message = hideSecrets(message, child, secretChild)
	}
	return message
}

// afterSecret matches the rest of a {...} mapping from a credential on.
var afterSecret = regexp.MustCompile(`(?i)(?:password|passphrase|secret|token|credentials|key): *[^\s,]*,(\S+)`)

// hideSplitSecrets covers an unquoted credential with a comma, whose end YAML takes for more fields.
func hideSplitSecrets(message string, content []byte) string {
	for _, match := range afterSecret.FindAllSubmatch(content, -1) {
		for piece := range strings.SplitSeq(strings.TrimRight(string(match[1]), "}]"), ",") {
			message = strings.ReplaceAll(message, "field "+piece+" not", "field "+hidden+" not")
		}
	}
	return message
}
