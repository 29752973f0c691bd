//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/collectorapi"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/workload"
)

const (
	cliNamespace = "monitoring"
	cliShards    = 2
	// shipperIP is that of every log shipper's pod, so that one process answers for all.
	shipperIP = "10.254.1.1"
)

// cliRig is a cluster with the operator and collectors, which the API server reaches at their pods' addresses.
type cliRig struct {
	*cluster
	fleet    *fleet
	shippers int
	agent    *v1alpha1.GrafanaAgent

	operator   *process
	collectors []*process
}

func (r *cliRig) targets() int { return len(r.fleet.scrapeURLs(r.monitors)) }

func (r *cliRig) start(ctx context.Context) error {
	o := r.gleaner(cliNamespace, rareScrapes)
	r.agent = o.agent[0].(*v1alpha1.GrafanaAgent)
	r.agent.Spec.Metrics.Shards = new(int32(cliShards))
	r.agent.Spec.Metrics.ScrapeTimeout = "5m" // A target that failed once would stay down.
	err := errors.Join(r.writeManifests(o.agent), r.createNamespaces(ctx), r.restore(ctx, r.fleet), r.createMonitors(ctx, 0, r.monitors), r.createAgent(ctx, o))
	if err != nil {
		return err
	}
	if r.operator, err = r.run(ctx, o.program, "--metrics-listen-address=127.0.0.1:8080"); err != nil { // On all addresses it would take the collectors' port.
		return err
	}
	for shard := range cliShards {
		if err := r.startShard(ctx, shard); err != nil {
			return fmt.Errorf("start shard %d: %w", shard, err)
		}
	}
	if err := r.startShippers(ctx); err != nil {
		return err
	}
	progress("Waiting for %d targets to be up", r.targets())
	return r.await(r.settled)
}

func (r *cliRig) stop() {
	var none error
	for _, p := range append(r.collectors, r.operator) {
		if p != nil {
			p.stop(&none)
		}
	}
}

// await polls until the check passes, and otherwise returns its last error.
func (r *cliRig) await(check func(context.Context) error) (last error) {
	err := wait.PollUntilContextTimeout(r.operator.ctx, time.Second, r.timeLimit, true, func(ctx context.Context) (bool, error) {
		err := check(ctx)
		if ctx.Err() == nil && fmt.Sprint(err) != fmt.Sprint(last) {
			if last = err; err != nil {
				progress("Not yet: %v", err)
			}
		}
		return err == nil, nil
	})
	return errors.Join(err, last)
}

func (r *cliRig) writeManifests(agent []client.Object) error {
	objects := append([]client.Object{}, agent...)
	for a := range app(r.monitors) {
		if objects = append(objects, a.monitor()); a.hasCredentials() {
			objects = append(objects, a.credentials())
		}
	}
	var documents [][]byte
	for _, object := range objects {
		kind, kindErr := apiutil.GVKForObject(object, scheme.Scheme)
		object.GetObjectKind().SetGroupVersionKind(kind)
		document, err := yaml.Marshal(object)
		if err = errors.Join(kindErr, err); err != nil {
			return err
		}
		documents = append(documents, document)
	}
	return os.WriteFile(r.file("manifests.yaml"), bytes.Join(documents, []byte("---\n")), 0o600)
}

func shardAddress(shard int) string {
	return net.JoinHostPort(fmt.Sprintf("10.254.0.%d", shard+1), strconv.Itoa(collectorapi.Port))
}

// startShard does what a kubelet would.
func (r *cliRig) startShard(ctx context.Context, shard int) error {
	name, set, key := plan.NameFor(agentName), &appsv1.StatefulSet{}, &corev1.Secret{}
	err := r.await(func(ctx context.Context) error {
		return errors.Join(r.Get(ctx, client.ObjectKey{Namespace: cliNamespace, Name: workload.ShardName(r.agent, shard)}, set),
			r.Get(ctx, client.ObjectKey{Namespace: cliNamespace, Name: name.KeySecret()}, key))
	})
	if err = errors.Join(err, os.WriteFile(r.file(set.Name+".key"), key.Data[plan.KeyFile], 0o600)); err != nil {
		return err
	}
	ip, _, _ := net.SplitHostPort(shardAddress(shard))
	pod := runningPod(set.Spec.Template, workload.PodName(set.Name, 0), "node-0", ip)
	p, err := r.runWith(ctx, []string{fmt.Sprint(metricsplan.ShardVariable, "=", shard), "POD_NAME=" + pod.Name},
		filepath.Join(r.bin, gleanerMetrics), "--plan.secret", cliNamespace+"/"+name.Index(), "--plan.key-file", r.file(set.Name+".key"),
		"--storage.path", r.file(set.Name), "--web.listen-address", shardAddress(shard))
	if err != nil {
		return err
	}
	r.collectors = append(r.collectors, p)
	return r.store(ctx, map[string][]client.Object{"pods": {pod}})
}

func (r *cliRig) markRolledOut(ctx context.Context, shard int) error {
	set := &appsv1.StatefulSet{}
	if err := r.Get(ctx, client.ObjectKey{Namespace: cliNamespace, Name: workload.ShardName(r.agent, shard)}, set); err != nil {
		return err
	}
	set.Status = appsv1.StatefulSetStatus{ObservedGeneration: set.Generation, Replicas: 1, ReadyReplicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1}
	return r.Status().Update(ctx, set)
}

func runningPod(template corev1.PodTemplateSpec, name, node, ip string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec, Status: corev1.PodStatus{
		Phase: corev1.PodRunning, PodIP: ip, PodIPs: []corev1.PodIP{{IP: ip}},
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
		ContainerStatuses: []corev1.ContainerStatus{
			{Name: workload.ContainerName, Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
		},
	}}
	pod.Namespace, pod.Name, pod.Spec.NodeName = cliNamespace, name, node
	return pod
}

func (r *cliRig) startShippers(ctx context.Context) error {
	config := fmt.Sprintf(`{clients: [{url: %q}], scrape_configs: [{job_name: files, static_configs: [{labels: {__path__: %q}}]}]}`,
		"http://"+net.JoinHostPort(shipperIP, strconv.Itoa(httpNumber)), r.file("app.txt"))
	if err := errors.Join(os.WriteFile(r.file("logs.yaml"), []byte(config), 0o600), os.WriteFile(r.file("app.txt"), []byte("a line\n"), 0o600)); err != nil {
		return err
	}
	p, err := r.run(ctx, filepath.Join(r.bin, "gleaner-logs"), "--config.file", r.file("logs.yaml"), "--storage.path", r.file("logs"),
		"--files.pod-logs", r.file("pods"), "--web.listen-address", net.JoinHostPort(shipperIP, strconv.Itoa(collectorapi.Port)))
	if err != nil {
		return err
	}
	r.collectors = append(r.collectors, p)
	set := &appsv1.StatefulSet{} // Its pods are about the size of a shipper's.
	if err := r.Get(ctx, client.ObjectKey{Namespace: cliNamespace, Name: workload.ShardName(r.agent, 0)}, set); err != nil {
		return err
	}
	set.Spec.Template.Labels = map[string]string{workload.AgentLabel: agentName, workload.TypeLabel: workload.LogsType}
	return inParallel(ctx, 0, r.shippers, func(ctx context.Context, i int) error {
		pod := runningPod(set.Spec.Template, fmt.Sprintf("%s-logs-%d", agentName, i), fmt.Sprint("node-", i), shipperIP)
		return r.store(ctx, map[string][]client.Object{"pods": {pod}})
	})
}

func (r *cliRig) settled(ctx context.Context) error {
	for shard := range cliShards {
		if err := r.markRolledOut(ctx, shard); err != nil {
			return err
		}
	}
	if err := r.Get(ctx, client.ObjectKeyFromObject(r.agent), r.agent); err != nil {
		return err
	}
	if ready := apimeta.FindStatusCondition(r.agent.Status.Conditions, v1alpha1.ConditionReady); ready == nil || ready.Status != metav1.ConditionTrue {
		return fmt.Errorf("the agent is not ready: %v", ready)
	}
	var counts collectorapi.Counts
	for shard := range cliShards {
		var summary collectorapi.Summary
		page, err := request(ctx, http.MethodGet, "http://"+shardAddress(shard)+collectorapi.SummaryPath, nil)
		if err = errors.Join(err, json.Unmarshal(page, &summary)); err != nil || summary.NotReady != "" {
			return errors.Join(err, fmt.Errorf("shard %d is not ready: %s", shard, summary.NotReady))
		}
		for _, job := range summary.Jobs {
			counts.Add(job.Counts)
		}
	}
	if counts.Up != r.targets() {
		return fmt.Errorf("the targets are %+v, and %d should be up", counts, r.targets())
	}
	return nil
}

func (r *cliRig) collectorCPU() (total time.Duration, err error) {
	for _, p := range r.collectors {
		used, err := p.usage()
		if err != nil {
			p.stop(&err)
			return 0, err
		}
		total += used.cpu
	}
	return total, nil
}
