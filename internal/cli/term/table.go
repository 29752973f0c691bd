package term

import (
	"strings"
	"unicode/utf8"
)

const (
	columnGap = 3
	// maxColumn keeps one very long cell from padding every row to its length.
	maxColumn = 200
)

// Row is a line of a table.
type Row []Text

// Cells is a row without styles.
func Cells(cells ...string) Row {
	row := make(Row, len(cells))
	for i, cell := range cells {
		row[i].Text = cell
	}
	return row
}

// Table aligns rows as kubectl does. It pads by itself, as a tabwriter would count the colours' bytes.
func (p *Printer) Table(rows []Row) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(utf8.RuneCountInString(Clean(cell.Text)), maxColumn))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			text := Clean(cell.Text)
			line.WriteString(p.paint(cell.Style, text) + strings.Repeat(" ", max(widths[i]-utf8.RuneCountInString(text), 0)+columnGap))
		}
		table.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	p.write(table.String())
}
