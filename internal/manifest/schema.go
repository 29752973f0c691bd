package manifest

import (
	"context"
	"fmt"
	"io/fs"
	"strconv"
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
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/deploy"
	"gleaner.dev/gleaner/internal/dial"
)

// crd validates objects with the API server's own libraries.
type crd struct {
	kind      schema.GroupVersionKind
	structure *structural.Structural
	values    validation.SchemaValidator
	rules     *cel.Validator
}

// crds holds a loader for each shipped CRD, by stem. The largest takes longer to load than most
// input takes to check, so each waits until it is needed. Each has one version.
var crds = sync.OnceValue(func() map[string]func() *crd {
	loaders := map[string]func() *crd{}
	// What is embedded can be read, and the tests load it all.
	utilruntime.Must(fs.WalkDir(deploy.CRDs, ".", func(path string, _ fs.DirEntry, err error) error {
		if _, plural, isCRD := strings.Cut(strings.TrimSuffix(path, ".yaml"), "_"); isCRD {
			loaders[stem(plural)] = sync.OnceValue(func() *crd {
				loaded, err := loadCRD(path)
				utilruntime.Must(err)
				return loaded
			})
		}
		return err
	}))
	return loaders
})

// stem is what a kind and its plural have in common.
func stem(name string) string { return strings.TrimSuffix(strings.ToLower(name), "s") }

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
func (c *crd) admit(o *Object) []string {
	object := o.Object
	delete(object, "status")
	var faults []string
	for _, path := range o.place.repeatedKeys() {
		faults = append(faults, path[1:]+": is given twice: keep one")
	}
	metadata, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object, objectmeta.ObjectMetaOptions{
		ReturnUnknownFieldPaths: true,
	})
	if err != nil || metadata == nil {
		return append(faults, metadataFaults(object, err)...)
	}
	if metadata.Name == "" && metadata.GenerateName != "" {
		metadata.Name = metadata.GenerateName + "line" + strconv.Itoa(o.Line())
		o.SetName(metadata.Name)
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
		if value, isText := err.BadValue.(string); isText { // Findings end up in the logs of CI.
			err.BadValue = dial.RedactText(value)
			err.Detail = strings.ReplaceAll(err.Detail, value, dial.RedactText(value))
		}
		faults = append(faults, strings.Replace(err.Error(), ": "+err.Field+" in body", ":", 1))
	}
	return faults
}

// metadataFaults names the values that are not text, which the decoder's own error does not.
func metadataFaults(object map[string]any, err error) (faults []string) {
	metadata, _ := object["metadata"].(map[string]any)
	mustBeText := func(path string, value any) {
		if _, isText := value.(string); !isText && value != nil {
			faults = append(faults, "metadata."+path+": must be text: put it in quotes")
		}
	}
	mustBeText("name", metadata["name"])
	mustBeText("namespace", metadata["namespace"])
	for _, name := range []string{"labels", "annotations"} {
		values, _ := metadata[name].(map[string]any)
		for key, value := range values {
			mustBeText(name+"."+key, value)
		}
	}
	if faults == nil {
		return []string{fmt.Sprintf("metadata: is not valid: %v", err)}
	}
	return faults
}
