// Package configfile runs the log collector from a Promtail configuration file.
package configfile

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/daemon"
	"gleaner.dev/gleaner/internal/logs/shipper"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
	"gleaner.dev/gleaner/internal/yamlhint"
)

// InstanceID names the one instance that a file describes.
const InstanceID = "default"

// Source reads a file at the start and on each Reload.
type Source struct {
	daemon.FileSource[shipper.Config]
	path    string
	env     commonplan.Env
	cluster *rest.Config
}

// New returns a source for the file at path. Its variables are expanded only if env is given.
func New(path string, env commonplan.Env, logger *slog.Logger) *Source {
	s := &Source{path: path, env: env}
	s.Load, s.Logger = s.load, logger
	return s
}

func (s *Source) load() (shipper.Config, error) {
	content, err := os.ReadFile(s.path)
	if err != nil {
		return shipper.Config{}, fmt.Errorf("read the configuration: %w", err)
	}
	if s.env != nil {
		content = []byte(s.env.Expand(string(content)))
	}
	folder := filepath.Dir(s.path)
	instance, unused, err := parse(content, folder)
	if err != nil {
		return shipper.Config{}, fmt.Errorf("%s: %s", s.path, yamlhint.Explain(content, err, func(variant []byte) error {
			_, _, err := parse(variant, folder)
			return err
		}))
	}
	if len(instance.Clients) == 0 {
		return shipper.Config{}, fmt.Errorf("%s: it has no clients: add the store's push URL", s.path)
	}
	if len(unused) > 0 {
		s.Logger.Warn("These settings have no effect in gleaner-logs and can be removed", "settings", unused)
	}
	if len(instance.Jobs) == 0 {
		s.Logger.Warn("The configuration has no scrape_configs, so nothing is read")
	}
	if s.cluster == nil && slices.ContainsFunc(instance.Jobs, func(job *logsplan.Source) bool { return len(job.Pods) > 0 }) {
		if s.cluster, err = daemon.OwnCluster(); err != nil {
			return shipper.Config{}, err
		}
	}
	return shipper.Config{Cluster: s.cluster, Instances: []shipper.Instance{instance}}, nil
}
