package logtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/pipeline"
)

// These bound the trace, which has a copy of each line for each stage.
const (
	maxLines       = 10_000
	maxSampleBytes = 8 << 20
)

// splitLines takes other systems' line ends too, which a sample gets from an editor and not from a container.
func splitLines(text []byte) (lines []string, err error) {
	if len(text) > maxSampleBytes {
		return nil, fmt.Errorf("the sample is larger than %d MiB: take fewer lines", maxSampleBytes>>20)
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	for line := range strings.Lines(string(text)) {
		switch line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"); {
		case len(lines) == maxLines:
			return nil, fmt.Errorf("the sample has more than %d lines: take fewer", maxLines)
		case len(line) > pipeline.MaxLineBytes:
			return nil, fmt.Errorf("line %d is longer than the %d bytes at which the shipper cuts one: shorten it", len(lines)+1, pipeline.MaxLineBytes)
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return nil, errors.New("there are no sample lines: give some on standard input, or with --lines")
	}
	return lines, nil
}

// runtimeRecord matches a line as containerd, CRI-O or Docker stores it.
var runtimeRecord = regexp.MustCompile(`^(\d{4}-\d\d-\d\dT\S+ std(out|err) [FP]( |$)|\{"log":".*"stream":"std(out|err)")`)

type dockerRecord struct {
	Log    string `json:"log"`
	Stream string `json:"stream"`
	Time   string `json:"time"`
}

// asOnNode wraps plain lines, such as those of kubectl logs, as the runtime would. The shipper sees no others.
func (j *Job) asOnNode(lines []string, now time.Time) (notes []string) {
	stages := j.unit.Job.Stages
	cri := slices.ContainsFunc(stages, func(s v1alpha1.PipelineStage) bool { return s.CRI != nil })
	docker := !cri && slices.ContainsFunc(stages, func(s v1alpha1.PipelineStage) bool { return s.Docker != nil })
	stamp, wrapped := now.UTC().Format(time.RFC3339Nano), false
	for i, line := range lines {
		switch {
		case runtimeRecord.MatchString(line):
			continue
		case docker:
			record, _ := json.Marshal(dockerRecord{line + "\n", "stdout", stamp}) // Strings always can be.
			lines[i] = string(record)
		default:
			lines[i] = stamp + " stdout F " + line
		}
		wrapped = true
	}
	switch {
	case wrapped && docker:
		return []string{"plain lines are wrapped as Docker stores them: on nodes with containerd or CRI-O, use a cri stage in place of docker"}
	case wrapped && !cri:
		return []string{"a node stores each line behind a time and a stream, and no stage takes those off: begin spec.pipelineStages with `cri: {}`, or pass --raw"}
	}
	return nil
}
