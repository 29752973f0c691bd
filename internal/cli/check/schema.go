package check

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/deploy"
)

// crd validates objects with the API server's own libraries.
type crd struct {
	kind      schema.GroupVersionKind
	structure *structural.Structural
	values    validation.SchemaValidator
	rules     *cel.Validator
}

// crds returns the shipped CRDs by kind. Each has one version.
var crds = sync.OnceValues(func() (map[string]*crd, error) {
	byKind := map[string]*crd{}
	err := fs.WalkDir(deploy.CRDs, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		loaded, err := loadCRD(path)
		if err != nil {
			return fmt.Errorf("built-in %s: %w", path, err)
		}
		byKind[loaded.kind.Kind] = loaded
		return nil
	})
	return byKind, err
})

func loadCRD(path string) (*crd, error) {
	text, err := deploy.CRDs.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var definition apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(text, &definition); err != nil {
		return nil, err
	}
	version := definition.Spec.Versions[0]
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &props, nil); err != nil {
		return nil, err
	}
	loaded := &crd{kind: schema.GroupVersionKind{Group: definition.Spec.Group, Version: version.Name, Kind: definition.Spec.Names.Kind}}
	if loaded.structure, err = structural.NewStructural(&props); err != nil {
		return nil, err
	}
	loaded.rules = cel.NewValidator(loaded.structure, true, celconfig.PerCallLimit)
	loaded.values, _, err = validation.NewSchemaValidator(&props)
	return loaded, err
}

// admit fills in the object's defaults, and returns what the API server would refuse.
func (c *crd) admit(m *manifest) []string {
	object := m.object.Object
	delete(object, "status")
	var faults []string
	for _, path := range repeatedKeys(m.node, "") {
		faults = append(faults, path+": is given twice: keep one")
	}
	metadata, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object, objectmeta.ObjectMetaOptions{
		ReturnUnknownFieldPaths: true,
	})
	if err != nil || metadata == nil {
		return append(faults, fmt.Sprintf("metadata: %v: put label and annotation values in quotes", err))
	}
	unknown = append(unknown, pruning.PruneWithOptions(object, c.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	for _, path := range unknown {
		faults = append(faults, path+": is not a field: check its spelling and indentation")
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, c.structure)
	defaulting.Default(object, c.structure)

	errs := apivalidation.ValidateObjectMeta(metadata, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	errs = append(errs, validation.ValidateCustomResource(nil, object, c.values)...)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, c.structure, object)...)
	if len(errs) == 0 && c.rules != nil {
		errs, _ = c.rules.Validate(context.Background(), nil, c.structure, object, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, err := range errs {
		faults = append(faults, strings.Replace(err.Error(), ": "+err.Field+" in body", ":", 1))
	}
	return faults
}
