package exporter

import (
	"fmt"
	"strings"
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
		if d := editDistance(bare(name), bare(candidate)); d < least {
			best, least = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %s?)", best)
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
