package nodelabel

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"gleaner.dev/gleaner/internal/flagvalue"
)

const defaultWord = "default"

// reservedButAllowed are the keys under Kubernetes's own domains that the default list has. The others
// there, such as a Node's host name and zone, are for the kubelet and the cloud controller to set.
var reservedButAllowed = allowList{
	"node-role.kubernetes.io/*", "kops.k8s.io/*", "node-role.kops.k8s.io/*", corev1.LabelNodeExcludeBalancers,
}

// allowList holds label keys, prefixes that end in *, and defaultWord.
type allowList []string

func (a *allowList) set(text string) error {
	*a = flagvalue.Items(text)
	if len(*a) == 0 {
		return errors.New(`name at least one key, or "default"`)
	}
	for _, pattern := range *a {
		sample := pattern
		if prefix, wild := strings.CutSuffix(pattern, "*"); wild {
			sample = prefix + "x"
		}
		if len(validation.IsQualifiedName(sample)) > 0 {
			return fmt.Errorf("%q is not a label key, or the start of one followed by *", pattern)
		}
	}
	return nil
}

func (a allowList) allows(key string) bool {
	return !under(key, recordDomain) && slices.ContainsFunc(a, func(pattern string) bool {
		if pattern == defaultWord {
			reserved := under(key, "kubernetes.io") || under(key, "k8s.io")
			return !reserved || under(key, corev1.LabelNamespaceNodeRestriction) || reservedButAllowed.allows(key)
		}
		prefix, wild := strings.CutSuffix(pattern, "*")
		return key == pattern || wild && strings.HasPrefix(key, prefix)
	})
}

// under reports whether a key's prefix is a domain or one of its subdomains.
func under(key, domain string) bool {
	prefix, _, prefixed := strings.Cut(key, "/")
	return prefixed && (prefix == domain || strings.HasSuffix(prefix, "."+domain))
}

// sift parts the labels that can be set from the others, and says what is wrong with each of those.
func (a allowList) sift(given map[string]string) (usable map[string]string, skipped []string) {
	usable = make(map[string]string, len(given))
	for _, key := range slices.Sorted(maps.Keys(given)) {
		switch value := given[key]; {
		case len(validation.IsQualifiedName(key)) > 0:
			skipped = append(skipped, fmt.Sprintf("%.100q is not a valid label key", key))
		case under(key, recordDomain):
			skipped = append(skipped, key+" is in Gleaner's own domain")
		case !a.allows(key):
			skipped = append(skipped, key+" is not in -node-labels-allow")
		case len(validation.IsValidLabelValue(value)) > 0:
			skipped = append(skipped, key+" needs a value of at most 63 letters, digits and inner dots, dashes or underscores")
		default:
			usable[key] = value
		}
	}
	return usable, skipped
}
