package metricsplan

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/prometheus/prometheus/config"
	"go.yaml.in/yaml/v2"
)

// Additional is a user's own list of Prometheus scrape configurations, as they wrote it.
// The program that reads it must have registered the discovery kinds.
type Additional struct {
	YAML string `json:"yaml"`
	// Timing holds the defaults of jobs that set none.
	Timing
}

// AdditionalJob is one entry of that list.
type AdditionalJob struct {
	Config *config.ScrapeConfig
	// Text changes whenever the job does, credentials included.
	Text string
	// ShardsItself is set for a job that differs from shard to shard.
	ShardsItself bool
}

// Jobs returns the list's jobs, validated.
func (a *Additional) Jobs(env Env) ([]AdditionalJob, error) {
	jobs, err := a.parse(env)
	if err != nil {
		return nil, errors.New(withoutInput(err))
	}
	return jobs, nil
}

var (
	// echo finds what decoders' errors repeat of their input.
	echo = regexp.MustCompile("`.*`" + `|"(\\.|[^"\\])*"|'[^']*'|field .* (not found|already set)`)
	// fieldName is the one shape of echo that is shown. A password is unlikely to have it.
	fieldName = regexp.MustCompile(`^(['"\x60]|field )[a-z]+(_[a-z]+)+(['"\x60]| not found| already set)$`)
)

// withoutInput hides the text in an error, since it came from a Secret. A misplaced comma is
// enough to turn the tail of a password into an unknown field.
func withoutInput(err error) string {
	hidden := echo.ReplaceAllStringFunc(err.Error(), func(text string) string {
		switch {
		case fieldName.MatchString(text):
			return text
		case strings.HasPrefix(text, "field "):
			return "unknown or repeated field (text hidden)"
		default:
			return "(text hidden)"
		}
	})
	return strings.Join(strings.Fields(hidden), " ")
}

func (a *Additional) parse(env Env) ([]AdditionalJob, error) {
	var configs []*config.ScrapeConfig
	if err := yaml.UnmarshalStrict([]byte(env.Expand(a.YAML)), &configs); err != nil {
		return nil, fmt.Errorf("must be a YAML list of scrape configurations: %w", err)
	}
	texts, err := a.texts(env)
	first, firstErr := a.texts(env.With(ShardVariable, "0"))
	second, secondErr := a.texts(env.With(ShardVariable, "1"))
	if err := errors.Join(err, firstErr, secondErr); err != nil {
		return nil, err
	}
	if len(first) != len(configs) || len(second) != len(configs) {
		return nil, errors.New("the number of jobs must not depend on the shard")
	}

	jobs := make([]AdditionalJob, len(configs))
	seen := map[string]bool{}
	for i, scrape := range configs {
		if err := scrape.Validate(a.global()); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
		if seen[scrape.JobName] {
			return nil, fmt.Errorf("entry %d: its job_name is used twice: rename one", i+1)
		}
		seen[scrape.JobName] = true
		jobs[i] = AdditionalJob{Config: scrape, Text: fmt.Sprint(a.Timing, texts[i]), ShardsItself: first[i] != second[i]}
	}
	return jobs, nil
}

// texts renders each entry alone, with its anchors resolved.
func (a *Additional) texts(env Env) ([]string, error) {
	decoder := yaml.NewDecoder(strings.NewReader(env.Expand(a.YAML)))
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
