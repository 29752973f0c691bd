package inventory

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sample = "version: 1\nnodes:\n  - name: Metal-1\n    labels:\n      rack: 01\n      os: 1.10\n      gpu: no\n      bare:\n"

func TestValuesStayAsTypedHoweverTheFileIsSaved(t *testing.T) {
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"), "---\n" + sample + "---\n"} {
		listed, err := parse([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"rack": "01", "os": "1.10", "gpu": "no", "bare": ""}, listed["metal-1"].Labels)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "write version: 1",
		"version: 1\nnodes:":           "nodes is missing",
		sample + "    lables: {}":      "line 9: field lables",
		sample + "    role: boss":      "use control-plane",
		sample + "    addresses: [x]":  "write IP addresses",
		sample + "  - name: metal-1":   "listed twice",
		sample + "---\n" + sample:      "second document",
		strings.Repeat("a: b\n", 1000): "limit of 200 keys",
	} {
		_, err := parse([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, text []byte) {
		listed, _ := parse(text)
		for name, instance := range listed {
			require.Equal(t, []string{name}, instance.Names)
		}
	})
}
