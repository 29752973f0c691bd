package shipper

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"

	"gleaner.dev/gleaner/internal/kubemeta"
	"gleaner.dev/gleaner/internal/logs/pods"
	"gleaner.dev/gleaner/internal/logs/push"
	"gleaner.dev/gleaner/internal/logs/tail"
	"gleaner.dev/gleaner/internal/pipeline"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// maxLabelBytes stops rules that double a value again and again. A pod's annotations may have 256 KiB.
const maxLabelBytes = 1 << 20

var (
	errDropped  = errors.New("dropped by the relabelling rules")
	errNoPath   = errors.New("it has no __path__")
	errHost     = errors.New("its __host__ is another node")
	errTooLarge = errors.New("the relabelling rules make more than 1 MiB of labels")
)

// job is a Source that is running.
type job struct {
	*logsplan.Source
	shipper *Shipper
	running *pipeline.Job
	emit    func(*pipeline.Entry)
	static  group
	// byPod is for the pods that the job selects.
	byPod map[*pods.Pod]group
}

// group is the outcome of relabelling a pod's containers, or a job's static entries.
type group struct {
	targets []*tail.Target
	dropped []Dropped
}

// Dropped is a container or static entry that gives no target.
type Dropped struct {
	Name  string `json:"name"`
	Cause string `json:"cause"`
}

func (s *Shipper) newJob(key tail.Key, source *logsplan.Source) *job {
	j := &job{Source: source, shipper: s, running: source.Pipeline.Start(key.Instance+"/"+key.Name, s.stages)}
	j.emit = func(entry *pipeline.Entry) {
		stream, known := entry.Stream.Cache.(*push.Stream)
		if !known {
			stream = s.push.Stream(key.Instance, entry.Stream.Labels, entry.Stream.Tenant)
			entry.Stream.Cache = stream
		}
		s.writer.Append(stream, entry.Time, entry.Line, entry.Metadata)
	}
	for i, discovered := range source.Static {
		name := fmt.Sprintf("static/%d", i)
		if target, err := j.target(name, discovered); err != nil {
			j.static.dropped = append(j.static.dropped, Dropped{name, err.Error()})
		} else {
			j.static.targets = append(j.static.targets, target)
		}
	}
	return j
}

// targets relabels only the pods that have changed.
func (j *job) targets(known []*pods.Pod) []*tail.Target {
	before, targets := j.byPod, slices.Clone(j.static.targets)
	j.byPod = make(map[*pods.Pod]group, len(before))
	for _, p := range known {
		g, cached := before[p]
		if !cached {
			if !slices.ContainsFunc(j.Pods, p.Matches) {
				continue
			}
			g = j.groupOf(p)
		}
		j.byPod[p], targets = g, append(targets, g.targets...)
	}
	return targets
}

func (j *job) groupOf(p *pods.Pod) (g group) {
	root := j.shipper.options.PodLogs
	shared := kubemeta.LabelSet{}
	shared.Set(kubemeta.Prefix+"namespace", p.Namespace)
	shared.SetPod(p.Name, &p.Pod)
	j.shipper.names.SetMetadata(shared, "pod", p.Labels, p.Annotations)
	confinement := j.confinement(p)
	for i := range p.Containers {
		c := &p.Containers[i]
		if j.PodPath {
			shared.Set(logsplan.PathLabel, root+"/*"+p.UID+"/"+c.Name+"/*.log")
		}
		name, kept := p.Namespace+"/"+p.Name+"/"+c.Name, len(g.targets)
		var cause error
		// Each port gives a target. The tailer takes the first of those that name the same files.
		for _, own := range c.Targets(p.IP) {
			target, err := j.target(name, model.LabelSet(shared).Merge(own))
			if err != nil {
				cause = err
				continue
			}
			target.Path, target.Exclude = inFolder(target.Path, root, p), inFolder(target.Exclude, root, p)
			target.Confine, target.Expected = confinement, p.Deleted.IsZero() && slices.Contains(p.Running, c.Name)
			g.targets = append(g.targets, target)
		}
		if len(g.targets) == kept {
			g.dropped = append(g.dropped, Dropped{name, cause.Error()})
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

func (j *job) target(name string, discovered model.LabelSet) (*tail.Target, error) {
	builder := labels.NewBuilder(labels.EmptyLabels())
	for label, value := range discovered {
		builder.Set(string(label), string(value))
	}
	for _, rule := range j.Rules {
		if !relabel.ProcessBuilder(builder, rule) {
			return nil, errDropped
		}
		size := 0
		builder.Range(func(l labels.Label) { size += len(l.Name) + len(l.Value) })
		if size > maxLabelBytes {
			return nil, errTooLarge
		}
	}
	if host := builder.Get(logsplan.HostLabel); host != "" && host != j.shipper.options.Node {
		return nil, errHost
	}
	target := &tail.Target{
		Name: name, Labels: map[string]string{},
		Path: absolute(builder.Get(logsplan.PathLabel)), Exclude: absolute(builder.Get(logsplan.ExcludeLabel)),
	}
	if target.Path == "" {
		return nil, errNoPath
	}
	builder.Range(func(l labels.Label) {
		if !strings.HasPrefix(l.Name, model.ReservedLabelPrefix) || l.Name == pipeline.TenantLabel {
			target.Labels[l.Name] = l.Value
		}
	})
	return target, nil
}

// absolute leaves a pattern that is a list of whole paths, such as {/a/*.log,/b/*.log}, as it is.
func absolute(pattern string) string {
	if pattern == "" || strings.HasPrefix(pattern, "{/") {
		return pattern
	}
	pattern, _ = filepath.Abs(pattern) // It fails only if the working directory is gone.
	return pattern
}
