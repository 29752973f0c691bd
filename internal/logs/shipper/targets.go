package shipper

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"gleaner.dev/gleaner/internal/logs/pods"
	"gleaner.dev/gleaner/internal/logs/push"
	"gleaner.dev/gleaner/internal/logs/tail"
	"gleaner.dev/gleaner/internal/pipeline"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// job is a Source that is running.
type job struct {
	*logsplan.Source
	shipper  *Shipper
	running  *pipeline.Job
	instance string
	writer   *push.Writer
	rules    logsplan.Relabeler
	static   group
	// byPod has, by folder, the pods that the job selects.
	byPod map[string]group
}

// group is the outcome of relabelling a pod's containers, or a job's static entries.
type group struct {
	pod     *pods.Pod
	targets []*tail.Target
	dropped []Dropped
}

func (s *Shipper) newJob(key tail.Key, instanceID string, source *logsplan.Source) *job {
	j := &job{
		Source: source, shipper: s, instance: instanceID, writer: s.push.NewWriter(),
		running: source.Pipeline.Start(key.Instance, key.Instance+"/"+key.Name, s.stages), rules: source.Relabeler(),
	}
	for i, discovered := range source.Static {
		name := fmt.Sprintf("static/%d", i)
		if target, err := j.target(name, discovered, new(logsplan.PodSteps)); err != nil {
			j.static.dropped = append(j.static.dropped, Dropped{Name: name, Cause: err.Error()})
		} else {
			j.static.targets = append(j.static.targets, target)
		}
	}
	return j
}

func (j *job) emit(entry *pipeline.Entry) {
	stream, known := entry.Stream.Cache.(*push.Stream)
	if !known {
		stream = j.shipper.push.Stream(j.instance, entry.Stream.Labels, entry.Stream.Tenant)
		entry.Stream.Cache = stream
	}
	j.writer.Append(stream, entry.Time, entry.Line, entry.Metadata)
}

func (j *job) flush() func() bool {
	if full := j.writer.Flush(); full != nil {
		return full.Full
	}
	return nil
}

// team is the same for all trusted jobs, and for those of one tenant, whose names are podLogs/<namespace>/<name>.
func (j *job) team() string {
	if !j.Confined {
		return ""
	}
	return path.Dir(j.Name)
}

// targets relabels only the pods that have changed. While its team has no steps left, it keeps the
// targets that it had, and reports that it is behind.
func (j *job) targets(known []*pods.Pod, team *allowance) (targets []*tail.Target, behind bool) {
	before, targets := j.byPod, slices.Clone(j.static.targets)
	j.byPod = make(map[string]group, len(before))
	for _, p := range known {
		g := before[p.Folder]
		switch {
		case g.pod == p:
		case !slices.ContainsFunc(j.Pods, p.Matches):
			continue
		case team.steps <= 0:
			behind = true
		default:
			steps := logsplan.PodSteps
			g = j.groupOf(p, &steps)
			team.steps -= logsplan.PodSteps - steps
		}
		j.byPod[p.Folder], targets = g, append(targets, g.targets...)
	}
	return targets, behind
}

func (j *job) groupOf(p *pods.Pod, steps *int) group {
	g := group{pod: p}
	root := j.shipper.options.PodLogs
	shared := logsplan.PodLabels(j.shipper.names, p.Namespace, p.Name, &p.Pod, p.Labels, p.Annotations)
	confinement := j.confinement(p)
	for i := range p.Containers {
		c := &p.Containers[i]
		if j.PodPath {
			shared.Set(logsplan.PathLabel, logsplan.ContainerFiles(root, p.UID, c.Name))
		}
		name, kept := p.Namespace+"/"+p.Name+"/"+c.Name, len(g.targets)
		running := slices.Contains(p.Running, c.Name)
		var cause error
		// Each port gives a target. The tailer takes the first of those that name the same files.
		for _, own := range c.Targets(p.IP) {
			target, err := j.target(name, model.LabelSet(shared).Merge(own), steps)
			if err != nil {
				cause = err
				continue
			}
			target.Path, target.Exclude = inFolder(target.Path, root, p), inFolder(target.Exclude, root, p)
			target.Confine, target.Expected, target.Ended = confinement, running && p.Deleted.IsZero(), !running && c.ID != ""
			g.targets = append(g.targets, target)
		}
		if len(g.targets) == kept {
			g.dropped = append(g.dropped, Dropped{Name: name, Cause: cause.Error()})
		}
	}
	return g
}

// inFolder puts the pod's folder in place of the customary *<uid>. That spares a search
// of all pods' folders, and finds a static pod's, which is not named after its mirror's UID.
func inFolder(pattern, root string, p *pods.Pod) string {
	if rest, ok := strings.CutPrefix(pattern, root+"/*"+p.UID+"/"); ok {
		return root + "/" + p.Folder + "/" + rest
	}
	return pattern
}

func (j *job) confinement(p *pods.Pod) *tail.Confinement {
	if !j.Confined {
		return nil
	}
	options := &j.shipper.options
	c := &tail.Confinement{
		Folder: filepath.Join(options.PodLogs, p.Folder),
		Real:   filepath.Join(resolved(options.PodLogs), p.Folder),
	}
	docker := resolved(options.DockerLogs)
	for _, id := range p.RuntimeIDs {
		c.Linked = append(c.Linked, filepath.Join(docker, id, id+"-json.log"))
	}
	return c
}

func (j *job) target(name string, discovered model.LabelSet, steps *int) (*tail.Target, error) {
	target, err := j.rules.Target(discovered, j.shipper.options.Node, steps)
	if err != nil {
		return nil, err
	}
	return &tail.Target{Name: name, Labels: target.Labels, Path: absolute(target.Path), Exclude: absolute(target.Exclude)}, nil
}

// absolute leaves a pattern that is a list of whole paths, such as {/a/*.log,/b/*.log}, as it is.
func absolute(pattern string) string {
	if pattern == "" || strings.HasPrefix(pattern, "{/") {
		return pattern
	}
	pattern, _ = filepath.Abs(pattern) // It fails only if the working directory is gone.
	return pattern
}
