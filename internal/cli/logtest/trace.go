package logtest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	"k8s.io/apimachinery/pkg/labels"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/dial"
	"gleaner.dev/gleaner/internal/pipeline"
)

func (j *Job) trace(lines []string, now time.Time, result *Result) error {
	metrics := pipeline.NewMetrics()
	running := j.source.Pipeline.Start(j.Instance, strings.TrimPrefix(j.Instance+"/"+j.source.Name, "/"), metrics)
	defer running.Close()

	// An entry leaves the pipeline right after its last stage has reported on it.
	var current *Line
	run := running.NewRun(result.Labels, func(entry *pipeline.Entry) {
		current.Sent = j.sent(entry)
		j.noteOverrides(current, result.Labels, entry.Stream)
	})
	read, joined := make([]*Line, len(lines)), map[*pipeline.Journey]*Line{}
	run.Trace(func(e pipeline.Effect) {
		if current = read[e.Journey.Inputs[0]-1]; e.Journey.Joined {
			if joined[e.Journey] == nil {
				joined[e.Journey] = &Line{Inputs: e.Journey.Inputs, Joined: true}
				result.Lines = append(result.Lines, joined[e.Journey])
			}
			current = joined[e.Journey]
		}
		current.Steps = append(current.Steps, Step{
			Path: e.Path, Stage: e.Stage, Outcome: e.Outcome.String(), Reason: e.Reason,
			Line: e.Line, Time: e.Time, Labels: e.Labels, Extracted: e.Extracted, Metadata: e.Metadata,
		})
	})
	for i, line := range lines {
		current = &Line{Inputs: []int{i + 1}, Read: line, Steps: []Step{}}
		read[i], result.Lines = current, append(result.Lines, current)
		now = now.Add(run.Push([]byte(line), now)) // A limit stage has the reader pause.
	}
	run.Flush(now)
	result.Lines = arrange(result.Lines)
	var err error
	result.Metrics, err = samplesOf(metrics)
	return err
}

func (j *Job) noteOverrides(line *Line, chosen map[string]string, stream *pipeline.Stream) {
	if len(line.Steps) > 0 {
		chosen = line.Steps[len(line.Steps)-1].Labels
	}
	line.Enforced = maps.Clone(j.unit.Job.Options.EnforcedLabels)
	maps.DeleteFunc(line.Enforced, func(name, value string) bool { return chosen[name] == value })
	if tenant := chosen[pipeline.TenantLabel]; tenant != stream.Tenant {
		line.TenantRefused = tenant
	}
}

func (j *Job) sent(entry *pipeline.Entry) []Sent {
	sent := make([]Sent, len(j.clients))
	for i, client := range j.clients {
		all := labels.Merge(client.ExternalLabels, pipeline.LabelMap(entry.Stream.Labels))
		maps.DeleteFunc(all, func(_, value string) bool { return value == "" })
		sent[i] = Sent{
			Tenant: cmp.Or(entry.Stream.Tenant, client.TenantID), Labels: all, Metadata: pipeline.LabelMap(entry.Metadata),
			Time: time.Unix(0, entry.Time).UTC(), Line: string(entry.Line),
		}
		if client.URL != nil {
			sent[i].Client = dial.Redact(client.URL)
		}
		if tenant := entry.Stream.Tenant; tenant != "" && !delivery.ValidLogTenant(tenant) {
			sent[i].Refused = "the tenant's name is not valid"
		}
	}
	return sent
}

// samplesOf leaves out the shipper's own counters while they are zero.
func samplesOf(metrics *pipeline.Metrics) ([]string, error) {
	families, err := metrics.Gatherer(prometheus.NewRegistry()).Gather()
	if err != nil {
		return nil, err
	}
	var page strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&page, family); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(strings.Split(page.String(), "\n"), func(line string) bool {
		return line == "" || line[0] == '#' || strings.HasPrefix(line, "logentry_dropped_lines_total") && strings.HasSuffix(line, " 0")
	}), nil
}
