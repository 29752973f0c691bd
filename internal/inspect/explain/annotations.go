package explain

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/inspect/cluster"
)

const (
	scrapeAnnotation = "prometheus.io/scrape"
	// annotationJobs is what the names of the jobs that act on it start with.
	annotationJobs = "annotations/"
)

// annotated has the chains of the subject's annotation, and of those of a pod's Services. Those that have no
// effect are set apart.
func (q *inquiry) annotated(subject metav1.Object) (chains, ignored []Chain) {
	bearers := []metav1.Object{subject}
	if q.focus.pod != nil {
		bearers = append(bearers, q.focus.serviceObjects()...)
	}
	followed := map[string]bool{}
	for i, bearer := range bearers {
		self := q.subject
		if i > 0 {
			self = objectOf(cluster.Services.Name, bearer)
		}
		value, annotated := bearer.GetAnnotations()[scrapeAnnotation]
		switch title := "Annotation of " + self.String(); {
		case !annotated || value == "false" || followed[self.Kind]:
		case value != "true":
			ignored = append(ignored, chainOf(title, broken(StepMonitor, "%s is %q", scrapeAnnotation, value).about(self).fix(`set it to "true"`)))
		default:
			found, miss := q.annotationChains(title, self, bearer)
			if chains, followed[self.Kind] = append(chains, found...), len(found) > 0; len(found) == 0 {
				ignored = append(ignored, chainOf(title, miss))
			}
		}
	}
	return chains, ignored
}

func (q *inquiry) annotationChains(title string, self Object, bearer metav1.Object) ([]Chain, Link) {
	instances := q.instances(hierarchy.Metrics)
	miss := broken(StepInstance, "it has the annotation %s, but no MetricsInstance scrapes by annotations", scrapeAnnotation).
		fix("set spec.annotationScraping in an instance, or create a %sMonitor", self.Kind)
	var taking []v1alpha1.Selectable
	for _, instance := range instances.Items {
		if spec := instance.(*v1alpha1.MetricsInstance).Spec.AnnotationScraping; spec != nil {
			by := objectOf(v1alpha1.MetricsInstanceKind, instance)
			if cause := annotationMiss(spec, by.Namespace, self, bearer); cause == "" {
				taking = append(taking, instance)
			} else {
				miss = broken(StepInstance, "it has the annotation %s, but no MetricsInstance takes it", scrapeAnnotation).
					with(by.String()+": spec.annotationScraping."+cause).about(by).fix("change that field, or create a %sMonitor", self.Kind)
			}
		}
	}
	if !instances.Whole() {
		miss = hidden(StepInstance, "whether a MetricsInstance acts on its annotation "+scrapeAnnotation, instances.Gaps[0]).with(miss.Details...)
	}
	return each(taking, func(instance v1alpha1.Selectable) []Chain {
		by := objectOf(v1alpha1.MetricsInstanceKind, instance)
		s := &source{Object: by, side: hierarchy.Metrics, job: annotationJobs + by.key() + "/" + strings.ToLower(self.Kind) + "s"}
		start := holds(StepInstance, "%s scrapes by the annotation %s", by, scrapeAnnotation).about(by)
		return q.instanceChains(title, instance, []Link{start}, func(w *walk, r route) {
			if w.instanceAccepted(r, "its annotationScraping") {
				w.scraping(s, r, nil)
			}
		})
	}), miss
}

// annotationMiss returns the setting that leaves the object out, or "".
func annotationMiss(spec *v1alpha1.AnnotationScraping, home string, self Object, bearer metav1.Object) string {
	where := reach{NamespaceSelector: spec.NamespaceSelector}
	switch {
	case self.Kind == cluster.Pods.Name && !ptr.Deref(spec.Pods, true):
		return "pods is false"
	case self.Kind == cluster.Services.Name && !ptr.Deref(spec.Services, true):
		return "services is false"
	case !where.covers(home, self.Namespace):
		return "namespaceSelector leaves out " + self.Namespace
	case !matcher(spec.Selector)(bearer.GetLabels()):
		return "selector " + compare(parsed(&spec.Selector), bearer.GetLabels()).describe(self.String())
	}
	return ""
}

// instanceAccepted stops at a rejection of the instance, or of one of the given parts of it. Without any, all parts count.
func (w *walk) instanceAccepted(r route, parts ...string) bool {
	for _, rejection := range r.report.Rejected {
		if rejection.Kind == r.instance.Kind && (rejection.Part == "" || len(parts) == 0 || slices.Contains(parts, rejection.Part)) {
			return w.add(rejected(rejection))
		}
	}
	return w.add(holds(StepAccepted, "the operator has no objection"))
}
