package nodelabel

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// The record of owned keys is itself in labels, under a domain that NodeRestriction keeps from kubelets.
// A kubelet can rewrite its Node's annotations and managedFields: with the record there, it could keep
// a label by erasing it, or have someone else's removed by forging it.
//
// A key does not fit in a label's value, so the record has digests. They need not resist attack: by
// finding a collision, a kubelet would only lose a label of its own.
const (
	recordDomain    = "gleaner." + corev1.LabelNamespaceNodeRestriction
	recordPrefix    = recordDomain + "/owned-v1-"
	digestsPerLabel = 5
)

func digest(key string) string {
	return fmt.Sprintf("%011x", xxhash.Sum64String(key)>>20)
}

// recordOf gives the labels that record these keys.
func recordOf(keys []string) map[string]string {
	digests := make([]string, len(keys))
	for i, key := range keys {
		digests[i] = digest(key)
	}
	slices.Sort(digests)
	record := map[string]string{}
	for chunk := range slices.Chunk(digests, digestsPerLabel) {
		record[recordPrefix+strconv.Itoa(len(record))] = strings.Join(chunk, ".")
	}
	return record
}

// ownedKeys gives those of a Node's labels that its record names.
func ownedKeys(labels map[string]string) (owned []string) {
	digests := sets.New[string]()
	for key, value := range labels {
		if isRecord(key) {
			digests.Insert(strings.Split(value, ".")...)
		}
	}
	for key := range labels {
		if digests.Has(digest(key)) {
			owned = append(owned, key)
		}
	}
	return owned
}

func isRecord(key string) bool { return strings.HasPrefix(key, recordPrefix) }

func hasRecord(node *corev1.Node) bool { return node.Labels[recordPrefix+"0"] != "" }
