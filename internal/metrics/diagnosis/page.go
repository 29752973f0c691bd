// Package diagnosis says how far a job's targets get.
//
// It keeps nothing. On request it follows a job through the steps from its watches to its scrapes,
// and names the first that nothing gets past.
package diagnosis

import (
	"encoding/json"
	"net/http"

	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// Handler serves collectorapi.JobsPath.
func Handler(metrics *collector.Collector, planRevision func() string, problems func() []string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		only, err := parseObject(r.FormValue("object"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		instance := r.FormValue("instance")
		picks := func(id string) bool {
			return instance == collectorapi.AnyInstance || instance == commonplan.InstanceName(id)
		}
		page := collectorapi.Diagnosis{Version: collectorapi.Version, PlanRevision: planRevision(), Jobs: []collectorapi.JobDiagnosis{}, Problems: problems()}
		for state := range metrics.Inspect(r.FormValue("job")) {
			if r.Context().Err() != nil {
				return
			}
			if instance == "" || picks(state.Instance) {
				page.Jobs = append(page.Jobs, describe(metrics, state, only))
			}
		}
		for _, id := range metrics.Instances() {
			if picks(id) {
				page.Destinations = append(page.Destinations, metrics.Destinations(id)...)
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(page) // Fails only if the client has gone.
	}
}
