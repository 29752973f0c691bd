// Package logtest runs sample lines through a PodLogs with the shipper's own code, and keeps what
// each stage did.
package logtest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/cli/check"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/manifest"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// Result is what became of the lines.
type Result struct {
	// PodLogs, Instance and Agent are each a namespace/name. The last two are empty if none selects it.
	PodLogs  string `json:"podLogs"`
	Instance string `json:"instance,omitempty"`
	Agent    string `json:"agent,omitempty"`
	// Container is the namespace/pod/container that the lines are taken to be of, and Labels those that they start with.
	Container string            `json:"container"`
	Labels    map[string]string `json:"labels,omitempty"`
	// NotRead is set, and Lines empty, if the shipper would not read that container.
	NotRead string   `json:"notRead,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	Lines   []*Line  `json:"lines"`
	// Metrics are in Prometheus's text format.
	Metrics []string `json:"metrics,omitempty"`
}

// Line is one of the input, or one that a stage joined from several.
type Line struct {
	// Inputs are the numbers of those that it is made of.
	Inputs []int `json:"inputs"`
	Joined bool  `json:"joined,omitempty"`
	// Read is the line as the node's file has it, and empty for a joined one.
	Read  string `json:"read,omitempty"`
	Steps []Step `json:"steps"`
	// Enforced holds the labels that the agent overrode after the last stage, and TenantRefused a
	// tenant that the PodLogs chose and may not.
	Enforced      map[string]string `json:"enforced,omitempty"`
	TenantRefused string            `json:"tenantRefused,omitempty"`
	// Sent has an entry for each client. It is empty for a line that was dropped or joined.
	Sent []Sent `json:"sent,omitempty"`
}

// Step is a line as one stage left it.
type Step struct {
	Path  string `json:"path"`
	Stage string `json:"stage"`
	// Outcome is passed, unmatched, held or dropped. Reason is the one that a drop is counted under.
	Outcome   string            `json:"outcome"`
	Reason    string            `json:"reason,omitempty"`
	Line      string            `json:"line"`
	Time      time.Time         `json:"time"`
	Labels    map[string]string `json:"labels"`
	Extracted map[string]string `json:"extracted,omitempty"`
	Metadata  map[string]string `json:"metadata,omitempty"`
}

// Sent is what one client would push.
type Sent struct {
	// Client is a URL without its credentials, and empty if the clients are not known.
	Client string `json:"client,omitempty"`
	Tenant string `json:"tenant,omitempty"`
	// Refused is set if the client would drop the line instead.
	Refused  string            `json:"refused,omitempty"`
	Labels   map[string]string `json:"labels"`
	Metadata map[string]string `json:"metadata,omitempty"`
	Time     time.Time         `json:"time"`
	Line     string            `json:"line"`
}

// Job is a PodLogs as one instance would run it.
type Job struct {
	// Instance and Agent are empty if no agent selects the PodLogs.
	Instance, Agent string

	podLogs string
	unit    *logsplan.Unit
	source  *logsplan.Source
	clients []logsplan.Endpoint
	notes   []string
}

// Jobs returns one for each instance that would run the PodLogs.
func Jobs(report *check.Report, podLogs *manifest.Object) (jobs []*Job, err error) {
	for _, agent := range slices.Concat(report.Agents, report.StandIns) {
		encoded := agent.Units(hierarchy.Logs)
		var own []*logsplan.Unit
		instances := map[string]*logsplan.Instance{}
		for _, name := range slices.Sorted(maps.Keys(encoded)) {
			unit, err := logsplan.Decode(encoded[name])
			switch {
			case err != nil:
				return nil, err
			case unit.Instance != nil:
				instances[unit.InstanceID] = unit.Instance
			case unit.UID == podLogs.GetUID() && unit.Job != nil:
				own = append(own, unit)
			}
		}
		for _, unit := range own {
			if instance := instances[unit.InstanceID]; instance != nil {
				job := &Job{podLogs: podLogs.GetNamespace() + "/" + podLogs.GetName(), unit: unit}
				if err := job.prepare(agent, instance); err != nil {
					return nil, err
				}
				jobs = append(jobs, job)
			}
		}
	}
	return jobs, nil
}

func (j *Job) prepare(agent *check.Agent, instance *logsplan.Instance) error {
	guessed, err := agent.WithEnv(hierarchy.Logs, true, func(env commonplan.Env) (err error) {
		var clientsErr error
		j.source, err = j.unit.Job.Source(env, j.unit.Trusted)
		j.clients, clientsErr = instance.Endpoints(env)
		return errors.Join(err, clientsErr)
	})
	for _, name := range slices.Sorted(maps.Keys(guessed)) {
		j.notes = append(j.notes, fmt.Sprintf("%q stands in for the collector's variable %s", guessed[name], name))
	}
	if agent.UID == "" {
		j.clients = []logsplan.Endpoint{{}}
		j.notes = append(j.notes, "no "+v1alpha1.GrafanaAgentKind+" that was read selects it, so it is taken to be trusted, and gets no enforced or external labels")
		return err
	}
	j.Agent, j.Instance = agent.Namespace+"/"+agent.Name, commonplan.InstanceName(j.unit.InstanceID)
	return err
}

// Sample is what to run through a job.
type Sample struct {
	Pod *corev1.Pod
	// Container is empty for the first that the job reads.
	Container string
	Text      []byte
	// Raw takes the lines to be as the file has them, whatever they look like.
	Raw bool
	// Now is when they are read, all at once.
	Now time.Time
}

// Run fails only on a sample that it cannot take.
func (j *Job) Run(sample Sample) (*Result, error) {
	result := &Result{PodLogs: j.podLogs, Instance: j.Instance, Agent: j.Agent, Notes: slices.Clone(j.notes), Lines: []*Line{}}
	lines, err := splitLines(sample.Text)
	if err != nil {
		return nil, err
	}
	if err := j.target(sample, result); err != nil || result.NotRead != "" {
		return result, err
	}
	if len(j.clients) == 0 {
		result.NotRead = "LogsInstance " + j.Instance + " has no client, and nor has its GrafanaAgent"
		return result, nil
	}
	if !sample.Raw {
		result.Notes = append(result.Notes, j.asOnNode(lines, sample.Now)...)
	}
	return result, j.trace(lines, sample.Now, result)
}

// arrange puts a joined line after the last of its parts. One that was held and let go alone simply goes on.
func arrange(lines []*Line) (arranged []*Line) {
	slices.SortStableFunc(lines, func(a, b *Line) int { return cmp.Compare(slices.Max(a.Inputs), slices.Max(b.Inputs)) })
	for _, line := range lines {
		if last := len(arranged) - 1; line.Joined && slices.Equal(line.Inputs, arranged[last].Inputs) {
			held := arranged[last]
			line.Joined, line.Read, line.Steps = held.Joined, held.Read, slices.Concat(held.Steps[:len(held.Steps)-1], line.Steps)
			arranged[last] = line
		} else {
			arranged = append(arranged, line)
		}
	}
	return arranged
}

// Depth is the number of match stages that the step is within.
func (s *Step) Depth() int { return strings.Count(s.Path, ".match.") }
