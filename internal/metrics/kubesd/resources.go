package kubesd

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
)

// resource is something that the hub can watch.
type resource struct {
	name     string
	example  runtime.Object
	selector string
	// optional means that being refused it is no problem.
	optional bool
	open     func(client kubernetes.Interface, namespace string) api
}

var (
	services = &resource{name: "services", example: &corev1.Service{},
		open: func(c kubernetes.Interface, namespace string) api { return apiOf(c.CoreV1().Services(namespace)) }}
	pods = &resource{name: "pods", example: &corev1.Pod{},
		open: func(c kubernetes.Interface, namespace string) api { return apiOf(c.CoreV1().Pods(namespace)) }}
	nodes = &resource{name: "nodes", example: &corev1.Node{},
		open: func(c kubernetes.Interface, _ string) api { return apiOf(c.CoreV1().Nodes()) }}
	ingresses = &resource{name: "ingresses", example: &networkingv1.Ingress{},
		open: func(c kubernetes.Interface, namespace string) api {
			return apiOf(c.NetworkingV1().Ingresses(namespace))
		}}
	endpointSlices = &resource{name: "endpointslices", example: &discoveryv1.EndpointSlice{}, selector: discoveryv1.LabelServiceName,
		open: func(c kubernetes.Interface, namespace string) api {
			return apiOf(c.DiscoveryV1().EndpointSlices(namespace))
		}}
	allEndpoints = &resource{name: "endpoints", example: &endpoints{}, open: openEndpoints}

	// handWrittenEndpoints are read beside slices because Kubernetes mirrors
	// only 1,000 of their addresses, and none if they are labelled to be skipped.
	handWrittenEndpoints = &resource{name: "endpoints", example: &endpoints{}, open: openEndpoints,
		selector: endpointsManagerLabel + "!=" + endpointsController, optional: true}
)

func openEndpoints(c kubernetes.Interface, namespace string) api {
	return apiOf(c.CoreV1().Endpoints(namespace))
}

// api is a typed client without its types.
type api struct {
	list  func(context.Context, metav1.ListOptions) (runtime.Object, error)
	watch func(context.Context, metav1.ListOptions) (watch.Interface, error)
}

func apiOf[List runtime.Object](client interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
},
) api {
	return api{
		list: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, options)
		},
		watch: client.Watch,
	}
}
