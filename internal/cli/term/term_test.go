package term

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatATerminalWouldActOnIsSpelledOut(t *testing.T) {
	var out strings.Builder
	NewPrinter(&out).Printf("%s %s %d\n", "é\x1b]0;x\a\r\n", Bad.Of("\u202eb\u009b"), 3)
	assert.Equal(t, `é\x1b]0;x\a\r\n \u202eb\u009b 3`+"\n", out.String())
}

func TestColourDoesNotMoveColumns(t *testing.T) {
	var out strings.Builder
	(&Printer{out: &out, coloured: true}).Table([]Row{Cells("HEALTH", "JOB"), {Bad.Of("down"), Plain.Of("a\tb")}})
	assert.Equal(t, "HEALTH   JOB\n\x1b[31mdown\x1b[0m     a\\tb\n", out.String())
}

func TestOneLongCellDoesNotPadEveryRow(t *testing.T) {
	var out strings.Builder
	long := strings.Repeat("x", 10*maxColumn)
	NewPrinter(&out).Table([]Row{Cells(long, "a"), Cells("", "b")})
	assert.Equal(t, long+"   a\n"+strings.Repeat(" ", maxColumn+columnGap)+"b\n", out.String())
}

func TestJSONKeepsItsDataWithoutRawControls(t *testing.T) {
	raw := "{\n\"é\": \"\u009b\u202e\x7f\U000e0041\"}"
	assert.Equal(t, "{\n"+`"é": "\u009b\u202e\u007f\udb40\udc41"}`, CleanJSON(raw))
	assert.JSONEq(t, raw, CleanJSON(raw))
}
