//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"fmt"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	namespaces     = 100
	nameLabel      = "app.kubernetes.io/name"
	componentLabel = "app.kubernetes.io/component"
	metricsPort    = "metrics"
	password       = "password"
)

// app is the number of an application, which has a monitor, a Service and pods.
type app int

func (a app) name() string      { return fmt.Sprintf("app-%d", a) }
func (a app) namespace() string { return fmt.Sprintf("team-%d", a%namespaces) }

// oneIn picks every nth application, spread over the namespaces.
func (a app) oneIn(n app) bool { return (a+a/namespaces)%n == 0 }

func (a app) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: a.namespace(), Name: a.name(), Labels: map[string]string{
		nameLabel: a.name(), componentLabel: "server", "app.kubernetes.io/version": fmt.Sprintf("1.%d.0", a%40), "team": a.namespace(),
	}}
}

func (a app) monitor() *promv1.ServiceMonitor {
	spec := promv1.ServiceMonitorSpec{
		Selector:          metav1.LabelSelector{MatchLabels: map[string]string{nameLabel: a.name()}},
		NamespaceSelector: promv1.NamespaceSelector{Any: a.oneIn(100)},
		Endpoints:         []promv1.Endpoint{a.endpoint()},
	}
	if a.oneIn(2) {
		spec.Selector.MatchLabels[componentLabel] = "server"
	}
	if a.oneIn(7) {
		spec.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{
			{Key: "team", Operator: metav1.LabelSelectorOpIn, Values: []string{a.namespace(), "shared"}},
		}
	}
	if a.oneIn(6) {
		spec.JobLabel, spec.TargetLabels, spec.SampleLimit = nameLabel, []string{"team"}, new(int64(10_000))
	}
	if a.oneIn(11) {
		spec.Endpoints = append(spec.Endpoints, promv1.Endpoint{Port: "http", Path: "/actuator/prometheus"})
	}
	return &promv1.ServiceMonitor{ObjectMeta: a.meta(), Spec: spec}
}

func (a app) endpoint() promv1.Endpoint {
	endpoint := promv1.Endpoint{Port: metricsPort, Path: "/metrics"}
	if a.oneIn(3) {
		endpoint.RelabelConfigs = []promv1.RelabelConfig{
			{SourceLabels: []promv1.LabelName{"__meta_kubernetes_pod_node_name"}, TargetLabel: "node"},
			{TargetLabel: "owner", Replacement: new(a.namespace())},
		}
	}
	if a.oneIn(4) {
		endpoint.MetricRelabelConfigs = []promv1.RelabelConfig{
			{Action: "drop", SourceLabels: []promv1.LabelName{"__name__"}, Regex: fmt.Sprintf("go_gc_.*|app_%d_debug_.*", a)},
			{Action: "labeldrop", Regex: "request_id|trace_id"},
		}
	}
	if a.hasCredentials() {
		key := func(name string) corev1.SecretKeySelector {
			return corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: a.name()}, Key: name}
		}
		endpoint.BasicAuth = &promv1.BasicAuth{Username: key("username"), Password: key(password)}
	}
	return endpoint
}

func (a app) hasCredentials() bool { return a.oneIn(10) }

func (a app) credentials() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: a.meta(), StringData: map[string]string{"username": a.name(), password: rand.Text()}}
}

func (c *cluster) createNamespaces(ctx context.Context) error {
	return inParallel(ctx, 0, namespaces, func(ctx context.Context, i int) error {
		return c.create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: app(i).namespace()}})
	})
}

func (c *cluster) createMonitors(ctx context.Context, first, end int) error {
	progress("Creating monitors, up to %d", end)
	return inParallel(ctx, first, end, func(ctx context.Context, i int) error {
		if app(i).hasCredentials() {
			return c.create(ctx, app(i).credentials(), app(i).monitor())
		}
		return c.create(ctx, app(i).monitor())
	})
}

func (c *cluster) createUnrelatedSecrets(ctx context.Context) error {
	progress("Creating %d unrelated Secrets", c.unrelatedSecrets)
	return inParallel(ctx, 0, c.unrelatedSecrets, func(ctx context.Context, i int) error {
		secret := &corev1.Secret{ObjectMeta: app(i).meta(), Data: map[string][]byte{"release": make([]byte, 10<<10)}}
		secret.Name += "-release"
		_, _ = rand.Read(secret.Data["release"]) // Never fails.
		return c.create(ctx, secret)
	})
}
