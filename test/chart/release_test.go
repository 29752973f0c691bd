package chart

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/hack/release/bundle"
	"gleaner.dev/gleaner/internal/testenv"
)

func TestAReleaseStandsAloneAndNamesItsImage(t *testing.T) {
	folder := t.TempDir()
	b := bundle.Bundle{
		Helm: testenv.Path(t, ".tools/bin/helm"), Deploy: testenv.Path(t, "deploy"),
		Repository: "registry.example.com/team/gleaner", Version: "v1.2.3", ChartVersion: "1.2.3",
	}
	require.NoError(t, b.Write(folder))
	read := func(name string) release {
		text, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		return decode(t, text)
	}

	chart, err := exec.Command(b.Helm, "show", "all", filepath.Join(folder, "gleaner-1.2.3.tgz")).Output()
	require.NoError(t, err)
	assert.Contains(t, string(chart), "appVersion: v1.2.3\n")
	assert.Contains(t, string(chart), "# Defaults to the chart's appVersion.", "the values keep their comments")
	assert.NotContains(t, string(chart), "localhost/gleaner")

	install := read(bundle.Install)
	const image = "registry.example.com/team/gleaner:v1.2.3"
	assert.Equal(t, image, install.pod().Spec.Containers[0].Image)
	assert.Contains(t, install.pod().Spec.Containers[0].Args, "-collector-image="+image)
	assert.Equal(t, "v1.2.3", install.pod().Labels["app.kubernetes.io/version"])
	assert.Len(t, install.ofKind("Namespace"), 1)
	assert.Len(t, install.ofKind("CustomResourceDefinition"), len(render(t, "--include-crds").ofKind("CustomResourceDefinition")))
	for _, o := range install {
		kept := o.Kind == "Namespace" || o.Kind == "CustomResourceDefinition"
		assert.Equal(t, kept, o.Labels["gleaner.dev/keep"] == "true", o.Name)
		assert.Equal(t, !kept && !strings.HasPrefix(o.Kind, "ValidatingAdmission"), o.Labels["app.kubernetes.io/instance"] == "gleaner", o.Name)
	}

	theirs := read(bundle.PrometheusCRDs)
	assert.Len(t, theirs, 4)
	for _, crd := range theirs {
		assert.Contains(t, crd.Name, "coreos.com")
	}
}
