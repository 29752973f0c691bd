package cli

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

func formatCount(n int) string { return humanize.Comma(int64(n)) }

func formatCounted(n int, noun string) string { return english.Plural(n, noun, "") }

func formatBytes(n float64) string { return humanize.IBytes(uint64(max(n, 0))) }

func formatRate(perSecond float64) string { return humanize.FormatFloat("#,###.#", perSecond) }

func formatShare(part, whole float64) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*part/whole)
}
