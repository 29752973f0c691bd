package logsplan

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v2"

	"gleaner.dev/gleaner/internal/pipeline"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/yamlhint"
)

// Additional is a user's own list of Promtail scrape configurations, as they wrote it.
type Additional struct {
	YAML string `json:"yaml"`
}

// Sources returns the list's jobs, validated. Its errors hold no credentials.
func (a *Additional) Sources(env commonplan.Env, trusted bool) ([]*Source, error) {
	if !trusted {
		return nil, errors.New("only an instance in a trusted namespace may have them, as they can read any file of a node: use PodLogs")
	}
	text := []byte(env.Expand(a.YAML))
	var configs []ScrapeConfig
	if err := DecodeYAML(text, &configs); err != nil {
		return nil, errors.New("must be a YAML list of Promtail scrape configurations: " + yamlhint.Redact(err, text) + yamlhint.For(text))
	}
	sources, err := Sources(configs, pipeline.Options{Trusted: true})
	if err != nil {
		return nil, errors.New(yamlhint.Redact(err, text))
	}
	return sources, nil
}

// DecodeYAML reads one document, and refuses a field that the value does not have.
func DecodeYAML(text []byte, value any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.SetStrict(true)
	if err := decoder.Decode(value); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for {
		var more any
		switch err := decoder.Decode(&more); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case more != nil:
			return errors.New("holds several YAML documents: join them into one")
		}
	}
}

// Sources makes Promtail's scrape configurations ready to run.
func Sources(configs []ScrapeConfig, options pipeline.Options) ([]*Source, error) {
	sources := make([]*Source, len(configs))
	seen := map[string]bool{}
	for i := range configs {
		name := configs[i].JobName
		if name == "" {
			return nil, errors.New("a job has no job_name: its offsets are kept under that")
		}
		if seen[name] {
			return nil, fmt.Errorf("job_name %q is used twice: rename one", name)
		}
		seen[name] = true
		var err error
		if sources[i], err = configs[i].source(options); err != nil {
			return nil, fmt.Errorf("job %q: %w", name, err)
		}
	}
	return sources, nil
}
