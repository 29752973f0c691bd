package check

import (
	"regexp"

	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
	"gleaner.dev/gleaner/internal/workload"
)

var credentialName = regexp.MustCompile(`(?i)pass(word|wd|phrase|$)|(^|[_-])pass[_-]|pwd|secret|token|credential|(^|[_-]|api|access)key($|[_-])|auth($|[_-]|oriz)|dsn`)

// NamesCredential reports whether a variable, flag or label of this name is likely to hold one.
func NamesCredential(name string) bool { return credentialName.MatchString(name) }

// WithEnv calls build with the environment of the agent's first collector, or with none for what is
// not trusted. It returns the variables that were given a stand-in, as only the pod will know them
// or as they may hold a credential.
func (a *Agent) WithEnv(side hierarchy.Side, trusted bool, build func(commonplan.Env) error) (guessed map[string]string, err error) {
	if !trusted {
		return nil, build(nil)
	}
	for _, guess := range append([]string{"unknown"}, translate.Guesses...) {
		guessed = map[string]string{}
		env := commonplan.Env(func(name string) (string, bool) {
			value, set, opaque := translate.Variable(a.GrafanaAgent, side, name)
			if opaque || set && NamesCredential(name) {
				value, guessed[name] = guess, guess
			}
			return value, set
		})
		if side == hierarchy.Metrics {
			pod := workload.PodName(workload.ShardName(a.GrafanaAgent, 0), 0)
			env = env.With("POD_NAME", pod).With("HOSTNAME", pod).With(metricsplan.ShardsVariable, "1")
		}
		if err = build(env); err == nil {
			break
		}
	}
	return guessed, err
}
