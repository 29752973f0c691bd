package shipper

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/daemon"
	"gleaner.dev/gleaner/internal/logs/push"
	"gleaner.dev/gleaner/internal/logs/tail"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/logsplan"
)

// Config is all that a Shipper is to run.
type Config struct {
	// Cluster may be nil if nothing needs it. Watches restart when the pointer changes.
	Cluster   *rest.Config
	Instances []Instance
	// Revision and Problems are the source's, to be shown.
	Revision string
	Problems []string
}

// Instance is a set of clients, and what is sent to them.
type Instance struct {
	ID         string
	Clients    []logsplan.Endpoint
	Untrusted  bool
	SyncPeriod time.Duration
	// PromtailPositions is the path of the file from which offsets are imported.
	PromtailPositions string
	// Jobs keep their pipelines for as long as their pointers stay the same.
	Jobs []*logsplan.Source
	// Events are by name.
	Events map[string]logsplan.Events
}

func (i Instance) delivery() push.Instance {
	clients := make([]push.Client, len(i.Clients))
	for n, c := range i.Clients {
		clients[n] = push.Client{
			URL: c.URL, TenantID: c.TenantID, ExternalLabels: c.ExternalLabels, HTTP: c.HTTP,
			BatchWait: c.BatchWait, BatchSize: c.BatchSize, Timeout: c.Timeout, MinBackoff: c.MinBackoff, MaxBackoff: c.MaxBackoff,
		}
	}
	return push.Instance{ID: i.ID, Clients: clients, Untrusted: i.Untrusted}
}

// Apply puts a Config in force. What cannot start is named in the error, and the rest runs.
func (s *Shipper) Apply(config Config) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return nil
	}
	before, earlierJobs := s.instances, s.jobs
	// Clients come before the jobs that send to them, and go after.
	errs := s.applyInstances(config.Instances)
	errs = append(errs, s.applyJobs(config.Instances)...)
	moved := config.Cluster != s.cluster
	errs = append(errs, s.watchPods(config.Cluster))
	s.retarget()
	s.runEvents(s.instances, moved)
	for key, j := range earlierJobs {
		if s.jobs[key] != j {
			j.running.Close()
		}
	}
	s.leaving.Insert(slices.Collect(maps.Keys(before))...)
	s.removeInstances()

	s.config, s.applied, s.failures = config, true, nil
	for _, err := range errs {
		if err != nil {
			s.failures = append(s.failures, err.Error())
		}
	}
	return errors.Join(errs...)
}

// removeInstances ends the clients of instances that are gone, once their jobs have emitted what they held.
func (s *Shipper) removeInstances() {
	for id := range s.leaving {
		if _, kept := s.instances[id]; kept {
			s.leaving.Delete(id)
		} else if !s.tailer.Reads(commonplan.InstanceName(id)) {
			s.push.Remove(id)
			s.leaving.Delete(id)
		}
	}
}

// applyInstances leaves out those with no client, so that their lines stay in the files.
func (s *Shipper) applyInstances(instances []Instance) (errs []error) {
	before := s.instances
	s.instances = map[string]Instance{}
	for _, instance := range instances {
		if len(instance.Clients) == 0 {
			continue
		}
		s.instances[instance.ID] = instance
		if old, ok := before[instance.ID]; ok && len(s.failures) == 0 && reflect.DeepEqual(old.delivery(), instance.delivery()) {
			continue
		}
		if err := s.push.Apply(instance.delivery()); err != nil {
			errs = append(errs, fmt.Errorf("instance %s: %w", instance.ID, err))
		}
	}
	return errs
}

func (s *Shipper) applyJobs(instances []Instance) (errs []error) {
	before := s.jobs
	s.jobs = map[tail.Key]*job{}
	for _, instance := range instances {
		for _, source := range s.instances[instance.ID].Jobs {
			// Offsets go by the name, and queues by the ID.
			key := tail.Key{Instance: commonplan.InstanceName(instance.ID), Name: source.Name}
			switch old := before[key]; {
			case s.jobs[key] != nil:
				errs = append(errs, fmt.Errorf("instance %s has two jobs named %q, and runs only the first: rename one", instance.ID, source.Name))
			case old != nil && old.Source == source && old.instance == instance.ID:
				s.jobs[key] = old
			default:
				s.jobs[key] = s.newJob(key, instance.ID, source)
			}
		}
	}
	return errs
}

func (s *Shipper) watchPods(cluster *rest.Config) error {
	if cluster != s.cluster {
		s.cluster, s.client = cluster, nil
	}
	namespaces := sets.Set[string]{}
	for _, j := range s.jobs {
		for _, query := range j.Pods {
			if namespaces.Insert(query.Namespaces...); len(query.Namespaces) == 0 {
				namespaces.Insert(metav1.NamespaceAll)
			}
		}
	}
	if s.client == nil && len(namespaces) > 0 {
		if cluster == nil {
			s.pods.Watch(nil, nil)
			return errors.New("cannot watch pods: there is no API server to ask")
		}
		client, err := corev1.NewForConfig(daemon.ForWatching(cluster))
		if err != nil {
			s.pods.Watch(nil, nil)
			return fmt.Errorf("cannot watch pods: %w", err)
		}
		s.client = client
	}
	s.pods.Watch(s.client, namespaces)
	return nil
}

// retarget gives the tailer the targets of the pods as they are now.
func (s *Shipper) retarget() {
	var config tail.Config
	known, before, now := s.pods.Pods(), s.allowances, time.Now()
	s.allowances, s.behind = map[string]*allowance{}, false
	for key, j := range s.jobs {
		instance, team := s.instances[j.instance], j.team()
		if s.allowances[team] == nil {
			s.allowances[team] = before[team].renewed(now)
		}
		targets, behind := j.targets(known, s.allowances[team])
		s.behind = s.behind || behind
		config.Jobs = append(config.Jobs, tail.Job{
			Key: key, Pipeline: j.running, Emit: j.emit, Flush: j.flush, Team: team, Targets: targets,
			SyncPeriod: instance.SyncPeriod, PromtailPositions: instance.PromtailPositions,
		})
		if len(j.Pods) > 0 && config.KnownPods == nil {
			config.KnownPods = sets.Set[string]{}
			for _, p := range known {
				config.KnownPods.Insert(p.Folder)
			}
		}
	}
	s.tailer.Set(config)
}
