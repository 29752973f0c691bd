// Package term writes to a terminal, where text from a cluster or a file must stay text.
package term

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// Clean spells out what a terminal would act on or hide: escapes, line breaks, and the marks that reorder text.
func Clean(text string) string {
	var clean strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			clean.WriteRune(r)
		} else {
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return clean.String()
}

// CleanJSON escapes the controls and marks that JSON allows as they are. The data stays the same.
func CleanJSON(text string) string {
	var clean strings.Builder
	clean.Grow(len(text))
	for _, r := range text {
		if r < ' ' || unicode.IsGraphic(r) {
			clean.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&clean, `\u%04x`, unit)
		}
	}
	return clean.String()
}

// Style says what a piece of text means.
type Style int

// The styles.
const (
	Plain Style = iota
	Good
	Warning
	Bad
	Strong
	Faint
)

var attributes = map[Style]color.Attribute{
	Good: color.FgGreen, Warning: color.FgYellow, Bad: color.FgRed, Strong: color.Bold, Faint: color.Faint,
}

// Text is text with a style, as an argument of Printf or a cell of a table.
type Text struct {
	Style Style
	Text  string
}

// Of gives text this style.
func (s Style) Of(text string) Text { return Text{s, text} }

// Printer cleans all that it is given, and uses colour only on a terminal. It keeps the first error.
type Printer struct {
	out      io.Writer
	coloured bool
	err      error
}

// IsTerminal is whether a person reads out.
func IsTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// NewPrinter honours NO_COLOR and TERM=dumb.
func NewPrinter(out io.Writer) *Printer {
	return &Printer{out: out, coloured: IsTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Printf trusts the format alone. Arguments other than numbers take %s or %v.
func (p *Printer) Printf(format string, args ...any) {
	shown := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case int, int32, int64, uint64, float64:
			shown[i] = arg
		case Text:
			shown[i] = p.paint(arg.Style, Clean(arg.Text))
		default:
			shown[i] = Clean(fmt.Sprint(arg))
		}
	}
	p.write(fmt.Sprintf(format, shown...))
}

// Err is the first error in writing.
func (p *Printer) Err() error { return p.err }

func (p *Printer) write(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.out, text)
	}
}

func (p *Printer) paint(style Style, text string) string {
	if !p.coloured || style == Plain {
		return text
	}
	paint := color.New(attributes[style])
	paint.EnableColor()
	return paint.Sprint(text)
}
