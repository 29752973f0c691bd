package collectorapi

// MaxMetrics is the most metric names that a Usage lists: those with the most series.
const MaxMetrics = 20_000

// Usage is what the targets that match a Query yield.
type Usage struct {
	Version int `json:"version"`
	// Jobs has an entry for each job and namespace of targets.
	Jobs    []JobUsage    `json:"jobs,omitempty"`
	Metrics []MetricUsage `json:"metrics,omitempty"`
	// Pods has an entry for each job and pod whose logs are read.
	Pods []PodUsage `json:"pods,omitempty"`
	// Shards is as in Summary.
	Shards int `json:"shards,omitempty"`
}

// Volume counts the series of each target's last scrape after metric relabelling, with up and the scrape_ series.
type Volume struct {
	Series           int     `json:"series"`
	SamplesPerSecond float64 `json:"samplesPerSecond"`
}

// Add adds the other volume.
func (v *Volume) Add(other Volume) {
	v.Series, v.SamplesPerSecond = v.Series+other.Series, v.SamplesPerSecond+other.SamplesPerSecond
}

// JobUsage is the volume of a job's targets in one namespace.
type JobUsage struct {
	Instance string `json:"instance"`
	Job      string `json:"job"`
	// Namespace is the targets' label of that name, or else the monitor's namespace.
	Namespace string `json:"namespace,omitempty"`
	Targets   int    `json:"targets"`
	Volume
}

// MetricUsage is the volume of one metric name.
type MetricUsage struct {
	Name string `json:"name"`
	Volume
}

// LogVolume counts what has been read from files, before any pipeline. The rates are of the last minute or two.
type LogVolume struct {
	Lines          int64   `json:"lines"`
	Bytes          int64   `json:"bytes"`
	LinesPerSecond float64 `json:"linesPerSecond"`
	BytesPerSecond float64 `json:"bytesPerSecond"`
}

// Add adds the other volume.
func (v *LogVolume) Add(other LogVolume) {
	v.Lines, v.Bytes = v.Lines+other.Lines, v.Bytes+other.Bytes
	v.LinesPerSecond, v.BytesPerSecond = v.LinesPerSecond+other.LinesPerSecond, v.BytesPerSecond+other.BytesPerSecond
}

// PodUsage is what a job has read of a pod since the shipper started. Static entries have no pod.
type PodUsage struct {
	Instance  string `json:"instance"`
	Job       string `json:"job"`
	Namespace string `json:"namespace,omitempty"`
	Pod       string `json:"pod,omitempty"`
	LogVolume
}
