package translate

import (
	"bytes"
	"cmp"
	"fmt"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan/commonplan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
)

func (r *reader) additional(instance *v1alpha1.MetricsInstance, agent *rules) *metricsplan.Additional {
	at, selector := specPath.Child("additionalScrapeConfigs"), instance.Spec.AdditionalScrapeConfigs
	r.needTrust(at, "can use the collector's files and cloud identity")
	if !r.sound() {
		return nil
	}
	text := r.secret(at, selector)
	additional := &metricsplan.Additional{Timing: agent.timing, Enforced: metricsplan.Enforced{Limits: agent.limits}}
	if label := agent.enforcedLabel(subject{kind: v1alpha1.MetricsInstanceKind, Object: instance}); label != "" {
		additional.Enforced.Labels, additional.Enforced.Namespace = []string{label}, r.namespace
		r.note(at, fmt.Sprintf("get %s=%q on every series, from enforcedNamespaceLabel: to keep their own values, list this MetricsInstance in excludedFromEnforcement", label, r.namespace))
	}
	if !r.sound() || r.unknown {
		return additional
	}
	additional.YAML = withoutBOM(text)
	var err error
	if additional.Names, err = r.additionalJobs(additional); err != nil {
		r.fail(at, "key %q of Secret %s/%s: %v", selector.Key, r.namespace, selector.Name, err)
	}
	if bytes.Contains(text, []byte("/var/lib/grafana-agent/secrets/")) {
		r.note(at, noteOldSecrets)
	}
	return additional
}

// additionalJobs validates a list of scrape configurations.
func (r *reader) additionalJobs(additional *metricsplan.Additional) (names []string, err error) {
	err = r.withAnyGuess(func(env commonplan.Env) error {
		jobs, err := additional.Jobs(env)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			names = append(names, job.Config.JobName)
		}
		return nil
	})
	return names, err
}

// withAnyGuess validates text that the collector expands whole. An opaque variable could hold text,
// a number or a duration, so the text passes if any such guess makes it.
func (r *reader) withAnyGuess(validate func(commonplan.Env) error) (first error) {
	for _, guess := range Guesses {
		err := validate(r.exampleEnv(guess))
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}
