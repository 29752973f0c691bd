package planned

import (
	"cmp"
	"encoding/json"
	"slices"

	"gleaner.dev/gleaner/internal/metrics/collector"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

// describeShards fills in which targets are this collector's.
func (a *assembler) describeShards(config *collector.Config) {
	settings := &a.settings
	config.Shard, config.Shards = a.shard, settings.Shards
	config.NextShards, config.HandOverAt = settings.HandOver.To, settings.HandOver.At
	if settings.Shards > 0 && settings.Removed(a.shard) {
		config.Receipt = settings.Receipt()
	}
	pod, _ := a.env("POD_NAME")
	config.MaxStorageBytes = settings.QueueBytes[pod]
}

// buildForCounts builds a unit under the present number of shards. A job that names that number
// also gets a version for the next, which discovers its targets ahead of the hand-over.
func (a *assembler) buildForCounts(encoded json.RawMessage) (*part, error) {
	present, next := a.settings.Shards, a.settings.HandOver.To
	a.count, a.countRead = present, false
	p, err := a.build(encoded)
	if err != nil {
		return nil, err
	}
	if p.instance != nil {
		p.instance.LabelsNameShard = labelsNameShard(encoded)
	}
	if p.namesCount = a.countRead; !p.namesCount || len(p.jobs) == 0 {
		return p, nil
	}

	// With no hand-over, any other count shows which of the unit's jobs depend on it.
	a.count = cmp.Or(next, present+1)
	other, err := a.build(encoded)
	a.count = present
	if err != nil {
		return nil, err
	}
	for i, job := range other.jobs[:min(len(other.jobs), len(p.jobs))] {
		if job.Revision != p.jobs[i].Revision {
			p.jobs[i].OnlyFor, job.OnlyFor = present, next
			if next != 0 {
				p.jobs = append(p.jobs, job)
			}
		}
	}
	return p, nil
}

// anyCount keeps the last good jobs of a unit running whatever the count becomes, as they cannot be built for it.
func anyCount(jobs []collector.Job) (kept []collector.Job) {
	seen := map[string]bool{}
	for _, job := range jobs {
		if !seen[job.Scrape.JobName] {
			seen[job.Scrape.JobName], job.OnlyFor = true, 0
			kept = append(kept, job)
		}
	}
	return kept
}

func labelsNameShard(encodedInstance json.RawMessage) bool {
	unit, err := metricsplan.Decode(encodedInstance)
	if err != nil {
		return false
	}
	for _, value := range unit.Instance.ExternalLabels {
		if slices.Contains(commonplan.Variables(value), metricsplan.ShardVariable) {
			return true
		}
	}
	return false
}
