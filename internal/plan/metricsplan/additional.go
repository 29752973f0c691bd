package metricsplan

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/config"
	"go.yaml.in/yaml/v2"

	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/yamlhint"
)

// Additional is a user's own list of Prometheus scrape configurations, as they wrote it.
// The program that reads it must have registered the discovery kinds.
type Additional struct {
	YAML string `json:"yaml"`
	// Timing holds the defaults of jobs that set none.
	Timing
	Enforced Enforced `json:"enforced,omitzero"`
	// Names are those of the jobs, as the operator read them.
	Names []string `json:"names,omitempty"`
}

// AdditionalJob is one entry of that list.
type AdditionalJob struct {
	Config *config.ScrapeConfig
	// Text changes whenever the job does, credentials included.
	Text string
	// ShardsItself is set for a job that differs from shard to shard.
	ShardsItself bool
}

// Jobs returns the list's jobs, validated. Its errors hold no credentials.
func (a *Additional) Jobs(env commonplan.Env) ([]AdditionalJob, error) {
	expanded := env.Expand(a.YAML)
	var configs []*config.ScrapeConfig
	if err := yaml.UnmarshalStrict([]byte(expanded), &configs); err != nil {
		return nil, errors.New("must be a YAML list of scrape configurations: " + yamlhint.Redact(err, []byte(expanded)))
	}
	texts, err := entryTexts(expanded)
	first, second := texts, texts
	if err == nil && slices.Contains(commonplan.Variables(a.YAML), ShardVariable) {
		if first, err = entryTexts(env.With(ShardVariable, "0").Expand(a.YAML)); err == nil {
			second, err = entryTexts(env.With(ShardVariable, "1").Expand(a.YAML))
		}
	}
	if err != nil {
		return nil, errors.New(yamlhint.Redact(err, []byte(expanded)))
	}
	if len(first) != len(configs) || len(second) != len(configs) {
		return nil, errors.New("the number of jobs must not depend on the shard")
	}

	jobs := make([]AdditionalJob, len(configs))
	seen := map[string]bool{}
	for i, scrape := range configs {
		if err := a.complete(scrape); err != nil {
			return nil, fmt.Errorf("entry %d: %s", i+1, yamlhint.Redact(err, []byte(expanded)))
		}
		if seen[scrape.JobName] {
			return nil, fmt.Errorf("entry %d: its job_name is used twice: rename one", i+1)
		}
		seen[scrape.JobName] = true
		jobs[i] = AdditionalJob{Config: scrape, Text: fmt.Sprint(a.Timing, a.Enforced, texts[i]), ShardsItself: first[i] != second[i]}
	}
	return jobs, nil
}

func (a *Additional) complete(scrape *config.ScrapeConfig) error {
	if err := scrape.Validate(a.global()); err != nil {
		return err
	}
	for _, discoverer := range scrape.ServiceDiscoveryConfigs {
		if err := checkRefresh(discoverer); err != nil {
			return err
		}
	}
	return a.Enforced.applyTo(scrape)
}

// entryTexts renders each entry alone, with its anchors resolved.
func entryTexts(list string) ([]string, error) {
	decoder := yaml.NewDecoder(strings.NewReader(list))
	var entries, more []any
	if err := decoder.Decode(&entries); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for {
		err := decoder.Decode(&more)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil || len(more) > 0 {
			return nil, errors.New("holds several YAML documents: join them into one list")
		}
	}
	texts := make([]string, len(entries))
	for i, entry := range entries {
		text, err := yaml.Marshal(entry)
		if err != nil {
			return nil, err
		}
		texts[i] = string(text)
	}
	return texts, nil
}
