//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"gleaner.dev/gleaner/test/internal/measure"
)

const nodeName, namespace = "node", metav1.NamespaceDefault

// node is an API server with one node's pods, and their log files as the kubelet lays them out.
type node struct {
	row
	dir     string
	server  *envtest.Environment
	files   []*os.File
	lines   *lineMaker
	written atomic.Int64
}

// startNode returns what there is to stop, even with an error.
func startNode(ctx context.Context, r row) (*node, error) {
	dir, err := os.MkdirTemp("", "gleaner-bench")
	if err != nil {
		return nil, err
	}
	n := &node{row: r, dir: dir, lines: newLineMaker(r), server: &envtest.Environment{
		BinaryAssetsDirectory: ".tools/bin", UseExistingCluster: new(false), Config: &rest.Config{QPS: -1},
		ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: 5 * time.Second,
	}}
	config, err := n.server.Start()
	if err != nil {
		return n, err
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return n, err
	}
	_, err = client.CoreV1().Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName}}, metav1.CreateOptions{})
	err = errors.Join(err, os.WriteFile(n.path("kubeconfig"), n.server.KubeConfig, 0o600), os.Mkdir(n.path("containers"), 0o755))
	for i := 0; i < r.pods && err == nil; i++ {
		err = n.addPod(ctx, client, i)
	}
	return n, err
}

func (n *node) path(names ...string) string { return filepath.Join(n.dir, filepath.Join(names...)) }

func (n *node) addPod(ctx context.Context, client kubernetes.Interface, i int) error {
	pods, id := client.CoreV1().Pods(namespace), fmt.Sprintf("%064x", i)
	pod, err := pods.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("shop-7d9c5b6f4-%05d", i)},
		Spec:       corev1.PodSpec{NodeName: nodeName, Containers: []corev1.Container{{Name: "app", Image: "shop"}}},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	pod.Status.Phase, pod.Status.ContainerStatuses = corev1.PodRunning, []corev1.ContainerStatus{{Name: "app", ContainerID: "containerd://" + id}}
	if _, err := pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{}); err != nil {
		return err
	}
	path := n.path("pods", fmt.Sprintf("%s_%s_%s", namespace, pod.Name, pod.UID), "app", "0.log")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	n.files = append(n.files, file)
	return os.Symlink(path, n.path("containers", fmt.Sprintf("%s_%s_app-%s.log", pod.Name, namespace, id)))
}

// write adds lines to each file, with one call for each.
func (n *node) write(count int) error {
	for pod, file := range n.files {
		if _, err := file.Write(n.lines.next(pod, count)); err != nil {
			return err
		}
		n.written.Add(int64(count))
	}
	return nil
}

// writeBacklog syncs the files, so that the contenders' own syncs do not wait for them.
func (n *node) writeBacklog(lines int) (err error) {
	const batch = 1000
	for ; lines > 0 && err == nil; lines -= batch {
		err = n.write(min(lines, batch))
	}
	for _, file := range n.files {
		err = errors.Join(err, file.Sync())
	}
	return err
}

// writeSteadily makes up for the time that it loses, with several lines in a write.
func (n *node) writeSteadily(ctx context.Context, rate int, length time.Duration) error {
	const writesPerSecond = 10_000
	for began, each := time.Now(), 0; rate > 0 && time.Since(began) < length && ctx.Err() == nil; {
		due := int(time.Since(began).Seconds()*float64(rate)) / n.pods
		if err := n.write(due - each); err != nil {
			return err
		}
		each = due
		measure.Pause(ctx, time.Duration(n.pods)*time.Second/writesPerSecond)
	}
	return nil
}

// stop ignores errors, which would spoil no figure.
func (n *node) stop() {
	for _, file := range n.files {
		_ = file.Close()
	}
	_ = n.server.Stop()
	_ = os.RemoveAll(n.dir)
}
