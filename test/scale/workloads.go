//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

const (
	podsPerApp  = 4
	httpNumber  = 8000
	statsNumber = 9100
)

// replica is one pod of an application. Its serial number is unique, and gives its name and address.
type replica struct {
	app
	serial int
}

// fleet is the pods of each application.
type fleet struct {
	pods   [][podsPerApp]replica
	serial int
}

func newFleet(apps int) *fleet {
	f := &fleet{pods: make([][podsPerApp]replica, apps)}
	for a := range f.pods {
		for i := range podsPerApp {
			f.pods[a][i] = f.newReplica(app(a))
		}
	}
	return f
}

func (f *fleet) newReplica(a app) replica {
	f.serial++
	return replica{a, f.serial}
}

func (r replica) podName() string { return fmt.Sprintf("%s-5d8f7c6b9-%05x", r.name(), r.serial) }
func (r replica) node() string    { return fmt.Sprintf("node-%d", r.serial%500) }

func (r replica) ip() string {
	return fmt.Sprintf("10.%d.%d.%d", 128+r.serial/62_500, r.serial/250%250, 1+r.serial%250)
}

func (r replica) pod() *corev1.Pod {
	meta, image := r.meta(), "registry.example/"+r.name()+":1.0.0"
	meta.Name, meta.Labels["pod-template-hash"] = r.podName(), "5d8f7c6b9"
	meta.Annotations = map[string]string{"checksum/config": fmt.Sprintf("%064x", r.app)}
	meta.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: r.name() + "-5d8f7c6b9", UID: uuid.NewUUID(), Controller: new(true)},
	}
	size := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("128Mi")}
	return &corev1.Pod{
		ObjectMeta: meta,
		Spec: corev1.PodSpec{NodeName: r.node(), Containers: []corev1.Container{{
			Name: "server", Image: image, Args: []string{"--listen=:8000", "--log-level=info"},
			Env:       []corev1.EnvVar{{Name: "APP_NAME", Value: r.name()}, {Name: "TEAM", Value: r.namespace()}},
			Ports:     []corev1.ContainerPort{{Name: "http", ContainerPort: httpNumber}, {Name: metricsPort, ContainerPort: statsNumber}},
			Resources: corev1.ResourceRequirements{Requests: size, Limits: size},
		}}},
		Status: corev1.PodStatus{
			Phase: corev1.PodRunning, PodIP: r.ip(), HostIP: "10.255.0.1", QOSClass: corev1.PodQOSGuaranteed,
			Conditions:        []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			ContainerStatuses: []corev1.ContainerStatus{{Name: "server", Image: image, Ready: true, ContainerID: fmt.Sprintf("containerd://%064x", r.serial)}},
		},
	}
}

func (a app) service() *corev1.Service {
	return &corev1.Service{ObjectMeta: a.meta(), Spec: corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone, Selector: map[string]string{nameLabel: a.name()}, IPFamilies: []corev1.IPFamily{corev1.IPv4Protocol},
		Ports: []corev1.ServicePort{
			{Name: "http", Port: 80, TargetPort: intstr.FromInt32(httpNumber)}, {Name: metricsPort, Port: statsNumber},
		},
	}}
}

func (f *fleet) slice(a app) *discoveryv1.EndpointSlice {
	slice := &discoveryv1.EndpointSlice{ObjectMeta: a.meta(), AddressType: discoveryv1.AddressTypeIPv4, Ports: []discoveryv1.EndpointPort{
		{Name: new("http"), Port: new(int32(httpNumber))}, {Name: new(metricsPort), Port: new(int32(statsNumber))},
	}}
	slice.Labels[discoveryv1.LabelServiceName], slice.Labels[discoveryv1.LabelManagedBy] = a.name(), "endpointslice-controller.k8s.io"
	for _, r := range f.pods[a] {
		slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{
			Addresses: []string{r.ip()}, NodeName: new(r.node()), Conditions: discoveryv1.EndpointConditions{Ready: new(true)},
			TargetRef: &corev1.ObjectReference{Kind: "Pod", Namespace: a.namespace(), Name: r.podName()},
		})
	}
	return slice
}

// restore puts the fleet into etcd as a backup would. Through the API server that takes minutes.
func (c *cluster) restore(ctx context.Context, f *fleet) error {
	progress("Storing %d Services and their slices and pods", len(f.pods))
	err := inParallel(ctx, 0, len(f.pods), func(ctx context.Context, i int) error {
		objects := map[string][]client.Object{"services/specs": {app(i).service()}, "endpointslices": {f.slice(app(i))}}
		for _, r := range f.pods[i] {
			objects["pods"] = append(objects["pods"], r.pod())
		}
		return c.store(ctx, objects)
	})
	if err != nil {
		return err
	}
	// The API server's cache, which contenders list from, follows etcd.
	return wait.PollUntilContextTimeout(ctx, time.Second, c.timeLimit, true, func(ctx context.Context) (bool, error) {
		cached := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
		var pods corev1.PodList
		err := c.List(ctx, &pods, cached)
		return len(pods.Items) == podsPerApp*len(f.pods), err
	})
}

// store writes objects, given by their folder in etcd, in one transaction.
func (c *cluster) store(ctx context.Context, objects map[string][]client.Object) error {
	type put struct {
		Key   []byte `json:"key"`
		Value []byte `json:"value"`
	}
	type operation struct {
		Put put `json:"requestPut"`
	}
	var transaction struct {
		Success []operation `json:"success"`
	}
	for folder, list := range objects {
		for _, object := range list {
			value, err := asStored(object)
			if err != nil {
				return err
			}
			key := fmt.Appendf(nil, "/registry/%s/%s", folder, client.ObjectKeyFromObject(object))
			transaction.Success = append(transaction.Success, operation{put{key, value}})
		}
	}
	body, _ := json.Marshal(transaction) // It is plain data.
	_, err := request(ctx, http.MethodPost, c.env.ControlPlane.Etcd.URL.JoinPath("v3/kv/txn").String(), body)
	return err
}

func asStored(object client.Object) ([]byte, error) {
	kind, err := apiutil.GVKForObject(object, scheme.Scheme)
	if err != nil {
		return nil, err
	}
	object.GetObjectKind().SetGroupVersionKind(kind)
	object.SetUID(uuid.NewUUID())
	object.SetCreationTimestamp(metav1.Now())
	var value bytes.Buffer
	err = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme).Encode(object, &value)
	return value.Bytes(), err
}

// replacePod does what a Deployment, a kubelet and the slices' controller would.
func (c *cluster) replacePod(ctx context.Context, f *fleet, a app) error {
	old, next := f.pods[a][0], f.newReplica(a)
	f.pods[a][0] = next
	pod := next.pod()
	if err := c.create(ctx, pod); err != nil {
		return err
	}
	pod.Status = next.pod().Status
	if err := c.Status().Update(ctx, pod); err != nil {
		return err
	}
	if err := c.Update(ctx, f.slice(a)); err != nil {
		return err
	}
	return c.Delete(ctx, old.pod(), client.GracePeriodSeconds(0))
}

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: parallelClients, DisableCompression: true}}

func request(ctx context.Context, method, url string, body []byte) ([]byte, error) {
	asked, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := httpClient.Do(asked)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %.200s", url, response.Status, answer)
	}
	return answer, err
}
