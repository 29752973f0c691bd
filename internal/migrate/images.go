package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// carryImage always names the image, as the chart that the commands use may be of another build than this program.
func (a *analysis) carryImage() error {
	o, v := &a.options, &a.values
	o.Workload.Image = cmp.Or(o.Workload.Image, a.installed["collector-image"], workload.DefaultImage)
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

// pullStep starts the image as each agent's pods would, since a pod that cannot pull it still replaces a working one.
func (a *analysis) pullStep() Step {
	step := Step{Title: "See that the agents can pull Gleaner's image"}
	for _, g := range a.agents {
		trial := corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1"}, Spec: corev1.PodSpec{
			ServiceAccountName: g.Spec.ServiceAccountName, ImagePullSecrets: g.Spec.ImagePullSecrets, Tolerations: g.Spec.Tolerations,
			ActiveDeadlineSeconds: new(int64(180)), // An injected sidecar would never end.
			Containers: []corev1.Container{{
				Name: "trial", Image: a.options.Workload.Image, Args: []string{"-version"}, Resources: g.Spec.Resources,
				SecurityContext: &corev1.SecurityContext{
					RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
					SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
				},
			}},
		}}
		step.Commands = append(step.Commands, a.options.kubectl(g.Namespace, "run", "gleaner-trial", "--rm", "--attach", "--restart=Never",
			"--pod-running-timeout=3m", "--image="+a.options.Workload.Image, "--overrides="+asJSON(trial)))
		step.Advice = []string{"If one cannot, give that agent spec.imagePullSecrets: the chart's do not reach its pods."}
	}
	return step
}
