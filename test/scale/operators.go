//go:build linux

package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"path/filepath"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	promv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/plan"
)

const (
	gleanerOperator    = "gleaner-operator"
	prometheusOperator = "prometheus-operator"

	agentName      = "main"
	serviceAccount = "collector"
	storeAddress   = "127.0.0.1:9201"
	storeURL       = "http://" + storeAddress + "/write"
)

// secrets are the data of a namespace's Secrets, by name.
type secrets map[string]map[string][]byte

// operator is a contender, with default settings, that is to publish every monitor.
type operator struct {
	program string
	// agent are the objects that ask it for a collector.
	agent []client.Object
	// read returns the configuration that a collector would get from the Secrets, or nil if there is none yet.
	read func(secrets) ([][]byte, error)
}

func (c *cluster) gleaner(namespace, scrapeInterval string) operator {
	meta, all := metav1.ObjectMeta{Namespace: namespace, Name: agentName}, &metav1.LabelSelector{}
	agent, instance := &v1alpha1.GrafanaAgent{ObjectMeta: meta}, &v1alpha1.MetricsInstance{ObjectMeta: meta}
	agent.Spec.ServiceAccountName = serviceAccount
	agent.Spec.Metrics.InstanceSelector, agent.Spec.Metrics.ScrapeInterval = all, scrapeInterval
	instance.Spec.ServiceMonitorSelector, instance.Spec.ServiceMonitorNamespaceSelector = all, all
	instance.Spec.RemoteWrite = []v1alpha1.RemoteWrite{{URL: storeURL}}
	return operator{filepath.Join(c.bin, gleanerOperator), []client.Object{agent, instance}, new(planReader).read}
}

// planReader opens only the buckets that have changed since its last call.
type planReader struct{ edition *plan.Edition }

func (r *planReader) read(from secrets) (units [][]byte, err error) {
	name := plan.NameFor(agentName)
	if from[name.KeySecret()] == nil {
		return nil, nil
	}
	if r.edition == nil {
		key, err := plan.ParseKey(from[name.KeySecret()][plan.KeyFile])
		if err != nil {
			return nil, err
		}
		r.edition = plan.Empty(name, key)
	}
	r.edition, err = r.edition.Load(func(secret string) []byte { return from[secret][plan.DataKey] })
	if errors.Is(err, plan.ErrAbsent) {
		return nil, nil
	}
	for _, unit := range r.edition.Units() {
		units = append(units, unit)
	}
	return units, err
}

func (c *cluster) prometheusOperator(namespace string) operator {
	agent := &promv1alpha1.PrometheusAgent{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: agentName}}
	agent.Spec.ServiceAccountName = serviceAccount
	agent.Spec.ServiceMonitorSelector, agent.Spec.ServiceMonitorNamespaceSelector = &metav1.LabelSelector{}, &metav1.LabelSelector{}
	agent.Spec.RemoteWrite = []promv1.RemoteWriteSpec{{URL: storeURL}}
	return operator{c.peer, []client.Object{agent}, readPrometheusConfig}
}

func readPrometheusConfig(from secrets) ([][]byte, error) {
	compressed := from["prom-agent-"+agentName]["prometheus.yaml.gz"]
	if len(compressed) == 0 {
		return nil, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	config, err := io.ReadAll(reader)
	return [][]byte{config}, err
}

// createAgent makes the agent in a new namespace, with the right to list every pod, which lets it select from all.
func (c *cluster) createAgent(ctx context.Context, o operator) error {
	namespace := o.agent[0].GetNamespace()
	named := metav1.ObjectMeta{Name: namespace}
	return c.create(ctx, append([]client.Object{
		&corev1.Namespace{ObjectMeta: named},
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: serviceAccount}},
		&rbacv1.ClusterRole{ObjectMeta: named, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{"", "discovery.k8s.io"}, Resources: []string{"pods", "services", "endpointslices"}, Verbs: []string{"list", "watch"},
		}}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: named, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: namespace},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: serviceAccount}},
		},
	}, o.agent...)...)
}

// deleteAgent leaves the next contender the same monitors and Secrets that this one found.
func (c *cluster) deleteAgent(ctx context.Context, o operator) error {
	errs := []error{c.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace(o.agent[0].GetNamespace()))}
	for _, object := range o.agent {
		errs = append(errs, c.Delete(ctx, object))
	}
	return errors.Join(errs...)
}
