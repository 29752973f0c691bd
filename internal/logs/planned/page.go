package planned

import (
	"maps"
	"net/http"
	"slices"

	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// unitPage has the parts of a unit that hold no credentials. Stages are left out, as a template may hold a salt.
type unitPage struct {
	Name       string           `json:"name"`
	Instance   string           `json:"instance,omitempty"`
	Trusted    bool             `json:"trusted"`
	Clients    []clientPage     `json:"clients,omitempty"`
	Job        *logsplan.Job    `json:"job,omitempty"`
	Additional []string         `json:"additionalJobs,omitempty"`
	Events     *logsplan.Events `json:"events,omitempty"`
}

type clientPage struct {
	URL            string            `json:"url"`
	TenantID       string            `json:"tenantID,omitempty"`
	ExternalLabels map[string]string `json:"externalLabels,omitempty"`
}

func (a *assembler) page() (page []unitPage) {
	for _, name := range slices.Sorted(maps.Keys(a.parts)) {
		p := a.parts[name]
		if p.unit == nil {
			continue
		}
		shown := unitPage{Name: name, Instance: p.unit.InstanceID, Trusted: p.unit.Trusted, Events: p.unit.Events}
		for _, client := range p.clients {
			shown.Clients = append(shown.Clients, clientPage{dial.Redact(client.URL), client.TenantID, client.ExternalLabels})
		}
		if p.unit.Job != nil {
			shown.Job = new(*p.unit.Job)
			shown.Job.Stages = nil
		} else {
			for _, job := range p.jobs {
				shown.Additional = append(shown.Additional, job.Name)
			}
		}
		page = append(page, shown)
	}
	return page
}

// ServeConfig shows the units that run.
func (s *Source) ServeConfig(w http.ResponseWriter, _ *http.Request) {
	text, err := yaml.Marshal(s.shown.Load())
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = w.Write(text)
}
