package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/distribution/reference"

	"gleaner.dev/gleaner/internal/workload"
)

var (
	imagesPulled = Topic{Note, "images", "Gleaner will pull these images, besides its own.", "If your nodes cannot reach those registries, run this again with --exporter-registry."}
	imagesToCopy = Topic{Note, "images-to-mirror", "These images must be in your mirror.", "Copy them, as the steps do."}
	mirrorInUse  = Topic{
		Change, "mirror-in-use", "These come from a registry of your own, and Gleaner's exporters would come from public ones.",
		"If your nodes reach only that one, run this again with --exporter-registry.",
	}
)

const imageKind = "image"

// carryOptions adds the user's choices, and those of a Gleaner that is installed already, to the values.
func (a *analysis) carryOptions() error {
	o, v := &a.options, &a.values
	if a.gleaner != nil {
		for _, arg := range a.gleaner.Spec.Template.Spec.Containers[0].Args {
			switch name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "="); name {
			case "trusted-namespaces":
				o.Translate.TrustedNamespaces = append(strings.Split(value, ","), o.Translate.TrustedNamespaces...)
			case "tenant-file-paths":
				o.Translate.TenantFilePaths = append(strings.Split(value, ","), o.Translate.TenantFilePaths...)
			}
		}
	}
	v.TrustedNamespaces, v.TenantFilePaths, v.Exporters.Registry = o.Translate.TrustedNamespaces, o.Translate.TenantFilePaths, o.Workload.ExporterRegistry
	o.Workload.Labels = v.GeneratedLabels
	if o.Workload.Image == workload.DefaultImage {
		return nil
	}
	parsed, err := reference.Parse(o.Workload.Image)
	named, ok := parsed.(reference.Named)
	if err != nil || !ok {
		return fmt.Errorf("--image: %q is not an image's name, such as registry.example.com/gleaner:v1", o.Workload.Image)
	}
	v.Image.Repository = named.Name()
	if tagged, ok := parsed.(reference.Tagged); ok {
		v.Image.Tag = tagged.Tag()
	}
	if digested, ok := parsed.(reference.Digested); ok {
		v.Image.Digest = digested.Digest().String()
	}
	return nil
}

func (a *analysis) checkImages() {
	for image, source := range a.images {
		if image == source {
			a.add(imagesPulled, Object{Kind: imageKind, Name: image}, "", "")
		} else {
			a.add(imagesToCopy, Object{Kind: imageKind, Name: image}, "", "from "+source)
		}
	}
	if len(a.images) == 0 || a.options.Workload.ExporterRegistry != "" {
		return
	}
	check := func(object Object, field, image string) {
		if named, err := reference.ParseNormalizedNamed(image); err == nil && reference.Domain(named) != "docker.io" {
			a.add(mirrorInUse, object, field, "is in "+reference.Domain(named))
		}
	}
	for _, old := range a.operators {
		check(old.Object, "image", old.image)
	}
	for _, g := range a.agents {
		if g.Spec.Image != nil {
			check(g.object(), "spec.image", *g.Spec.Image)
		}
	}
}

func (a *analysis) mirrorStep() Step {
	step := Step{Title: "Mirror the exporters' images"}
	for _, image := range slices.Sorted(maps.Keys(a.images)) {
		if source := a.images[image]; source != image {
			step.Commands = append(step.Commands, shellescape.QuoteCommand([]string{"crane", "copy", "--", source, image}))
		}
	}
	return step
}
