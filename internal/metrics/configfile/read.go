package configfile

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/prometheus/prometheus/config"
	yamlv2 "go.yaml.in/yaml/v2"

	"gleaner.dev/gleaner/internal/yamlhint"
)

// read returns a file's configuration and all its jobs, those of scrape_config_files included.
func read(path string, logger *slog.Logger) (*config.Config, []*config.ScrapeConfig, error) {
	file, err := parseFile(path, logger, parseMain)
	if err != nil {
		return nil, nil, err
	}
	file.SetDirectory(filepath.Dir(path))
	jobs := file.ScrapeConfigs
	owners := map[string]string{}
	for _, job := range jobs {
		owners[job.JobName] = path
	}
	for _, pattern := range file.ScrapeConfigFiles {
		paths, err := filepath.Glob(pattern)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: scrape_config_files: %q: %w", path, pattern, err)
		}
		for _, included := range paths {
			more, err := parseFile(included, logger, func(content []byte, _ *slog.Logger) ([]*config.ScrapeConfig, error) {
				return parseIncluded(content, file.GlobalConfig, owners)
			})
			if err != nil {
				return nil, nil, err
			}
			for _, job := range more {
				job.SetDirectory(filepath.Dir(included))
				owners[job.JobName] = included
			}
			jobs = append(jobs, more...)
		}
	}
	return file, jobs, nil
}

// parseFile names the line of whatever parse objects to.
func parseFile[T any](path string, logger *slog.Logger, parse func([]byte, *slog.Logger) (T, error)) (parsed T, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return parsed, fmt.Errorf("read the configuration: %w", err)
	}
	if parsed, err = parse(content, logger); err != nil {
		err = fmt.Errorf("%s: %s", path, yamlhint.Explain(content, err, func(variant []byte) error {
			_, err := parse(variant, slog.New(slog.DiscardHandler))
			return err
		}))
	}
	return parsed, err
}

func parseMain(content []byte, logger *slog.Logger) (*config.Config, error) {
	file, err := config.Load(string(content), logger)
	if err != nil {
		return nil, err
	}
	alerting := file.AlertingConfig
	if len(alerting.AlertmanagerConfigs)+len(alerting.AlertRelabelConfigs)+len(file.RuleFiles)+len(file.RemoteReadConfigs) > 0 {
		return nil, errors.New("an agent has no alerting, rule_files or remote_read; remove the section")
	}
	for _, pattern := range file.ScrapeConfigFiles {
		if _, err := filepath.Match(pattern, ""); err != nil {
			return nil, err
		}
	}
	// Prometheus fills in its own default, which must not pass for the user's choice.
	var written struct{ Runtime struct{ GoGC int } }
	err = yamlv2.Unmarshal(content, &written)
	file.Runtime.GoGC = written.Runtime.GoGC
	return file, err
}

// parseIncluded takes the files that own the job names so far.
func parseIncluded(content []byte, global config.GlobalConfig, owners map[string]string) ([]*config.ScrapeConfig, error) {
	var included config.ScrapeConfigs
	if err := yamlv2.UnmarshalStrict(content, &included); err != nil {
		return nil, err
	}
	own := map[string]bool{}
	for _, job := range included.ScrapeConfigs {
		if err := job.Validate(global); err != nil {
			return nil, err
		}
		if owner, taken := owners[job.JobName]; taken {
			return nil, fmt.Errorf("%s already has a job named %q", owner, job.JobName)
		}
		if own[job.JobName] {
			return nil, fmt.Errorf("this file already has a job named %q", job.JobName)
		}
		own[job.JobName] = true
	}
	return included.ScrapeConfigs, nil
}
