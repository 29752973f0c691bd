package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	api "gleaner.dev/gleaner/internal/collectorapi"
)

func TestInspectionCountsWhatWasRead(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.configure("{drop: {expression: noise}}")
	first, second := strings.Repeat("noise\n", 40)+"one\n", "two é\n"
	h.put("logs/a.log", first)
	h.put("logs/b.log", second+"unfinished")
	h.start()
	lines, size := int64(42), int64(len(first)+len(second))
	h.awaitText(api.UsagePath, fmt.Sprintf(`"lines":%d,"bytes":%d,`, lines, size))

	var usage api.Usage
	require.NoError(t, json.Unmarshal([]byte(h.get(api.UsagePath)), &usage))
	require.Len(t, usage.Pods, 1)
	assert.InEpsilon(t, float64(size)/float64(lines), usage.Pods[0].BytesPerSecond/usage.Pods[0].LinesPerSecond, 1e-9)
	assert.NotContains(t, h.get(api.UsagePath+"?namespace=shop"), "lines")

	var summary api.Summary
	require.NoError(t, json.Unmarshal([]byte(h.get(api.SummaryPath)), &summary))
	summary.Reading.UnreadBytes = 0 // The unfinished line counts only once its file has been measured.
	assert.Equal(t, &api.Reading{Files: 2, Lines: lines, Bytes: size}, summary.Reading)
	require.Len(t, summary.Jobs, 1)
	assert.Equal(t, api.Counts{Up: 1}, summary.Jobs[0].Counts)
	assert.Len(t, summary.Destinations, 1)

	assert.Contains(t, h.get(api.SearchPath+"?health=up"), h.path("logs/*.log"))
	assert.NotContains(t, h.get(api.SearchPath+"?health=down"), "logs")
	assert.Contains(t, h.get(api.ShipperPath+"?job=other&job=files"), "a.log")
	assert.NotContains(t, h.get(api.ShipperPath+"?job=other"), "a.log")
}
