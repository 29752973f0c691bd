// Package bundle turns the deploy folder into what a release installs from: the chart's archive and
// plain manifests.
package bundle

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// The files that Write makes, beside the chart.
const (
	Install        = "install.yaml"
	PrometheusCRDs = "prometheus-crds.yaml"
)

// Bundle is one version's manifests.
type Bundle struct {
	// Helm is that program, and Deploy the folder of the chart and the CRDs.
	Helm, Deploy string
	// Repository and Version name the image that the chart defaults to.
	Repository, Version string
	// ChartVersion must be semantic.
	ChartVersion string
}

// Chart is the name of the chart's archive.
func (b Bundle) Chart() string { return "gleaner-" + b.ChartVersion + ".tgz" }

// Write puts the files in a folder.
func (b Bundle) Write(folder string) error {
	if err := b.packChart(folder); err != nil {
		return err
	}
	install, err := b.install(filepath.Join(folder, b.Chart()))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, Install), install, 0o644); err != nil {
		return err
	}
	theirs, err := readObjects(filepath.Join(b.Deploy, "crds/prometheus"))
	if err != nil {
		return err
	}
	text, err := marshal(theirs)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, PrometheusCRDs), text, 0o644)
}

// repositoryValue is replaced as text, so that `helm show values` keeps the file's comments.
var repositoryValue = regexp.MustCompile(`(?m)^image:\n  repository: .*$`)

// packChart copies more than the chart, whose links lead out of it. Helm packs what they lead to.
func (b Bundle) packChart(folder string) error {
	stage, err := os.MkdirTemp("", "gleaner-chart-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	if err := os.CopyFS(stage, os.DirFS(b.Deploy)); err != nil {
		return err
	}
	file := filepath.Join(stage, "chart/values.yaml")
	values, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if !repositoryValue.Match(values) {
		return fmt.Errorf("the chart's values.yaml has nothing that matches %s", repositoryValue)
	}
	values = repositoryValue.ReplaceAllLiteral(values, fmt.Appendf(nil, "image:\n  repository: %q", b.Repository))
	if err := os.WriteFile(file, values, 0o644); err != nil {
		return err
	}
	_, err = b.helm("package", filepath.Join(stage, "chart"), "--version", b.ChartVersion, "--app-version", b.Version, "--destination", folder)
	return err
}

func (b Bundle) helm(args ...string) ([]byte, error) {
	var messages bytes.Buffer
	command := exec.Command(b.Helm, args...)
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("helm %s: %w\n%s", strings.Join(args, " "), err, &messages)
	}
	return output, nil
}
