package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"gleaner.dev/gleaner/internal/daemon"
)

// secrets stands in for the generated client, which would link and register every API group.
type secrets struct {
	client    *rest.RESTClient
	namespace string
}

func ownSecrets(namespace string) (*secrets, error) {
	cluster, err := daemon.OwnCluster()
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Secret{}, &corev1.SecretList{})
	metav1.AddToGroupVersion(scheme, corev1.SchemeGroupVersion)
	cluster = daemon.ForWatching(cluster)
	cluster.APIPath, cluster.GroupVersion = "/api", &corev1.SchemeGroupVersion
	cluster.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(cluster)
	return &secrets{client, namespace}, err
}

func (s *secrets) request(options metav1.ListOptions) *rest.Request {
	return s.client.Get().Namespace(s.namespace).Resource("secrets").
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

func (s *secrets) List(ctx context.Context, options metav1.ListOptions) (*corev1.SecretList, error) {
	list := &corev1.SecretList{}
	return list, s.request(options).Do(ctx).Into(list)
}

func (s *secrets) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	return s.request(options).Watch(ctx)
}
