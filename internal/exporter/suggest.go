package exporter

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

var separators = strings.NewReplacer("_", "", "-", "", ".", "")

// suggestion returns " (did you mean x?)" if a name is near one that is known, or else "".
func suggestion(name string, known []string) string {
	const longest = 64
	if len(name) > longest {
		return ""
	}
	bare := func(text string) string {
		return strings.TrimSuffix(separators.Replace(strings.ToLower(text)), "exporter")
	}
	best, least := "", min(len(name)/3, 3)+1
	for _, candidate := range known {
		if d := levenshtein.ComputeDistance(bare(name), bare(candidate)); d < least {
			best, least = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %s?)", best)
}
