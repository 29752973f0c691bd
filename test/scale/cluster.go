//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	promv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"gleaner.dev/gleaner/api/v1alpha1"
)

const (
	contenderUser   = "contender"
	parallelClients = 16
	// auditPolicy logs what a contender writes. An access review is a question, and stores nothing.
	auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: None, resources: [{group: authorization.k8s.io}]}
  - {level: Metadata, users: [` + contenderUser + `], verbs: [create, update, patch, delete, deletecollection]}
`
)

// cluster is a kube-apiserver and its etcd, with no controllers, and the programs that run against it.
type cluster struct {
	client.WithWatch
	options
	env *envtest.Environment
	dir string
}

func withCluster(o options, use func(*cluster) error) (err error) {
	c := &cluster{options: o}
	if c.dir, err = os.MkdirTemp("", "gleaner-scale"); err != nil {
		return err
	}
	defer os.RemoveAll(c.dir)
	err = errors.Join(v1alpha1.AddToScheme(scheme.Scheme), promv1.AddToScheme(scheme.Scheme), promv1alpha1.AddToScheme(scheme.Scheme),
		os.WriteFile(c.file("audit-policy"), []byte(auditPolicy), 0o600))
	if err != nil {
		return err
	}
	c.env = &envtest.Environment{
		BinaryAssetsDirectory: ".tools/bin", UseExistingCluster: new(false), Config: &rest.Config{QPS: -1},
		CRDDirectoryPaths: []string{"deploy/crds", cmp.Or(o.peerCRDs, "deploy/crds/prometheus")}, ErrorIfCRDPathMissing: true,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: time.Minute},
		ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: 5 * time.Second,
	}
	c.env.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "10.255.255.1"). // With no default route, it cannot find one.
		Set("audit-policy-file", c.file("audit-policy")).Set("audit-log-path", c.file("audit"))
	defer func() {
		// A server that is slow to stop is killed, which spoils no figure.
		if err := c.env.Stop(); err != nil {
			progress("Stopping the cluster: %v", err)
		}
	}()
	if err := c.start(); err != nil {
		return fmt.Errorf("start kube-apiserver and etcd, which `make tools` fetches: %w", err)
	}
	return use(c)
}

func (c *cluster) start() error {
	config, err := c.env.Start()
	if err != nil {
		return err
	}
	config = rest.CopyConfig(config)
	config.QPS = -1
	if c.WithWatch, err = client.NewWithWatch(config, client.Options{}); err != nil {
		return err
	}
	user, err := c.env.AddUser(envtest.User{Name: contenderUser, Groups: []string{"system:masters"}}, nil)
	if err != nil {
		return err
	}
	kubeconfig, err := user.KubeConfig()
	if err != nil {
		return err
	}
	return os.WriteFile(c.kubeconfig(), kubeconfig, 0o600)
}

func (c *cluster) file(name string) string { return filepath.Join(c.dir, name) }

func (c *cluster) kubeconfig() string { return c.file("kubeconfig") }

func (c *cluster) create(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		if err := c.Create(ctx, object); err != nil {
			return fmt.Errorf("create %T %s: %w", object, object.GetName(), err)
		}
	}
	return nil
}

// inParallel calls do with each number from first up to, but not including, end.
func inParallel(ctx context.Context, first, end int, do func(context.Context, int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(parallelClients)
	for i := first; i < end && running.Err() == nil; i++ {
		group.Go(func() error { return do(running, i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// writes lists all that contenders have asked the API server to write, such as "patch secrets".
func (c *cluster) writes() ([]string, error) {
	log, err := os.ReadFile(c.file("audit"))
	if err != nil {
		return nil, err
	}
	var writes []string
	for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
		var event struct {
			Verb      string
			ObjectRef struct{ Resource, Subresource string }
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("read the audit log: %w", err)
		}
		writes = append(writes, event.Verb+" "+filepath.Join(event.ObjectRef.Resource, event.ObjectRef.Subresource))
	}
	return writes, nil
}
