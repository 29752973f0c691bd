package plan

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"
)

const (
	// storedPlanDelay is how long a starting collector waits for the current plan before it runs
	// the stored one, which may name destinations that were since removed.
	storedPlanDelay = 3 * time.Second
	// keyRetry is how often an unreadable plan is tried again, since a new key arrives as a file.
	keyRetry = 2 * time.Second
)

// Follower keeps a collector on the newest plan that it can read in full.
type Follower struct {
	Name    Name
	Secrets SecretWatcher
	// KeyPath is the mounted encryption key.
	KeyPath string
	// StorePath is a file for the last good plan, which is run while the API cannot be reached.
	StorePath string
	// Readable tells whether this version understands a unit. For one that it does not, the file keeps
	// the last that it did, and a start applies that before the current plan. Nil means that all are.
	Readable func(name string, unit json.RawMessage) bool
	Logger   *slog.Logger
}

// Run calls apply with each new plan and its Revision until ctx ends.
func (f *Follower) Run(ctx context.Context, apply func(units Units, revision string)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &following{
		Follower: f, apply: apply, received: map[string][]byte{}, read: Empty(f.Name, Key{}),
		watches: watches{secrets: f.Secrets, logger: f.Logger, changes: make(chan Secret, 64), cancels: map[string]context.CancelFunc{}},
	}
	fallBack := time.After(storedPlanDelay)
	for {
		var retry <-chan time.Time
		if err := s.advance(ctx); err != nil {
			retry = time.After(keyRetry)
		}
		select {
		case <-ctx.Done():
			return
		case secret := <-s.watches.changes:
			s.received[secret.Name] = secret.Sealed
			for range len(s.watches.changes) {
				secret = <-s.watches.changes
				s.received[secret.Name] = secret.Sealed
			}
		case <-fallBack:
			s.runStored()
		case <-retry:
		}
	}
}

type following struct {
	*Follower
	apply    func(Units, string)
	watches  watches
	received map[string][]byte
	read     *Edition // The newest that could be read, whole or not.
	running  []Secret
	kept     *Edition // What a restart would run.
	problem  string   // The last one logged.
}

func (s *following) advance(ctx context.Context) error {
	key, err := s.key()
	if err == nil {
		if key != s.read.key {
			s.read = Empty(s.Name, key)
		}
		s.read, err = s.read.Load(func(secret string) []byte { return s.received[secret] })
	}
	names := append(s.Name.Buckets(len(s.read.buckets)), s.Name.Index())
	s.watches.set(ctx, names)
	maps.DeleteFunc(s.received, func(name string, _ []byte) bool { return !slices.Contains(names, name) })

	if secrets := s.read.Secrets(); s.read.Whole() && !slices.EqualFunc(secrets, s.running, Secret.equal) {
		s.runRead()
	}
	if err != nil && !errors.Is(err, ErrAbsent) && err.Error() != s.problem {
		s.problem = err.Error()
		s.Logger.Error("Cannot read the plan; the last good one stays in force", "err", err)
	}
	return err
}

func (s *following) runRead() {
	starting := s.running == nil
	if starting {
		s.kept, _ = s.read.loadStored(s.StorePath) // Without the file, nothing can stand in.
	}
	standIns := s.standIns()
	if s.kept = s.read; len(standIns) > 0 {
		if s.kept = s.read.With(standIns); starting {
			s.apply(s.kept.Units(), s.kept.Revision())
		}
	}
	s.running = s.read.Secrets()
	s.apply(s.read.Units(), s.read.Revision())
	if err := store(s.StorePath, s.kept.Secrets()); err != nil {
		s.Logger.Warn("Cannot store the plan; a restart will need the API server", "err", err)
	}
}

// standIns returns the earlier version of each unit that has changed into something unreadable.
func (s *following) standIns() Units {
	if s.kept == nil || s.Readable == nil {
		return nil
	}
	standIns := Units{}
	for i, b := range s.read.buckets {
		if i < len(s.kept.buckets) && b.equal(s.kept.buckets[i].Secret) {
			continue
		}
		for name, unit := range b.units {
			if earlier := s.kept.Unit(name); earlier != nil && !bytes.Equal(earlier, unit) && !s.Readable(name, unit) {
				standIns[name] = earlier
			}
		}
	}
	return standIns
}

func (s *following) key() (Key, error) {
	stored, err := os.ReadFile(s.KeyPath)
	if err != nil {
		return Key{}, err
	}
	return ParseKey(stored)
}

func (s *following) runStored() {
	if s.running != nil {
		return
	}
	stored, err := s.read.loadStored(s.StorePath)
	if err != nil {
		s.Logger.Warn("Waiting for the plan: it has not come from the API server, and no stored one can be used",
			"secret", s.Name.Index(), "err", err)
		return
	}
	s.Logger.Warn("Running the stored plan until the API server gives the current one")
	s.running, s.kept = stored.Secrets(), stored
	s.apply(stored.Units(), stored.Revision())
	if len(s.read.buckets) == 0 || len(s.read.buckets) == len(stored.buckets) {
		// Buckets that do arrive then take effect one by one.
		s.read = stored
	}
}
