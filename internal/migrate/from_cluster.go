package migrate

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/kube"
	"gleaner.dev/gleaner/internal/translate"
)

var (
	crdKind         = kindOf("CustomResourceDefinition", "apiextensions.k8s.io", "customresourcedefinitions")
	deploymentKind  = kindOf("Deployment", appsv1.GroupName, "deployments")
	statefulSetKind = kindOf("StatefulSet", appsv1.GroupName, "statefulsets")
	ruleKind        = kindOf("PrometheusRule", "monitoring.coreos.com", "prometheusrules")
)

func kindOf(name, group, plural string) cluster.Kind {
	return cluster.Kind{Name: name, Resource: schema.GroupVersionResource{Group: group, Version: "v1", Resource: plural}}
}

// reading is one look at a cluster.
type reading struct {
	*Input
	ctx    context.Context
	client *cluster.Client
	// fallback is where to list what may not be listed in all namespaces.
	fallback []string
	answer   func(kube.Permission) answer
}

type answer struct {
	allowed bool
	err     error
}

// FromCluster makes only GET requests and access reviews, and goes on making them under ctx while the
// Input is examined. What the user may not list everywhere, it lists in home and in the agents' namespaces.
func FromCluster(ctx context.Context, client *cluster.Client, home string) (*Input, error) {
	r := &reading{Input: &Input{live: true}, ctx: ctx, client: client, fallback: []string{home}}
	r.lookup, r.allowed, r.answer = remembered(r.source), r.review, remembered(r.ask)
	r.services = remembered(r.listServices)
	var err error
	if r.agents, err = visible[*v1alpha1.GrafanaAgent](r, cluster.Agents); err != nil {
		return nil, err
	}
	for _, agent := range r.agents {
		r.fallback = append(r.fallback, agent.Namespace)
	}

	var group errgroup.Group
	group.Go(r.readHierarchy)
	group.Go(r.readCRDs)
	group.Go(r.readRules)
	group.Go(func() (err error) {
		if r.deployments, err = visible[appsv1.Deployment](r, deploymentKind); err == nil {
			r.statefulSets, err = visible[cluster.Metadata](r, statefulSetKind)
		}
		return err
	})
	return r.Input, group.Wait()
}

func visible[T any](r *reading, kind cluster.Kind) ([]T, error) {
	listing, err := cluster.Visible[T](r.ctx, r.client, kind, cluster.Query{}, r.fallback...)
	r.noteGaps(listing.Gaps)
	return listing.Items, err
}

// behindGap says what a reader would miss without a resource.
var behindGap = map[string]string{
	"customresourcedefinitions.apiextensions.k8s.io": "who owns the CRDs, and their versions, are unknown",
	"deployments.apps":                      "an old operator may be running unseen",
	"statefulsets.apps":                     "a chart that bundles the old operator may not be recognised",
	"prometheusrules.monitoring.coreos.com": "rules there were not examined",
	"configmaps":                            "rule files and credentials there were not examined",
	"services":                              "a tenant's monitor there may scrape endpoints that are not its pods",
	"secrets":                               "those that objects name are taken to be sound",
	"namespaces":                            "selectors of namespaces may match more than is reported",
}

func (r *reading) noteGaps(gaps []cluster.Gap) {
	for _, gap := range gaps {
		if consequence, listed := behindGap[gap.Resource]; gap.NoCRD {
			continue
		} else if listed {
			r.cannotSee("You may not %s: %s.", gap.Permission(), consequence)
		} else {
			r.cannotSee("You may not %s: some were not examined.", gap.Permission())
		}
	}
}

func (r *reading) readHierarchy() error {
	seen, err := r.client.Hierarchy(r.ctx, true, r.fallback...)
	if err != nil {
		return err
	}
	r.objects, r.allNamespaces = seen.Objects, len(seen.NamespaceGaps) == 0
	r.noteGaps(seen.NamespaceGaps)
	for _, gaps := range slices.Concat(seen.InstanceGaps, seen.MonitorGaps) {
		r.noteGaps(gaps)
	}
	return nil
}

// readCRDs gets each by name, as a cluster's others can take hundreds of megabytes.
func (r *reading) readCRDs() error {
	for _, name := range slices.Sorted(maps.Keys(oldCRDs)) {
		found, err := cluster.Get[crd](r.ctx, r.client, crdKind, "", name)
		if gap, isGap := cluster.AsGap(err); isGap {
			r.noteGaps([]cluster.Gap{gap})
		} else if err == nil {
			r.crds = append(r.crds, found)
		} else if !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func (r *reading) readRules() error {
	rules, err := visible[prometheusRule](r, ruleKind)
	if err != nil {
		return err
	}
	configMaps, err := visible[corev1.ConfigMap](r, cluster.ConfigMaps)
	r.addRules(rules, configMaps)
	return err
}

func (r *reading) listServices(namespace string) []corev1.Service {
	services, err := cluster.List[corev1.Service](r.ctx, r.client, cluster.Services, cluster.Query{Namespace: namespace})
	if gap, isGap := cluster.AsGap(err); isGap {
		r.noteGaps([]cluster.Gap{gap})
	} else if err != nil {
		r.fail(err)
	}
	return services
}

func (r *reading) source(ref translate.Ref) translate.Source {
	source, err := r.getSource(ref)
	if gap, isGap := cluster.AsGap(err); isGap {
		r.noteGaps([]cluster.Gap{gap})
		return translate.Source{Unknown: true}
	} else if apierrors.IsNotFound(err) {
		return translate.Source{Err: translate.ErrAbsent}
	} else if err != nil {
		return translate.Source{Err: err}
	}
	return source
}

func (r *reading) getSource(ref translate.Ref) (translate.Source, error) {
	if ref.Kind == translate.SecretKind {
		secret, err := cluster.Get[corev1.Secret](r.ctx, r.client, cluster.Secrets, ref.Namespace, ref.Name)
		if err != nil {
			return translate.Source{}, err
		}
		return translate.FromSecret(secret), nil
	}
	configMap, err := cluster.Get[corev1.ConfigMap](r.ctx, r.client, cluster.ConfigMaps, ref.Namespace, ref.Name)
	if err != nil {
		return translate.Source{}, err
	}
	return translate.FromConfigMap(configMap), nil
}

// review asks about all namespaces first, since one yes there settles each.
func (r *reading) review(p kube.Permission) bool {
	everywhere := p
	everywhere.Namespace = metav1.NamespaceAll
	got := r.answer(everywhere)
	if !got.allowed {
		got = r.answer(p)
	}
	if apierrors.IsForbidden(got.err) {
		r.cannotSee("You may not create access reviews for all namespaces: where you may not, ServiceAccount %s is taken to have what it needs.", p.Account)
		return true
	} else if got.err != nil {
		r.fail(fmt.Errorf("ask whether ServiceAccount %s may %s %s: %w", p.Account, p.Verb, p.Resource, got.err))
	}
	return got.allowed
}

// ask falls back on a local review, which a namespace's administrator may make.
func (r *reading) ask(p kube.Permission) answer {
	review := authorizationv1.SubjectAccessReview{Spec: p.Review()}
	post := func(request *rest.Request) answer {
		body, err := request.AbsPath("apis", authorizationv1.SchemeGroupVersion.String()).
			SetHeader("Content-Type", "application/json").Body([]byte(asJSON(review))).DoRaw(r.ctx)
		if err == nil {
			err = json.Unmarshal(body, &review)
		}
		return answer{review.Status.Allowed, err}
	}
	got := post(r.client.REST().Post().Resource("subjectaccessreviews"))
	if apierrors.IsForbidden(got.err) && p.Namespace != metav1.NamespaceAll {
		return post(r.client.REST().Post().Namespace(p.Namespace).Resource("localsubjectaccessreviews"))
	}
	return got
}
