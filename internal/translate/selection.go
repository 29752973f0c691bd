package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
)

// translators is how many monitors are translated at once. Most of them wait for Secrets.
const translators = 8

// selection is one instance and the monitors that it selects.
type selection struct {
	*pass
	result *InstanceResult
	// name is that of the instance's unit.
	name   string
	within scope
	// taken holds the names of the jobs in the instance's additionalScrapeConfigs.
	taken    map[string]bool
	verdicts map[hierarchy.Key]verdict
	// outOfReach holds the monitors that match, and that a confined instance may not have.
	outOfReach map[hierarchy.Key]bool
	// needs counts the units behind each of result.Needs.
	needs map[Need]int
}

// verdict is what became of one monitor.
type verdict struct {
	uid        types.UID
	generation int64
	unit       string
	// outcome is nil if the monitor was not read at all. With refusal set it does not run.
	outcome *memo
	refusal error
}

func (p *pass) instance(instance *hierarchy.Instance, result *InstanceResult) *selection {
	*result = InstanceResult{Instance: instance.Selectable, Needs: map[Need]bool{}}
	self := subject{kind: p.side.InstanceKind(), Object: instance.Selectable}
	s := &selection{
		pass: p, result: result, name: self.key(), within: p.dialect.scope(instance.Selectable),
		taken: map[string]bool{}, verdicts: make(map[hierarchy.Key]verdict, len(instance.Monitors)), outOfReach: map[hierarchy.Key]bool{}, needs: map[Need]int{},
	}
	if err := p.consent(instance.GetNamespace()); err != nil {
		result.Unreachable = true
		result.reject(self, err, false)
		return s
	}

	running := s.ownUnit(s.name, self, func(r *reader, with header) unit {
		if instance.Err != nil {
			r.errs = append(r.errs, instance.Err)
		}
		return p.dialect.instance(r, instance.Selectable, s.within, with)
	})
	result.Running, s.within = running.encoded != nil, cmp.Or(running.scope, s.within)
	s.ownJobs(self)

	if instance.Err != nil {
		s.keepMonitors()
	}
	reached := withinReach(result, self, s.within, instance.Monitors)
	for _, monitor := range instance.Monitors {
		if s.isOutOfReach(monitor.Namespace) {
			s.outOfReach[monitor.Key()] = true
		}
	}
	s.admit(reached)
	s.sort()
	return s
}

// ownJobs translates the parts of an instance that are jobs.
func (s *selection) ownJobs(self subject) {
	for _, part := range s.dialect.parts(s.result.Instance, s.within) {
		self.part = "its " + part.field
		if outcome := s.ownUnit(part.prefix+s.name, self, part.fill); part.field == additionalField {
			for _, job := range outcome.jobs {
				s.taken[job] = true
			}
		}
	}
}

// ownUnit translates and includes the instance, or a part of it.
func (s *selection) ownUnit(name string, self subject, fill fillFunc) *memo {
	outcome := s.translate(name, self, s.within, fill)
	s.memos[name] = outcome
	maps.Copy(s.shared, outcome.sources)
	s.include(name, self, outcome)
	return outcome
}

func (s *selection) isOutOfReach(namespace string) bool {
	return isConfined(s.within.instanceID) && namespace != s.result.Instance.GetNamespace()
}

// amend reports false if the change reaches beyond the monitors.
func (s *selection) amend(instance *hierarchy.Instance, monitors map[hierarchy.Key]*hierarchy.Monitor) bool {
	s.result.Instance = instance.Selectable // Its status may be newer.
	if s.result.Unreachable {
		return true
	}
	var selected []hierarchy.Selected
	for key, monitor := range monitors {
		candidate := hierarchy.Selected{Kind: key.Kind, Monitor: monitor}
		matches := monitor != nil && instance.Selects(candidate)
		switch {
		case s.isOutOfReach(key.Namespace):
			if matches != s.outOfReach[key] {
				return false
			}
		case matches:
			s.withdraw(key)
			selected = append(selected, candidate)
		default:
			delete(s.memos, s.withdraw(key))
		}
	}
	before := len(s.result.Rejected) + len(s.result.Notes)
	if s.admit(selected); len(s.result.Rejected)+len(s.result.Notes) > before {
		s.sort()
	}
	return true
}

// admit translates the monitors side by side, and enters them in the result.
func (s *selection) admit(monitors []hierarchy.Selected) {
	verdicts := make([]verdict, len(monitors))
	var workers sync.WaitGroup
	for first := range min(translators, len(monitors)) {
		workers.Go(func() {
			for i := first; i < len(monitors); i += translators {
				verdicts[i] = s.judge(monitors[i])
			}
		})
	}
	workers.Wait()

	for i, v := range verdicts {
		key, self := monitors[i].Key(), subject{kind: monitors[i].Kind, Object: monitors[i].Monitor}
		s.verdicts[key] = v
		if v.outcome != nil {
			s.memos[v.unit] = v.outcome
			s.countUse(key, v.outcome, 1)
		}
		if v.refusal != nil {
			s.result.reject(self, v.refusal, false)
		} else if s.include(v.unit, self, v.outcome); v.outcome.encoded != nil {
			s.result.Monitors++
		}
	}
}

// judge changes nothing, so that several may run at once.
func (s *selection) judge(monitor hierarchy.Selected) verdict {
	self := subject{kind: monitor.Kind, Object: monitor.Monitor}
	v := verdict{uid: monitor.UID, generation: monitor.Generation, unit: self.key() + "@" + s.name}
	if v.refusal = s.admissible(self); v.refusal != nil {
		return v
	}
	v.outcome = s.translate(v.unit, self, s.within, func(r *reader, with header) unit {
		return s.dialect.monitor(r, monitor, s.within, with)
	})
	if i := slices.IndexFunc(v.outcome.jobs, func(job string) bool { return s.taken[job] }); i >= 0 {
		v.refusal = fmt.Errorf("its job %s is also in the instance's additionalScrapeConfigs: remove one", v.outcome.jobs[i])
	}
	return v
}

// withdraw undoes admit for one monitor, and returns the name of its unit.
func (s *selection) withdraw(key hierarchy.Key) string {
	v, admitted := s.verdicts[key]
	if !admitted {
		return ""
	}
	delete(s.verdicts, key)
	if v.refusal != nil || v.outcome.err != nil {
		s.result.Rejected = slices.DeleteFunc(s.result.Rejected, func(r Rejection) bool { return r.UID == v.uid })
	}
	if v.outcome != nil {
		s.countUse(key, v.outcome, -1)
	}
	if v.refusal != nil {
		return v.unit
	}
	if len(v.outcome.notes) > 0 {
		s.result.Notes = slices.DeleteFunc(s.result.Notes, func(n Note) bool { return n.UID == v.uid })
	}
	if v.outcome.encoded != nil {
		s.setUnit(v.unit, nil)
		s.countNeeds(v.outcome, -1)
		s.result.Monitors--
	}
	return v.unit
}

// keepMonitors leaves an instance's monitors running while a broken selector hides them.
func (s *selection) keepMonitors() {
	for name, encoded := range s.inputs.Published().Units() {
		monitor, ok := parseMonitorUnit(name, s.name)
		if !ok {
			continue
		}
		if last, ok := s.summarise(encoded); ok && last.instanceID == s.within.instanceID && s.stillAllowed(monitor, last) {
			s.setUnit(name, encoded)
			s.result.Monitors++
		}
	}
}

func (s *selection) include(name string, self subject, outcome *memo) {
	if outcome.err != nil {
		s.result.reject(self, outcome.err, outcome.encoded != nil)
	}
	for _, note := range outcome.notes {
		s.result.Notes = append(s.result.Notes, Note{UID: self.GetUID(), Subject: self.String(), Text: note})
	}
	if outcome.encoded != nil {
		s.setUnit(name, outcome.encoded)
		s.countNeeds(outcome, 1)
	}
}

func (s *selection) countNeeds(outcome *memo, delta int) {
	for _, need := range outcome.needs {
		if s.result.Needs[need] = true; count(s.needs, need, delta) == 0 {
			delete(s.result.Needs, need)
		}
	}
}

func (s *selection) countUse(monitor hierarchy.Key, outcome *memo, delta int) {
	for ref := range outcome.sources {
		if s.users[ref] == nil {
			s.users[ref] = map[hierarchy.Key]int{}
		}
		if count(s.users[ref], monitor, delta); len(s.users[ref]) == 0 {
			delete(s.users, ref)
		}
	}
}

// count adds to a key's count, and removes the key at zero.
func count[K comparable](counts map[K]int, key K, delta int) int {
	if counts[key] += delta; counts[key] == 0 {
		delete(counts, key)
	}
	return counts[key]
}

func (s *selection) sort() {
	slices.SortStableFunc(s.result.Rejected, func(a, b Rejection) int {
		// The kind of an instance sorts before those of its monitors.
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	slices.SortStableFunc(s.result.Notes, func(a, b Note) int { return cmp.Compare(a.Subject, b.Subject) })
}

func (r *InstanceResult) reject(self subject, err error, lastGoodRunning bool) {
	r.Rejected = append(r.Rejected, Rejection{UID: self.GetUID(), Rejection: v1alpha1.Rejection{
		Kind: self.kind, Namespace: self.GetNamespace(), Name: self.GetName(), Generation: self.GetGeneration(),
		Part: self.part, Message: err.Error(), LastGoodRunning: lastGoodRunning,
	}})
}
