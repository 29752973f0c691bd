package metricsplan

// Settings apply to the whole collector.
type Settings struct {
	Shards    int        `json:"shards"`
	APIServer *APIServer `json:"apiServer,omitempty"`
}

// APIServer is a Kubernetes API other than the collector's own.
type APIServer struct {
	URL  string `json:"url"`
	HTTP HTTP   `json:"http,omitzero"`
}
