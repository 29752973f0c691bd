package migrate

import (
	"strings"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/takeover"
)

var (
	setAside   = Topic{Note, "set-aside", "The operator will have this to say in these objects' status.", ""}
	variable   = Topic{Change, "variable", "The Grafana Agent replaced variables here, and Gleaner leaves them as they are written.", ""}
	newAddress = Topic{Change, "integration-address", "These Integrations take data, and get a pod and a Service of their own.", "Point the senders, or your own Service, at them."}

	// noteTopics sorts the operator's notes by a phrase of theirs. The zero Topic is for what is no difference.
	noteTopics = []struct {
		phrase string
		Topic
	}{
		{"was not checked", Topic{}},
		{"storage is ephemeral", Topic{}},
		{"names a variable", variable},
		{"from enforcedNamespaceLabel", labelNowEnforced},
		{"has no effect on the stream", streamLabel},
		{"it takes data at", newAddress},
		{"is set aside: it is the Grafana Agent", pinnedImage},
		{"is set aside: it is a version", pinnedImage},
	}
)

func (a *analysis) addNotes(g *agent, object Object, notes ...string) {
	for _, note := range notes {
		topic := setAside
		for _, known := range noteTopics {
			if strings.Contains(note, known.phrase) {
				topic = known.Topic
				break
			}
		}
		if topic == labelNowEnforced {
			g.exemptFromLabel(object)
		}
		if topic != (Topic{}) {
			a.addMessage(topic, object, note)
		}
	}
}

// checkNotes reports the translator's, and returns them by object.
func (a *analysis) checkNotes(g *agent) map[Object][]string {
	byObject := map[Object][]string{}
	for _, side := range hierarchy.Sides {
		result := g.results[side]
		if result == nil {
			continue
		}
		a.addNotes(g, objectOf(v1alpha1.GrafanaAgentKind, g), result.Notes...)
		for _, instance := range result.Instances {
			for _, note := range instance.Notes {
				if object := Object(takeover.SubjectOf(note)); !note.StopsWork() { // Those are faults.
					byObject[object] = append(byObject[object], note.Text)
					a.addNotes(g, object, note.Text)
				}
			}
		}
	}
	return byObject
}
