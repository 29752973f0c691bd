package v1alpha1_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/testenv"
)

func TestEveryFieldIsStoredAndRead(t *testing.T) {
	server := testenv.Start(t, "deploy/crds")
	scheme := runtime.NewScheme()
	require.NoError(t, v1alpha1.AddToScheme(scheme))
	api, err := client.New(server.Config, client.Options{Scheme: scheme, FieldValidation: "Strict"})
	require.NoError(t, err)
	text, err := os.ReadFile("testdata/every-field.yaml")
	require.NoError(t, err)

	documents := strings.Split(string(text), "\n---\n")
	require.Len(t, documents, 5)
	for _, document := range documents {
		var written unstructured.Unstructured
		require.NoError(t, yaml.Unmarshal([]byte(document), &written))
		written.SetNamespace("default")
		require.NoError(t, api.Create(t.Context(), written.DeepCopy()), written.GetKind())

		typed, err := scheme.New(written.GroupVersionKind())
		require.NoError(t, err)
		require.NoError(t, api.Get(t.Context(), client.ObjectKeyFromObject(&written), typed.(client.Object)))
		read, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		require.NoError(t, err)
		assert.Equal(t, written.Object["spec"], read["spec"], written.GetKind())
	}
}

// `kubectl apply` keeps a copy of what it applies in an annotation.
func TestCRDsFitClientSideApply(t *testing.T) {
	files, err := filepath.Glob(testenv.Path(t, "deploy/crds/*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		encoded, err := yaml.YAMLToJSON(text)
		require.NoError(t, err)
		assert.Less(t, len(encoded), apivalidation.TotalAnnotationSizeLimitB-1024, file)
	}
}
