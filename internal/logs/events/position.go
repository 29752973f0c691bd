package events

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/logs/statefile"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/queue"
)

const (
	stateVersion = 1
	// maxCacheBytes is far more than the Events of one second take.
	maxCacheBytes = 4 << 20
	// lateness is how long after it happened an Event may have been written.
	lateness = time.Minute
)

// position says which Events have been sent.
type position struct {
	// Namespace is the one that was watched, or empty for all.
	Namespace string
	// Version is a resource version. Every change up to it has been sent.
	Version string
	// SentBefore is set in a position that Grafana Agent left. Events from before it have been sent too.
	SentBefore time.Time
}

func (p position) covers(event *corev1.Event) bool {
	return (p.Namespace == "" || p.Namespace == event.Namespace) &&
		(atMost(event.ResourceVersion, p.Version) || timeOf(event).Before(p.SentBefore))
}

// atMost is false if either is no resource version.
func atMost(version, limit string) bool {
	order, err := resourceversion.CompareResourceVersion(version, limit)
	return err == nil && order <= 0
}

// statePath differs by cluster and instance, so that each gets all the Events.
func (s *source) statePath() string {
	cluster := s.Config.KubeconfigPath
	if cluster == "" && s.REST != nil {
		cluster = s.REST.Host
	}
	return filepath.Join(s.StateDir, "events-"+delivery.Hash(fmt.Sprintf("%q %q %q", s.Name, commonplan.InstanceName(s.Instance), cluster)))
}

func (s *source) load() (p position, err error) {
	if err := queue.MakeDir(s.StateDir); err != nil {
		return p, err
	}
	if err := statefile.Read(s.statePath(), stateVersion, &p, s.Logger); err != nil || p.Version != "" || s.Config.CachePath == "" {
		return p, err
	}
	if p, err = readAgentCache(s.Config.CachePath); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, io.EOF) {
		s.Logger.Warn("Cannot read Grafana Agent's cache of Events, so some are sent again", "path", s.Config.CachePath, "err", err)
	}
	p.Namespace = s.Config.Namespace
	return p, nil
}

// readAgentCache reads the time of the last Event that Grafana Agent sent, and the resource versions of
// all that it sent with that time.
func readAgentCache(path string) (p position, err error) {
	f, err := os.Open(path)
	if err != nil {
		return p, err
	}
	defer f.Close()
	var cache struct {
		Time     time.Time           `json:"ts"`
		Versions map[string]struct{} `json:"resourceVersion"`
	}
	if err := json.NewDecoder(io.LimitReader(f, maxCacheBytes)).Decode(&cache); err != nil {
		return p, err
	}
	for version := range cache.Versions {
		if !atMost(version, p.Version) {
			p.Version = version
		}
	}
	// The version alone would do, unless the agent saw no new Event after its own start.
	p.SentBefore = cache.Time.Add(-lateness)
	return p, nil
}

// commit stores the position, once the lines up to it are safe.
func (s *source) commit() error {
	p := s.position.Load()
	if p == s.stored {
		return nil
	}
	if err := s.Push.Sync(); err != nil {
		return err
	}
	content, err := statefile.Encode(stateVersion, p)
	if err != nil {
		return err
	}
	if err := statefile.Write(s.statePath(), content); err != nil {
		return err
	}
	s.stored = p
	return nil
}
