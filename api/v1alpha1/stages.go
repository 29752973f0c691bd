package v1alpha1

// PipelineStage is one step of a log pipeline. It sets exactly one field.
type PipelineStage struct {
	// Unwraps lines in the CRI format.
	CRI *FormatStage `json:"cri,omitempty"`
	// Unwraps lines in Docker's JSON format.
	Docker *FormatStage `json:"docker,omitempty"`
	// Drops lines that meet all of its conditions.
	Drop *DropStage `json:"drop,omitempty"`
	// Extracts values from JSON.
	JSON *JSONStage `json:"json,omitempty"`
	// Removes all labels but these.
	LabelAllow []string `json:"labelAllow,omitempty"`
	// Removes these labels.
	LabelDrop []string `json:"labelDrop,omitempty"`
	// Sets labels from extracted keys. An empty key is the label's own name.
	Labels map[string]string `json:"labels,omitempty"`
	// Limits the rate of lines.
	Limit *LimitStage `json:"limit,omitempty"`
	// Extracts values from logfmt.
	Logfmt *LogfmtStage `json:"logfmt,omitempty"`
	// Runs stages on, or drops, the lines that a selector matches.
	Match *MatchStage `json:"match,omitempty"`
	// Derives metrics from lines, by metric name.
	Metrics map[string]MetricsStage `json:"metrics,omitempty"`
	// Joins lines into blocks.
	Multiline *MultilineStage `json:"multiline,omitempty"`
	// Replaces the line with an extracted value.
	Output *OutputStage `json:"output,omitempty"`
	// Moves labels into the line, as JSON.
	Pack *PackStage `json:"pack,omitempty"`
	// Extracts the named groups of a regular expression.
	Regex *RegexStage `json:"regex,omitempty"`
	// Rewrites the groups of a regular expression.
	Replace *ReplaceStage `json:"replace,omitempty"`
	// Sets labels to fixed values.
	StaticLabels map[string]string `json:"staticLabels,omitempty"`
	// Sets structured metadata from labels, which it removes, or from extracted keys. An empty key is the name itself.
	StructuredMetadata map[string]string `json:"structuredMetadata,omitempty"`
	// Sets an extracted key from a Go template.
	Template *TemplateStage `json:"template,omitempty"`
	// Chooses the line's tenant.
	Tenant *TenantStage `json:"tenant,omitempty"`
	// Sets the line's time from an extracted value.
	Timestamp *TimestampStage `json:"timestamp,omitempty"`
}

// FormatStage unwraps a container runtime's log format. It has no settings.
type FormatStage struct{}

// DropStage drops lines that meet all of its conditions.
type DropStage struct {
	// An extracted key that must exist, and that value or expression tests.
	Source string `json:"source,omitempty"`
	// The exact value to drop.
	Value string `json:"value,omitempty"`
	// A regular expression to drop.
	Expression string `json:"expression,omitempty"`
	// Drops lines longer than this size, such as 8kb.
	LongerThan string `json:"longerThan,omitempty"`
	// Drops lines older than this duration.
	OlderThan string `json:"olderThan,omitempty"`
	// The reason under which drops are counted.
	DropCounterReason string `json:"dropCounterReason,omitempty"`
}

// JSONStage extracts values from JSON.
type JSONStage struct {
	// The extracted key to read. Default: the line.
	Source string `json:"source,omitempty"`
	// A JMESPath expression for each key. An empty one is the key itself.
	Expressions map[string]string `json:"expressions,omitempty"`
}

// LimitStage limits the rate of lines.
type LimitStage struct {
	// Lines a second.
	Rate int `json:"rate,omitempty"`
	// Lines allowed at once.
	Burst int `json:"burst,omitempty"`
	// Drops lines over the limit, where the default is to wait.
	Drop bool `json:"drop,omitempty"`
}

// LogfmtStage extracts values from logfmt.
type LogfmtStage struct {
	// The extracted key to read. Default: the line.
	Source string `json:"source,omitempty"`
	// The logfmt field for each key. An empty one is the key itself.
	Mapping map[string]string `json:"mapping,omitempty"`
}

// MatchStage acts on the lines that a selector matches.
type MatchStage struct {
	// LogQL label matchers and line filters.
	Selector string `json:"selector"`
	// Either keep (the default), which runs the stages, or drop.
	Action string `json:"action,omitempty"`
	// A YAML list of stages.
	Stages string `json:"stages,omitempty"`
	// A name for the nested stages.
	PipelineName string `json:"pipelineName,omitempty"`
	// The reason under which drops are counted.
	DropCounterReason string `json:"dropCounterReason,omitempty"`
}

// MetricsStage derives one metric from lines.
type MetricsStage struct {
	// One of counter, gauge and histogram.
	Type string `json:"type"`
	// What a line does to the metric: inc, dec, add, sub or set.
	Action string `json:"action"`
	// The metric's help text.
	Description string `json:"description,omitempty"`
	// Put before the metric's name.
	Prefix string `json:"prefix,omitempty"`
	// The extracted key to read. Default: the metric's name.
	Source string `json:"source,omitempty"`
	// Counts only lines whose source has this value.
	Value string `json:"value,omitempty"`
	// Counts every line.
	MatchAll *bool `json:"matchAll,omitempty"`
	// Adds the size of each line.
	CountEntryBytes *bool `json:"countEntryBytes,omitempty"`
	// A histogram's upper bounds.
	Buckets []string `json:"buckets,omitempty"`
	// How long a series outlives its last line.
	MaxIdleDuration string `json:"maxIdleDuration,omitempty"`
}

// MultilineStage joins lines into blocks.
type MultilineStage struct {
	// A regular expression that matches the start of a block.
	FirstLine string `json:"firstLine"`
	// How long to wait for a block's next line.
	MaxWaitTime string `json:"maxWaitTime,omitempty"`
	// The most lines in a block.
	MaxLines int `json:"maxLines,omitempty"`
}

// OutputStage replaces the line.
type OutputStage struct {
	// The extracted key that becomes the line.
	Source string `json:"source"`
}

// PackStage moves labels into the line.
type PackStage struct {
	// The labels to move.
	Labels []string `json:"labels"`
	// Sets the line's time to the time of packing.
	IngestTimestamp *bool `json:"ingestTimestamp,omitempty"`
}

// RegexStage extracts named groups.
type RegexStage struct {
	// An RE2 expression.
	Expression string `json:"expression"`
	// The extracted key to read. Default: the line.
	Source string `json:"source,omitempty"`
}

// ReplaceStage rewrites the groups of each match.
type ReplaceStage struct {
	// An RE2 expression.
	Expression string `json:"expression"`
	// A Go template for each group's new text.
	Replace string `json:"replace,omitempty"`
	// The extracted key to read. Default: the line.
	Source string `json:"source,omitempty"`
}

// TemplateStage sets an extracted key.
type TemplateStage struct {
	// The key to set.
	Source string `json:"source"`
	// A Go template for its value.
	Template string `json:"template"`
}

// TenantStage chooses a line's tenant. It sets exactly one field.
type TenantStage struct {
	// The label that holds the tenant.
	Label string `json:"label,omitempty"`
	// The extracted key that holds the tenant.
	Source string `json:"source,omitempty"`
	// The tenant.
	Value string `json:"value,omitempty"`
}

// TimestampStage sets a line's time.
type TimestampStage struct {
	// The extracted key that holds the time.
	Source string `json:"source"`
	// A Go layout, its name, or Unix, UnixMs, UnixUs or UnixNs.
	Format string `json:"format"`
	// Formats to try next.
	FallbackFormats []string `json:"fallbackFormats,omitempty"`
	// The IANA zone of times that name none.
	Location string `json:"location,omitempty"`
	// Either fudge (the default), which follows the previous line's time, or skip.
	ActionOnFailure string `json:"actionOnFailure,omitempty"`
}
