//go:build linux

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	oam "gleaner.dev/gleaner/api/oam/v1alpha1"
	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/test/internal/measure"
)

const (
	// traitsTarget is how many times the API server's own time the operator may take.
	traitsTarget = 3
	// traitsRest outlasts the controller's longest delay before a retry.
	traitsRest = 35 * time.Second
)

var traitCounts = flag.String("traits", "100,1000,5000", "traits: comma-separated `numbers` of MetricsTraits.")

func init() { benchmarks["traits"] = benchmarkTraits }

type traitsResult struct {
	// ready is the operator's time from its start, and floor that of the bare writes.
	ready, floor              time.Duration
	used                      usage
	writes, atRest, onRestart int
}

// benchmarkTraits times the operator from its start until every trait is ready, and then the same
// Services, monitors and statuses written by a client that has nothing to read or decide.
func benchmarkTraits(ctx context.Context, o options) error {
	if err := oam.AddToScheme(scheme.Scheme); err != nil {
		return err
	}
	t := newTable("Traits", "Until ready", "Bare writes", "Ratio", "Target", "Writes a trait", "At rest", "On restart", "Target", "CPU", "Peak memory")
	for text := range strings.SplitSeq(*traitCounts, ",") {
		count, err := strconv.Atoi(text)
		if err != nil || count < 1 {
			return fmt.Errorf("-traits: %q is not a number above 0", text)
		}
		var r traitsResult
		if err := withCluster(o, func(c *cluster) error { return c.tryTraits(ctx, count, &r) }); err != nil {
			return err
		}
		ratio := r.ready.Seconds() / r.floor.Seconds()
		t.add(text, fmt.Sprintf("%.2f s", r.ready.Seconds()), fmt.Sprintf("%.2f s", r.floor.Seconds()), fmt.Sprintf("%.2f", ratio),
			t.verdict("the time for "+text+" traits", ratio <= traitsTarget, fmt.Sprint("at most ", traitsTarget)),
			fmt.Sprintf("%.2f", float64(r.writes)/float64(count)), fmt.Sprint(r.atRest), fmt.Sprint(r.onRestart),
			t.verdict("no idle write among "+text+" traits", r.atRest+r.onRestart == 0, "0"),
			fmt.Sprintf("%.2f s", r.used.cpu.Seconds()), fmt.Sprintf("%.0f MiB", r.used.peakMiB))
	}
	return t.print()
}

func (c *cluster) tryTraits(ctx context.Context, count int, r *traitsResult) error {
	const measured, bare = "traits", "bare"
	progress("Creating %d Deployments, pods and traits", count)
	if err := c.createTraits(ctx, measured, count); err != nil {
		return err
	}
	err := c.withTraitOperator(ctx, func(p *process) (err error) {
		if err := c.awaitTraits(p, measured, count); err != nil {
			return err
		}
		r.ready = time.Since(p.started)
		if r.used, r.writes, err = c.writesOnceQuiet(p, 0); err != nil {
			return err
		}
		progress("Ready after %s; watching it rest", r.ready)
		_, r.atRest, err = c.writesOnceQuiet(p, traitsRest)
		r.atRest -= r.writes
		return err
	})
	if err != nil {
		return err
	}
	err = c.withTraitOperator(ctx, func(p *process) (err error) {
		_, r.onRestart, err = c.writesOnceQuiet(p, traitsRest)
		r.onRestart -= r.writes + r.atRest
		return err
	})
	if err != nil {
		return err
	}
	progress("Making the same writes with no operator")
	if err := c.createTraits(ctx, bare, count); err != nil {
		return err
	}
	r.floor, err = c.replayTraits(ctx, measured, bare)
	return err
}

// createTraits puts all in one namespace, which is the costliest way. Its instance claims an agent
// that the operator is not asked to run, so that only the trait controller writes.
func (c *cluster) createTraits(ctx context.Context, namespace string, count int) error {
	instance := &v1alpha1.MetricsInstance{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: agentName}}
	instance.Spec.ServiceMonitorSelector = &metav1.LabelSelector{}
	agent := &v1alpha1.GrafanaAgent{ObjectMeta: instance.ObjectMeta}
	if err := c.create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, agent, instance); err != nil {
		return err
	}
	instance.Status.Agents = []v1alpha1.AgentReport{{Namespace: namespace, Name: agentName}}
	if err := c.Status().Update(ctx, instance); err != nil {
		return err
	}
	return inParallel(ctx, 0, count, func(ctx context.Context, i int) error {
		name := fmt.Sprint("app-", i)
		named, labels := metav1.ObjectMeta{Namespace: namespace, Name: name}, map[string]string{"app": name}
		pod := &corev1.Pod{ObjectMeta: named, Spec: corev1.PodSpec{
			Containers: []corev1.Container{{Name: "app", Image: "app", Ports: []corev1.ContainerPort{{Name: "metrics", ContainerPort: 8080}}}},
		}}
		pod.Labels = labels
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: name + "-5d8f", UID: types.UID(name), Controller: new(true)}}
		return c.create(ctx, &appsv1.Deployment{ObjectMeta: named, Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: pod.Spec},
		}}, pod, &oam.MetricsTrait{ObjectMeta: named, Spec: oam.MetricsTraitSpec{
			WorkloadRef: oam.WorkloadReference{APIVersion: "apps/v1", Kind: "Deployment", Name: name},
		}})
	})
}

func (c *cluster) withTraitOperator(ctx context.Context, use func(*process) error) (err error) {
	p, err := c.run(ctx, filepath.Join(c.bin, gleanerOperator), "-metrics-traits", "-agent-selector=none")
	if err != nil {
		return err
	}
	defer p.stop(&err)
	return use(p)
}

func (c *cluster) awaitTraits(p *process, namespace string, count int) error {
	ctx, cancel := p.step()
	defer cancel()
	// From version 0, a watch begins with every object that there is.
	changes, err := c.Watch(ctx, &oam.MetricsTraitList{}, &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	if err != nil {
		return err
	}
	defer changes.Stop()
	ready := sets.New[string]()
	for event := range changes.ResultChan() {
		if trait, ok := event.Object.(*oam.MetricsTrait); ok && apimeta.IsStatusConditionTrue(trait.Status.Conditions, oam.ConditionReady) {
			if ready.Insert(trait.Name).Len() == count {
				return nil
			}
		}
	}
	return errors.Join(fmt.Errorf("the watch ended with %d of %d traits ready", ready.Len(), count), context.Cause(ctx))
}

// writesOnceQuiet waits for the operator to come to rest, and then some more. It counts all writes so far.
func (c *cluster) writesOnceQuiet(p *process, more time.Duration) (usage, int, error) {
	ctx, cancel := p.step()
	defer cancel()
	used, err := p.awaitQuiet(ctx, quietOperator)
	measure.Pause(ctx, more)
	writes, writesErr := c.writes()
	return used, len(writes), errors.Join(err, writesErr, context.Cause(ctx))
}

// replayTraits writes to one namespace what the operator wrote to another, but for its Events. It
// uses plain creates, which cost the API server less than the operator's applies.
func (c *cluster) replayTraits(ctx context.Context, from, to string) (time.Duration, error) {
	var (
		traits   oam.MetricsTraitList
		services corev1.ServiceList
		monitors promv1.ServiceMonitorList
	)
	if err := errors.Join(c.List(ctx, &traits, client.InNamespace(from)), c.List(ctx, &services, client.InNamespace(from)), c.List(ctx, &monitors, client.InNamespace(from))); err != nil {
		return 0, err
	}
	if len(services.Items) != len(traits.Items) || len(monitors.Items) != len(traits.Items) {
		return 0, fmt.Errorf("%d traits have %d Services and %d monitors", len(traits.Items), len(services.Items), len(monitors.Items))
	}
	moved := func(object metav1.ObjectMeta) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: to, Name: object.Name, Labels: object.Labels, Annotations: object.Annotations, OwnerReferences: object.OwnerReferences}
	}
	start := time.Now()
	err := inParallel(ctx, 0, len(traits.Items), func(ctx context.Context, i int) error {
		trait, service, monitor := &traits.Items[i], &services.Items[i], &monitors.Items[i]
		trait.ObjectMeta, service.ObjectMeta, monitor.ObjectMeta = moved(trait.ObjectMeta), moved(service.ObjectMeta), moved(monitor.ObjectMeta)
		return errors.Join(c.create(ctx, service, monitor), c.Status().Patch(ctx, trait, client.MergeFrom(&oam.MetricsTrait{ObjectMeta: trait.ObjectMeta, Spec: trait.Spec})))
	})
	return time.Since(start), err
}
